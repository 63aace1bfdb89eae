//! Runs a [`Program`] one instruction at a time.

use crate::{
    program::{Direction, Instruction, Label, Mark, Outcome, Probe, Program, Relation, Slots},
    symbols::{END, WIDE},
    text::{Unit, is_inside_pair, read_backward, read_forward},
};
use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering},
};

pub(crate) struct Interpreter<'a, U> {
    pub program: &'a Program,
    pub subject: &'a [U],
    pub slots: &'a mut [u32],
    pub stack: &'a mut [u32],
    pub interrupt: &'a AtomicU32,
    /// The polls that may pass before the run ends as [`Outcome::Hot`].
    pub patience: u64,
}

impl Relation {
    fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::Greater => a > b,
        }
    }
}

impl Slots {
    fn range(self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

impl<U: Unit> Interpreter<'_, U> {
    pub fn run(mut self, mut position: usize) -> Outcome {
        let (program, subject) = (self.program, self.subject);
        let (mut next, mut height) = (0, 0);
        loop {
            let instruction = &program.code[next];
            next += 1;
            let mut jump_if = |condition: bool, label: Label| {
                if condition {
                    next = program.targets[label.0 as usize] as usize;
                }
            };
            let mut move_or_jump = |position: &mut usize, found: Option<usize>, label: Label| {
                *position = found.unwrap_or(*position);
                jump_if(found.is_none(), label);
            };
            match *instruction {
                Instruction::Jump(label) => jump_if(true, label),
                Instruction::IfPosition { offset, is, mark, then } => {
                    let mark = match mark {
                        Mark::Start => 0,
                        Mark::End => subject.len() as i64,
                        Mark::Saved(slot) => self.slots[slot as usize].into(),
                    };
                    jump_if(is.holds(position as i64 + i64::from(offset), mark), then);
                }
                Instruction::IfSlot { slot, is, value, then } => {
                    jump_if(is.holds(self.slots[slot as usize].into(), value.into()), then);
                }
                Instruction::IfInsidePair(then) => jump_if(is_inside_pair(subject, position), then),
                Instruction::SwitchOnSymbol(ref table) => {
                    jump_if(true, table[subject.get(position).map_or(END, |&unit| unit.into().min(WIDE)) as usize]);
                }
                Instruction::SwitchOnSlot(slot, ref table) => jump_if(true, table[self.slots[slot as usize] as usize]),
                Instruction::Literal { offset, count, value, mask, otherwise } => {
                    let units = subject[position.wrapping_add_signed(offset as isize)..][..count.into()].iter();
                    let packed = units.rfold(0, |packed, &unit| packed << (8 * size_of::<U>()) | unit.into());
                    jump_if(packed | mask != value, otherwise);
                }
                Instruction::Test { probe, otherwise } => jump_if(!self.holds(probe, position), otherwise),
                Instruction::CodePoint { set, direction, otherwise } => {
                    let read = match direction {
                        Direction::Forward => read_forward(subject, position, true),
                        Direction::Backward => read_backward(subject, position),
                    };
                    let member = read.filter(|&(character, _)| program.sets[set as usize].contains(character));
                    move_or_jump(&mut position, member.map(|(_, after)| after), otherwise);
                }
                Instruction::BackReference { reference, otherwise } => {
                    let after = reference.step(subject, self.slots, position);
                    move_or_jump(&mut position, after, otherwise);
                }
                Instruction::Advance(units) => position = position.wrapping_add_signed(units as isize),
                Instruction::Span { set, direction, max } => {
                    let set = &program.sets[set as usize];
                    let is_member = |unit: &&U| set.contains((**unit).into());
                    if direction == Direction::Forward {
                        position += subject[position..].iter().take(max as usize).take_while(is_member).count();
                    } else {
                        position -= subject[..position].iter().rev().take(max as usize).take_while(is_member).count();
                    }
                }
                Instruction::Seek { ref probes, length, otherwise } => {
                    let found = self.seek(probes, length as usize, position);
                    move_or_jump(&mut position, found, otherwise);
                }
                Instruction::SkipToLast(units) => position = position.max(subject.len().saturating_sub(units as usize)),
                Instruction::SavePosition(slot) => self.slots[slot as usize] = position as u32,
                Instruction::RestorePosition(slot) => position = self.slots[slot as usize] as usize,
                Instruction::Fill(slots, value) => self.slots[slots.range()].fill(value),
                Instruction::Add(slot, amount) => {
                    self.slots[slot as usize] = self.slots[slot as usize].wrapping_add_signed(amount);
                }
                Instruction::Push(slots) => {
                    let Some(top) = self.stack.get_mut(height..height + slots.count as usize) else {
                        return Outcome::NeedsMemory;
                    };
                    top.copy_from_slice(&self.slots[slots.range()]);
                    height += top.len();
                }
                Instruction::Pop(slots) => {
                    height -= slots.count as usize;
                    self.slots[slots.range()].copy_from_slice(&self.stack[height..][..slots.count as usize]);
                }
                Instruction::SaveStackHeight(slot) => self.slots[slot as usize] = height as u32,
                Instruction::RestoreStackHeight(slot) => height = self.slots[slot as usize] as usize,
                Instruction::Poll if self.interrupt.load(Ordering::Relaxed) != 0 => return Outcome::Interrupted,
                Instruction::Poll if self.patience == 0 => return Outcome::Hot,
                Instruction::Poll => self.patience -= 1,
                Instruction::Stop(outcome) => return outcome,
            }
        }
    }

    fn holds(&self, probe: Probe, position: usize) -> bool {
        let unit = self.subject[position.wrapping_add_signed(probe.offset as isize)];
        self.program.sets[probe.set as usize].contains(unit.into())
    }

    fn seek(&self, probes: &[Probe], length: usize, mut position: usize) -> Option<usize> {
        let last = self.subject.len().checked_sub(length)?;
        let (offset, set) = (probes[0].offset as isize, &self.program.sets[probes[0].set as usize]);
        loop {
            let candidates =
                self.subject.get(position.checked_add_signed(offset)?..=last.checked_add_signed(offset)?)?;
            position += match set.members.as_single() {
                Some(unit) => U::find(candidates, unit),
                None => candidates.iter().position(|&unit| set.contains(unit.into())),
            }?;
            if probes[1..].iter().all(|&probe| self.holds(probe, position)) {
                return Some(position);
            }
            position += 1;
        }
    }
}
