//! Machine code for bytecode: the interpreter's handlers, baseline code, and the stubs that all tiers call.
//!
//! A bytecode's behaviour is written once, in `emit`, against a `Tier` that either decodes its operands at run
//! time or knows them. Handlers and stubs are assembled when the engine is built.
//!
//! # Conventions
//!
//! - A value in a register has a zero upper half. A frame slot is written as 64 bits and read as 32.
//! - A stub takes its arguments from `A1` on, returns in `ACC`, and keeps no register unless it says so.
//! - A stub that calls anything has a frame, so a frame's return address always lies in the code that owns the frame
//!   above it. A stub with no frame may only jump on.

pub mod asm;
mod baseline;
mod emit;
mod interpreter;
mod stubs;

pub use baseline::{BaselineCode, BaselineInput, compile_baseline};
pub use emit::operators::{Operands, operator_of};
pub use interpreter::{Builtins, assemble_builtins};

/// What a call takes off a function's budget, and what a turn of a loop does.
pub const CALL_COST: i32 = 16;
pub const LOOP_COST: i32 = 2;
/// In baseline code a long loop costs more.
const BYTES_PER_LOOP_COST: i32 = 48;
