//! Rows of 8-bit or 16-bit lanes, held in the floating-point registers.

use super::Encoder;
use crate::Width::*;
use crate::{FReg, Mem, Reg, VectorOp, Width};

impl VectorOp {
    fn opcode(self, lane: Width) -> u8 {
        match self {
            VectorOp::And => 0xdb,
            VectorOp::Or => 0xeb,
            VectorOp::Add => 0xfc | u8::from(lane == W16),
            VectorOp::Equal => 0x74 | u8::from(lane == W16),
            VectorOp::Greater => 0x64 | u8::from(lane == W16),
        }
    }
}

impl Encoder {
    pub fn load_vector(&mut self, target: FReg, source: Mem) {
        self.prefixed(0xf3, W32, &[0x0f, 0x6f], target.0, source);
    }

    pub fn store_vector(&mut self, target: Mem, source: FReg) {
        self.prefixed(0xf3, W32, &[0x0f, 0x7f], source.0, target);
    }

    pub fn vector_op(&mut self, op: VectorOp, lane: Width, target: FReg, right: FReg) {
        self.prefixed(0x66, W32, &[0x0f, op.opcode(lane)], target.0, right);
    }

    pub fn vector_op_constant(&mut self, op: VectorOp, lane: Width, target: FReg, left: FReg, constant: Mem) {
        if self.has_avx {
            return self.vex([1, 1, op.opcode(lane)], W32, target.0, left.0, constant);
        }
        self.mov_float(target, left);
        self.prefixed(0x66, W32, &[0x0f, op.opcode(lane)], target.0, constant);
    }

    pub fn vector_signs(&mut self, target: Reg, source: FReg) {
        self.prefixed(0x66, W32, &[0x0f, 0xd7], target.0, source);
    }

    pub fn trailing_zeros(&mut self, target: Reg, source: Reg) {
        // CPUs without `tzcnt` read this as `bsf`, which differs only for zero.
        self.prefixed(0xf3, W32, &[0x0f, 0xbc], target.0, source);
    }
}
