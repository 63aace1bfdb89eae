//! Each instruction's machine code.
//!
//! The machine's state lives in registers that C functions need not keep, so the code has no frame.

use super::{Environment, sets::Constants, step_over_copy};
use crate::{
    case::Folding,
    program::{self, BackReference, Direction, Instruction, Mark, Outcome, Program, Relation, SetId, Slot, Slots},
    symbols::{END, WIDE},
    text::{Encoding, FIRST_ASTRAL, FIRST_LEAD, FIRST_TRAIL},
};
use cutaway_masm::{
    Cond, Label, Masm, Mem, Op, Reg, Width,
    Width::*,
    above, above_eq, compare, eq, lt, ne,
    regs::{ARGS, RESULT, SPARE, TEMP},
};
use std::mem::offset_of;

pub(super) const SUBJECT: Reg = SPARE[0];
pub(super) const LENGTH: Reg = ARGS[1];
pub(super) const POSITION: Reg = ARGS[2];
const SLOTS: Reg = ARGS[3];
const ENVIRONMENT: Reg = ARGS[4];
const STACK_TOP: Reg = SPARE[1];
/// These two are free between instructions.
pub(super) const CHARACTER: Reg = RESULT;
pub(super) const LIMIT: Reg = ARGS[5];

const MAX_INSTRUCTIONS: usize = 1 << 18;
const MAX_UNROLLED_SLOTS: u32 = 16;
/// The most cases that are told apart by comparisons, rather than by a table.
const MAX_COMPARED_CASES: usize = 4;

pub(super) struct Translator<'a> {
    pub masm: Masm,
    pub program: &'a Program,
    pub constants: Constants,
    /// The label of each instruction that is jumped to.
    labels: Vec<Option<Label>>,
    interrupted: Label,
    stack_full: Label,
    /// The operands of the back-references still to come, at lasting addresses.
    references: std::slice::Iter<'a, BackReference>,
}

pub(super) fn translate(program: &Program, references: &[BackReference]) -> Option<Vec<u8>> {
    if program.code.len() > MAX_INSTRUCTIONS {
        return None;
    }
    let (mut masm, mut labels) = (Masm::for_this_cpu(), vec![None; program.code.len()]);
    for &target in &program.targets {
        labels[target as usize].get_or_insert_with(|| masm.label());
    }
    masm.enter_from_c();
    masm.mov64(SUBJECT, ARGS[0]);
    masm.mov64(STACK_TOP, field(offset_of!(Environment, stack_start)));
    let ([interrupted, stack_full], constants) = (masm.labels(), Constants::new(masm.label()));
    let references = references.iter();
    let mut translator = Translator { masm, program, constants, labels, interrupted, stack_full, references };
    for (index, instruction) in program.code.iter().enumerate() {
        translator.labels[index].inspect(|&label| translator.masm.bind(label));
        translator.instruction(instruction);
        if translator.constants.is_too_large() {
            return None;
        }
    }
    for (label, outcome) in [(interrupted, Outcome::Interrupted), (stack_full, Outcome::NeedsMemory)] {
        translator.masm.bind(label);
        translator.instruction(&Instruction::Stop(outcome));
    }
    translator.constants.emit(&mut translator.masm);
    Some(translator.masm.finish().bytes)
}

fn field(offset: usize) -> Mem {
    Mem::at(ENVIRONMENT, offset as i32)
}

fn slot_at(slot: Slot) -> Mem {
    Mem::at(SLOTS, 4 * slot as i32)
}

fn condition(relation: Relation) -> Cond {
    match relation {
        Relation::Equal => Cond::Eq,
        Relation::NotEqual => Cond::Ne,
        Relation::Less => Cond::Lt,
        Relation::Greater => Cond::Gt,
    }
}

