//! The formats of integer instructions, and the immediates that fit them.

use super::{Encoder, STACK, X, ZERO};
use crate::Width::{self, *};

/// The bits that tell additions and subtractions apart.
pub const ADD: u32 = 0;
pub const SUB: u32 = 1 << 30;
pub const SET_FLAGS: u32 = 1 << 29;

/// The same for operations on bits.
pub const AND: u32 = 0;
pub const OR: u32 = 1 << 29;
pub const XOR: u32 = 2 << 29;
pub const TEST: u32 = 3 << 29;

pub const MOVN: u32 = 0x1280_0000;
pub const MOVZ: u32 = 0x5280_0000;
pub const MOVK: u32 = 0x7280_0000;
pub const SIGNED_FIELD: u32 = 0x1300_0000;
pub const UNSIGNED_FIELD: u32 = 0x5300_0000;
/// An addition whose right operand is the signed low half of its register.
pub const ADD_SIGN_EXTENDED: u32 = 0x8b20_c000;

/// The bit that makes an instruction work on 64 bits.
pub fn wide(width: Width) -> u32 {
    u32::from(width == W64) << 31
}

pub fn bit_count(width: Width) -> u32 {
    width as u32 * 8
}

/// The low `width` bytes of a sign-extended immediate.
pub fn truncated(width: Width, imm: i32) -> u64 {
    i64::from(imm) as u64 & u64::MAX >> (64 - bit_count(width))
}

/// The usual places of an instruction's target and its two sources.
pub fn operands(target: X, left: X, right: X) -> u32 {
    right.field() << 16 | left.field() << 5 | target.field()
}

/// An addition takes 12 bits, which may be shifted by 12.
fn arithmetic_immediate(magnitude: u32) -> Option<u32> {
    match magnitude {
        0..0x1000 => Some(magnitude << 10),
        _ => (magnitude & !0xff_f000 == 0).then_some(1 << 22 | magnitude >> 2),
    }
}

/// An operation on bits takes a run of ones, rotated in an element of 2 to 64 bits that fills the word.
pub fn pattern_immediate(width: Width, value: u64) -> Option<u32> {
    let word = if width == W64 { value } else { value << 32 | value };
    if word == 0 || word == u64::MAX {
        return None;
    }
    // After this rotation the word starts with a whole run of ones, and ends with a whole run of zeros.
    let rotation = (word & word.wrapping_add(1)).trailing_zeros() % 64;
    let upright = word.rotate_right(rotation);
    let ones = upright.trailing_ones();
    let element = ones + upright.leading_zeros();
    (word.rotate_right(element) == word).then(|| {
        let (turn, size_and_ones) = (rotation.wrapping_neg() % element, (element * 2).wrapping_neg() | (ones - 1));
        element >> 6 << 22 | turn << 16 | (size_and_ones & 63) << 10
    })
}

impl Encoder {
    #[inline]
    pub(super) fn put(&mut self, instruction: u32) {
        self.buffer.bytes.extend_from_slice(&instruction.to_le_bytes());
    }

    pub(super) fn copy(&mut self, width: Width, target: X, source: X) {
        if target == STACK || source == STACK {
            self.arithmetic_immediate(ADD, width, target, source, 0);
        } else if target != source || width != W64 {
            self.logical(OR, width, target, ZERO, source);
        }
    }

    /// Uses no register but `target`, and keeps the flags.
    pub(super) fn constant(&mut self, target: X, word: u64) {
        let width = if word >> 32 == 0 { W32 } else { W64 };
        let pieces = (0..width as u32 / 2).map(|index| (index, (word >> (16 * index)) as u16));
        let count = |blank: u16| pieces.clone().filter(|piece| piece.1 != blank).count();
        let (blank, first_opcode) = if count(0xffff) < count(0) { (0xffff, MOVN) } else { (0, MOVZ) };
        if let Some(pattern) = pattern_immediate(width, word).filter(|_| count(blank) > 1) {
            return self.logical_immediate(OR, width, target, ZERO, pattern);
        }
        let mut needed = pieces.clone().filter(|piece| piece.1 != blank);
        let mut put = |opcode: u32, (index, bits): (u32, u16)| {
            self.put(opcode | wide(width) | index << 21 | u32::from(bits) << 5 | target.field());
        };
        put(first_opcode, needed.next().map_or((0, 0), |(index, bits)| (index, bits ^ blank)));
        needed.for_each(|piece| put(MOVK, piece));
    }

    /// `right` is not `STACK`, and is shifted left.
    pub(super) fn arithmetic(&mut self, kind: u32, width: Width, target: X, left: X, right: X, shift: u8) {
        // Only the form that extends its right operand can name the stack pointer.
        let form = if target == STACK || left == STACK { 0x0b20_6000 } else { 0x0b00_0000 };
        self.put(form | kind | wide(width) | u32::from(shift) << 10 | operands(target, left, right));
    }

    /// False, with nothing written, if one instruction cannot do it. `left` is not `ZERO`.
    pub(super) fn arithmetic_immediate(&mut self, kind: u32, width: Width, target: X, left: X, imm: i32) -> bool {
        let Some(bits) = arithmetic_immediate(imm.unsigned_abs()) else { return false };
        let kind = if imm < 0 { kind ^ SUB } else { kind };
        self.put(0x1100_0000 | kind | wide(width) | bits | operands(target, left, X(0)));
        true
    }

    /// Adds or subtracts any immediate. `scratch` is not `left` unless the immediate has at most 24 bits.
    pub(super) fn offset_by(&mut self, kind: u32, width: Width, target: X, left: X, imm: i32, scratch: X) {
        if self.arithmetic_immediate(kind, width, target, left, imm) {
            return;
        }
        let low = imm % 0x1000;
        if kind & SET_FLAGS == 0 && self.arithmetic_immediate(kind, width, scratch, left, imm - low) {
            self.arithmetic_immediate(kind, width, target, scratch, low);
        } else {
            self.constant(scratch, truncated(width, imm));
            self.arithmetic(kind, width, target, left, scratch, 0);
        }
    }

    pub(super) fn logical(&mut self, kind: u32, width: Width, target: X, left: X, right: X) {
        self.put(0x0a00_0000 | kind | wide(width) | operands(target, left, right));
    }

    pub(super) fn logical_immediate(&mut self, kind: u32, width: Width, target: X, left: X, pattern: u32) {
        self.put(0x1200_0000 | kind | wide(width) | pattern | operands(target, left, X(0)));
    }

    /// Keeps the bits up to `top`, and rotates them right.
    pub(super) fn bit_field(&mut self, opcode: u32, width: Width, target: X, source: X, [rotation, top]: [u32; 2]) {
        self.put(opcode | wide(width) | wide(width) >> 9 | rotation << 16 | top << 10 | operands(target, source, X(0)));
    }
}
