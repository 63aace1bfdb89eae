//! Which blocks are free, and what the others are used for. A block is named by its first offset.

use std::io;

use cutaway_layout::cage::{self, BLOCK_SHIFT, BLOCK_SIZE, block};
use cutaway_layout::statics;

use crate::memory::{Reservation, set_block_flags};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Use {
    Free,
    Static,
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
}

pub struct Blocks {
    reservation: Reservation,
    all: Vec<Block>,
    /// No block before this one is free.
    first_free: usize,
}

pub fn start_of(offset: u32) -> u32 {
    offset & !(BLOCK_SIZE - 1)
}

impl Blocks {
    pub fn new() -> io::Result<Blocks> {
        let mut reservation = Reservation::new()?;
        reservation.commit(statics::END as usize)?;
        let count = (statics::END >> BLOCK_SHIFT) as usize;
        Ok(Blocks {
            reservation,
            all: vec![Block { usage: Use::Static, live: 0, is_unswept: false }; count],
            first_free: count,
        })
    }

    pub fn base(&self) -> usize {
        self.reservation.base
    }

    pub fn committed_bytes(&self) -> usize {
        self.all.len() << BLOCK_SHIFT
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn starts(&self) -> impl Iterator<Item = u32> + use<> {
        (0..self.all.len() as u32).map(|index| index << BLOCK_SHIFT)
    }

    pub fn contains(&self, offset: u32) -> bool {
        ((offset >> BLOCK_SHIFT) as usize) < self.all.len()
    }

    #[inline]
    pub fn at(&mut self, offset: u32) -> &mut Block {
        &mut self.all[(offset >> BLOCK_SHIFT) as usize]
    }

    /// The first block of the run that `offset` is in, and the run's length.
    pub fn run_of(&mut self, offset: u32) -> (u32, u32) {
        match self.at(offset).usage {
            Use::LargeRest { head } => self.run_of(head),
            Use::Large { blocks, .. } => (start_of(offset), blocks),
            _ => (start_of(offset), 1),
        }
    }

    pub fn set_flags(&mut self, offset: u32, flags: u8) {
        let (head, count) = self.run_of(offset);
        (0..count).for_each(|index| set_block_flags(head + index * BLOCK_SIZE, flags));
    }

    pub fn take(&mut self, usage: Use, flags: u8) -> u32 {
        let start = self.find_run(1).expect("the cage has a reserve, and the system has memory");
        *self.at(start) = Block { usage, live: 0, is_unswept: false };
        set_block_flags(start, flags);
        start
    }

    pub fn take_large(&mut self, size: u32, flags: u8) -> Option<u32> {
        let blocks = size.div_ceil(BLOCK_SIZE);
        let head = self.find_run(blocks as usize)?;
        for index in 0..blocks {
            let usage = if index == 0 { Use::Large { object: head, blocks } } else { Use::LargeRest { head } };
            *self.at(head + index * BLOCK_SIZE) = Block { usage, live: 0, is_unswept: false };
        }
        self.set_flags(head, flags);
        Some(head)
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
        (0..count).for_each(|index| self.at(head + index * BLOCK_SIZE).usage = Use::Free);
        self.first_free = self.first_free.min((head >> BLOCK_SHIFT) as usize);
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
        if start + count > self.all.len() {
            // The last blocks stay unused, so that an offset plus a small size never wraps.
            if start + count > cage::BLOCK_COUNT - 1024 {
                return None;
            }
            self.reservation.commit((start + count) << BLOCK_SHIFT).ok()?;
            self.all.resize(start + count, Block { usage: Use::Free, live: 0, is_unswept: false });
        }
        Some((start as u32) << BLOCK_SHIFT)
    }
}

pub fn mark_static_blocks() {
    (0..statics::END).step_by(BLOCK_SIZE as usize).for_each(|start| set_block_flags(start, block::STATIC));
}
