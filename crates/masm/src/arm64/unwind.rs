//! How a debugger finds the caller of generated code.

use gimli::write::CallFrameInstruction::{self, Cfa, Offset};
use gimli::{AArch64, Register};

use super::control::PUSH_FRAME;

pub const ELF_MACHINE: u16 = object::elf::EM_AARCH64;

/// The return address's register, and the rules by offset. Code that is entered in a loop has its frame from the start.
pub fn frame_rules(code: &[u8]) -> (Register, Vec<(u32, CallFrameInstruction)>) {
    let saved_from = |offset| [(offset, Offset(AArch64::X29, -16)), (offset, Offset(AArch64::X30, -8))];
    let rules = if code.starts_with(&PUSH_FRAME.to_le_bytes()) {
        [&[(0, Cfa(AArch64::SP, 0)), (4, Cfa(AArch64::SP, 16))], &saved_from(4), &[(8, Cfa(AArch64::X29, 16))][..]]
            .concat()
    } else {
        [&[(0, Cfa(AArch64::X29, 16))][..], &saved_from(0)].concat()
    };
    (AArch64::X30, rules)
}
