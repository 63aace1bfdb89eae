//! The memory behind buffers. It never moves: a resizable buffer takes the addresses for its maximum at once.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use cutaway_os::pages;

use super::wait::Queue;

/// Enough for any element, and little enough that the allocator zeroes lazily.
const ALIGNMENT: usize = 8;
const SMALL_WORDS: usize = 8;

/// A block that can grow beyond this has pages of its own, and commits them this many bytes at a time.
const GRANULE: u64 = pages::MAX_SIZE as u64;
/// The addresses that all such blocks of the process may have: the rest of it needs some too.
const MAX_RESERVED: u64 = 1 << 46;
/// What each counts as at least, which keeps their number below the system's limit on mappings.
const MIN_RESERVED: u64 = MAX_RESERVED / 24_000;

static RESERVED: AtomicU64 = AtomicU64::new(0);

/// What a buffer counts toward the heap limit.
pub(super) fn counted_bytes(length: u64, capacity: u64) -> usize {
    size_of::<Backing>() + length.max(capacity.min(GRANULE)) as usize
}

/// Zeroed bytes.
pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
    /// Otherwise they are from the system's allocator, and all committed.
    is_mapped: bool,
}

// SAFETY: a block owns its bytes, and hands out only their address.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    /// The first `length` bytes are committed.
    fn new(length: u64, max_length: Option<u64>) -> Option<Block> {
        let (capacity, is_mapped) = (max_length.unwrap_or(length), max_length > Some(GRANULE));
        let size = if is_mapped { capacity.next_multiple_of(GRANULE) } else { capacity.max(1) };
        let layout = Layout::from_size_align(usize::try_from(size).ok()?, ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        let start = if is_mapped { reserve(size)? } else { unsafe { alloc::alloc_zeroed(layout) } };
        Some(Block { start: NonNull::new(start)?, layout, is_mapped }).filter(|block| block.commit(length))
    }

    fn address(&self) -> u64 {
        self.start.as_ptr().expose_provenance() as u64
    }

    fn addresses(&self, offsets: Range<usize>) -> Range<usize> {
        self.address() as usize + offsets.start..self.address() as usize + offsets.end
    }

    fn commit(&self, length: u64) -> bool {
        let length = (length.next_multiple_of(GRANULE) as usize).min(self.layout.size());
        // SAFETY: the range lies in this block's mapping, and its contents stay.
        !self.is_mapped || unsafe { pages::commit(self.addresses(0..length)) }.is_ok()
    }

    /// Gives back the whole granules from `length` on, which are zero when next committed. Tells where they start.
    fn release_from(&self, length: u64) -> u64 {
        let (kept, size) = (length.next_multiple_of(GRANULE) as usize, self.layout.size());
        if !self.is_mapped || kept >= size {
            return size as u64;
        }
        // SAFETY: the range lies in this block's mapping, beyond what its buffer and the views on it may touch.
        unsafe { pages::decommit(self.addresses(kept..size)) };
        kept as u64
    }
}

