//! Instructions that name a label. Each has a short form, and longer ones for when the label is out of its reach.

use super::encode::{ADD_SIGN_EXTENDED, MOVK, MOVZ, operands};
use super::{ADDRESS, FIRST, X};
use crate::buffer::Reference;

pub const JUMP_TO_REGISTER: u32 = 0xd61f_0000;
pub const CALL_REGISTER: u32 = 0xd63f_0000;
const JUMP: u32 = 0x1400_0000;
const CALL: u32 = 0x9400_0000;
const NOP: u32 = 0xd503_201f;

/// How many bits of distance, in bytes, an instruction holds.
const JUMP_REACH: u32 = 28;
const ADDRESS_REACH: u32 = 21;
const FAR_ADDRESS_BYTES: u32 = 16;

/// A conditional branch, without its distance.
#[derive(Clone, Copy)]
pub enum Branch {
    /// On a condition code.
    Flags(u32),
    /// On whether a register is zero.
    Zero(u32),
    /// On one bit of a register.
    Bit(u32),
}

impl Branch {
    fn reach(self) -> u32 {
        if matches!(self, Branch::Bit(_)) { 16 } else { 21 }
    }

    fn instruction(self, is_negated: bool, distance: i32) -> u32 {
        let opcode = match self {
            Branch::Flags(code) => 0x5400_0000 | code ^ u32::from(is_negated),
            Branch::Zero(opcode) | Branch::Bit(opcode) => opcode ^ u32::from(is_negated) << 24,
        };
        opcode | words(distance, self.reach()) << 5
    }
}

#[derive(Clone, Copy)]
pub enum LabelUse {
    Jump,
    JumpIf(Branch),
    Call,
    Address(X),
    /// A jump table's entry: the distance from the table, which starts this many entries earlier.
    TableEntry(u32),
    Align(u32),
}

fn fits(distance: i64, reach: u32) -> bool {
    matches!(distance >> (reach - 1), 0 | -1)
}

/// A distance as an instruction's field.
fn words(distance: i32, reach: u32) -> u32 {
    (distance as u32 & ((1 << reach) - 1)) >> 2
}

fn near_address(target: X, distance: i32) -> u32 {
    0x1000_0000 | (distance as u32 & 3) << 29 | words(distance, ADDRESS_REACH) << 5 | target.field()
}

fn far_address(target: X, distance: i32) -> [u32; 4] {
    [
        near_address(target, 0),
        MOVZ | (distance as u32 & 0xffff) << 5 | ADDRESS.field(),
        MOVK | 1 << 21 | distance as u32 >> 16 << 5 | ADDRESS.field(),
        ADD_SIGN_EXTENDED | operands(target, target, ADDRESS),
    ]
}

impl Reference for LabelUse {
    fn size(self, at: u32, target: u32) -> u32 {
        let distance = i64::from(target) - i64::from(at);
        match self {
            LabelUse::JumpIf(branch) if fits(distance, branch.reach()) => 4,
            LabelUse::JumpIf(_) => 4 + LabelUse::Jump.size(at + 4, target),
            LabelUse::Jump | LabelUse::Call if fits(distance, JUMP_REACH) => 4,
            LabelUse::Jump | LabelUse::Call => FAR_ADDRESS_BYTES + 4,
            LabelUse::Address(_) if fits(distance, ADDRESS_REACH) => 4,
            LabelUse::Address(_) => FAR_ADDRESS_BYTES,
            LabelUse::TableEntry(_) => 4,
            LabelUse::Align(boundary) => at.next_multiple_of(boundary.max(4)) - at,
        }
    }

    fn is_padding(self) -> bool {
        matches!(self, LabelUse::Align(_))
    }

    fn encode(self, size: u32, target: u32, out: &mut Vec<u8>) {
        let distance = target.wrapping_sub(out.len() as u32) as i32;
        out.resize(out.len() + size as usize % 4, 0);
        let mut put = |instruction: u32| out.extend(instruction.to_le_bytes());
        match (self, size) {
            (LabelUse::Align(_), _) => (0..size / 4).for_each(|_| put(NOP)),
            (LabelUse::TableEntry(index), _) => put((distance as u32).wrapping_add(4 * index)),
            (LabelUse::Address(reg), 4) => put(near_address(reg, distance)),
            (LabelUse::Address(reg), _) => far_address(reg, distance).into_iter().for_each(put),
            (LabelUse::JumpIf(branch), 4) => put(branch.instruction(false, distance)),
            (LabelUse::JumpIf(branch), _) => {
                put(branch.instruction(true, size as i32));
                LabelUse::Jump.encode(size - 4, target, out);
            }
            (LabelUse::Jump, 4) => put(JUMP | words(distance, JUMP_REACH)),
            (LabelUse::Call, 4) => put(CALL | words(distance, JUMP_REACH)),
            (LabelUse::Jump | LabelUse::Call, _) => {
                far_address(FIRST, distance).into_iter().for_each(&mut put);
                put(if matches!(self, LabelUse::Call) { CALL_REGISTER } else { JUMP_TO_REGISTER } | FIRST.field() << 5);
            }
        }
    }
}
