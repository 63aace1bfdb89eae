//! Branches, calls and the stack.

use super::Encoder;
use super::encode::{LabelUse, Rm};
use super::integer::COMPARE_GROUP;
use crate::Width::*;
use crate::regs::{BASE, CALLEE_SAVED, FP, SP, TEMP};
use crate::{Cond, FloatCond, Label, Mem, Op, Reg, Src, Test};

const EQUAL: u8 = 0x4;
const PARITY: u8 = 0xa;

fn condition_code(cond: Cond) -> u8 {
    [0x4, 0x5, 0xc, 0xd, 0xe, 0xf, 0x2, 0x3, 0x6, 0x7][cond as usize]
}

/// The registers that a C function keeps, with their places in its frame.
fn kept_registers(end: i32) -> impl Iterator<Item = (Reg, Mem)> {
    CALLEE_SAVED.into_iter().chain([BASE]).zip((1..).map(move |count| Mem::at(FP, end - count * 8)))
}

impl Encoder {
    pub fn jump(&mut self, target: Label) {
        self.buffer.refer(LabelUse::Jump, target);
    }

    pub(super) fn jump_if(&mut self, code: u8, target: Label) {
        self.buffer.refer(LabelUse::JumpIf(code), target);
    }

    /// Sets the flags, and returns the condition code that says the test holds. Equality of floats also needs the
    /// parity flag.
    fn evaluate(&mut self, test: Test) -> u8 {
        match test {
            Test::Compare { cond, width, left: left @ Src::Imm(_), right } => {
                self.arithmetic(COMPARE_GROUP, width, right.into(), left);
                condition_code(cond.swapped())
            }
            Test::Compare { cond, width: width @ (W32 | W64), left: Src::Reg(reg), right: Src::Imm(0) } => {
                self.instruction(width, &[0x85], reg.0, reg);
                condition_code(cond)
            }
            Test::Compare { cond, width, left, right } => {
                self.arithmetic(COMPARE_GROUP, width, left.into(), right);
                condition_code(cond)
            }
            Test::Bits { any_set, width, value, mask } => {
                match (value, mask) {
                    (value, Src::Imm(mask)) | (Src::Imm(mask), value) => {
                        let width = if (0..256).contains(&mask) { W8 } else { width };
                        self.instruction(width, &[0xf6 | u8::from(width != W8)], 0, value);
                        self.immediate(width, mask);
                    }
                    (other, Src::Reg(reg)) | (Src::Reg(reg), other) => {
                        self.instruction(width, &[0x84 | u8::from(width != W8)], reg.0, other);
                    }
                    _ => panic!("a test of bits needs a register or an immediate mask"),
                }
                EQUAL | u8::from(any_set)
            }
            Test::Float { cond, holds, left, right } => {
                self.prefixed(0x66, W32, &[0x0f, 0x2e], right.0, left);
                let code = match cond {
                    FloatCond::Eq => EQUAL,
                    FloatCond::Lt => condition_code(Cond::Above),
                    FloatCond::Le => condition_code(Cond::AboveEq),
                    FloatCond::Unordered => PARITY,
                };
                code ^ u8::from(!holds)
            }
        }
    }

    pub fn branch(&mut self, test: Test, target: Label) {
        let code = self.evaluate(test);
        match test {
            Test::Float { cond: FloatCond::Eq, holds, .. } => {
                let skip = self.buffer.label();
                self.jump_if(PARITY, if holds { skip } else { target });
                self.jump_if(code, target);
                self.buffer.bind(skip);
            }
            _ => self.jump_if(code, target),
        }
    }

