//! Floating point.

use super::Encoder;
use crate::Width::*;
use crate::regs::{FLOAT_SCRATCH, TEMP};
use crate::{FReg, FloatOp, FloatUnary, Label, Mem, Reg, Width};

impl Encoder {
    pub fn mov_float(&mut self, target: FReg, source: FReg) {
        if target != source {
            self.instruction(W32, &[0x0f, 0x28], target.0, source);
        }
    }

    pub fn float_constant(&mut self, target: FReg, value: f64) {
        if value.to_bits() == 0 {
            return self.clear_float(target);
        }
        self.mov_word(TEMP, value.to_bits());
        self.bits_to_float(target, TEMP);
    }

    /// Also ends the dependency on the old value that conversions would otherwise carry.
    fn clear_float(&mut self, target: FReg) {
        self.instruction(W32, &[0x0f, 0x57], target.0, target);
    }

    pub fn load_double(&mut self, target: FReg, source: Mem) {
        self.prefixed(0xf2, W32, &[0x0f, 0x10], target.0, source);
    }

    pub fn store_double(&mut self, target: Mem, source: FReg) {
        self.prefixed(0xf2, W32, &[0x0f, 0x11], source.0, target);
    }

    pub fn load_single(&mut self, target: FReg, source: Mem) {
        self.prefixed(0xf3, W32, &[0x0f, 0x10], target.0, source);
        self.prefixed(0xf3, W32, &[0x0f, 0x5a], target.0, target);
    }

    pub fn store_single(&mut self, target: Mem, source: FReg) {
        self.narrow_to_scratch(source);
        self.prefixed(0xf3, W32, &[0x0f, 0x11], FLOAT_SCRATCH.0, target);
    }

    fn narrow_to_scratch(&mut self, source: FReg) {
        self.clear_float(FLOAT_SCRATCH);
        self.prefixed(0xf2, W32, &[0x0f, 0x5a], FLOAT_SCRATCH.0, source);
    }

    pub fn bits_to_float(&mut self, target: FReg, source: Reg) {
        self.prefixed(0x66, W64, &[0x0f, 0x6e], target.0, source);
    }

    pub fn float_to_bits(&mut self, target: Reg, source: FReg) {
        self.prefixed(0x66, W64, &[0x0f, 0x7e], source.0, target);
    }

    pub fn int_to_float(&mut self, width: Width, target: FReg, source: Reg) {
        self.clear_float(target);
        self.prefixed(0xf2, width, &[0x0f, 0x2a], target.0, source);
    }

    pub fn float_to_int(&mut self, target: Reg, source: FReg) {
        self.prefixed(0xf2, W32, &[0x0f, 0x2c], target.0, source);
    }

    pub fn float_to_low_bits(&mut self, target: Reg, source: FReg, too_large: Label) {
        self.prefixed(0xf2, W64, &[0x0f, 0x2c], target.0, source);
        // Only the most negative number, which marks a failed conversion, overflows when one is subtracted.
        self.arithmetic(super::integer::COMPARE_GROUP, W64, target.into(), 1.into());
        self.jump_if(0x0, too_large);
        self.mov(target, target);
    }

    pub fn float_op(&mut self, op: FloatOp, target: FReg, left: FReg, right: FReg) {
        let opcode = [0x58, 0x5c, 0x59, 0x5e][op as usize];
        if self.has_avx {
            return self.vex([1, 3, opcode], W32, target.0, left.0, right);
        }
        let right = if target == right && target != left {
            self.mov_float(FLOAT_SCRATCH, right);
            FLOAT_SCRATCH
        } else {
            right
        };
        self.mov_float(target, left);
        self.prefixed(0xf2, W32, &[0x0f, opcode], target.0, right);
    }

    pub fn float_unary(&mut self, op: FloatUnary, target: FReg, source: FReg) {
        self.mov_float(target, source);
        match op {
            FloatUnary::Abs | FloatUnary::Negate => {
                let (shift_group, count, opcode) = if op == FloatUnary::Abs { (2, 1, 0x54) } else { (6, 63, 0x57) };
                self.prefixed(0x66, W32, &[0x0f, 0x76], FLOAT_SCRATCH.0, FLOAT_SCRATCH);
                self.prefixed(0x66, W32, &[0x0f, 0x73], shift_group, FLOAT_SCRATCH);
                self.put(&[count]);
                self.instruction(W32, &[0x0f, opcode], target.0, FLOAT_SCRATCH);
            }
            FloatUnary::Sqrt => self.prefixed(0xf2, W32, &[0x0f, 0x51], target.0, target),
            FloatUnary::RoundToSingle => {
                self.prefixed(0xf2, W32, &[0x0f, 0x5a], target.0, target);
                self.prefixed(0xf3, W32, &[0x0f, 0x5a], target.0, target);
            }
            FloatUnary::Nearest | FloatUnary::Floor | FloatUnary::Ceil | FloatUnary::Trunc => {
                let mode = match op {
                    FloatUnary::Nearest => 8,
                    FloatUnary::Floor => 9,
                    FloatUnary::Ceil => 10,
                    _ => 11,
                };
                self.prefixed(0x66, W32, &[0x0f, 0x3a, 0x0b], target.0, target);
                self.put(&[mode]);
            }
        }
    }
}
