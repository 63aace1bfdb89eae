//! The bytecode, which is also what machine code is translated from.
//!
//! The machine has a position in the subject, 32-bit slots (the first hold the captures) and a stack of slot values.
//! Failure is an ordinary jump, so the back ends know nothing of backtracking. Offsets and positions count code
//! units. A program reads a unit only after it has checked that the unit exists; the interpreter would panic otherwise.

use crate::{
    case::Folding,
    charset::CharSet,
    symbols::{Symbols, WIDE},
    text::{Encoding, Unit, is_inside_pair, read_forward},
};

/// The start and end of a group that took no part in the match.
pub const UNMATCHED: u32 = u32::MAX;

pub(crate) type Slot = u32;

/// An index into [`Program::sets`].
pub(crate) type SetId = u32;

/// An index into [`Program::targets`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Label(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Slots {
    pub first: Slot,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The offset that lies `units` away.
    pub fn offset(self, units: u32) -> i32 {
        if self == Self::Forward { units as i32 } else { -(units as i32) }
    }

    /// The offset of the next unit.
    pub fn next_unit(self) -> i32 {
        if self == Self::Forward { 0 } else { -1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    Greater,
}

/// What a position is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark {
    Start,
    End,
    Saved(Slot),
}

/// A demand that the unit at `offset` be in `set`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub offset: i32,
    pub set: SetId,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub(crate) enum Outcome {
    NoMatch,
    Match,
    Interrupted,
    /// The stack is full, or the slots are too few.
    NeedsMemory,
    /// The interpreter has worked for long enough to make machine code worthwhile.
    Hot,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Instruction {
    Jump(Label),
    /// Compares the position plus `offset` with `mark`.
    IfPosition {
        offset: i32,
        is: Relation,
        mark: Mark,
        then: Label,
    },
    IfSlot {
        slot: Slot,
        is: Relation,
        value: u32,
        then: Label,
    },
    IfInsidePair(Label),
    /// Jumps by the next symbol.
    SwitchOnSymbol(Box<[Label]>),
    SwitchOnSlot(Slot, Box<[Label]>),
    /// Demands that `count` units, packed with the first lowest and with the bits of `mask` set, equal `value`.
    Literal {
        offset: i32,
        count: u8,
        value: u32,
        mask: u32,
        otherwise: Label,
    },
    Test {
        probe: Probe,
        otherwise: Label,
    },
    /// Steps over a code point of `set`, or stays and jumps.
    CodePoint {
        set: SetId,
        direction: Direction,
        otherwise: Label,
    },
    /// Leaves the position unspecified if it jumps.
    BackReference {
        reference: BackReference,
        otherwise: Label,
    },
    Advance(i32),
    /// Steps over as many units of `set` as there are, up to `max`.
    Span {
        set: SetId,
        direction: Direction,
        max: u32,
    },
    /// Moves forward to where `length` units remain and all `probes` hold. A probe lies among those units or,
    /// if the position is past the start, just before them.
    Seek {
        probes: Box<[Probe]>,
        length: u32,
        otherwise: Label,
    },
    /// Moves forward until at most this many units remain.
    SkipToLast(u32),
    SavePosition(Slot),
    RestorePosition(Slot),
    Fill(Slots, u32),
    Add(Slot, i32),
    Push(Slots),
    Pop(Slots),
    SaveStackHeight(Slot),
    RestoreStackHeight(Slot),
    /// Stops if the interrupt word is set.
    Poll,
    Stop(Outcome),
}

impl Instruction {
    pub fn back_reference(&self) -> Option<BackReference> {
        if let Self::BackReference { reference, .. } = *self { Some(reference) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BackReference {
    pub group: u32,
    pub folding: Folding,
    pub direction: Direction,
    pub has_pairs: bool,
}

impl BackReference {
    /// The position after stepping over another copy of what the group captured.
    pub fn step<U: Unit>(self, subject: &[U], slots: &[u32], position: usize) -> Option<usize> {
        let [start, end] = [0, 1].map(|side| slots[2 * self.group as usize + side]);
        let Some(captured) = subject.get(start as usize..end as usize) else { return Some(position) };
        let after = match self.direction {
            Direction::Forward => position + captured.len(),
            Direction::Backward => position.checked_sub(captured.len())?,
        };
        let copy = subject.get(position.min(after)..position.max(after))?;
        let is_same = captured == copy || (self.folding != Folding::Exact && self.differ_only_in_case(captured, copy));
        (is_same && !(self.has_pairs && is_inside_pair(subject, after))).then_some(after)
    }

    fn differ_only_in_case<U: Unit>(self, a: &[U], b: &[U]) -> bool {
        let read = |text, index| read_forward(text, index, self.has_pairs);
        let mut index = 0;
        while let (Some((a, after)), Some((b, _))) = (read(a, index), read(b, index)) {
            if a != b && self.folding.canonicalize(a) != self.folding.canonicalize(b) {
                return false;
            }
            index = after;
        }
        true
    }
}

/// A set with a quick answer for Latin-1.
#[derive(Debug)]
pub(crate) struct Set {
    pub members: CharSet,
    symbols: Symbols,
}

impl Set {
    pub fn new(members: CharSet) -> Self {
        Set { symbols: Symbols::of(&members), members }
    }

    #[inline]
    pub fn contains(&self, character: u32) -> bool {
        if character < WIDE { self.symbols.contains(character) } else { self.members.contains(character) }
    }
}

#[derive(Debug)]
pub(crate) struct Program {
    pub encoding: Encoding,
    pub code: Vec<Instruction>,
    /// Each label's index in `code`.
    pub targets: Vec<u32>,
    pub sets: Vec<Set>,
    pub slot_count: u32,
}

impl Program {
    pub fn bytes(&self) -> usize {
        let ranges: usize = self.sets.iter().map(|set| size_of_val(set.members.ranges())).sum();
        let table = |instruction: &Instruction| match instruction {
            Instruction::SwitchOnSymbol(labels) => size_of_val(&**labels),
            _ => 0,
        };
        let tables: usize = self.code.iter().map(table).sum();
        size_of_val(&*self.code) + size_of_val(&*self.targets) + size_of_val(&*self.sets) + ranges + tables
    }
}
