//! Branches, calls and the stack.

use super::encode::*;
use super::labels::{Branch, CALL_REGISTER, JUMP_TO_REGISTER, LabelUse};
use super::memory::{LOAD, STORE};
use super::{Encoder, FIRST, LINK, SECOND, STACK, X, ZERO, v, x};
use crate::Width::{self, *};
use crate::regs::{ARGS, FP, RESULT, SP, TEMP};
use crate::{Cond, FloatCond, Label, Mem, Reg, Src, Test};

const EQUAL: u32 = 0;
pub const NOT_EQUAL: u32 = 1;
pub const NEGATIVE: u32 = 4;
pub const OVERFLOW: u32 = 6;
pub const NO_OVERFLOW: u32 = 7;

/// `stp x29, x30, [sp, #-16]!`, which `mov x29, sp` follows in `enter_frame`.
pub const PUSH_FRAME: u32 = 0xa9bf_7bfd;

fn condition_code(cond: Cond) -> u32 {
    [0x0, 0x1, 0xb, 0xa, 0xd, 0xc, 0x3, 0x2, 0x9, 0x8][cond as usize]
}

/// The width of the instructions that work on operands of a width.
fn whole(width: Width) -> Width {
    if width == W64 { W64 } else { W32 }
}

/// The same test with any immediate on the right. Like other CPUs, it reads only one byte for a mask that fits in one.
fn normalized(test: Test) -> Test {
    match test {
        Test::Compare { cond, width, left: left @ Src::Imm(_), right } => {
            Test::Compare { cond: cond.swapped(), width, left: right, right: left }
        }
        Test::Bits { any_set, width, value, mask: Src::Imm(mask) }
        | Test::Bits { any_set, width, value: Src::Imm(mask), mask: value } => {
            let width = if (0..256).contains(&mask) { W8 } else { width };
            Test::Bits { any_set, width, value, mask: Src::Imm(truncated(width, mask) as i32) }
        }
        _ => test,
    }
}

impl Encoder {
    pub fn jump(&mut self, target: Label) {
        self.buffer.refer(LabelUse::Jump, target);
    }

    pub(super) fn jump_if(&mut self, code: u32, target: Label) {
        self.buffer.refer(LabelUse::JumpIf(Branch::Flags(code)), target);
    }

    /// A register with the operand of a test, extended to the whole width.
    fn tested(&mut self, width: Width, is_signed: bool, source: Src, scratch: X) -> X {
        match width {
            W32 | W64 if source == Src::Reg(SP) && scratch == FIRST => STACK,
            W32 | W64 => self.in_register(width, source, scratch),
            _ if is_signed => {
                self.read_signed(width, W32, scratch, source);
                scratch
            }
            _ => self.extended(width, source, scratch),
        }
    }

    /// Sets the flags for a normalized test, and returns the condition code that says it holds.
    fn evaluate(&mut self, test: Test) -> u32 {
        match test {
            Test::Compare { cond, width, left, right } => {
                let is_signed = matches!(cond, Cond::Lt | Cond::Ge | Cond::Le | Cond::Gt);
                let left = self.tested(width, is_signed, left, FIRST);
                if let Src::Imm(imm) = right {
                    let unused = 32 - bit_count(width).min(32);
                    let imm = if is_signed { imm << unused >> unused } else { truncated(width, imm) as i32 };
                    self.sum(SUB | SET_FLAGS, whole(width), ZERO, left, imm.into());
                } else {
                    let right = self.tested(width, is_signed, right, SECOND);
                    self.arithmetic(SUB | SET_FLAGS, whole(width), ZERO, left, right, 0);
                }
                condition_code(cond)
            }
            Test::Bits { any_set, width, value, mask } => {
                let value = self.in_register(width, value, FIRST);
                if let Src::Imm(_) = mask {
                    self.combine(TEST, whole(width), ZERO, value, mask);
                } else {
                    let mask = self.tested(width, false, mask, SECOND);
                    self.logical(TEST, whole(width), ZERO, value, mask);
                }
                EQUAL | u32::from(any_set)
            }
            Test::Float { cond, holds, left, right } => {
                self.put(0x1e60_2000 | v(right) << 16 | v(left) << 5);
                let code = match cond {
                    FloatCond::Eq => EQUAL,
                    FloatCond::Lt => NEGATIVE,
                    FloatCond::Le => condition_code(Cond::BelowEq),
                    FloatCond::Unordered => OVERFLOW,
                };
                code ^ u32::from(!holds)
            }
        }
    }

    fn on_bit(&mut self, width: Width, value: Src, bit: u32, is_set: bool) -> Branch {
        let value = self.in_register(width, value, FIRST);
        Branch::Bit(0x3600_0000 | bit >> 5 << 31 | u32::from(is_set) << 24 | (bit & 31) << 19 | value.field())
    }

