//! The kinds of operand, and how each becomes numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Runtime;

/// A register, as its slot's distance from the frame pointer in 8-byte slots.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Reg(pub i32);

impl Reg {
    /// The receiver.
    pub const THIS: Reg = Reg(2);
    /// The running function. It may be read only.
    pub const CLOSURE: Reg = Reg(-1);
    /// The current context. Only `PushContext`, `PopContext` and `ResumeGenerator` write it.
    pub const CONTEXT: Reg = Reg(-3);
    const FIRST_LOCAL: i32 = -7;

    pub const fn local(index: u32) -> Reg {
        Reg(Self::FIRST_LOCAL - index as i32)
    }

    pub const fn parameter(index: u32) -> Reg {
        Reg(Self::THIS.0 + 1 + index as i32)
    }

    pub fn local_index(self) -> Option<u32> {
        u32::try_from(Self::FIRST_LOCAL - self.0).ok()
    }

    /// The register's place in a list of `<this>`, the parameters and then the locals.
    #[inline]
    pub fn dense_index(self, parameter_count: u32) -> Option<usize> {
        match self.local_index() {
            Some(index) => Some((1 + parameter_count + index) as usize),
            None => usize::try_from(self.0 - Self::THIS.0).ok(),
        }
    }

    pub fn from_dense_index(index: usize, parameter_count: u32) -> Reg {
        match (index as u32).checked_sub(1 + parameter_count) {
            Some(local) => Reg::local(local),
            None => Reg(Self::THIS.0 + index as i32),
        }
    }

    pub const fn frame_offset(self) -> i32 {
        self.0 * 8
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self, self.local_index()) {
            (_, Some(index)) => write!(f, "r{index}"),
            (Reg::THIS, _) => f.write_str("<this>"),
            (Reg::CLOSURE, _) => f.write_str("<closure>"),
            (Reg::CONTEXT, _) => f.write_str("<context>"),
            (Reg(slot), _) => write!(f, "a{}", slot - Reg::parameter(0).0),
        }
    }
}

/// A register that the instruction writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegOut(pub Reg);

/// Consecutive local registers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegList {
    pub first: Reg,
    pub count: u32,
}

impl RegList {
    pub const EMPTY: RegList = RegList { first: Reg::local(0), count: 0 };

    pub fn get(self, index: u32) -> Reg {
        Reg(self.first.0 - index as i32)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Reg> + ExactSizeIterator {
        (0..self.count).map(move |index| self.get(index))
    }
}

/// Consecutive local registers that the instruction writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RegListOut(pub RegList);

/// An index into the constant pool.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Const(pub u32);

/// An index into the feedback vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Site(pub u32);

/// An integer that fits a Smi: -2^30 to 2^30 - 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Imm(pub i32);

/// A count or an index.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Count(pub u32);

/// A jump's distance from the end of its instruction. Give a [`crate::Writer`] a label's `into()`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Offset(pub i32);

/// A result of `typeof`, as the operand of `TestTypeOf`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeName {
    Number,
    String,
    Symbol,
    Boolean,
    BigInt,
    Undefined,
    Function,
    Object,
}

impl TypeName {
    pub const ALL: [TypeName; 8] = {
        use TypeName::*;
        [Number, String, Symbol, Boolean, BigInt, Undefined, Function, Object]
    };

    pub fn text(self) -> &'static str {
        ["number", "string", "symbol", "boolean", "bigint", "undefined", "function", "object"][self as usize]
    }
}

/// What `CreateArguments` makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ArgumentsKind {
    /// An arguments object whose `callee` is the function. It aliases nothing until the runtime maps it, which a
    /// generator need not ask for when no program could tell.
    Sloppy,
    /// An arguments object whose `callee` throws.
    Strict,
    /// An array of the arguments past the function's parameter count, which leaves the rest parameter out.
    Rest,
}

impl ArgumentsKind {
    pub const ALL: [ArgumentsKind; 3] = [ArgumentsKind::Sloppy, ArgumentsKind::Strict, ArgumentsKind::Rest];
}

/// What one encoded number means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OperandKind {
    Reg,
    RegOut,
    RegList,
    RegListOut,
    /// Follows `RegList` or `RegListOut`.
    RegCount,
    Const,
    Site,
    Imm,
    Count,
    Offset,
    Runtime,
    TypeName,
    ArgumentsKind,
}

impl OperandKind {
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Reg | Self::RegOut | Self::RegList | Self::RegListOut | Self::Imm | Self::Offset)
    }
}

/// The size in bytes of each operand of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Scale {
    Single = 1,
    Wide = 2,
    ExtraWide = 4,
}

impl Scale {
    pub const ALL: [Scale; 3] = [Scale::Single, Scale::Wide, Scale::ExtraWide];

    #[inline]
    pub(crate) fn needed(kind: OperandKind, number: i32) -> Scale {
        let magnitude = if kind.is_signed() { ((number ^ (number >> 31)) as u32) << 1 } else { number as u32 };
        match magnitude {
            0..=0xff => Scale::Single,
            0x100..=0xffff => Scale::Wide,
            _ => Scale::ExtraWide,
        }
    }
}

pub(crate) trait Operand: Sized {
    fn encode(self, put: &mut impl FnMut(OperandKind, i32));
    fn decode(take: &mut impl FnMut(OperandKind) -> i32) -> Self;
}

macro_rules! operands {
    ($($name:ident: $value:ident => $encode:expr, $number:ident => $decode:expr;)*) => {$(
        impl Operand for $name {
            #[inline]
            fn encode(self, put: &mut impl FnMut(OperandKind, i32)) {
                let $value = self;
                put(OperandKind::$name, $encode);
            }

            #[inline]
            fn decode(take: &mut impl FnMut(OperandKind) -> i32) -> Self {
                let $number = take(OperandKind::$name);
                $decode
            }
        }
    )*};
}

operands! {
    Reg: reg => reg.0, n => Reg(n);
    RegOut: reg => reg.0.0, n => RegOut(Reg(n));
    Const: index => index.0 as i32, n => Const(n as u32);
    Site: index => index.0 as i32, n => Site(n as u32);
    Imm: imm => imm.0, n => Imm(n);
    Count: count => count.0 as i32, n => Count(n as u32);
    Offset: offset => offset.0, n => Offset(n);
    Runtime: entry => entry as i32, n => Runtime::ALL[n as usize];
    TypeName: name => name as i32, n => TypeName::ALL[n as usize];
    ArgumentsKind: kind => kind as i32, n => ArgumentsKind::ALL[n as usize];
}

impl Operand for RegList {
    #[inline]
    fn encode(self, put: &mut impl FnMut(OperandKind, i32)) {
        put(OperandKind::RegList, self.first.0);
        put(OperandKind::RegCount, self.count as i32);
    }

    #[inline]
    fn decode(take: &mut impl FnMut(OperandKind) -> i32) -> Self {
        RegList { first: Reg(take(OperandKind::RegList)), count: take(OperandKind::RegCount) as u32 }
    }
}

impl Operand for RegListOut {
    #[inline]
    fn encode(self, put: &mut impl FnMut(OperandKind, i32)) {
        put(OperandKind::RegListOut, self.0.first.0);
        put(OperandKind::RegCount, self.0.count as i32);
    }

    #[inline]
    fn decode(take: &mut impl FnMut(OperandKind) -> i32) -> Self {
        RegListOut(RegList { first: Reg(take(OperandKind::RegListOut)), count: take(OperandKind::RegCount) as u32 })
    }
}
