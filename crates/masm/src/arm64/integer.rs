//! Integer arithmetic.

use super::control::{NEGATIVE, NOT_EQUAL, OVERFLOW};
use super::encode::*;
use super::memory::{Access, LOAD, STORE};
use super::{Encoder, FIRST, SECOND, X, ZERO, x};
use crate::Width::{self, *};
use crate::{Division, Label, Mem, Op, Reg, Src};

const ONE_SOURCE: u32 = 0x5ac0_0000;
const TWO_SOURCES: u32 = 0x1ac0_0000;
const MULTIPLY: u32 = 0x1b00_7c00;

impl Encoder {
    /// Adds or subtracts. It may use `SECOND`, and `ADDRESS` for an operand in memory.
    pub(super) fn sum(&mut self, kind: u32, width: Width, target: X, left: X, right: Src) {
        if let Src::Imm(imm) = right {
            return self.offset_by(kind, width, target, left, imm, SECOND);
        }
        let right = self.in_register(width, right, SECOND);
        self.arithmetic(kind, width, target, left, right, 0);
    }

    /// The same for an operation on bits.
    pub(super) fn combine(&mut self, kind: u32, width: Width, target: X, left: X, right: Src) {
        if let Src::Imm(imm) = right
            && let Some(pattern) = pattern_immediate(width, truncated(width, imm))
        {
            return self.logical_immediate(kind, width, target, left, pattern);
        }
        let right = self.in_register(width, right, SECOND);
        self.logical(kind, width, target, left, right);
    }

    fn shift(&mut self, op: Op, width: Width, target: X, left: X, count: u32) {
        let (top, count) = (bit_count(width) - 1, count % bit_count(width));
        match op {
            Op::Shl => self.bit_field(UNSIGNED_FIELD, width, target, left, [count.wrapping_neg() & top, top - count]),
            Op::Shr => self.bit_field(UNSIGNED_FIELD, width, target, left, [count, top]),
            Op::Sar => self.bit_field(SIGNED_FIELD, width, target, left, [count, top]),
            // An extraction from two registers, the second of which is where a field has its rotation.
            _ => self.bit_field(0x1380_0000, width, target, left, [left.field(), count]),
        }
    }

    fn compute(&mut self, op: Op, width: Width, target: X, left: X, right: Src) {
        let opcode = match (op, right) {
            (Op::Add, _) => return self.sum(ADD, width, target, left, right),
            (Op::Sub, _) => return self.sum(SUB, width, target, left, right),
            (Op::And, _) => return self.combine(AND, width, target, left, right),
            (Op::Or, _) => return self.combine(OR, width, target, left, right),
            (Op::Xor, _) => return self.combine(XOR, width, target, left, right),
            (Op::Mul, _) => MULTIPLY,
            (_, Src::Imm(count)) => return self.shift(op, width, target, left, count as u32),
            (Op::Shl, _) => TWO_SOURCES | 8 << 10,
            (Op::Shr, _) => TWO_SOURCES | 9 << 10,
            (Op::Sar, _) => TWO_SOURCES | 10 << 10,
            (Op::Ror, _) => TWO_SOURCES | 11 << 10,
        };
        let right = self.in_register(width, right, SECOND);
        self.put(opcode | wide(width) | operands(target, left, right));
    }

    pub fn sized_op(&mut self, op: Op, width: Width, target: Reg, left: Reg, right: impl Into<Src>) {
        self.compute(op, width, x(target), x(left), right.into());
    }

    pub fn checked(&mut self, op: Op, target: Reg, left: Reg, right: impl Into<Src>, overflow: Label) {
        let right = right.into();
        if op == Op::Mul {
            let right = self.in_register(W32, right, SECOND);
            // The whole product must be its own low half, extended.
            self.put(0x9b20_7c00 | operands(FIRST, x(left), right));
            self.put(ADD_SIGN_EXTENDED | SUB | SET_FLAGS | operands(ZERO, FIRST, FIRST));
            self.jump_if(NOT_EQUAL, overflow);
            return self.copy(W32, x(target), FIRST);
        }
        let result = if target == left || right.uses(target) { FIRST } else { x(target) };
        self.sum(if op == Op::Add { ADD } else { SUB } | SET_FLAGS, W32, result, x(left), right);
        self.jump_if(OVERFLOW, overflow);
        if result == FIRST {
            self.copy(W32, x(target), FIRST);
        }
    }

    /// Runs `change` on the memory's value in `FIRST`, while `ADDRESS` is in use.
    fn update(&mut self, width: Width, mem: Mem, operand: Src, change: impl FnOnce(&mut Encoder, Src)) {
        assert!(!matches!(operand, Src::Mem(_)), "only one operand may be in memory");
        let instruction = self.reach(Access::integer(width), mem) | FIRST.field();
        self.put(instruction | LOAD);
        change(self, operand);
        self.put(instruction | STORE);
    }

    pub fn modify(&mut self, op: Op, width: Width, target: Mem, operand: impl Into<Src>) {
        let whole = if width == W64 { W64 } else { W32 };
        self.update(width, target, operand.into(), |encoder, operand| {
            encoder.compute(op, whole, FIRST, FIRST, operand)
        });
    }

    pub fn count_down(&mut self, counter: Mem, amount: impl Into<Src>, negative: Label) {
        self.update(W32, counter, amount.into(), |encoder, amount| {
            encoder.sum(SUB | SET_FLAGS, W32, FIRST, FIRST, amount)
        });
        self.jump_if(NEGATIVE, negative);
    }

    pub fn negate(&mut self, target: Reg, source: Reg) {
        self.arithmetic(SUB, W32, x(target), ZERO, x(source), 0);
    }

    pub fn leading_zeros(&mut self, target: Reg, source: Reg) {
        self.put(ONE_SOURCE | 4 << 10 | operands(x(target), x(source), X(0)));
    }

    pub fn trailing_zeros(&mut self, target: Reg, source: Reg) {
        // Reverses the bits.
        self.put(ONE_SOURCE | operands(x(target), x(source), X(0)));
        self.leading_zeros(target, target);
    }

    pub fn reverse_bytes(&mut self, width: Width, reg: Reg) {
        self.put(ONE_SOURCE | wide(width) | (width as u32).ilog2() << 10 | operands(x(reg), x(reg), X(0)));
    }

    pub fn divide(&mut self, division: Division, target: Reg, left: Reg, right: Reg) {
        let is_signed = matches!(division, Division::Quotient | Division::Remainder);
        let opcode = TWO_SOURCES | (2 + u32::from(is_signed)) << 10;
        if matches!(division, Division::Quotient | Division::UnsignedQuotient) {
            return self.put(opcode | operands(x(target), x(left), x(right)));
        }
        self.put(opcode | operands(FIRST, x(left), x(right)));
        // Subtracts the product of the quotient and the divisor from the dividend.
        self.put(0x1b00_8000 | x(left).field() << 10 | operands(x(target), FIRST, x(right)));
    }
}