    pub fn select(&mut self, test: Test, target: Reg, if_true: impl Into<Src>, if_false: impl Into<Src>) {
        let (if_true, if_false) = (if_true.into(), if_false.into());
        if matches!(test, Test::Float { cond: FloatCond::Eq, holds: true, .. }) {
            return self.select(!test, target, if_false, if_true);
        }
        let code = self.evaluate(test);
        let mut load = |target: Reg, source: Src| match source {
            Src::Imm(imm) => self.mov_keeping_flags(target, imm),
            _ if source == Src::Reg(target) => {}
            _ => self.mov(target, source),
        };
        let chosen = if matches!(if_true, Src::Imm(_)) || if_true.uses(target) {
            load(TEMP, if_true);
            Rm::from(TEMP)
        } else {
            if_true.into()
        };
        load(target, if_false);
        self.instruction(W32, &[0x0f, 0x40 | code], target.0, chosen);
        if matches!(test, Test::Float { cond: FloatCond::Eq, .. }) {
            self.instruction(W32, &[0x0f, 0x40 | PARITY], target.0, chosen);
        }
    }

    pub fn jump_to(&mut self, address: impl Into<Src>) {
        self.instruction(W32, &[0xff], 4, address.into());
    }

    pub fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        let table = self.buffer.label();
        self.label_address(TEMP, table);
        self.load_signed(W32, W64, index, Mem::indexed(TEMP, index, 2, 0));
        self.sized_op(Op::Add, W64, index, index, TEMP);
        self.jump_to(index);
        self.buffer.bind(table);
        for (position, &target) in targets.iter().enumerate() {
            self.buffer.refer(LabelUse::TableEntry(position as u32), target);
        }
    }

    pub fn label_address(&mut self, target: Reg, label: Label) {
        self.buffer.refer(LabelUse::Address(target), label);
    }

    pub fn call(&mut self, target: Label) {
        self.buffer.refer(LabelUse::Call, target);
    }

    pub fn call_to(&mut self, address: impl Into<Src>) {
        self.instruction(W32, &[0xff], 2, address.into());
    }

    pub fn call_without_frame(&mut self, target: Label) {
        self.call(target);
    }

    pub fn call_c(&mut self, address: impl Into<Src>) {
        self.call_to(address);
    }

    pub fn enter_from_c(&mut self) {}

    pub fn save_kept_registers(&mut self, end: i32) {
        kept_registers(end).for_each(|(reg, place)| self.store(W64, place, reg));
    }

    pub fn restore_kept_registers(&mut self, end: i32) {
        kept_registers(end).for_each(|(reg, place)| self.mov64(reg, place));
    }

    pub fn ret(&mut self) {
        self.put(&[0xc3]);
    }

    pub fn trap(&mut self) {
        self.put(&[0xcc]);
    }

    pub fn enter_frame(&mut self) {
        self.short_form(W32, 0x50, FP);
        self.mov64(FP, SP);
    }

    pub fn leave_frame(&mut self) {
        self.put(&[0xc9]);
    }

    pub fn take_return_address(&mut self, target: Reg) {
        self.short_form(W32, 0x58, target);
    }

    pub fn give_return_address(&mut self, source: Reg) {
        self.short_form(W32, 0x50, source);
    }

    pub fn push(&mut self, slots: &[Src]) {
        if slots.len() % 2 == 1 {
            self.short_form(W32, 0x50, TEMP);
        }
        for &slot in slots {
            match slot {
                Src::Reg(reg) => self.short_form(W32, 0x50, reg),
                Src::Mem(mem) => self.instruction(W32, &[0xff], 6, mem),
                Src::Imm(imm) => {
                    let is_short = i8::try_from(imm).is_ok();
                    self.put(&[if is_short { 0x6a } else { 0x68 }]);
                    self.immediate(if is_short { W8 } else { W32 }, imm);
                }
            }
        }
    }

    pub fn pop(&mut self, registers: &[Reg]) {
        registers.iter().rev().for_each(|&reg| self.short_form(W32, 0x58, reg));
        if registers.len() % 2 == 1 {
            self.sized_op(Op::Add, W64, SP, SP, 8);
        }
    }
}
