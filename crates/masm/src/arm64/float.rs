//! Floating point and vectors.

use super::control::{NO_OVERFLOW, OVERFLOW};
use super::encode::{SET_FLAGS, SUB, wide};
use super::memory::{Access, LOAD, STORE};
use super::{Encoder, FIRST, X, ZERO, v, x};
use crate::Width::{self, *};
use crate::regs::FLOAT_SCRATCH;
use crate::{FReg, FloatOp, FloatUnary, Label, Mem, Reg, VectorOp};

const TO_SINGLE: u32 = 0x1e62_4000;
const FROM_SINGLE: u32 = 0x1e22_c000;
const TO_INTEGER: u32 = 0x1e78_0000;

impl Encoder {
    fn unary(&mut self, opcode: u32, target: FReg, source: FReg) {
        self.put(opcode | v(source) << 5 | v(target));
    }

    fn binary(&mut self, opcode: u32, target: FReg, left: FReg, right: FReg) {
        self.unary(opcode | v(right) << 16, target, left);
    }

    fn move_out(&mut self, opcode: u32, target: X, source: FReg) {
        self.put(opcode | v(source) << 5 | target.field());
    }

    fn move_in(&mut self, target: FReg, source: X) {
        self.put(0x9e67_0000 | source.field() << 5 | v(target));
    }

    pub fn mov_float(&mut self, target: FReg, source: FReg) {
        if target != source {
            self.lanes(VectorOp::Or, W8, target, source, source);
        }
    }

    pub fn float_constant(&mut self, target: FReg, value: f64) {
        if value.to_bits() == 0 {
            return self.move_in(target, ZERO);
        }
        self.constant(FIRST, value.to_bits());
        self.move_in(target, FIRST);
    }

    pub fn load_double(&mut self, target: FReg, source: Mem) {
        self.transfer(LOAD, Access::DOUBLE, v(target), source);
    }

    pub fn store_double(&mut self, target: Mem, source: FReg) {
        self.transfer(STORE, Access::DOUBLE, v(source), target);
    }

    pub fn load_single(&mut self, target: FReg, source: Mem) {
        self.transfer(LOAD, Access::SINGLE, v(target), source);
        self.unary(FROM_SINGLE, target, target);
    }

    pub fn store_single(&mut self, target: Mem, source: FReg) {
        self.unary(TO_SINGLE, FLOAT_SCRATCH, source);
        self.transfer(STORE, Access::SINGLE, v(FLOAT_SCRATCH), target);
    }

    pub fn bits_to_float(&mut self, target: FReg, source: Reg) {
        self.move_in(target, x(source));
    }

    pub fn float_to_bits(&mut self, target: Reg, source: FReg) {
        self.move_out(0x9e66_0000, x(target), source);
    }

    pub fn int_to_float(&mut self, width: Width, target: FReg, source: Reg) {
        self.put(0x1e62_0000 | wide(width) | x(source).field() << 5 | v(target));
    }

    pub fn float_to_int(&mut self, target: Reg, source: FReg) {
        self.move_out(TO_INTEGER, x(target), source);
    }

    pub fn float_to_low_bits(&mut self, target: Reg, source: FReg, too_large: Label) {
        self.move_out(TO_INTEGER | wide(W64), x(target), source);
        // What does not fit becomes one of the two extremes, which overflow when one is subtracted or, failing that, added.
        self.arithmetic_immediate(SUB | SET_FLAGS, W64, ZERO, x(target), 1);
        self.put(0xba41_0801 | NO_OVERFLOW << 12 | x(target).field() << 5);
        self.jump_if(OVERFLOW, too_large);
        self.mov(target, target);
    }

    pub fn float_op(&mut self, op: FloatOp, target: FReg, left: FReg, right: FReg) {
        let code = match op {
            FloatOp::Mul => 0,
            FloatOp::Div => 1,
            FloatOp::Add => 2,
            FloatOp::Sub => 3,
        };
        self.binary(0x1e60_0800 | code << 12, target, left, right);
    }

    pub fn float_unary(&mut self, op: FloatUnary, target: FReg, source: FReg) {
        let code = match op {
            FloatUnary::Abs => 1,
            FloatUnary::Negate => 2,
            FloatUnary::Sqrt => 3,
            FloatUnary::Nearest => 8,
            FloatUnary::Ceil => 9,
            FloatUnary::Floor => 10,
            FloatUnary::Trunc => 11,
            FloatUnary::RoundToSingle => {
                self.unary(TO_SINGLE, target, source);
                return self.unary(FROM_SINGLE, target, target);
            }
        };
        self.unary(0x1e60_4000 | code << 15, target, source);
    }

    pub fn load_vector(&mut self, target: FReg, source: Mem) {
        self.transfer(LOAD, Access::VECTOR, v(target), source);
    }

    pub fn store_vector(&mut self, target: Mem, source: FReg) {
        self.transfer(STORE, Access::VECTOR, v(source), target);
    }

    fn lanes(&mut self, op: VectorOp, lane: Width, target: FReg, left: FReg, right: FReg) {
        let size = u32::from(lane == W16) << 22;
        let opcode = match op {
            VectorOp::And => 0x4e20_1c00,
            VectorOp::Or => 0x4ea0_1c00,
            VectorOp::Add => 0x4e20_8400 | size,
            VectorOp::Equal => 0x6e20_8c00 | size,
            VectorOp::Greater => 0x4e20_3400 | size,
        };
        self.binary(opcode, target, left, right);
    }

    pub fn vector_op(&mut self, op: VectorOp, lane: Width, target: FReg, right: FReg) {
        self.lanes(op, lane, target, target, right);
    }

    pub fn vector_op_constant(&mut self, op: VectorOp, lane: Width, target: FReg, left: FReg, constant: Mem) {
        self.load_vector(FLOAT_SCRATCH, constant);
        self.lanes(op, lane, target, left, FLOAT_SCRATCH);
    }

    pub fn vector_signs(&mut self, target: Reg, source: FReg) {
        const SHIFT_RIGHT: u32 = 0x6f00_0400;
        const AND_ADD: u32 = 0x1000;
        // Each sign goes to the bottom of its byte. Then ever wider lanes add their upper half's bits above the lower's.
        self.unary(SHIFT_RIGHT | (2 * 8 - 7) << 16, FLOAT_SCRATCH, source);
        for (lane_bits, count) in [(16, 7), (32, 14), (64, 28)] {
            self.unary(SHIFT_RIGHT | AND_ADD | (2 * lane_bits - count) << 16, FLOAT_SCRATCH, FLOAT_SCRATCH);
        }
        // Byte 8 goes beside byte 0, and the two are taken out.
        self.unary(0x6e03_4400, FLOAT_SCRATCH, FLOAT_SCRATCH);
        self.move_out(0x0e02_3c00, x(target), FLOAT_SCRATCH);
    }
}
