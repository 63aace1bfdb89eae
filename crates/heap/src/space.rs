//! Old blocks: sweeping them, and bumping objects into the gaps that sweeping finds.

use std::collections::VecDeque;

use cutaway_layout::cage::{self, BLOCK_SIZE};
use cutaway_layout::{HeapObject, Kind, Sequence, Shape, Value};

use crate::blocks::{Blocks, Use, start_of};
use crate::memory::BlockBits;

/// Smaller gaps are not worth listing.
const MIN_GAP: u32 = 32;
/// A larger object that misses the current gap goes to a block of its own kind, rather than waste the gap.
const MAX_GAP_FILLER: u32 = 256;
/// The blocks that are searched for a gap before a new one is taken. A search of all would be a long pause.
const MAX_SWEEPS: usize = 8;

/// Makes unused room walkable.
#[inline]
pub fn fill(start: u32, bytes: u32) {
    let filler = Sequence::unchecked(Value::at(start));
    match bytes {
        0 => {}
        4 => filler.set_shape(Shape::of(Kind::WordFiller)),
        _ => {
            filler.set_shape(Shape::of(Kind::Filler));
            cage::store_unrecorded(start + Sequence::COUNT, Value::smi((bytes - Sequence::SIZE) as i32));
        }
    }
}

/// The objects and fillers of a swept block.
pub fn walk(start: u32) -> impl Iterator<Item = HeapObject> {
    let next = move |object: &HeapObject| {
        let end = object.offset() + object.size();
        (end < start + BLOCK_SIZE).then(|| HeapObject::unchecked(Value::at(end)))
    };
    std::iter::successors(Some(HeapObject::unchecked(Value::at(start))), next)
}

pub fn is_filler(object: HeapObject) -> bool {
    object.shape().is_between(Kind::WordFiller, Kind::Filler)
}

/// Turns all but the marked objects of a block into fillers, and gives `found` each gap.
pub fn sweep(start: u32, mut found: impl FnMut(Gap)) {
    let mut top = start;
    for offset in BlockBits::marks(start).offsets().chain([start + BLOCK_SIZE]) {
        if offset > top {
            fill(top, offset - top);
            found(Gap { top, limit: offset });
        }
        if offset < start + BLOCK_SIZE {
            top = offset + HeapObject::unchecked(Value::at(offset)).size();
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Gap {
    pub top: u32,
    pub limit: u32,
}

impl Gap {
    pub fn whole(start: u32) -> Gap {
        Gap { top: start, limit: start + BLOCK_SIZE }
    }

    #[inline(always)]
    pub fn bump(&mut self, size: u32) -> Option<u32> {
        if size > self.limit - self.top {
            return None;
        }
        self.top += size;
        Some(self.top - size)
    }

    pub fn close(&mut self) {
        fill(self.top, self.limit - self.top);
    }
}

pub struct Space {
    usage: Use,
    current: Gap,
    overflow: Gap,
    gaps: Vec<Gap>,
    /// The crowded blocks come first, and are left for the next full collection to sweep.
    pub unswept: VecDeque<u32>,
    /// Live at the last full collection, or handed out since.
    pub bytes: usize,
}

impl Space {
    pub fn new(usage: Use) -> Space {
        Space {
            usage,
            current: Gap::default(),
            overflow: Gap::default(),
            gaps: Vec::new(),
            unswept: VecDeque::new(),
            bytes: 0,
        }
    }

    #[inline(always)]
    pub fn allocate(&mut self, size: u32, blocks: &mut Blocks) -> u32 {
        self.bytes += size as usize;
        match self.current.bump(size) {
            Some(offset) => offset,
            None => self.allocate_in_next_gap(size, blocks),
        }
    }

    #[cold]
    fn allocate_in_next_gap(&mut self, size: u32, blocks: &mut Blocks) -> u32 {
        if size > MAX_GAP_FILLER && self.current.limit - self.current.top >= MIN_GAP {
            return self.overflow.bump(size).unwrap_or_else(|| {
                self.overflow.close();
                let rest = std::mem::replace(&mut self.overflow, Gap::whole(blocks.take(self.usage, blocks.old_flags)));
                self.add_gap(rest);
                self.overflow.top += size;
                self.overflow.top - size
            });
        }
        self.current.close();
        for _ in 0..MAX_SWEEPS {
            let is_worth_it = |start: &mut u32| self.gaps.is_empty() && !blocks.at(*start).is_crowded();
            let Some(start) = self.unswept.pop_back_if(is_worth_it) else { break };
            self.sweep_now(start, blocks);
        }
        self.current = self.gaps.pop().unwrap_or_else(|| Gap::whole(blocks.take(self.usage, blocks.old_flags)));
        self.current.bump(size).unwrap_or_else(|| self.allocate_in_next_gap(size, blocks))
    }

    pub fn add_gap(&mut self, gap: Gap) {
        if gap.limit - gap.top >= MIN_GAP {
            self.gaps.push(gap);
        }
    }

    pub fn sweep_now(&mut self, offset: u32, blocks: &mut Blocks) {
        if std::mem::take(&mut blocks.at(offset).is_unswept) {
            sweep(start_of(offset), |gap| self.add_gap(gap));
        }
    }

    pub fn make_walkable(&mut self) {
        self.current.close();
        self.overflow.close();
    }

    /// Forgets all free room, which the coming full collection will find again.
    pub fn reset(&mut self) {
        self.make_walkable();
        *self = Space::new(self.usage);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, Heap};

    #[test]
    fn an_allocation_sweeps_few_blocks() {
        let mut heap =
            Heap::new(Config { limit: 64 << 20, attachment_allowance: 0, stress: false, verify: false }).unwrap();
        for _ in 0..100 {
            let start = heap.blocks.take(Use::Old, 0);
            fill(start, BLOCK_SIZE);
            crate::memory::set_mark(start);
            heap.blocks.at(start).is_unswept = true;
            heap.old.unswept.push_back(start);
        }
        heap.old.allocate(16, &mut heap.blocks);
        assert_eq!(heap.old.unswept.len(), 100 - MAX_SWEEPS);
    }

    #[test]
    fn the_last_block_may_end_in_a_one_word_filler() {
        let mut heap =
            Heap::new(Config { limit: 64 << 20, attachment_allowance: 0, stress: false, verify: false }).unwrap();
        for _ in 0..(8 << 20) / BLOCK_SIZE {
            let start = heap.blocks.take(Use::Old, 0);
            fill(start, BLOCK_SIZE - 4);
            fill(start + BLOCK_SIZE - 4, 4);
            assert_eq!(walk(start).map(HeapObject::size).collect::<Vec<_>>(), [BLOCK_SIZE - 4, 4]);
        }
    }
}
