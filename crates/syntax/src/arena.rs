//! The bump allocator that holds a syntax tree.
//!
//! Nothing in an arena has a destructor (checked at compile time), so freeing a tree of any depth is a loop over
//! chunks. The parser hands back the memory of a function that it only checked by rewinding to a mark.

use std::cell::{Cell, RefCell};
use std::mem::{MaybeUninit, needs_drop};
use std::ptr::NonNull;

type Word = MaybeUninit<u64>;

const FIRST_CHUNK_WORDS: usize = 1 << 10;
const MAX_DOUBLINGS: usize = 7;

/// Memory for one syntax tree.
#[derive(Default)]
pub struct Arena {
    chunks: RefCell<Vec<NonNull<[Word]>>>,
    free: Cell<Mark>,
    bytes: Cell<usize>,
}

/// The free part of the chunk in use.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    next: NonNull<Word>,
    words_left: usize,
    chunks_used: usize,
}

impl Default for Mark {
    fn default() -> Self {
        Mark { next: NonNull::dangling(), words_left: 0, chunks_used: 0 }
    }
}

impl Arena {
    #[inline(always)]
    fn reserve<T>(&self, count: usize) -> NonNull<T> {
        const { assert!(!needs_drop::<T>() && align_of::<T>() <= align_of::<Word>()) };
        let words = (size_of::<T>() * count).div_ceil(size_of::<Word>());
        if self.free.get().words_left < words {
            self.take_next_chunk(words);
        }
        let free = self.free.get();
        // SAFETY: at least `words` words of the chunk follow `next`.
        let next = unsafe { free.next.add(words) };
        self.free.set(Mark { next, words_left: free.words_left - words, ..free });
        free.next.cast()
    }

    #[cold]
    fn take_next_chunk(&self, words: usize) {
        let mut chunks = self.chunks.borrow_mut();
        let index = self.free.get().chunks_used;
        if chunks.get(index).is_none_or(|chunk| chunk.len() < words) {
            let size = words.max(FIRST_CHUNK_WORDS << index.min(MAX_DOUBLINGS));
            self.bytes.update(|bytes| bytes + size * size_of::<Word>());
            chunks.insert(index, NonNull::from(Box::leak(Box::new_uninit_slice(size))));
        }
        let chunk = chunks[index];
        self.free.set(Mark { next: chunk.cast(), words_left: chunk.len(), chunks_used: index + 1 });
    }

    #[inline(always)]
    pub(crate) fn alloc<T>(&self, value: T) -> &T {
        let place = self.reserve::<T>(1);
        // SAFETY: the place is aligned, large enough and handed out only once.
        unsafe {
            place.write(value);
            place.as_ref()
        }
    }

    #[inline]
    pub(crate) fn slice<T: Copy>(&self, values: &[T]) -> &[T] {
        let place = self.reserve::<T>(values.len());
        // SAFETY: the place is aligned, large enough and handed out only once.
        unsafe {
            place.as_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len());
            NonNull::slice_from_raw_parts(place, values.len()).as_ref()
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.get()
    }

    pub(crate) fn mark(&self) -> Mark {
        self.free.get()
    }

    /// Frees everything allocated since `mark`.
    ///
    /// # Safety
    /// `mark` is this arena's, no earlier mark was rewound to since, and nothing allocated after it is used again.
    pub(crate) unsafe fn rewind(&self, mark: Mark) {
        self.free.set(mark);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for chunk in self.chunks.get_mut().drain(..) {
            // SAFETY: each chunk is a leaked box, and every borrow of the arena has ended.
            drop(unsafe { Box::from_raw(chunk.as_ptr()) });
        }
    }
}
