//! Prefixes, operand bytes and jumps.

use super::Encoder;
use crate::buffer::Reference;
use crate::{FReg, Mem, Reg, Src, Width};

/// The operand that an instruction may take from a register or from memory.
#[derive(Clone, Copy)]
pub(super) enum Rm {
    Reg(u8),
    Mem(Mem),
}

impl From<Reg> for Rm {
    fn from(reg: Reg) -> Rm {
        Rm::Reg(reg.0)
    }
}

impl From<FReg> for Rm {
    fn from(reg: FReg) -> Rm {
        Rm::Reg(reg.0)
    }
}

impl From<Mem> for Rm {
    fn from(mem: Mem) -> Rm {
        Rm::Mem(mem)
    }
}

impl From<Src> for Rm {
    fn from(source: Src) -> Rm {
        match source {
            Src::Reg(reg) => reg.into(),
            Src::Mem(mem) => mem.into(),
            Src::Imm(_) => panic!("this operand cannot be an immediate"),
        }
    }
}

impl Rm {
    /// The X and B bits of a REX prefix.
    fn extension_bits(self) -> u8 {
        match self {
            Rm::Reg(number) => number >> 3,
            Rm::Mem(mem) => mem.index.map_or(0, |index| index.0 >> 3 << 1) | mem.base.0 >> 3,
        }
    }
}

impl Encoder {
    #[inline]
    pub(super) fn put(&mut self, bytes: &[u8]) {
        self.buffer.bytes.extend_from_slice(bytes);
    }

    /// `reg` is a register's number or an extension of the opcode.
    #[inline]
    pub(super) fn instruction(&mut self, width: Width, opcode: &[u8], reg: u8, rm: impl Into<Rm>) {
        let rm = rm.into();
        if width == Width::W16 {
            self.put(&[0x66]);
        }
        let rex = u8::from(width == Width::W64) << 3 | reg >> 3 << 2 | rm.extension_bits();
        // Without a prefix, byte registers 4 to 7 are the high bytes of the first four.
        let names_low_byte = width == Width::W8 && (reg >= 4 || matches!(rm, Rm::Reg(4..)));
        if rex != 0 || names_low_byte {
            self.put(&[0x40 | rex]);
        }
        self.put(opcode);
        self.operands(reg, rm);
    }

    pub(super) fn prefixed(&mut self, prefix: u8, width: Width, opcode: &[u8], reg: u8, rm: impl Into<Rm>) {
        self.put(&[prefix]);
        self.instruction(width, opcode, reg, rm);
    }

    /// `encoding` is the opcode map, the implied prefix and the opcode.
    pub(super) fn vex(&mut self, encoding: [u8; 3], width: Width, reg: u8, second: u8, rm: impl Into<Rm>) {
        let (rm, [map, prefix, opcode]) = (rm.into(), encoding);
        let tail = (!second & 15) << 3 | prefix;
        let not_r = (!reg & 8) << 4;
        if map == 1 && width != Width::W64 && rm.extension_bits() == 0 {
            self.put(&[0xc5, not_r | tail, opcode]);
        } else {
            let wide = u8::from(width == Width::W64) << 7;
            self.put(&[0xc4, not_r | (!rm.extension_bits() & 3) << 5 | map, wide | tail, opcode]);
        }
        self.operands(reg, rm);
    }

    /// An instruction whose opcode holds its register.
    pub(super) fn short_form(&mut self, width: Width, opcode: u8, reg: Reg) {
        let rex = u8::from(width == Width::W64) << 3 | reg.0 >> 3;
        if rex != 0 {
            self.put(&[0x40 | rex]);
        }
        self.put(&[opcode | reg.0 & 7]);
    }

    pub(super) fn immediate(&mut self, width: Width, imm: i32) {
        self.put(&imm.to_le_bytes()[..(width as usize).min(4)]);
    }

    fn operands(&mut self, reg: u8, rm: Rm) {
        let reg = (reg & 7) << 3;
        let mem = match rm {
            Rm::Reg(number) => return self.put(&[0xc0 | reg | number & 7]),
            Rm::Mem(mem) => mem,
        };
        let base = mem.base.0 & 7;
        let mode = match mem.offset {
            0 if base != 5 => 0x00,
            -128..=127 => 0x40,
            _ => 0x80,
        };
        match mem.index {
            Some(index) => self.put(&[mode | reg | 4, mem.shift << 6 | (index.0 & 7) << 3 | base]),
            None if base == 4 => self.put(&[mode | reg | 4, 0x24]),
            None => self.put(&[mode | reg | base]),
        }
        match mode {
            0x40 => self.immediate(Width::W8, mem.offset),
            0x80 => self.immediate(Width::W32, mem.offset),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
pub enum LabelUse {
    Jump,
    JumpIf(u8),
    Call,
    Address(Reg),
    /// A jump table's entry: the distance from the table, which starts this many entries earlier.
    TableEntry(u32),
    Align(u32),
}

const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

impl Reference for LabelUse {
    fn size(self, at: u32, target: u32) -> u32 {
        let is_near = i8::try_from(i64::from(target) - i64::from(at) - 2).is_ok();
        match self {
            LabelUse::Jump | LabelUse::JumpIf(_) if is_near => 2,
            LabelUse::Jump | LabelUse::Call => 5,
            LabelUse::JumpIf(_) => 6,
            LabelUse::Address(_) => 7,
            LabelUse::TableEntry(_) => 4,
            LabelUse::Align(boundary) => at.next_multiple_of(boundary) - at,
        }
    }

    fn is_padding(self) -> bool {
        matches!(self, LabelUse::Align(_))
    }

    fn encode(self, size: u32, target: u32, out: &mut Vec<u8>) {
        let mut distance = target.wrapping_sub(out.len() as u32 + size);
        match (self, size) {
            (LabelUse::Align(_), mut left) => {
                while left > 0 {
                    out.extend_from_slice(NOPS[left.min(8) as usize - 1]);
                    left -= left.min(8);
                }
                return;
            }
            (LabelUse::Jump, 2) => return out.extend([0xeb, distance as u8]),
            (LabelUse::JumpIf(code), 2) => return out.extend([0x70 | code, distance as u8]),
            (LabelUse::Jump, _) => out.push(0xe9),
            (LabelUse::JumpIf(code), _) => out.extend([0x0f, 0x80 | code]),
            (LabelUse::Call, _) => out.push(0xe8),
            (LabelUse::Address(reg), _) => out.extend([0x48 | reg.0 >> 3 << 2, 0x8d, (reg.0 & 7) << 3 | 5]),
            (LabelUse::TableEntry(index), _) => distance = distance.wrapping_add(4 * index + 4),
        }
        out.extend(distance.to_le_bytes());
    }
}
