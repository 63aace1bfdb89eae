//! The address space of a cage and its tables. Memory is committed as blocks are first used.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use cutaway_layout::cage::{self, HEAP_START};
use cutaway_layout::{isolate, statics};
use cutaway_os::pages;

use crate::blocks::{Blocks, start_at};

const BELOW: usize = (-(cage::MARK_BITS as isize) as usize).next_multiple_of(pages::MAX_SIZE);
pub const RESERVED_ADDRESSES: usize = Reservation::LENGTH;
/// Memory is committed in steps of this size. The first step stays on small pages.
const HUGE_PAGE: usize = 2 << 20;
const MAX_SPARE_CAGES: usize = 4;

/// Small cages whose heaps are gone. Mapping one and faulting its pages in takes longer than all the rest of a start.
static SPARE: Mutex<Vec<Reservation>> = Mutex::new(Vec::new());

pub struct Reservation {
    mapping: usize,
    pub base: usize,
    /// The offset up to which the heap's blocks are committed.
    committed: usize,
    is_reused: bool,
}

impl Reservation {
    const LENGTH: usize = BELOW + 2 * cage::SIZE;

    /// The tables below the cage are zero. The blocks may hold anything.
    pub fn new() -> io::Result<Reservation> {
        if let Some(spare) = SPARE.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(spare);
        }
        let mapping = pages::reserve(Self::LENGTH)?;
        let base = (mapping + BELOW).next_multiple_of(cage::SIZE);
        let reservation = Reservation { mapping, base, committed: HEAP_START as usize, is_reused: false };
        reservation.open(cage::DIRTY_BLOCKS as isize, (statics::END as i32 - cage::DIRTY_BLOCKS) as usize)?;
        Ok(reservation)
    }

    /// Commits the cage up to at least `end`, with its share of the bitmaps.
    pub fn commit(&mut self, end: usize) -> io::Result<()> {
        // Reads may pass the last object: of a one-word filler's second word, and of a vector of characters.
        let end = end + 16;
        if end <= self.committed {
            return Ok(());
        }
        let (start, end) = (self.committed, end.next_multiple_of(HUGE_PAGE));
        self.open(start as isize, end - start)?;
        for table in [cage::MARK_BITS, cage::REMEMBERED_BITS] {
            self.open(table as isize + start as isize / 32, (end - start) / 32)?;
        }
        if start > HEAP_START as usize {
            pages::prefer_huge(self.base + start..self.base + end);
        }
        self.committed = end;
        Ok(())
    }

    fn addresses(&self, offsets: Range<u32>) -> Range<usize> {
        self.base + offsets.start as usize..self.base + offsets.end as usize
    }

    /// Faults in pages that are about to be written.
    pub fn populate(&self, range: Range<u32>) {
        if !self.is_reused {
            pages::populate(self.addresses(range));
        }
    }

    /// Gives the memory of free blocks back to the system, but for a page that they share with others. They stay usable.
    pub fn discard(&self, blocks: Range<u32>) {
        // SAFETY: the range lies in this mapping, and holds no object.
        unsafe { pages::discard(self.addresses(blocks)) };
    }

    fn open(&self, offset: isize, length: usize) -> io::Result<()> {
        let start = self.base.wrapping_add_signed(offset);
        // SAFETY: the range lies in this mapping.
        unsafe { pages::commit(start..start + length) }
    }

    /// Keeps the cage for the next heap, if it is small. `end` is past the last block that was used.
    pub fn recycle(mut self, end: u32) {
        if self.committed > HEAP_START as usize + HUGE_PAGE {
            return;
        }
        let share = |table: i32, bytes_per_entry: u32| {
            table + (HEAP_START / bytes_per_entry) as i32..table + (end / bytes_per_entry) as i32
        };
        let bitmaps = [cage::MARK_BITS, cage::REMEMBERED_BITS].map(|table| share(table, 32));
        let bytes = [cage::BLOCK_FLAGS, cage::DIRTY_BLOCKS].map(|table| share(table, cage::BLOCK_SIZE));
        for range in bitmaps.into_iter().chain(bytes).chain(std::iter::once(isolate::START..0)) {
            // SAFETY: these parts of the tables are committed, and their heap is gone.
            unsafe { (self.base.wrapping_add_signed(range.start as isize) as *mut u8).write_bytes(0, range.len()) };
        }
        let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.len() < MAX_SPARE_CAGES {
            self.is_reused = true;
            spare.push(self);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this owns the mapping, and the heap that used it is gone.
        unsafe { pages::release(self.mapping..self.mapping + Self::LENGTH) };
    }
}

