//! Moves and integer arithmetic.

use super::encode::Rm;
use super::{Encoder, Undo};
use crate::Width::*;
use crate::regs::{FLOAT_SCRATCH, SP, TEMP};
use crate::{Division, Label, Mem, Op, Reg, Src, Width};

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);

pub(super) const COMPARE_GROUP: u8 = 7;
const OVERFLOW: u8 = 0x0;

fn group(op: Op) -> u8 {
    match op {
        Op::Add => 0,
        Op::Or | Op::Ror => 1,
        Op::And | Op::Shl => 4,
        Op::Sub | Op::Shr => 5,
        Op::Xor => 6,
        Op::Sar => 7,
        Op::Mul => panic!("multiplication has its own encodings"),
    }
}

impl Encoder {
    pub fn mov(&mut self, target: Reg, source: impl Into<Src>) {
        match source.into() {
            Src::Imm(0) => self.instruction(W32, &[0x33], target.0, target),
            Src::Imm(imm) => self.mov_keeping_flags(target, imm),
            source => self.instruction(W32, &[0x8b], target.0, source),
        }
    }

    pub(super) fn mov_keeping_flags(&mut self, target: Reg, imm: i32) {
        self.short_form(W32, 0xb8, target);
        self.immediate(W32, imm);
    }

    pub fn mov64(&mut self, target: Reg, source: impl Into<Src>) {
        match source.into() {
            Src::Imm(imm) => self.mov_word(target, i64::from(imm) as u64),
            Src::Reg(reg) if reg == target => {}
            source => self.instruction(W64, &[0x8b], target.0, source),
        }
    }

    pub fn mov_word(&mut self, target: Reg, word: u64) {
        if let Ok(low) = u32::try_from(word) {
            self.mov(target, low as i32);
        } else if let Ok(imm) = i32::try_from(word as i64) {
            self.instruction(W64, &[0xc7], 0, target);
            self.immediate(W32, imm);
        } else {
            self.short_form(W64, 0xb8, target);
            self.put(&word.to_le_bytes());
        }
    }

    pub fn load(&mut self, width: Width, target: Reg, source: impl Into<Src>) {
        match (width, source.into()) {
            (W8, source @ Src::Reg(_)) => self.instruction(W8, &[0x0f, 0xb6], target.0, source),
            (W8, source) => self.instruction(W32, &[0x0f, 0xb6], target.0, source),
            (W16, source) => self.instruction(W32, &[0x0f, 0xb7], target.0, source),
            (W32, source) => self.mov(target, source),
            (W64, source) => self.mov64(target, source),
        }
    }

    pub fn load_signed(&mut self, width: Width, to: Width, target: Reg, source: impl Into<Src>) {
        match (width, source.into()) {
            (W8, source @ Src::Reg(_)) if to == W32 => self.instruction(W8, &[0x0f, 0xbe], target.0, source),
            (W8, source) => self.instruction(to, &[0x0f, 0xbe], target.0, source),
            (W16, source) => self.instruction(to, &[0x0f, 0xbf], target.0, source),
            (W32, source) if to == W64 => self.instruction(W64, &[0x63], target.0, source),
            (_, source) => self.load(width, target, source),
        }
    }

    pub fn store(&mut self, width: Width, target: Mem, source: impl Into<Src>) {
        let is_full = u8::from(width != W8);
        match source.into() {
            Src::Reg(reg) => self.instruction(width, &[0x88 | is_full], reg.0, target),
            Src::Imm(imm) => {
                self.instruction(width, &[0xc6 | is_full], 0, target);
                self.immediate(width, imm);
            }
            Src::Mem(_) => panic!("a store takes a register or an immediate"),
        }
    }

    pub fn address(&mut self, width: Width, target: Reg, mem: Mem) {
        self.instruction(width, &[0x8d], target.0, mem);
    }

    pub fn sized_op(&mut self, op: Op, width: Width, target: Reg, left: Reg, right: impl Into<Src>) {
        match (op, right.into()) {
            (Op::Add, Src::Imm(imm)) if target != left => self.address(width, target, Mem::at(left, imm)),
            (Op::Sub, Src::Imm(imm)) if target != left && imm != i32::MIN => {
                self.address(width, target, Mem::at(left, -imm));
            }
            (Op::Add, Src::Reg(right)) if target != left && target != right && right != SP => {
                self.address(width, target, Mem::indexed(left, right, 0, 0));
            }
            (Op::Sub, right) if target != left && right.uses(target) => {
                if right != Src::Reg(target) {
                    self.load(width, target, right);
                }
                self.instruction(width, &[0xf7], 3, target);
                self.op_setting_flags(Op::Add, width, target, target, left.into());
            }
            (Op::Shl, Src::Imm(1)) if target != left => self.address(width, target, Mem::indexed(left, left, 0, 0)),
            (Op::And, Src::Imm(0xff)) if target != left => self.load(W8, target, left),
            (Op::And, Src::Imm(0xffff)) => self.load(W16, target, left),
            (Op::Shl | Op::Shr | Op::Sar | Op::Ror, right) => self.shift(op, width, target, left, right),
            (_, right) => self.op_setting_flags(op, width, target, left, right),
        }
    }

    fn copy(&mut self, width: Width, target: Reg, source: Reg) {
        if target != source {
            self.load(width, target, source);
        }
    }

