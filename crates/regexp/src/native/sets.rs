//! Tests of one character against a set: comparisons for a few ranges, otherwise a table.

use super::translate::{CHARACTER, LIMIT, Translator};
use crate::{
    charset::CharSet,
    program::{Probe, SetId},
    symbols::WIDE,
    text::{FIRST_ASTRAL, LAST_CODE_POINT},
};
use cutaway_masm::{Label, Masm, Mem, Test, VECTOR_BYTES, above, above_eq, below_eq, eq, ne, regs::TEMP};
use foldhash::HashMap;

const MAX_CONSTANT_BYTES: usize = 8 << 20;
/// The characters in one block of a two-level table.
const BLOCK: usize = 128;
const MAX_COMPARED_WIDE_RANGES: usize = 8;

/// The data that follows the code. Each item is aligned for vectors, and is kept once.
pub(super) struct Constants {
    pub start: Label,
    bytes: Vec<u8>,
    offsets: HashMap<Vec<u8>, i32>,
}

impl Constants {
    pub fn new(start: Label) -> Self {
        Constants { start, bytes: Vec::new(), offsets: HashMap::default() }
    }

    /// The item's address, given that `TEMP` holds that of `start`.
    pub fn add(&mut self, item: &[u8]) -> Mem {
        let offset = self.offsets.get(item).copied().unwrap_or_else(|| {
            let offset = self.bytes.len() as i32;
            self.bytes.extend(item);
            self.bytes.resize(self.bytes.len().next_multiple_of(VECTOR_BYTES), 0);
            self.offsets.insert(item.to_vec(), offset);
            offset
        });
        Mem::at(TEMP, offset)
    }

    pub fn is_too_large(&self) -> bool {
        self.bytes.len() > MAX_CONSTANT_BYTES
    }

    pub fn emit(&self, masm: &mut Masm) {
        masm.align(VECTOR_BYTES as u32);
        masm.bind(self.start);
        masm.data(&self.bytes);
    }
}

/// The members from `first` to `last` or, if that takes fewer ranges, the others; and whether it is the members.
pub(super) fn simpler_side(set: &CharSet, first: u32, last: u32) -> (CharSet, bool) {
    let (members, others) = (set.within(first, last), set.complement().within(first, last));
    let cost = |set: &CharSet| set.ranges().iter().map(|range| 2 + usize::from(range.0 != range.1)).sum::<usize>();
    if cost(&members) <= cost(&others) { (members, true) } else { (others, false) }
}

impl Translator<'_> {
    /// Jumps if whether the probe holds equals `when`.
    pub fn branch_on_probe(&mut self, probe: Probe, when: bool, target: Label) {
        let (set, max_unit) = (&self.program.sets[probe.set as usize].members, self.program.encoding.max_unit());
        self.load_unit(CHARACTER, probe.offset);
        let (side, is_members) = simpler_side(set, 0, max_unit);
        if side.ranges().len() <= 1 || side.as_masked().is_some() {
            return self.branch_on_ranges(&side, when == is_members, target);
        }
        let done = self.masm.label();
        if max_unit >= WIDE {
            let (side, is_members) = simpler_side(set, WIDE, max_unit);
            if side.is_empty() {
                self.masm.branch(above_eq(CHARACTER, WIDE as i32), if when == is_members { done } else { target });
            } else {
                let narrow = self.masm.label();
                self.masm.branch(!above_eq(CHARACTER, WIDE as i32), narrow);
                self.branch_on_wide(&side, when == is_members, target);
                self.masm.jump(done);
                self.masm.bind(narrow);
            }
        }
        let set = &self.program.sets[probe.set as usize];
        let table = self.constants.add(&Vec::from_iter((0..WIDE).map(|unit| u8::from(set.contains(unit)))));
        self.masm.label_address(TEMP, self.constants.start);
        self.branch_when(ne(Mem { index: Some(CHARACTER), ..table }, 0).byte(), when, target);
        self.masm.bind(done);
    }

    /// Demands that the astral code point in `CHARACTER` be a member.
    pub fn branch_on_astral(&mut self, set: SetId, otherwise: Label) {
        let (side, is_members) = simpler_side(&self.program.sets[set as usize].members, FIRST_ASTRAL, LAST_CODE_POINT);
        self.branch_on_wide(&side, !is_members, otherwise);
    }

    fn branch_when(&mut self, test: Test, when: bool, target: Label) {
        self.masm.branch(if when { test } else { !test }, target);
    }

    fn branch_on_ranges(&mut self, set: &CharSet, when: bool, target: Label) {
        if let Some((value, mask @ 1..)) = set.as_masked() {
            self.masm.or(CHARACTER, CHARACTER, mask as i32);
            return self.branch_when(eq(CHARACTER, value as i32), when, target);
        }
        let done = self.masm.label();
        if set.is_empty() && !when {
            self.masm.jump(target);
        }
        for (index, &(first, last)) in set.ranges().iter().enumerate() {
            let is_inside = if first == last {
                eq(CHARACTER, first as i32)
            } else {
                self.masm.sub(TEMP, CHARACTER, first as i32);
                below_eq(TEMP, (last - first) as i32)
            };
            if when || index + 1 == set.ranges().len() {
                self.branch_when(is_inside, when, target);
            } else {
                self.masm.branch(is_inside, done);
            }
        }
        self.masm.bind(done);
    }

    fn branch_on_wide(&mut self, set: &CharSet, when: bool, target: Label) {
        let Some(last) = set.last().filter(|_| set.ranges().len() > MAX_COMPARED_WIDE_RANGES) else {
            return self.branch_on_ranges(set, when, target);
        };
        // The high bits of a character pick a block of flags, and the low bits a flag. Equal blocks are shared.
        let mut flags = vec![0; (last as usize + 1).next_multiple_of(BLOCK)];
        set.ranges().iter().for_each(|&(first, last)| flags[first as usize..=last as usize].fill(1));
        let blocks = flags.chunks(BLOCK).zip((0..).step_by(BLOCK));
        let shifts = blocks.flat_map(|(block, first)| (self.constants.add(block).offset - first).to_le_bytes());
        let shifts = Vec::from_iter(shifts);
        let shifts = self.constants.add(&shifts);
        let done = self.masm.label();
        self.masm.branch(above(CHARACTER, last as i32), if when { done } else { target });
        self.masm.label_address(TEMP, self.constants.start);
        self.masm.shr(LIMIT, CHARACTER, BLOCK.ilog2() as i32);
        self.masm.add(CHARACTER, CHARACTER, Mem { index: Some(LIMIT), shift: 2, ..shifts });
        self.branch_when(ne(Mem::indexed(TEMP, CHARACTER, 0, 0), 0).byte(), when, target);
        self.masm.bind(done);
    }
}