/// The bytes of blocks that are in use. Borrowing the table keeps the heap from changing meanwhile.
pub fn block_bytes(blocks: &mut Blocks, range: Range<u32>) -> &mut [u8] {
    assert!(blocks.contains(range.start) && blocks.contains(range.end.max(range.start + 1) - 1));
    // SAFETY: every block of the table is committed.
    unsafe { std::slice::from_raw_parts_mut((blocks.base() + range.start as usize) as *mut u8, range.len()) }
}

/// The part of a bitmap below the cage that covers one block.
#[derive(Clone, Copy)]
pub struct BlockBits {
    table: i32,
    start: u32,
}

impl BlockBits {
    const WORDS: usize = cage::BLOCK_SIZE as usize / 4 / 64;

    pub fn marks(start: u32) -> BlockBits {
        BlockBits { table: cage::MARK_BITS, start }
    }

    pub fn remembered(start: u32) -> BlockBits {
        BlockBits { table: cage::REMEMBERED_BITS, start }
    }

    fn words(self) -> *mut [u64; Self::WORDS] {
        cage::below(self.table, (self.start >> cage::BLOCK_SHIFT) as usize)
    }

    pub fn clear(self) {
        // SAFETY: the bitmaps are committed for every block in use.
        unsafe { self.words().write([0; Self::WORDS]) }
    }

    /// The offsets whose bits are set now.
    pub fn offsets(self) -> impl Iterator<Item = u32> {
        // SAFETY: as in `clear`.
        let words = unsafe { self.words().read() };
        words.into_iter().enumerate().flat_map(move |(index, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros())?;
                word &= word - 1;
                Some(self.start + (index as u32 * 64 + bit) * 4)
            })
        })
    }
}

#[inline(always)]
pub fn has_bit(table: i32, offset: u32) -> bool {
    // SAFETY: the bitmaps are committed for every block in use.
    unsafe { *cage::below::<u8>(table, offset as usize / 32) >> (offset / 4 % 8) & 1 != 0 }
}

#[inline(always)]
pub fn set_mark(offset: u32) {
    // SAFETY: as in `has_bit`.
    unsafe { *cage::below::<u8>(cage::MARK_BITS, offset as usize / 32) |= 1 << (offset / 4 % 8) }
}

pub fn clear_mark(offset: u32) {
    // SAFETY: as in `has_bit`.
    unsafe { *cage::below::<u8>(cage::MARK_BITS, offset as usize / 32) &= !(1 << (offset / 4 % 8)) }
}

#[inline]
pub fn set_block_flags(start: u32, flags: u8) {
    // SAFETY: the table has a byte for every block.
    unsafe { *cage::below(cage::BLOCK_FLAGS, (start >> cage::BLOCK_SHIFT) as usize) = flags }
}

/// Takes the marks off the first `count` blocks that have remembered slots, and returns where those start.
pub fn take_dirty_blocks(count: usize) -> Vec<u32> {
    let first = cage::below::<u8>(cage::DIRTY_BLOCKS, (HEAP_START >> cage::BLOCK_SHIFT) as usize);
    // SAFETY: the table has a byte for every block, and nothing else uses it during this call.
    let table = unsafe { std::slice::from_raw_parts_mut(first, count) };
    let dirty: Vec<usize> = (0..count).filter(|&index| table[index] != 0).collect();
    dirty.iter().for_each(|&index| table[index] = 0);
    dirty.into_iter().map(start_at).collect()
}
