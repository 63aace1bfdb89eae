//! A portable macro assembler, and the memory that its code runs from.
//!
//! Nothing outside this crate names a CPU. The operations take three operands in any registers, and there are no
//! flags: a [`Test`] is fused with the branch or selection that uses it. A 32-bit operation clears the upper half of
//! its result. The stack pointer is a multiple of 16 at every call.

pub mod debug;

mod buffer;
mod memory;
mod operand;
mod x64;

pub use buffer::{Assembled, Label};
pub use memory::Code;
pub use operand::*;
pub use x64::{Literal, Masm, disassemble, disassemble_naming, regs};
