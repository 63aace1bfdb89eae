//! The memory behind buffers. It never moves: a resizable buffer takes its maximum at once, as untouched zero pages.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::wait::Waiter;

/// Enough for any element, and little enough that the allocator zeroes lazily.
const ALIGNMENT: usize = 8;
const SMALL_WORDS: usize = 8;

/// Zeroed bytes from the system's allocator.
pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its bytes, and hands out only their address.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    fn new(size: u64) -> Option<Block> {
        let layout = Layout::from_size_align(usize::try_from(size).ok()?.max(1), ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        Some(Block { start: NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, layout })
    }

    fn address(&self) -> u64 {
        self.start.as_ptr().expose_provenance() as u64
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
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
    pub fn new(capacity: u64) -> Option<Backing> {
        if capacity <= SMALL_WORDS as u64 * 8 {
            return Some(Backing::Small(Default::default()));
        }
        Block::new(capacity).map(Backing::Large)
    }

    /// It copies only elements that are not aligned for every kind of view.
    pub fn from_vec<T: Pod + Send>(mut elements: Vec<T>) -> Option<Backing> {
        let address = elements.as_mut_ptr().expose_provenance();
        if address.is_multiple_of(ALIGNMENT) {
            return Some(Backing::Adopted(Box::new(elements), address as u64));
        }
        let bytes: &[u8] = bytemuck::cast_slice(&elements);
        let block = Block::new(bytes.len() as u64)?;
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
    pub waiters: Mutex<Vec<Arc<Waiter>>>,
}

/// The contents of a `SharedArrayBuffer`. Send it to another thread to make a buffer there with the same bytes.
#[derive(Clone)]
pub struct SharedBytes(pub(super) Arc<Shared>);

impl SharedBytes {
    const HEADER: u64 = 8;

    pub(super) fn new(length: u64, max_length: Option<u64>) -> Option<SharedBytes> {
        let block = Block::new(max_length.unwrap_or(length) + Self::HEADER)?;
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
