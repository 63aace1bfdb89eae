//! Stack frames, as byte offsets from the frame pointer. Slots are 64 bits, with a value in the low half.
//!
//! A caller pushes the arguments, last first, then the receiver, and restores the stack pointer itself.

pub const FIRST_ARGUMENT: i32 = 24;
pub const RECEIVER: i32 = 16;
pub const RETURN_ADDRESS: i32 = 8;
pub const CALLER: i32 = 0;
/// The running closure, or a [`Marker`].
pub const FUNCTION: i32 = -8;
/// The number of arguments that the caller gave, before any padding.
pub const ARGUMENT_COUNT: i32 = -16;

/// In interpreter and baseline frames.
pub const CONTEXT: i32 = -24;
pub const FEEDBACK: i32 = -32;
/// In interpreter frames: the address just past the running instruction.
pub const PC: i32 = -40;
pub const BYTECODE: i32 = -48;
/// The bytes above the local registers.
pub const HEADER_SIZE: i32 = 48;

/// In optimized frames: the real return address, after lazy deoptimization has replaced it.
pub const DIVERTED_RETURN: i32 = -24;
pub const OPTIMIZED_NEW_TARGET: i32 = -32;
/// In the frames of native functions.
pub const NATIVE_NEW_TARGET: i32 = -24;
/// In construct frames: the new object, or the hole.
pub const NEW_OBJECT: i32 = -16;
/// In resume frames.
pub const GENERATOR: i32 = -16;
/// In entry frames: the exit frame that was the innermost before. The registers that C callers expect back follow it.
pub const OUTER_EXIT: i32 = -16;

/// What a frame that runs no function is for. Each is a Smi's word.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Marker {
    /// Rust called JavaScript.
    Entry = 2,
    Construct = 4,
    Stub = 6,
    /// A stub has resumed a generator.
    Resume = 8,
}

/// The distance from the frame pointer to the stack pointer in an interpreter or baseline frame.
pub const fn size(register_count: u32) -> u32 {
    HEADER_SIZE as u32 + register_count.next_multiple_of(2) * 8
}
