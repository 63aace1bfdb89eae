//! Moves, loads and stores.

use super::encode::*;
use super::{ADDRESS, Encoder, FIRST, SECOND, STACK, X, ZERO, x};
use crate::Width::{self, *};
use crate::{Mem, Reg, Src};

/// The bits of a load or a store that say what it moves, and the logarithm of that thing's size.
#[derive(Clone, Copy)]
pub struct Access(u32, u32);

pub const STORE: u32 = 0;
pub const LOAD: u32 = 1 << 22;

impl Access {
    pub const SINGLE: Access = Access(0xbc00_0000, 2);
    pub const DOUBLE: Access = Access(0xfc00_0000, 3);
    pub const VECTOR: Access = Access(0x3c80_0000, 4);

    pub fn integer(width: Width) -> Access {
        let scale = (width as u32).ilog2();
        Access(0x3800_0000 | scale << 30, scale)
    }

    /// The bits for an offset, if it fits: 12 bits in units of the size, or 9 signed ones.
    fn offset(self, offset: i32) -> Option<u32> {
        if offset >= 0 && offset.trailing_zeros() >= self.1 && offset >> self.1 < 0x1000 {
            return Some(1 << 24 | (offset as u32) >> self.1 << 10);
        }
        (-256..256).contains(&offset).then_some((offset as u32 & 0x1ff) << 12)
    }
}

impl Encoder {
    /// Gives a load or a store that lacks only its direction and its register. It may use `ADDRESS`.
    pub(super) fn reach(&mut self, access: Access, mem: Mem) -> u32 {
        let by_index = |base: X, index: X, is_scaled: bool| {
            access.0 | 0x0020_6800 | u32::from(is_scaled) << 12 | operands(X(0), base, index)
        };
        let (mut base, mut offset, index) = (x(mem.base), mem.offset, mem.index.map(x));
        if access.offset(offset).is_none() {
            // The part beyond 12 bits goes into the base, or else all of it.
            let low = Some(offset & 0xfff).filter(|&low| access.offset(low).is_some()).unwrap_or(0);
            if offset.unsigned_abs() >> 23 != 0 && index.is_none() {
                self.constant(ADDRESS, truncated(W64, offset));
                return by_index(base, ADDRESS, false);
            }
            self.offset_by(ADD, W64, ADDRESS, base, offset - low, ADDRESS);
            (base, offset) = (ADDRESS, low);
        }
        if let Some(index) = index {
            if offset == 0 && (mem.shift == 0 || u32::from(mem.shift) == access.1) {
                return by_index(base, index, mem.shift != 0);
            }
            self.arithmetic(ADD, W64, ADDRESS, base, index, mem.shift);
            base = ADDRESS;
        }
        access.0 | access.offset(offset).expect("what is left of the offset fits") | base.field() << 5
    }

    pub(super) fn transfer(&mut self, direction: u32, access: Access, register: u32, mem: Mem) {
        let instruction = self.reach(access, mem);
        self.put(instruction | direction | register);
    }

    /// Reads `width` bytes and extends them with zeros. It keeps the flags.
    fn read(&mut self, width: Width, target: X, source: Src) {
        match source {
            Src::Imm(imm) => self.constant(target, truncated(width, imm)),
            Src::Mem(mem) => self.transfer(LOAD, Access::integer(width), target.field(), mem),
            Src::Reg(reg) if matches!(width, W32 | W64) => self.copy(width, target, x(reg)),
            Src::Reg(reg) => self.bit_field(UNSIGNED_FIELD, W32, target, x(reg), [0, bit_count(width) - 1]),
        }
    }

    pub(super) fn read_signed(&mut self, width: Width, to: Width, target: X, source: Src) {
        match source {
            _ if width as u32 >= to as u32 => self.read(width, target, source),
            Src::Mem(mem) => {
                self.transfer(if to == W64 { 2 << 22 } else { 3 << 22 }, Access::integer(width), target.field(), mem)
            }
            Src::Reg(reg) => self.bit_field(SIGNED_FIELD, to, target, x(reg), [0, bit_count(width) - 1]),
            Src::Imm(_) => panic!("this operand cannot be an immediate"),
        }
    }

    /// A register other than `STACK` whose low `width` bytes are the operand's: its own, `ZERO` or `scratch`.
    pub(super) fn in_register(&mut self, width: Width, source: Src, scratch: X) -> X {
        match source {
            Src::Reg(reg) if x(reg) != STACK => x(reg),
            Src::Imm(0) => ZERO,
            _ => self.extended(width, source, scratch),
        }
    }

    /// Reads the operand into `scratch`, with zeros above it.
    pub(super) fn extended(&mut self, width: Width, source: Src, scratch: X) -> X {
        self.read(width, scratch, source);
        scratch
    }

    pub fn mov(&mut self, target: Reg, source: impl Into<Src>) {
        self.load(W32, target, source);
    }

    pub fn mov64(&mut self, target: Reg, source: impl Into<Src>) {
        self.load(W64, target, source);
    }

    pub fn mov_word(&mut self, target: Reg, word: u64) {
        self.constant(x(target), word);
    }

    pub fn load(&mut self, width: Width, target: Reg, source: impl Into<Src>) {
        match (x(target), source.into()) {
            (STACK, source @ (Src::Mem(_) | Src::Imm(_))) => {
                self.read(width, FIRST, source);
                self.copy(W64, STACK, FIRST);
            }
            (target, source) => self.read(width, target, source),
        }
    }

    pub fn load_signed(&mut self, width: Width, to: Width, target: Reg, source: impl Into<Src>) {
        self.read_signed(width, to, x(target), source.into());
    }

    pub fn store(&mut self, width: Width, target: Mem, source: impl Into<Src>) {
        let source = self.in_register(width, source.into(), FIRST);
        self.transfer(STORE, Access::integer(width), source.field(), target);
    }

    pub fn address(&mut self, width: Width, target: Reg, mem: Mem) {
        let (target, mut base) = (x(target), x(mem.base));
        if let Some(index) = mem.index {
            let sum = if mem.offset == 0 { target } else { FIRST };
            self.arithmetic(ADD, width, sum, base, x(index), mem.shift);
            base = sum;
        }
        if mem.index.is_none() || mem.offset != 0 {
            self.offset_by(ADD, width, target, base, mem.offset, SECOND);
        }
    }
}
