//! Checked access to a buffer's bytes.
//!
//! A span borrows the isolate, so no JavaScript can detach or shrink the buffer, and no collection free it, while the
//! span is in use. Other threads may write shared bytes at any time, so elements are accessed atomically and never
//! lent as a slice if shared; a bulk copy may tear, as the specification allows.
//! Long fills and copies end at an interrupt.

use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use cutaway_layout::ElementsKind;

use super::encoding::{decode, encode, holds_floats};
use crate::Vm;
use crate::interrupt::STEP;

/// Elements of one kind, next to each other. Its methods panic on an index that is out of range.
#[derive(Clone, Copy)]
pub struct Span<'vm> {
    start: *mut u8,
    length: u64,
    kind: ElementsKind,
    isolate: &'vm Vm,
}

/// Evaluates `$body` with `$cell` bound to the atomic integer that is an element.
macro_rules! with_cell {
    ($span:expr, $index:expr, $cell:ident => $body:expr) => {
        with_cell!(@widths $span, $index, $cell => $body; 0 => AtomicU8, 1 => AtomicU16, 2 => AtomicU32, _ => AtomicU64)
    };
    (@widths $span:expr, $index:expr, $cell:ident => $body:expr; $($shift:pat => $atomic:ty),*) => {{
        assert!($index < $span.length);
        match $span.kind.size_shift() {
            $($shift => {
                // SAFETY: the element is in the span, as just checked, and a span is aligned for its kind.
                let $cell = unsafe { &*$span.start.cast::<$atomic>().add($index as usize) };
                $body
            })*
        }
    }};
}

#[allow(clippy::useless_conversion, reason = "one expression serves every width")]
impl<'vm> Span<'vm> {
    /// # Safety
    /// `address` is aligned for the kind, and that many elements there belong to a buffer of the isolate.
    #[inline]
    pub(super) unsafe fn new(isolate: &'vm Vm, address: u64, length: u64, kind: ElementsKind) -> Span<'vm> {
        Span { start: address as *mut u8, length, kind, isolate }
    }

    #[inline]
    pub fn len(self) -> u64 {
        self.length
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn kind(self) -> ElementsKind {
        self.kind
    }

    /// Up to `count` elements from `start` on: as many as there are.
    #[inline]
    pub fn part(self, start: u64, count: u64) -> Span<'vm> {
        let start = start.min(self.length);
        let first = self.start.wrapping_add((start << self.kind.size_shift()) as usize);
        Span { start: first, length: count.min(self.length - start), ..self }
    }

    #[inline]
    pub fn bytes(self) -> Span<'vm> {
        Span { length: self.length << self.kind.size_shift(), kind: ElementsKind::Uint8, ..self }
    }

    pub(super) fn raw_bytes(self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(self.start, self.bytes().length as usize)
    }

    /// An element's bits.
    #[inline(always)]
    pub fn get(self, index: u64) -> u64 {
        self.load(index, Relaxed)
    }

    #[inline(always)]
    pub fn load(self, index: u64, order: Ordering) -> u64 {
        with_cell!(self, index, cell => cell.load(order).into())
    }

    #[inline(always)]
    pub fn set(self, index: u64, bits: u64) {
        with_cell!(self, index, cell => cell.store(bits as _, Relaxed));
    }

    /// Changes an element in one indivisible step, and gives the bits that it had.
    pub fn update(self, index: u64, change: impl Fn(u64) -> u64) -> u64 {
        with_cell!(self, index, cell => cell.update(SeqCst, SeqCst, |old| change(old.into()) as _).into())
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u64> {
        (0..self.length).map(move |index| self.get(index))
    }

    pub fn fill(self, bits: u64) {
        /// Copies this long stay in the cache.
        const MAX_CHUNK: u64 = 4096;
        let mut filled = self.length.min(16);
        (0..filled).for_each(|index| self.set(index, bits));
        while filled < self.length && !self.isolate.is_interrupted() {
            let chunk = self.part(0, filled.min(MAX_CHUNK));
            self.part(filled, chunk.length).move_bytes(chunk);
            filled += chunk.length;
        }
    }

    /// Copies as many bytes as both have. The spans may overlap.
    #[inline]
    pub fn move_bytes(self, source: Span) {
        let count = self.bytes().length.min(source.bytes().length);
        if count > STEP {
            return self.bytes().move_in_steps(source.bytes(), count);
        }
        // SAFETY: both spans have this many bytes.
        unsafe { std::ptr::copy(source.start, self.start, count as usize) }
    }

    #[cold]
    fn move_in_steps(self, source: Span, count: u64) {
        for step in self.isolate.steps(0..count, self.start > source.start) {
            self.part(step.start, STEP).move_bytes(source.part(step.start, STEP));
        }
    }

    /// Copies as many bytes as both have.
    pub fn write_bytes(self, source: &[u8]) {
        let count = source.len().min(self.bytes().length as usize);
        // SAFETY: both have this many bytes, and no slice is part of a buffer.
        unsafe { std::ptr::copy_nonoverlapping(source.as_ptr(), self.start, count) }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes().length as usize];
        // SAFETY: both have this many bytes.
        unsafe { std::ptr::copy_nonoverlapping(self.start, bytes.as_mut_ptr(), bytes.len()) };
        bytes
    }

    /// Converts as many elements as both have. Both hold numbers or both big integers, and they may overlap.
    pub fn assign(self, source: Span) {
        let (target, source) = (self.part(0, source.length), source.part(0, self.length));
        let (to, from) = (target.kind, source.kind);
        let clamps = to == ElementsKind::Uint8Clamped && from != ElementsKind::Uint8;
        if to == from || (to.size_shift() == from.size_shift() && !holds_floats(to) && !holds_floats(from) && !clamps) {
            return target.move_bytes(source);
        }
        let end = |span: Span| span.start.addr() + span.bytes().length as usize;
        let (mut saved, mut source) = (Vec::<u64>::new(), source);
        if source.start.addr() < end(target) && target.start.addr() < end(source) {
            saved.resize(source.bytes().length.div_ceil(8) as usize, 0);
            let copy = Span { start: saved.as_mut_ptr().cast(), ..source };
            copy.move_bytes(source);
            source = copy;
        }
        self.isolate
            .steps(0..target.length, false)
            .flatten()
            .for_each(|index| target.set(index, encode(to, decode(from, source.get(index)))));
    }
}
