//! The 4 GiB that hold an isolate's heap, and the tables below them.
//!
//! Every slot of an old object that holds a young one has its bit set in the remembered set (`--verify-heap` checks).
//! While the old generation is being marked, so has every slot that was written since the last minor collection.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Value;

pub const SIZE: usize = 1 << 32;
pub const BLOCK_SHIFT: u32 = 15;
pub const BLOCK_SIZE: u32 = 1 << BLOCK_SHIFT;
pub const BLOCK_COUNT: usize = SIZE >> BLOCK_SHIFT;
/// Larger objects get blocks of their own, and never move.
pub const MAX_SMALL_OBJECT: u32 = BLOCK_SIZE / 2;

/// Where the heap's blocks start. Few integers on the stack are this large, so few can be mistaken for references.
pub const HEAP_START: u32 = 1 << 27;

/// A byte of [`block`] flags for each block.
pub const BLOCK_FLAGS: i32 = crate::isolate::START - BLOCK_COUNT as i32;
/// A byte for each block: whether it has remembered slots.
pub const DIRTY_BLOCKS: i32 = BLOCK_FLAGS - BLOCK_COUNT as i32;
/// A bit for each 4-byte slot.
pub const REMEMBERED_BITS: i32 = DIRTY_BLOCKS - (SIZE / 32) as i32;
/// A bit for each 4 bytes, set at the start of a marked object.
pub const MARK_BITS: i32 = REMEMBERED_BITS - (SIZE / 32) as i32;

/// What the barrier and the collector need to know of a block.
pub mod block {
    pub const YOUNG: u8 = 1;
    /// The running collection empties this block.
    pub const CONDEMNED: u8 = 2;
    /// Its objects have survived a collection.
    pub const AGED: u8 = 4;
    /// Some of its objects stay in place in the running collection.
    pub const HAS_PINS: u8 = 8;
    /// Part of the static area.
    pub const STATIC: u8 = 16;
    /// It is old, and the old generation is being marked in steps.
    pub const MARKING: u8 = 32;
    /// It is to be emptied when that marking ends.
    pub const SPARSE: u8 = 64;

    /// The barrier remembers an old slot that is given an object in such a block.
    pub const WATCHED: u8 = YOUNG | MARKING;
}

thread_local! {
    static BASE: Cell<usize> = const { Cell::new(0) };
}

/// Makes `base` this thread's cage, and returns the one before.
///
/// # Safety
/// `base` is a cage with its tables, or zero, and no value of another cage is used until the next call.
#[inline(always)]
pub unsafe fn enter(base: usize) -> usize {
    BASE.try_with(|current| current.replace(base)).unwrap_or(0)
}

#[inline(always)]
pub fn base() -> usize {
    // Unlike `get`, this is inlined without link-time optimization. It cannot fail, since the key has no destructor.
    BASE.try_with(Cell::get).unwrap_or(0)
}

#[inline(always)]
pub fn pointer<T>(offset: u32) -> *mut T {
    (base() + offset as usize) as *mut T
}

/// An entry of a table below the cage.
#[inline(always)]
pub fn below<T>(table: i32, index: usize) -> *mut T {
    (base().wrapping_add_signed(table as isize) + index * size_of::<T>()) as *mut T
}

#[inline(always)]
pub fn read<T: Copy>(offset: u32) -> T {
    // SAFETY: offsets come from live objects of the entered cage.
    unsafe { pointer::<T>(offset).read_unaligned() }
}

#[inline(always)]
pub fn write<T: Copy>(offset: u32, value: T) {
    // SAFETY: as in `read`.
    unsafe { pointer::<T>(offset).write_unaligned(value) }
}

#[inline(always)]
pub fn load(slot: u32) -> Value {
    // SAFETY: as in `read`, and slots are aligned.
    Value::from_word(unsafe { AtomicU32::from_ptr(pointer(slot)) }.load(Relaxed))
}

/// The address of a field. The sum is not taken in 32 bits, so a constant offset folds into the access.
#[inline(always)]
fn field_pointer<T>(object: Value, offset: u32) -> *mut T {
    (base() + object.word() as usize + offset as usize - 1) as *mut T
}

/// Only the isolate's own thread writes objects, so its reads need not be atomic, and repeated ones can be merged.
#[inline(always)]
pub fn read_field<T: Copy>(object: Value, offset: u32) -> T {
    // SAFETY: as in `read`.
    unsafe { field_pointer::<T>(object, offset).read_unaligned() }
}

/// [`store`] to a field.
#[inline(always)]
pub fn store_field(object: Value, offset: u32, value: Value) {
    // SAFETY: as in `load`.
    unsafe { AtomicU32::from_ptr(field_pointer(object, offset)) }.store(value.word(), Relaxed);
    record(object.offset() + offset, value);
}

/// Stores with no barrier: for a Smi, a static object, or a slot of a young object.
#[inline(always)]
pub fn store_unrecorded(slot: u32, value: Value) {
    // SAFETY: as in `load`.
    unsafe { AtomicU32::from_ptr(pointer(slot)) }.store(value.word(), Relaxed);
}

#[inline(always)]
pub fn store(slot: u32, value: Value) {
    store_unrecorded(slot, value);
    record(slot, value);
}

/// The write barrier. Its tests come in the order in which they are easiest to predict.
#[inline(always)]
fn record(slot: u32, value: Value) {
    if !is_young(slot) && is_watched(value) {
        remember(slot);
    }
}

#[inline(always)]
pub fn block_flags(offset: u32) -> u8 {
    // SAFETY: the table has a byte for every block.
    unsafe { *below(BLOCK_FLAGS, (offset >> BLOCK_SHIFT) as usize) }
}

#[inline(always)]
pub fn is_young(offset: u32) -> bool {
    block_flags(offset) & block::YOUNG != 0
}

#[inline(always)]
fn is_watched(value: Value) -> bool {
    !value.is_smi() && block_flags(value.word()) & block::WATCHED != 0
}

#[inline]
pub fn remember(slot: u32) {
    // SAFETY: both tables are committed for every block in use.
    unsafe {
        *below::<u8>(REMEMBERED_BITS, slot as usize / 32) |= 1 << (slot / 4 % 8);
        *below::<u8>(DIRTY_BLOCKS, (slot >> BLOCK_SHIFT) as usize) = 1;
    }
}

/// Copies bytes that hold no references. The ranges may overlap.
#[inline]
pub fn copy_bytes(from: u32, to: u32, bytes: u32) {
    // SAFETY: as in `read`.
    unsafe { std::ptr::copy(pointer::<u8>(from), pointer(to), bytes as usize) }
}

/// Copies slots, with the barrier. The ranges may overlap.
#[inline]
pub fn copy_slots(from: u32, to: u32, count: u32) {
    copy_bytes(from, to, count * 4);
    if !is_young(to) {
        (to..to + count * 4).step_by(4).filter(|&slot| is_watched(load(slot))).for_each(remember);
    }
}

/// Fills slots with a value that needs no barrier.
#[inline]
pub fn fill_slots(start: u32, count: u32, value: Value) {
    let first = pointer::<Value>(start);
    for index in 0..count as usize {
        // SAFETY: as in `load`.
        unsafe { first.add(index).write(value) };
    }
}

/// Keeps `value` in a register or on the stack up to here, where the collector sees it. Without this the compiler
/// could keep only an address derived from it that lies outside the object.
#[inline(always)]
pub fn keep_alive(value: Value) {
    // SAFETY: there is no instruction.
    unsafe { std::arch::asm!("/* {0} */", in(reg) value.word() as usize, options(nostack, preserves_flags, nomem)) }
}
