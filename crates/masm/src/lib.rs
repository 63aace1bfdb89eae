//! A portable macro assembler for x86-64 and AArch64, and the memory that its code runs from.
//!
//! Nothing outside this crate names a CPU. The operations take three operands in any registers, and there are no
//! flags: a [`Test`] is fused with the branch or selection that uses it. A 32-bit operation clears the upper half of
//! its result. The stack pointer is a multiple of 16 at every call, and only ever moves by such multiples.
//!
//! A build has the encoder of its own CPU. The feature `every-cpu` adds the others, for build scripts.

pub mod debug;
pub mod regs;

#[cfg(any(target_arch = "aarch64", feature = "every-cpu"))]
mod arm64;
mod buffer;
mod cpu;
mod memory;
mod operand;
mod operations;
#[cfg(any(target_arch = "x86_64", feature = "every-cpu"))]
mod x64;

#[cfg(target_arch = "aarch64")]
use arm64 as this_cpu;
pub use buffer::{Assembled, Label};
pub use cpu::Cpu;
pub use memory::Code;
pub use operand::*;
pub use operations::Masm;
pub use this_cpu::disassemble::disassemble_naming;
pub use this_cpu::native;
#[cfg(target_arch = "x86_64")]
use x64 as this_cpu;

/// A number in an instruction, which may have a name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Literal {
    Immediate(u64),
    /// The distance of a memory operand from [`regs::BASE`].
    FromBase(i32),
}

/// Each instruction's offset and text.
pub fn disassemble(bytes: &[u8]) -> Vec<(u32, String)> {
    disassemble_naming(bytes, |_| None)
}
