//! Rows of single characters and assertions: one bounds check, then tests at fixed offsets, several units at a time.

use super::{Lowering, Sequel};
use crate::{
    charset::CharSet,
    facts::is_unit_set,
    program::{Direction, Instruction, Label, Mark, Probe, Relation},
    symbols::{END, Symbols},
    text::{FIRST_ASTRAL, split_pair},
    tree::{Assertion, Node, NodeId},
};

/// The sets of a row's units, and its assertions with the index of the unit that each precedes.
#[derive(Default)]
struct Row {
    units: Vec<CharSet>,
    assertions: Vec<(usize, Assertion)>,
}

impl Lowering<'_> {
    /// Steps over straight nodes. The position moves only if they all match.
    pub(super) fn straight(&mut self, nodes: &[NodeId], sequel: Sequel) {
        let length = self.test_straight(nodes, sequel, self.fail);
        self.advance(length, sequel.direction);
    }

    /// Tests straight nodes without moving, and returns their length.
    pub(super) fn test_straight(&mut self, nodes: &[NodeId], sequel: Sequel, otherwise: Label) -> u32 {
        let row = self.row(nodes);
        let length = row.units.len() as u32;
        let start = sequel.direction.offset(length).min(0);
        self.require(length, sequel.direction, otherwise);
        self.test_units(&row.units, start, otherwise);
        for &(index, assertion) in &row.assertions {
            let before = index.checked_sub(1).map(|index| row.units[index].clone());
            let after =
                row.units.get(index).cloned().or_else(|| (!sequel.next.contains(END)).then(|| sequel.next.units()));
            self.assertion(assertion, start + index as i32, [before, after], otherwise);
        }
        length
    }

    fn row(&self, nodes: &[NodeId]) -> Row {
        let (mut row, mut pending) = (Row::default(), Vec::from_iter(nodes.iter().rev()));
        while let Some(&node) = pending.pop() {
            match &self.tree.nodes[node] {
                Node::Sequence(terms) => pending.extend(terms.iter().rev()),
                Node::Assertion(assertion) => row.assertions.push((row.units.len(), *assertion)),
                Node::Set(set) => match set.as_single() {
                    Some(astral @ FIRST_ASTRAL..) => row.units.extend(split_pair(astral).map(CharSet::single)),
                    _ => row.units.push(set.clone()),
                },
                other => unreachable!("{other:?} is not straight"),
            }
        }
        row
    }

    /// Literals come first, since they are the cheapest tests and the likeliest to fail.
    fn test_units(&mut self, units: &[CharSet], start: i32, otherwise: Label) {
        let unit_bits = 8 * self.encoding.unit_bytes();
        let (mut index, mut others) = (0, Vec::new());
        while index < units.len() {
            let literals = || units[index..].iter().take(32 / unit_bits as usize).map_while(CharSet::as_masked);
            let offset = start + index as i32;
            let Some(count) = literals().count().checked_ilog2().map(|log| 1 << log) else {
                others.push((offset, &units[index]));
                index += 1;
                continue;
            };
            let (value, mask) = literals().take(count).zip(0..).fold((0, 0), |all, ((value, mask), place)| {
                (all.0 | value << (place * unit_bits), all.1 | mask << (place * unit_bits))
            });
            self.code.emit(Instruction::Literal { offset, count: count as u8, value, mask, otherwise });
            index += count;
        }
        for (offset, set) in others {
            self.test_unit(offset, set, otherwise);
        }
    }

    pub(super) fn test_unit(&mut self, offset: i32, set: &CharSet, otherwise: Label) {
        if set.ranges().first().is_none_or(|&(first, last)| first > 0 || last < self.encoding.max_unit()) {
            let probe = Probe { offset, set: self.unit_set(set) };
            self.code.emit(Instruction::Test { probe, otherwise });
        }
    }

    /// `neighbours` holds, where known, the units that may lie before and after `offset` in a match.
    fn assertion(&mut self, assertion: Assertion, offset: i32, neighbours: [Option<CharSet>; 2], otherwise: Label) {
        let (negated, word) = match assertion {
            Assertion::Start => return self.jump_if_position(offset, Relation::NotEqual, Mark::Start, otherwise),
            Assertion::End => return self.jump_if_position(offset, Relation::NotEqual, Mark::End, otherwise),
            Assertion::LineStart | Assertion::LineEnd => {
                let side = if assertion == Assertion::LineEnd { Direction::Forward } else { Direction::Backward };
                return self.test_neighbour(offset, side, &CharSet::line_terminators().complement(), false, otherwise);
            }
            Assertion::WordBoundary { negated, folding } => (negated, folding.close(CharSet::word())),
        };
        for (known, other_side) in neighbours.iter().zip([Direction::Forward, Direction::Backward]) {
            if known.as_ref().is_some_and(|known| known.minus(&word).is_empty()) {
                return self.test_neighbour(offset, other_side, &word, negated, otherwise);
            }
        }
        let (after_other, done) = (self.code.label(), self.code.label());
        self.test_neighbour(offset, Direction::Backward, &word, true, after_other);
        self.test_neighbour(offset, Direction::Forward, &word, negated, otherwise);
        self.jump(done);
        self.code.bind(after_other);
        self.test_neighbour(offset, Direction::Forward, &word, !negated, otherwise);
        self.code.bind(done);
    }

    /// Demands that there be, or not be, a unit of `set` on one side of `offset`.
    fn test_neighbour(&mut self, offset: i32, side: Direction, set: &CharSet, wanted: bool, otherwise: Label) {
        let done = self.code.label();
        let edge = if side == Direction::Forward { Mark::End } else { Mark::Start };
        self.jump_if_position(offset, Relation::Equal, edge, if wanted { otherwise } else { done });
        self.test_unit(offset + side.next_unit(), &set.clone().complement_if(!wanted), otherwise);
        self.code.bind(done);
    }

    /// Demands that one of `symbols` be next.
    pub(super) fn guard(&mut self, symbols: Symbols, otherwise: Label) {
        if symbols.contains(END) {
            self.test_neighbour(0, Direction::Forward, &(Symbols::ALL - symbols).units(), false, otherwise);
        } else {
            self.require(1, Direction::Forward, otherwise);
            self.test_unit(0, &symbols.units(), otherwise);
        }
    }

    /// Steps over one member of `set`, or stays and jumps.
    pub(super) fn character(&mut self, set: &CharSet, direction: Direction, otherwise: Label) {
        if is_unit_set(set, self.has_pairs) {
            self.require(1, direction, otherwise);
            self.test_unit(direction.next_unit(), set, otherwise);
            self.advance(1, direction);
        } else {
            let set = self.code.intern(set.clone());
            self.code.emit(Instruction::CodePoint { set, direction, otherwise });
            self.room = 0;
        }
    }

    /// Demands that `length` more units exist.
    pub(super) fn require(&mut self, length: u32, direction: Direction, otherwise: Label) {
        match direction {
            Direction::Forward if length > self.room => {
                match length {
                    1 => self.jump_if_position(0, Relation::Equal, Mark::End, otherwise),
                    _ => self.jump_if_position(length as i32, Relation::Greater, Mark::End, otherwise),
                }
                self.room = length;
            }
            Direction::Backward if length > 0 => {
                self.jump_if_position(direction.offset(length), Relation::Less, Mark::Start, otherwise);
            }
            _ => {}
        }
    }

    pub(super) fn advance(&mut self, length: u32, direction: Direction) {
        if length > 0 {
            self.code.emit(Instruction::Advance(direction.offset(length)));
            self.room = self.room.saturating_sub(length);
        }
    }
}