    pub fn branch(&mut self, test: Test, target: Label) {
        let branch = match normalized(test) {
            Test::Compare { cond: cond @ (Cond::Eq | Cond::Ne), width, left, right: Src::Imm(0) }
                if left != Src::Reg(SP) =>
            {
                let value = self.tested(width, false, left, FIRST);
                Branch::Zero(0x3400_0000 | wide(width) | u32::from(cond == Cond::Ne) << 24 | value.field())
            }
            Test::Compare { cond: cond @ (Cond::Lt | Cond::Ge), width, left, right: Src::Imm(0) } => {
                self.on_bit(width, left, bit_count(width) - 1, cond == Cond::Lt)
            }
            Test::Bits { any_set, width, value, mask: Src::Imm(mask) } if truncated(width, mask).is_power_of_two() => {
                self.on_bit(width, value, mask.trailing_zeros(), any_set)
            }
            test => Branch::Flags(self.evaluate(test)),
        };
        self.buffer.refer(LabelUse::JumpIf(branch), target);
    }

    pub fn select(&mut self, test: Test, target: Reg, if_true: impl Into<Src>, if_false: impl Into<Src>) {
        let code = self.evaluate(normalized(test));
        let if_true = self.in_register(W32, if_true.into(), FIRST);
        let if_false = self.in_register(W32, if_false.into(), SECOND);
        self.put(0x1a80_0000 | code << 12 | operands(x(target), if_true, if_false));
    }

    pub fn jump_to(&mut self, address: impl Into<Src>) {
        let address = self.in_register(W64, address.into(), FIRST);
        self.put(JUMP_TO_REGISTER | address.field() << 5);
    }

    pub fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        let table = self.buffer.label();
        self.label_address(TEMP, table);
        self.load_signed(W32, W64, index, Mem::indexed(TEMP, index, 2, 0));
        self.arithmetic(ADD, W64, x(index), x(index), x(TEMP), 0);
        self.jump_to(index);
        self.buffer.bind(table);
        (0..).zip(targets).for_each(|(position, &target)| self.buffer.refer(LabelUse::TableEntry(position), target));
    }

    pub fn label_address(&mut self, target: Reg, label: Label) {
        self.buffer.refer(LabelUse::Address(x(target)), label);
    }

    pub fn trap(&mut self) {
        self.put(0xd420_0020);
    }

    pub fn call(&mut self, target: Label) {
        self.buffer.refer(LabelUse::Call, target);
    }

    pub fn call_to(&mut self, address: impl Into<Src>) {
        let address = self.in_register(W64, address.into(), FIRST);
        self.put(CALL_REGISTER | address.field() << 5);
    }

    pub fn call_without_frame(&mut self, target: Label) {
        self.push_pair(ZERO, LINK);
        self.call(target);
        self.pop_pair(ZERO, LINK);
    }

    pub fn ret(&mut self) {
        self.put(0xd65f_03c0);
    }

    pub fn call_c(&mut self, address: impl Into<Src>) {
        self.mov64(RESULT, ARGS[0]);
        self.call_to(address);
    }

    pub fn enter_from_c(&mut self) {
        self.mov64(ARGS[0], RESULT);
    }

    /// x19 to x28 and d8 to d15, in pairs. Those with no role may hold the caller's values, for the collector to find.
    fn transfer_kept_registers(&mut self, direction: u32, end: i32) {
        let integers = (19..29).step_by(2).map(|first| (0xa900_0000, first));
        let doubles = (8..16).step_by(2).map(|first| (0x6d00_0000, first));
        for ((opcode, first), pair) in integers.chain(doubles).zip(1..) {
            let slot = end / 8 - 2 * pair;
            assert!((-64..0).contains(&slot), "the registers are near the top of the frame");
            self.put(opcode | direction | (slot as u32 & 0x7f) << 15 | (first + 1) << 10 | x(FP).field() << 5 | first);
        }
    }

    pub fn save_kept_registers(&mut self, end: i32) {
        self.transfer_kept_registers(STORE, end);
    }

    pub fn restore_kept_registers(&mut self, end: i32) {
        self.transfer_kept_registers(LOAD, end);
    }

    pub fn enter_frame(&mut self) {
        self.put(PUSH_FRAME);
        self.mov64(FP, SP);
    }

    pub fn leave_frame(&mut self) {
        self.mov64(SP, FP);
        self.pop_pair(LINK, x(FP));
    }

    pub fn take_return_address(&mut self, target: Reg) {
        self.copy(W64, x(target), LINK);
    }

    pub fn give_return_address(&mut self, source: Reg) {
        self.copy(W64, LINK, x(source));
    }

    fn push_pair(&mut self, upper: X, lower: X) {
        self.put(0xa9bf_03e0 | upper.field() << 10 | lower.field());
    }

    fn pop_pair(&mut self, upper: X, lower: X) {
        self.put(0xa8c1_03e0 | upper.field() << 10 | lower.field());
    }

    pub fn push(&mut self, slots: &[Src]) {
        let (odd, pairs) = slots.as_rchunks();
        for [upper, lower] in odd.iter().map(|&slot| [0.into(), slot]).chain(pairs.iter().copied()) {
            let first = self.in_register(W64, upper, FIRST);
            let second = if lower == upper { first } else { self.in_register(W64, lower, SECOND) };
            self.push_pair(first, second);
        }
    }

    pub fn pop(&mut self, registers: &[Reg]) {
        let (odd, pairs) = registers.as_rchunks();
        pairs.iter().rev().for_each(|&[upper, lower]| self.pop_pair(x(upper), x(lower)));
        odd.iter().for_each(|&reg| self.pop_pair(ZERO, x(reg)));
    }
}
