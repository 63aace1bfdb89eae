//! What the writer of code must know of the CPU that will run it.

use crate::operations::Encoder;
use crate::{FReg, Reg};

pub struct Cpu {
    /// As in Rust's `target_arch`.
    pub name: &'static str,
    /// Every register without a fixed job.
    pub allocatable: &'static [Reg],
    pub allocatable_floats: &'static [FReg],
    /// What a call leaves on the stack before the callee has made its frame.
    pub return_address_bytes: i32,
    /// The room that [`crate::Masm::save_kept_registers`] needs.
    pub kept_register_bytes: i32,
    /// For an assembler: the rules for unwinding a frame that `enter_frame` made, and then the code.
    pub directives: fn(&[u8]) -> String,
    pub(crate) encoder: fn() -> Encoder,
}

impl Cpu {
    /// The one that this program runs on. Code that a build script writes may be for another.
    pub const NATIVE: &Cpu = &crate::this_cpu::CPU;

    #[cfg(feature = "every-cpu")]
    pub fn named(name: &str) -> Option<&'static Cpu> {
        [&crate::x64::CPU, &crate::arm64::CPU].into_iter().find(|cpu| cpu.name == name)
    }
}
