//! The AArch64 back end. It needs only the first version of the architecture.
//!
//! What one instruction cannot do goes through scratch registers that have no role, and hold nothing between
//! operations. `SP` moves in one step and by multiples of 16: the CPU checks that, and a signal may come at any time.

mod control;
#[cfg(target_arch = "aarch64")]
pub mod disassemble;
mod encode;
mod float;
mod integer;
mod labels;
mod memory;
#[cfg(target_arch = "aarch64")]
pub mod native;
#[cfg(target_arch = "aarch64")]
pub mod unwind;

use labels::LabelUse;

use crate::buffer::Buffer;
use crate::{Cpu, FReg, Reg, operations, regs};

pub const CPU: Cpu = Cpu {
    name: "aarch64",
    allocatable: &regs::allocatable::<18>(),
    allocatable_floats: &regs::floats::<22>(),
    return_address_bytes: 0,
    kept_register_bytes: 18 * 8,
    directives: |code| {
        let words: Vec<String> = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).to_string()).collect();
        format!(".cfi_def_cfa x29, 16\n.cfi_offset x29, -16\n.cfi_offset x30, -8\n.inst {}", words.join(","))
    },
    encoder: || operations::Encoder::Arm64(Encoder { buffer: Buffer::new() }),
};

/// An integer register of the CPU. Instructions write both [`ZERO`] and [`STACK`] as 31.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct X(u8);

const ZERO: X = X(31);
const STACK: X = X(63);
const LINK: X = X(30);
/// The scratch registers: one for addresses and far jumps, and two for operands.
const ADDRESS: X = X(16);
const FIRST: X = X(17);
const SECOND: X = X(15);

/// The first argument is not in x0, which is the result; a call of C moves it there. The registers beyond the common
/// ones are none that C keeps, where a stale word would stay for long and be taken for a root.
fn x(reg: Reg) -> X {
    X([0, 3, 2, 19, STACK.0, 29, 1, 6, 4, 5, 8, 7, 20, 21, 28, 22, 9, 10, 11, 12, 13, 14][reg.number()])
}

/// C functions keep v8 to v15, so those have no role.
fn v(reg: FReg) -> u32 {
    u32::from(match reg.0 {
        number @ 0..8 => number,
        number => number + 8,
    })
}

impl X {
    fn field(self) -> u32 {
        u32::from(self.0 & 31)
    }
}

pub struct Encoder {
    pub buffer: Buffer<LabelUse>,
}

impl Encoder {
    pub fn align(&mut self, boundary: u32) {
        self.buffer.pad(LabelUse::Align(boundary));
    }

    /// No operation has such a part.
    pub fn flush_out_of_line(&mut self) {}
}