impl Translator<'_> {
    fn label(&self, label: program::Label) -> Label {
        self.labels[self.program.targets[label.0 as usize] as usize].expect("every target has a label")
    }

    pub fn unit_width(&self) -> Width {
        if self.program.encoding == Encoding::Latin1 { W8 } else { W16 }
    }

    pub fn unit_at(&self, position: Reg, offset: i32) -> Mem {
        let bytes = self.unit_width() as i32;
        Mem::indexed(SUBJECT, position, bytes.ilog2() as u8, offset * bytes)
    }

    pub fn load_unit(&mut self, target: Reg, offset: i32) {
        self.masm.load(self.unit_width(), target, self.unit_at(POSITION, offset));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Jump(label) => self.masm.jump(self.label(label)),
            Instruction::IfPosition { offset, is, mark, then } => self.if_position(offset, is, mark, self.label(then)),
            Instruction::IfSlot { slot, is, value, then } => {
                self.masm.branch(compare(slot_at(slot), condition(is), value as i32), self.label(then));
            }
            Instruction::IfInsidePair(then) => {
                let outside = self.masm.label();
                self.masm.branch(eq(POSITION, 0), outside);
                self.load_pair(-1, Direction::Forward, outside);
                self.masm.jump(self.label(then));
                self.masm.bind(outside);
            }
            Instruction::SwitchOnSymbol(ref table) => {
                self.masm.branch(eq(POSITION, LENGTH), self.label(table[END as usize]));
                self.load_unit(CHARACTER, 0);
                if self.program.encoding == Encoding::Utf16 {
                    self.masm.branch(above_eq(CHARACTER, WIDE as i32), self.label(table[WIDE as usize]));
                }
                self.switch(&table[..WIDE as usize]);
            }
            Instruction::SwitchOnSlot(slot, ref table) => {
                self.masm.mov(CHARACTER, slot_at(slot));
                self.switch(table);
            }
            Instruction::Literal { offset, count, value, mask, otherwise } => {
                let width = [W8, W16, W32][(self.unit_width() as usize * usize::from(count)).ilog2() as usize];
                self.masm.load(width, CHARACTER, self.unit_at(POSITION, offset));
                if mask != 0 {
                    self.masm.or(CHARACTER, CHARACTER, mask as i32);
                }
                self.masm.branch(ne(CHARACTER, value as i32), self.label(otherwise));
            }
            Instruction::Test { probe, otherwise } => self.branch_on_probe(probe, false, self.label(otherwise)),
            Instruction::CodePoint { set, direction, otherwise } => {
                self.code_point(set, direction, self.label(otherwise));
            }
            Instruction::BackReference { otherwise, .. } => self.back_reference(self.label(otherwise)),
            Instruction::Advance(units) => self.masm.add(POSITION, POSITION, units),
            Instruction::Span { set, direction, max } => self.span(set, direction, max),
            Instruction::Seek { ref probes, length, otherwise } => {
                self.seek(probes, true, length, self.label(otherwise))
            }
            Instruction::SkipToLast(units) => {
                self.masm.sub(LIMIT, LENGTH, units as i32);
                self.masm.select(lt(LIMIT, POSITION), POSITION, POSITION, LIMIT);
            }
            Instruction::SavePosition(slot) => self.masm.store(W32, slot_at(slot), POSITION),
            Instruction::RestorePosition(slot) => self.masm.mov(POSITION, slot_at(slot)),
            Instruction::Fill(slots, value) => {
                self.each_slot(slots, |masm, slot, _| masm.store(W32, slot, value as i32))
            }
            Instruction::Add(slot, amount) => self.masm.modify(Op::Add, W32, slot_at(slot), amount),
            Instruction::Push(slots) => {
                self.masm.add64(STACK_TOP, STACK_TOP, 4 * slots.count as i32);
                self.masm.branch(above(STACK_TOP, field(offset_of!(Environment, stack_end))).wide(), self.stack_full);
                self.each_slot(slots, |masm, slot, saved| copy(masm, saved, slot));
            }
            Instruction::Pop(slots) => {
                self.each_slot(slots, copy);
                self.masm.sub64(STACK_TOP, STACK_TOP, 4 * slots.count as i32);
            }
            Instruction::SaveStackHeight(slot) => {
                self.masm.sub64(CHARACTER, STACK_TOP, field(offset_of!(Environment, stack_start)));
                self.masm.store(W32, slot_at(slot), CHARACTER);
            }
            Instruction::RestoreStackHeight(slot) => {
                self.masm.mov(STACK_TOP, slot_at(slot));
                self.masm.add64(STACK_TOP, STACK_TOP, field(offset_of!(Environment, stack_start)));
            }
            Instruction::Poll => {
                self.masm.mov64(CHARACTER, field(offset_of!(Environment, interrupt)));
                self.masm.branch(ne(Mem::at(CHARACTER, 0), 0), self.interrupted);
            }
            Instruction::Stop(outcome) => {
                self.masm.mov(RESULT, outcome as i32);
                self.masm.ret();
            }
        }
    }

    fn if_position(&mut self, offset: i32, is: Relation, mark: Mark, then: Label) {
        let mut shifted = POSITION;
        if offset != 0 && mark != Mark::Start {
            shifted = CHARACTER;
            self.masm.add64(shifted, POSITION, offset);
        }
        let test = match mark {
            Mark::Start => compare(POSITION, condition(is), -offset),
            Mark::End => compare(shifted, condition(is), LENGTH).wide(),
            Mark::Saved(slot) => compare(shifted, condition(is), slot_at(slot)),
        };
        self.masm.branch(test, then);
    }

    /// Jumps by the index in `CHARACTER`.
    fn switch(&mut self, table: &[program::Label]) {
        let targets: Vec<_> = table.iter().map(|&label| self.label(label)).collect();
        if targets.len() > MAX_COMPARED_CASES {
            return self.masm.jump_table(CHARACTER, &targets);
        }
        let default = targets[targets.len() - 1];
        for (&target, index) in targets.iter().zip(0..).filter(|&(&target, _)| target != default) {
            self.masm.branch(eq(CHARACTER, index), target);
        }
        self.masm.jump(default);
    }

    /// Emits `visit` for each slot, with the slot's place in a copy of them all at the top of the stack.
    fn each_slot(&mut self, slots: Slots, visit: impl Fn(&mut Masm, Mem, Mem)) {
        let (masm, end) = (&mut self.masm, slot_at(slots.first + slots.count));
        if slots.count <= MAX_UNROLLED_SLOTS {
            for back in (1..=slots.count as i32).rev() {
                visit(masm, end.plus(-4 * back), Mem::at(STACK_TOP, -4 * back));
            }
        } else {
            masm.mov64(LIMIT, -(slots.count as i32));
            let again = masm.here();
            visit(masm, Mem::indexed(SLOTS, LIMIT, 2, end.offset), Mem::indexed(STACK_TOP, LIMIT, 2, 0));
            masm.add64(LIMIT, LIMIT, 1);
            masm.branch(ne(LIMIT, 0), again);
        }
    }

    /// Decodes into `CHARACTER` the pair whose unit at `offset` is known to exist, and whose other unit is the next in
    /// `direction`.
    fn load_pair(&mut self, offset: i32, direction: Direction, not_a_pair: Label) {
        let (halves, edge) = match direction {
            Direction::Forward => ([(CHARACTER, FIRST_LEAD), (LIMIT, FIRST_TRAIL)], Mark::End),
            Direction::Backward => ([(LIMIT, FIRST_TRAIL), (CHARACTER, FIRST_LEAD)], Mark::Start),
        };
        let other = offset + direction.offset(1);
        self.if_position(other - direction.next_unit(), Relation::Equal, edge, not_a_pair);
        for ((register, first), offset) in halves.into_iter().zip([offset, other]) {
            self.load_unit(register, offset);
            self.masm.sub(register, register, first as i32);
            self.masm.branch(above_eq(register, 1 << 10), not_a_pair);
        }
        self.masm.shl(CHARACTER, CHARACTER, 10);
        self.masm.address(W32, CHARACTER, Mem::indexed(CHARACTER, LIMIT, 0, FIRST_ASTRAL as i32));
    }

    fn code_point(&mut self, set: SetId, direction: Direction, otherwise: Label) {
        let [single, done] = self.masm.labels();
        let edge = if direction == Direction::Forward { Mark::End } else { Mark::Start };
        self.if_position(0, Relation::Equal, edge, otherwise);
        self.load_pair(direction.next_unit(), direction, single);
        self.branch_on_astral(set, otherwise);
        self.masm.add(POSITION, POSITION, direction.offset(2));
        self.masm.jump(done);
        self.masm.bind(single);
        self.branch_on_probe(program::Probe { offset: direction.next_unit(), set }, false, otherwise);
        self.masm.add(POSITION, POSITION, direction.offset(1));
        self.masm.bind(done);
    }

    /// A group that took no part starts where it ends, like an empty one.
    fn step_over_exact_copy(&mut self, group: u32, otherwise: Label) {
        let (width, [next, check]) = (self.unit_width(), self.masm.labels());
        self.masm.mov(LIMIT, slot_at(2 * group));
        self.masm.jump(check);
        self.masm.bind(next);
        self.masm.branch(eq(POSITION, LENGTH), otherwise);
        self.load_unit(CHARACTER, 0);
        self.masm.branch(ne(CHARACTER, self.unit_at(LIMIT, 0)).sized(width), otherwise);
        self.masm.add(POSITION, POSITION, 1);
        self.masm.add(LIMIT, LIMIT, 1);
        self.masm.bind(check);
        self.masm.branch(ne(LIMIT, slot_at(2 * group + 1)), next);
    }

    fn back_reference(&mut self, otherwise: Label) {
        let reference = self.references.next().expect("every back-reference was collected");
        if let BackReference { group, folding: Folding::Exact, direction: Direction::Forward, has_pairs: false } =
            *reference
        {
            return self.step_over_exact_copy(group, otherwise);
        }
        let function = match self.program.encoding {
            Encoding::Latin1 => step_over_copy::<u8> as *const (),
            Encoding::Utf16 => step_over_copy::<u16> as *const (),
        };
        let (masm, kept) = (&mut self.masm, [SUBJECT, LENGTH, POSITION, SLOTS, ENVIRONMENT, STACK_TOP]);
        masm.enter_frame();
        masm.push(&kept.map(Into::into));
        masm.mov64(ARGS[0], SUBJECT);
        masm.mov_word(ARGS[4], std::ptr::from_ref(reference) as u64);
        masm.mov_word(TEMP, function as u64);
        masm.call_c(TEMP);
        masm.pop(&kept);
        masm.leave_frame();
        masm.branch(lt(RESULT, 0), otherwise);
        masm.mov(POSITION, RESULT);
    }
}

fn copy(masm: &mut Masm, to: Mem, from: Mem) {
    masm.mov(CHARACTER, from);
    masm.store(W32, to, CHARACTER);
}
