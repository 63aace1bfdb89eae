//! Which blocks are free, and what the others are used for. A block is named by its first offset.

use std::io;

use cutaway_layout::cage::{self, BLOCK_SHIFT, BLOCK_SIZE, HEAP_START, block};
use cutaway_layout::statics;
use serde::{Deserialize, Serialize};

use crate::memory::{BlockBits, Reservation, set_block_flags};

/// The last blocks of the cage stay unused, so that an offset plus a small size never wraps.
const MAX_BLOCKS: usize = cage::BLOCK_COUNT - (HEAP_START >> BLOCK_SHIFT) as usize - 1024;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Use {
    Free,
    /// Free, but a word on the stack points into it.
    Shunned,
    Young,
    Old,
    /// Old objects that never move.
    Fixed,
    /// The first block of a large object, which starts at `object`.
    Large {
        object: u32,
        blocks: u32,
    },
    LargeRest {
        head: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub usage: Use,
    /// Bytes marked in the last full collection.
    pub live: u32,
    pub is_unswept: bool,
    /// It is free, and the system has its memory back.
    is_discarded: bool,
}

impl Block {
    fn new(usage: Use) -> Block {
        Block { usage, live: 0, is_unswept: false, is_discarded: false }
    }

    /// Whether it was mostly dead at the last full collection, and has not been refilled since.
    pub fn is_sparse(&self) -> bool {
        self.usage == Use::Old && self.is_unswept && self.live < BLOCK_SIZE / 2
    }

    /// Whether so much was live at the last full collection that sweeping would find little room.
    pub fn is_crowded(&self) -> bool {
        self.live > BLOCK_SIZE - BLOCK_SIZE / 16
    }

    pub fn is_free(&self) -> bool {
        matches!(self.usage, Use::Free | Use::Shunned)
    }
}

pub struct Blocks {
    /// Taken only when this is dropped.
    reservation: Option<Reservation>,
    base: usize,
    all: Vec<Block>,
    /// No block before this one is free.
    first_free: usize,
    /// Ascending: the blocks that words of Rust's frames pointed into at the last collection.
    shunned: Vec<u32>,
    /// What a block's flags become when it becomes old.
    pub old_flags: u8,
}

pub fn start_of(offset: u32) -> u32 {
    offset & !(BLOCK_SIZE - 1)
}

pub fn start_at(index: usize) -> u32 {
    HEAP_START + ((index as u32) << BLOCK_SHIFT)
}

#[inline(always)]
fn index_of(offset: u32) -> usize {
    (offset.wrapping_sub(HEAP_START) >> BLOCK_SHIFT) as usize
}

impl Blocks {
    pub fn new() -> io::Result<Blocks> {
        let reservation = Reservation::new()?;
        let (base, reservation) = (reservation.base, Some(reservation));
        Ok(Blocks { reservation, base, all: Vec::new(), first_free: 0, shunned: Vec::new(), old_flags: 0 })
    }

    pub fn reservation(&mut self) -> &mut Reservation {
        self.reservation.as_mut().expect("the blocks have a cage until they are dropped")
    }

    pub fn base(&self) -> usize {
        self.base
    }

    pub fn committed_bytes(&self) -> usize {
        self.all.iter().filter(|block| !block.is_discarded).count() << BLOCK_SHIFT
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn starts(&self) -> impl DoubleEndedIterator<Item = u32> + use<> {
        (0..self.all.len()).map(start_at)
    }

    pub fn contains(&self, offset: u32) -> bool {
        index_of(offset) < self.all.len()
    }

    #[inline]
    pub fn at(&mut self, offset: u32) -> &mut Block {
        &mut self.all[index_of(offset)]
    }

    /// The first block of the run that `offset` is in, and the run's length.
    pub fn run_of(&mut self, offset: u32) -> (u32, u32) {
        match self.at(offset).usage {
            Use::LargeRest { head } => self.run_of(head),
            Use::Large { blocks, .. } => (start_of(offset), blocks),
            _ => (start_of(offset), 1),
        }
    }

    /// Where the large object starts that `offset` is in the run of, if it is.
    pub fn large_object_at(&mut self, offset: u32) -> Option<u32> {
        let head = self.run_of(offset).0;
        if let Use::Large { object, .. } = self.at(head).usage { Some(object) } else { None }
    }

    pub fn set_flags(&mut self, offset: u32, flags: u8) {
        let (head, count) = self.run_of(offset);
        (0..count).for_each(|index| set_block_flags(head + index * BLOCK_SIZE, flags));
    }

    pub fn take(&mut self, usage: Use, flags: u8) -> u32 {
        loop {
            let start = self.find_run(1).expect("the cage has a reserve, and the system has memory");
            if self.shunned.binary_search(&start).is_ok() {
                self.at(start).usage = Use::Shunned;
                continue;
            }
            *self.at(start) = Block::new(usage);
            set_block_flags(start, flags);
            return start;
        }
    }

    pub fn take_large(&mut self, size: u32, flags: u8) -> Option<u32> {
        let blocks = size.div_ceil(BLOCK_SIZE);
        let head = self.find_run(blocks as usize)?;
        self.claim(head, Use::Large { object: head, blocks })?;
        self.set_flags(head, flags);
        Some(head)
    }

    /// Puts the free block that `offset` is in to a use, with the rest of its run if that is for a large object.
    pub fn claim(&mut self, offset: u32, usage: Use) -> Option<()> {
        let (head, count) = (start_of(offset), if let Use::Large { blocks, .. } = usage { blocks } else { 1 });
        self.extend_to(index_of(head) + count as usize)?;
        self.all[index_of(head)..][..count as usize].fill(Block::new(Use::LargeRest { head }));
        self.at(head).usage = usage;
        Some(())
    }

    /// Keeps small objects out of these blocks, in place of those named last time.
    pub fn shun(&mut self, mut starts: Vec<u32>) {
        starts.sort_unstable();
        starts.dedup();
        for start in std::mem::replace(&mut self.shunned, starts) {
            if self.contains(start) && self.at(start).usage == Use::Shunned {
                self.at(start).usage = Use::Free;
                self.first_free = self.first_free.min(index_of(start));
            }
        }
    }

    pub fn move_large_object(&mut self, from: u32, to: u32) {
        let head = self.run_of(from).0;
        if let Use::Large { object, .. } = &mut self.at(head).usage {
            *object = to;
        }
    }

    pub fn release(&mut self, start: u32, poison: bool) {
        let (head, count) = self.run_of(start);
        if poison {
            // Read as a shape or as a reference, this word points at memory that is never committed.
            cage::fill_slots(head, count * BLOCK_SIZE / 4, cutaway_layout::Value::from_word(0xfeed_dead));
        }
        self.set_flags(head, 0);
        for start in (0..count).map(|index| head + index * BLOCK_SIZE) {
            if !matches!(self.at(start).usage, Use::Young) {
                BlockBits::marks(start).clear();
            }
            self.at(start).usage = Use::Free;
        }
        self.first_free = self.first_free.min(index_of(head));
    }

    /// Gives the system the memory of the free blocks, but for the first `kept` bytes, which will soon be used again.
    pub fn discard_free(&mut self, kept: usize) {
        let free = self.starts().filter(|&start| self.at(start).is_free());
        let spare: Vec<u32> = free.skip(kept >> BLOCK_SHIFT).collect();
        for run in spare.chunk_by(|&a, &b| a + BLOCK_SIZE == b) {
            if run.iter().any(|&start| !self.at(start).is_discarded) {
                run.iter().for_each(|&start| self.at(start).is_discarded = true);
                self.reservation().discard(run[0]..run[run.len() - 1] + BLOCK_SIZE);
            }
        }
    }

    /// Makes the table at least `count` blocks long.
    fn extend_to(&mut self, count: usize) -> Option<()> {
        if count > self.all.len() {
            if count > MAX_BLOCKS {
                return None;
            }
            self.reservation().commit(start_at(count) as usize).ok()?;
            self.all.resize(count, Block::new(Use::Free));
        }
        Some(())
    }

    fn find_run(&mut self, count: usize) -> Option<u32> {
        let is_free = |block: &Block| block.usage == Use::Free;
        self.first_free += self.all[self.first_free..].iter().take_while(|block| !is_free(block)).count();
        let (mut start, mut end) = (self.first_free, self.first_free);
        while end - start < count && end < self.all.len() {
            end += 1;
            if !is_free(&self.all[end - 1]) {
                start = end;
            }
        }
        self.extend_to(start + count)?;
        Some(start_at(start))
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        self.reservation.take().into_iter().for_each(|cage| cage.recycle(start_at(self.all.len())));
    }
}

pub fn mark_static_blocks() {
    (0..statics::END).step_by(BLOCK_SIZE as usize).for_each(|start| set_block_flags(start, block::STATIC));
}
