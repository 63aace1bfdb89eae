//! The x86-64 back end. It needs SSE4.1, and uses AVX and BMI2 in code made at run time where the CPU has them.

mod control;
mod disassemble;
mod encode;
mod float;
mod integer;
pub mod regs;
mod unwind;
mod vector;

pub use disassemble::{Literal, disassemble, disassemble_naming};
use encode::LabelUse;
pub(crate) use unwind::{ELF_MACHINE, frame_rules};

use crate::buffer::Buffer;
use crate::{Assembled, Label, Op, Reg, Src};

/// A checked operation that overwrote its left operand, and must restore it before it reports an overflow.
struct Undo {
    entry: Label,
    inverse: Op,
    target: Reg,
    operand: Src,
    overflow: Label,
}

/// Assembles one piece of code.
pub struct Masm {
    buffer: Buffer<LabelUse>,
    undos: Vec<Undo>,
    has_avx: bool,
    has_bmi2: bool,
}

impl Masm {
    /// For code that will run on this machine.
    pub fn for_this_cpu() -> Masm {
        Masm {
            has_avx: is_x86_feature_detected!("avx"),
            has_bmi2: is_x86_feature_detected!("bmi2"),
            ..Masm::for_any_cpu()
        }
    }

    /// For code that is linked into a program.
    pub fn for_any_cpu() -> Masm {
        Masm { buffer: Buffer::new(), undos: Vec::new(), has_avx: false, has_bmi2: false }
    }

    pub fn label(&mut self) -> Label {
        self.buffer.label()
    }

    pub fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.label())
    }

    pub fn bind(&mut self, label: Label) {
        self.buffer.bind(label);
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Pads with instructions that do nothing.
    pub fn align(&mut self, boundary: u32) {
        let here = self.here();
        self.buffer.refer(LabelUse::Align(boundary), here);
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.put(bytes);
    }

    /// Emits the out-of-line parts of earlier operations. Control must not fall into them.
    pub fn flush_out_of_line(&mut self) {
        for undo in std::mem::take(&mut self.undos) {
            self.bind(undo.entry);
            self.op(undo.inverse, undo.target, undo.target, undo.operand);
            self.jump(undo.overflow);
        }
    }

    pub fn finish(mut self) -> Assembled {
        self.flush_out_of_line();
        self.buffer.finish()
    }
}