/// Addresses with no memory behind them.
fn reserve(size: u64) -> Option<*mut u8> {
    let share = size.max(MIN_RESERVED);
    RESERVED.try_update(SeqCst, SeqCst, |total| Some(total + share).filter(|&total| total <= MAX_RESERVED)).ok()?;
    let start = pages::reserve(size as usize).inspect_err(|_| _ = RESERVED.fetch_sub(share, SeqCst));
    start.ok().map(std::ptr::with_exposed_provenance_mut)
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.is_mapped {
            // SAFETY: `new` mapped this range.
            unsafe { pages::release(self.addresses(0..self.layout.size())) };
            RESERVED.fetch_sub((self.layout.size() as u64).max(MIN_RESERVED), SeqCst);
        } else {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}

/// What a buffer's attachment is.
pub(super) enum Backing {
    Detached,
    /// Inside the attachment, which saves an allocation.
    Small([AtomicU64; SMALL_WORDS]),
    Large(Block),
    /// A `Vec` that the embedder gave, and the address of its elements.
    Adopted(Box<dyn Any + Send>, u64),
    Shared(SharedBytes),
}

impl Backing {
    pub fn new(length: u64, max_length: Option<u64>) -> Option<Backing> {
        if max_length.unwrap_or(length) <= SMALL_WORDS as u64 * 8 {
            return Some(Backing::Small(Default::default()));
        }
        Block::new(length, max_length).map(Backing::Large)
    }

    /// Makes the first `length` bytes usable, unless the system refuses.
    pub fn commit(&self, length: u64) -> bool {
        match self {
            Backing::Large(block) => block.commit(length),
            Backing::Shared(shared) => shared.0.block.commit(length + SharedBytes::HEADER),
            _ => true,
        }
    }

    /// Gives back what it can of the bytes from `length` on. Those before the result keep their contents.
    pub fn release_from(&self, length: u64) -> u64 {
        if let Backing::Large(block) = self { block.release_from(length) } else { u64::MAX }
    }

    /// It copies only elements that are not aligned for every kind of view.
    pub fn from_vec<T: Pod + Send>(mut elements: Vec<T>) -> Option<Backing> {
        let address = elements.as_mut_ptr().expose_provenance();
        if address.is_multiple_of(ALIGNMENT) {
            return Some(Backing::Adopted(Box::new(elements), address as u64));
        }
        let bytes: &[u8] = bytemuck::cast_slice(&elements);
        let block = Block::new(bytes.len() as u64, None)?;
        // SAFETY: the new block has this many bytes.
        unsafe { block.start.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Some(Backing::Large(block))
    }

    /// Good for as long as the backing stays where it is.
    pub fn address(&self) -> u64 {
        match self {
            Backing::Detached => ALIGNMENT as u64,
            Backing::Small(words) => words.as_ptr().expose_provenance() as u64,
            Backing::Large(block) => block.address(),
            Backing::Adopted(_, address) => *address,
            Backing::Shared(shared) => shared.0.block.address() + SharedBytes::HEADER,
        }
    }
}

pub(super) struct Shared {
    /// The current length, then the bytes.
    block: Block,
    max_length: Option<u64>,
    pub waiters: Mutex<Queue>,
}

/// The contents of a `SharedArrayBuffer`. Send it to another thread to make a buffer there with the same bytes.
#[derive(Clone)]
pub struct SharedBytes(pub(super) Arc<Shared>);

impl SharedBytes {
    const HEADER: u64 = 8;

    pub(super) fn new(length: u64, max_length: Option<u64>) -> Option<SharedBytes> {
        let block = Block::new(length + Self::HEADER, max_length.map(|max| max + Self::HEADER))?;
        let bytes = SharedBytes(Arc::new(Shared { block, max_length, waiters: Mutex::default() }));
        bytes.length_cell().store(length, SeqCst);
        Some(bytes)
    }

    fn length_cell(&self) -> &AtomicU64 {
        // SAFETY: the block starts with this aligned word, which is only accessed atomically.
        unsafe { AtomicU64::from_ptr(self.0.block.start.as_ptr().cast()) }
    }

    /// # Safety
    /// `address` is that of live shared bytes.
    pub(super) unsafe fn length_at(address: u64) -> u64 {
        // SAFETY: the length comes just before the bytes.
        unsafe { AtomicU64::from_ptr((address - Self::HEADER) as *mut u64) }.load(SeqCst)
    }

    pub fn byte_length(&self) -> u64 {
        self.length_cell().load(SeqCst)
    }

    pub fn max_byte_length(&self) -> Option<u64> {
        self.0.max_length
    }

    /// False if they cannot grow so far, or are longer already.
    pub fn grow(&self, length: u64) -> bool {
        self.0.max_length.is_some_and(|max| length <= max) && self.length_cell().fetch_max(length, SeqCst) <= length
    }
}
