//! The x86-64 back end. It needs SSE4.1, and uses AVX and BMI2 in code made at run time where the CPU has them.
//!
//! The numbers of the registers are the CPU's own.

mod control;
#[cfg(target_arch = "x86_64")]
pub mod disassemble;
mod encode;
mod float;
mod integer;
#[cfg(target_arch = "x86_64")]
pub mod native;
#[cfg(target_arch = "x86_64")]
pub mod unwind;
mod vector;

use encode::LabelUse;

use crate::buffer::Buffer;
use crate::{Cpu, Label, Op, Reg, Src, Width, operations, regs};

pub const CPU: Cpu = Cpu {
    name: "x86_64",
    allocatable: &regs::allocatable::<12>(),
    allocatable_floats: &regs::FLOATS,
    return_address_bytes: 8,
    kept_register_bytes: 48,
    directives: |code| {
        let bytes: Vec<String> = code.iter().map(u8::to_string).collect();
        format!(".cfi_def_cfa rbp, 16\n.cfi_offset rbp, -16\n.byte {}", bytes.join(","))
    },
    encoder: || operations::Encoder::X64(Encoder::new()),
};

/// A checked operation that overwrote its left operand, and must restore it before it reports an overflow.
struct Undo {
    entry: Label,
    inverse: Op,
    target: Reg,
    operand: Src,
    overflow: Label,
}

pub struct Encoder {
    pub buffer: Buffer<LabelUse>,
    undos: Vec<Undo>,
    has_avx: bool,
    has_bmi2: bool,
}

impl Encoder {
    fn new() -> Encoder {
        Encoder { buffer: Buffer::new(), undos: Vec::new(), has_avx: false, has_bmi2: false }
    }

    pub fn align(&mut self, boundary: u32) {
        self.buffer.pad(LabelUse::Align(boundary));
    }

    pub fn flush_out_of_line(&mut self) {
        for undo in std::mem::take(&mut self.undos) {
            self.buffer.bind(undo.entry);
            self.sized_op(undo.inverse, Width::W32, undo.target, undo.target, undo.operand);
            self.jump(undo.overflow);
        }
    }
}
