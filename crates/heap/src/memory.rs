//! The address space of a cage and its tables. Memory is committed as blocks are first used.

use std::io;

use cutaway_layout::cage;

const BELOW: usize = (-(cage::MARK_BITS as isize) as usize).next_multiple_of(1 << 16);
/// Small heaps stay on small pages.
const HUGE_PAGES_FROM: usize = 2 << 20;

pub struct Reservation {
    mapping: usize,
    pub base: usize,
    pub committed: usize,
}

impl Reservation {
    const LENGTH: usize = BELOW + 2 * cage::SIZE;

    pub fn new() -> io::Result<Reservation> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: this makes a new mapping.
        let mapping = unsafe { libc::mmap(std::ptr::null_mut(), Self::LENGTH, libc::PROT_NONE, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let base = (mapping as usize + BELOW).next_multiple_of(cage::SIZE);
        let reservation = Reservation { mapping: mapping as usize, base, committed: 0 };
        reservation.open(cage::DIRTY_BLOCKS as isize, -cage::DIRTY_BLOCKS as usize)?;
        Ok(reservation)
    }

    /// Commits the cage up to at least `end`, with its share of the bitmaps.
    pub fn commit(&mut self, end: usize) -> io::Result<()> {
        // Reads may pass the last object: of a one-word filler's second word, and of a vector of characters.
        let end = end + 16;
        if end <= self.committed {
            return Ok(());
        }
        let (start, end) = (self.committed, end.next_multiple_of(HUGE_PAGES_FROM));
        self.open(start as isize, end - start)?;
        for table in [cage::MARK_BITS, cage::REMEMBERED_BITS] {
            self.open(table as isize + start as isize / 32, (end - start) / 32)?;
        }
        if start >= HUGE_PAGES_FROM {
            // SAFETY: advice on a range of this mapping, which changes no contents.
            unsafe { libc::madvise((self.base + start) as *mut _, end - start, libc::MADV_HUGEPAGE) };
        }
        self.committed = end;
        Ok(())
    }

    fn open(&self, offset: isize, length: usize) -> io::Result<()> {
        let start = self.base.wrapping_add_signed(offset);
        let page_start = start & !0xffff;
        // SAFETY: the range lies in this mapping.
        let status = unsafe {
            libc::mprotect(page_start as *mut _, start - page_start + length, libc::PROT_READ | libc::PROT_WRITE)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this owns the mapping, and the heap that used it is gone.
        unsafe { libc::munmap(self.mapping as *mut _, Self::LENGTH) };
    }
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

#[inline]
pub fn set_block_flags(start: u32, flags: u8) {
    // SAFETY: the table has a byte for every block.
    unsafe { *cage::below(cage::BLOCK_FLAGS, (start >> cage::BLOCK_SHIFT) as usize) = flags }
}

/// Takes the marks off the first `count` blocks that have remembered slots, and returns where those start.
pub fn take_dirty_blocks(count: usize) -> Vec<u32> {
    // SAFETY: the table has a byte for every block, and nothing else uses it during this call.
    let table = unsafe { std::slice::from_raw_parts_mut(cage::below::<u8>(cage::DIRTY_BLOCKS, 0), count) };
    let dirty = table.iter_mut().enumerate().filter(|(_, byte)| **byte != 0);
    dirty.map(|(index, byte)| (*byte = 0, (index as u32) << cage::BLOCK_SHIFT).1).collect()
}

/// The registers that calls keep, and the frames of the collector's callers.
pub struct Stack(std::ops::Range<usize>);

impl Stack {
    pub fn words(self) -> impl Iterator<Item = u64> {
        // SAFETY: the range is this thread's stack. A volatile read makes no claim about what the word holds.
        self.0.step_by(8).map(|address| unsafe { (address as *const u64).read_volatile() })
    }
}

/// `end` is above the outermost frame that may hold a value. The collector's own frames are left out and then wiped, or
/// what one collection traced would be roots of the next.
#[inline(never)]
pub fn with_stack<T>(end: usize, collect: impl FnOnce(Stack) -> T) -> T {
    #[inline(never)]
    fn wipe() {
        std::hint::black_box(&mut [0u8; 4096]);
    }
    let registers = cutaway_masm::regs::callee_saved_words();
    let result = collect(Stack(std::hint::black_box(&registers).as_ptr() as usize..end));
    std::hint::black_box(&registers);
    wipe();
    result
}
