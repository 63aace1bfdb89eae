//! The isolate's fields that generated code reads, as byte offsets from the cage's base. They sit just below it.

use crate::{Entry, Protector, Stub, cage};

/// The next free offset in the nursery, and the end of its block: 32 bits each.
pub const ALLOCATION_TOP: i32 = -4;
pub const ALLOCATION_LIMIT: i32 = -8;
/// Code stops at its next check if the stack pointer is below this. An interrupt sets every bit.
pub const STACK_LIMIT: i32 = -16;
/// The frame that last called Rust.
pub const EXIT_FRAME: i32 = -24;
pub const VM: i32 = -32;
/// The address of the first built-in stub, to which functions' entries are relative.
pub const ANCHOR: i32 = -40;
/// Where to go on after unwinding or deoptimizing: address, frame pointer and stack pointer.
pub const RESUME_ADDRESS: i32 = -48;
pub const RESUME_FRAME: i32 = -56;
pub const RESUME_STACK: i32 = -64;
/// The stack limit when no interrupt is waiting.
pub const REAL_STACK_LIMIT: i32 = -72;
/// The two 64-bit words of `Math.random`'s state.
pub const RANDOM_STATE: i32 = -88;
/// A 32-bit seed for hashing words.
pub const HASH_SEED: i32 = -92;
/// A 32-bit count of guards to pass before `--deopt-every-n-times` fails one.
pub const DEOPT_COUNTDOWN: i32 = -96;
/// Two 32-bit arguments for a call that keeps every register.
pub const SAVING_ARGUMENTS: i32 = -104;
const PROTECTORS: i32 = -128;
const STUBS: i32 = PROTECTORS - Stub::ALL.len() as i32 * 8;
pub const ENTRIES: i32 = STUBS - Entry::ALL.len() as i32 * 8;
/// The interpreter's handlers: 256 for each operand scale.
pub const DISPATCH_TABLE: i32 = ENTRIES - 3 * 256 * 8;
/// Every integer and then every float register, saved by a deoptimization.
pub const SAVED_REGISTERS: i32 = DISPATCH_TABLE - 64 * 8;
/// The other 32-bit seed, which is odd.
pub const HASH_FACTOR: i32 = SAVED_REGISTERS - 4;
/// A Smi: machine code leaves a longer rope to Rust, which knows whether its characters could ever fit the heap.
pub const MAX_QUICK_ROPE_LENGTH: i32 = HASH_FACTOR - 4;
/// A byte for each of the first code units, by which the default locale orders them when case and accents do not count.
/// It is above [`END_WEIGHT`], or zero if Rust must be asked.
pub const COLLATION_WEIGHTS: i32 = MAX_QUICK_ROPE_LENGTH - WEIGHED_UNITS as i32;
/// As far as the Latin letters of Europe's languages go.
pub const WEIGHED_UNITS: u16 = 0x220;
pub const END_WEIGHT: u8 = 1;

/// The megamorphic caches. An entry is a shape, a name, a handler and a spare word; a full collection clears them.
pub const CACHE_ENTRIES: u32 = 4096;
pub const LOAD_CACHE: i32 = -16384 - CACHE_ENTRIES as i32 * 16;
pub const STORE_CACHE: i32 = LOAD_CACHE - CACHE_ENTRIES as i32 * 16;

/// Added to a name's word, to file its definitions apart from its assignments.
pub const DEFINITION_MARK: u32 = 1;

pub const START: i32 = STORE_CACHE;
const _: () = assert!(COLLATION_WEIGHTS >= -16384 && Protector::ALL.len() <= 24);

/// A byte that is zero while the protector holds.
#[inline(always)]
pub const fn protector(protector: Protector) -> i32 {
    PROTECTORS + protector as i32
}

pub const fn stub(stub: Stub) -> i32 {
    STUBS + stub as i32 * 8
}

pub const fn entry(entry: Entry) -> i32 {
    ENTRIES + entry as i32 * 8
}

/// The byte offset of the entry for a shape and a name in a megamorphic cache.
#[inline]
pub fn cache_offset(shape: u32, name: u32) -> u32 {
    (shape.wrapping_add(name << 2).wrapping_mul(crate::Table::HASH_MULTIPLIER) >> 16) & ((CACHE_ENTRIES - 1) * 16)
}

#[inline(always)]
pub fn get<T: Copy>(field: i32) -> T {
    // SAFETY: the isolate's fields are committed with the cage, and each is aligned for its type.
    unsafe { cage::below::<T>(field, 0).read() }
}

#[inline(always)]
pub fn set<T: Copy>(field: i32, value: T) {
    // SAFETY: as in `get`.
    unsafe { cage::below::<T>(field, 0).write(value) }
}