    fn op_setting_flags(&mut self, op: Op, width: Width, target: Reg, left: Reg, right: Src) {
        if let (Op::Mul, Src::Imm(imm)) = (op, right) {
            self.instruction(width, &[0x69], target.0, left);
            return self.immediate(W32, imm);
        }
        if target != left && right.uses(target) {
            if op.commutes() {
                if right != Src::Reg(target) {
                    self.load(width, target, right);
                }
                return self.op_setting_flags(op, width, target, target, left.into());
            }
            debug_assert!(!right.uses(TEMP), "TEMP is needed for the result");
            self.copy(width, TEMP, left);
            self.op_setting_flags(op, width, TEMP, TEMP, right);
            return self.copy(width, target, TEMP);
        }
        self.copy(width, target, left);
        match op {
            Op::Mul => self.instruction(width, &[0x0f, 0xaf], target.0, right),
            _ => self.arithmetic(group(op), width, target.into(), right),
        }
    }

    pub(super) fn arithmetic(&mut self, group: u8, width: Width, left: Rm, right: Src) {
        let is_full = u8::from(width != W8);
        match (left, right) {
            (_, Src::Imm(imm)) => {
                let is_short = width != W8 && i8::try_from(imm).is_ok();
                self.instruction(width, &[if is_short { 0x83 } else { 0x80 | is_full }], group, left);
                self.immediate(if is_short { W8 } else { width }, imm);
            }
            (_, Src::Reg(reg)) => self.instruction(width, &[group << 3 | is_full], reg.0, left),
            (Rm::Reg(reg), Src::Mem(mem)) => self.instruction(width, &[group << 3 | 2 | is_full], reg, mem),
            (Rm::Mem(_), Src::Mem(_)) => panic!("only one operand may be in memory"),
        }
    }

    fn shift(&mut self, op: Op, width: Width, target: Reg, left: Reg, count: Src) {
        match count {
            Src::Imm(count) => {
                let count = count & (width as i32 * 8 - 1);
                if count == 0 {
                    return self.load(width, target, left);
                }
                self.copy(width, target, left);
                self.instruction(width, &[0xc1], group(op), target);
                self.immediate(W8, count);
            }
            Src::Reg(count) if self.has_bmi2 && op != Op::Ror => {
                let prefix = match op {
                    Op::Shl => 1,
                    Op::Sar => 2,
                    _ => 3,
                };
                self.vex([2, prefix, 0xf7], width, target.0, count.0, left);
            }
            _ => {
                // The count has to be in CL.
                debug_assert!(!count.uses(TEMP), "TEMP is needed for the value");
                let keeps_rcx = target != RCX && count != Src::Reg(RCX);
                if keeps_rcx {
                    self.bits_to_float(FLOAT_SCRATCH, RCX);
                }
                self.load(width, TEMP, left);
                if count != Src::Reg(RCX) {
                    self.mov(RCX, count);
                }
                self.instruction(width, &[0xd3], group(op), TEMP);
                if keeps_rcx {
                    self.float_to_bits(RCX, FLOAT_SCRATCH);
                }
                self.copy(width, target, TEMP);
            }
        }
    }

    pub fn checked(&mut self, op: Op, target: Reg, left: Reg, right: impl Into<Src>, overflow: Label) {
        let right = right.into();
        if target != left && !right.uses(target) {
            self.op_setting_flags(op, W32, target, left, right);
            self.jump_if(OVERFLOW, overflow);
        } else if op == Op::Add && target != left && right == Src::Reg(target) {
            self.checked(op, target, target, left, overflow);
        } else if op != Op::Mul && !right.uses(target) {
            self.op_setting_flags(op, W32, target, left, right);
            let (entry, inverse) = (self.buffer.label(), if op == Op::Add { Op::Sub } else { Op::Add });
            self.jump_if(OVERFLOW, entry);
            self.undos.push(Undo { entry, inverse, target, operand: right, overflow });
        } else {
            self.op_setting_flags(op, W32, TEMP, left, right);
            self.jump_if(OVERFLOW, overflow);
            self.copy(W32, target, TEMP);
        }
    }

    pub fn modify(&mut self, op: Op, width: Width, target: Mem, operand: impl Into<Src>) {
        self.arithmetic(group(op), width, target.into(), operand.into());
    }

    pub fn count_down(&mut self, counter: Mem, amount: impl Into<Src>, negative: Label) {
        self.modify(Op::Sub, W32, counter, amount);
        self.jump_if(0x8, negative);
    }

    pub fn negate(&mut self, target: Reg, source: Reg) {
        self.copy(W32, target, source);
        self.instruction(W32, &[0xf7], 3, target);
    }

    pub fn leading_zeros(&mut self, target: Reg, source: Reg) {
        self.instruction(W32, &[0x0f, 0xbd], target.0, source);
        self.mov_keeping_flags(TEMP, 63);
        self.instruction(W32, &[0x0f, 0x44], target.0, TEMP);
        self.sized_op(Op::Xor, W32, target, target, 31);
    }

    pub fn reverse_bytes(&mut self, width: Width, reg: Reg) {
        let rex = u8::from(width == W64) << 3 | reg.0 >> 3;
        self.put(&[0x40 | rex, 0x0f, 0xc8 | reg.0 & 7]);
    }

    pub fn divide(&mut self, division: Division, target: Reg, left: Reg, right: Reg) {
        debug_assert!(left != TEMP, "TEMP is needed for the divisor");
        let saved = [RAX, RDX].into_iter().filter(|&reg| reg != target);
        saved.clone().for_each(|reg| self.short_form(W32, 0x50, reg));
        self.mov(TEMP, right);
        self.copy(W32, RAX, left);
        if matches!(division, Division::Quotient | Division::Remainder) {
            self.put(&[0x99]);
            self.instruction(W32, &[0xf7], 7, TEMP);
        } else {
            self.mov(RDX, 0);
            self.instruction(W32, &[0xf7], 6, TEMP);
        }
        let wants_quotient = matches!(division, Division::Quotient | Division::UnsignedQuotient);
        self.copy(W32, target, if wants_quotient { RAX } else { RDX });
        saved.rev().for_each(|reg| self.short_form(W32, 0x58, reg));
    }
}
