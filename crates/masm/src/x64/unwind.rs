//! How a debugger finds the caller of generated code.

use gimli::write::CallFrameInstruction::{self, Cfa, Offset};
use gimli::{Register, X86_64};

pub const ELF_MACHINE: u16 = object::elf::EM_X86_64;
/// `push rbp`, which `mov rbp, rsp` follows in `enter_frame`.
const PUSH_FRAME_POINTER: u8 = 0x55;

/// The return address's register, and the rules by offset. Code that is entered in a loop has its frame from the start.
pub fn frame_rules(code: &[u8]) -> (Register, Vec<(u32, CallFrameInstruction)>) {
    let mut rules = vec![(0, Offset(X86_64::RA, -8))];
    if code.first() == Some(&PUSH_FRAME_POINTER) {
        rules.extend([(0, Cfa(X86_64::RSP, 8)), (1, Cfa(X86_64::RSP, 16)), (1, Offset(X86_64::RBP, -16))]);
        rules.push((4, Cfa(X86_64::RBP, 16)));
    } else {
        rules.extend([(0, Cfa(X86_64::RBP, 16)), (0, Offset(X86_64::RBP, -16))]);
    }
    (X86_64::RA, rules)
}
