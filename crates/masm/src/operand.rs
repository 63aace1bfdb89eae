//! Registers, addresses, operations and conditions.

/// An integer register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Reg(pub(crate) u8);

/// A floating-point register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FReg(pub(crate) u8);

impl Reg {
    /// A number below [`crate::regs::COUNT`], which need not be the CPU's own.
    pub const fn number(self) -> usize {
        self.0 as usize
    }
}

impl FReg {
    /// A number below [`crate::regs::FLOAT_COUNT`].
    pub const fn number(self) -> usize {
        self.0 as usize
    }
}

/// The address `base + (index << shift) + offset`. The index is a whole 64-bit register, and `shift` at most 3.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mem {
    pub base: Reg,
    pub index: Option<Reg>,
    pub shift: u8,
    pub offset: i32,
}

impl Mem {
    pub const fn at(base: Reg, offset: i32) -> Mem {
        Mem { base, index: None, shift: 0, offset }
    }

    pub const fn indexed(base: Reg, index: Reg, shift: u8, offset: i32) -> Mem {
        Mem { base, index: Some(index), shift, offset }
    }

    pub const fn plus(self, offset: i32) -> Mem {
        Mem { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// Where a value comes from. An immediate is sign-extended to the operation's width.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Src {
    Reg(Reg),
    Imm(i32),
    Mem(Mem),
}

impl Src {
    pub fn uses(self, reg: Reg) -> bool {
        match self {
            Src::Reg(own) => own == reg,
            Src::Imm(_) => false,
            Src::Mem(mem) => mem.base == reg || mem.index == Some(reg),
        }
    }
}

impl From<Reg> for Src {
    fn from(reg: Reg) -> Src {
        Src::Reg(reg)
    }
}

impl From<i32> for Src {
    fn from(imm: i32) -> Src {
        Src::Imm(imm)
    }
}

impl From<Mem> for Src {
    fn from(mem: Mem) -> Src {
        Src::Mem(mem)
    }
}

/// The size of an operation. The two narrow ones are for memory only.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Width {
    W8 = 1,
    W16 = 2,
    W32 = 4,
    W64 = 8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// Shifts and rotations take their count modulo the width.
    Shl,
    Shr,
    Sar,
    Ror,
}

impl Op {
    pub fn commutes(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor)
    }
}

/// A 32-bit division. The divisor is not zero, and a signed one is not -2^31 by -1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Division {
    Quotient,
    Remainder,
    UnsignedQuotient,
    UnsignedRemainder,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatUnary {
    Abs,
    Negate,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Nearest,
    /// To the nearest single-precision number.
    RoundToSingle,
}

pub const VECTOR_BYTES: usize = 16;

/// An operation on each lane of a vector. A comparison fills the lane with ones or with zeros.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum VectorOp {
    And,
    Or,
    Add,
    Equal,
    /// Signed.
    Greater,
}

/// A relation between integers. `Below` and `Above` are unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Ge,
    Le,
    Gt,
    Below,
    AboveEq,
    BelowEq,
    Above,
}

impl Cond {
    pub fn negated(self) -> Cond {
        use Cond::*;
        [Ne, Eq, Ge, Lt, Gt, Le, AboveEq, Below, Above, BelowEq][self as usize]
    }

    /// The relation that holds with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        [Eq, Ne, Gt, Le, Ge, Lt, Above, BelowEq, AboveEq, Below][self as usize]
    }

    pub fn holds(self, a: i32, b: i32) -> bool {
        let (x, y) = (a as u32, b as u32);
        [a == b, a != b, a < b, a >= b, a <= b, a > b, x < y, x >= y, x <= y, x > y][self as usize]
    }
}

/// A relation between doubles. Only `Unordered` holds if one is NaN.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatCond {
    Eq,
    Lt,
    Le,
    Unordered,
}

/// Something that is true or false. `!test` is its opposite. At most one operand is in memory, and at most one an
/// immediate.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Test {
    Compare { cond: Cond, width: Width, left: Src, right: Src },
    Bits { any_set: bool, width: Width, value: Src, mask: Src },
    Float { cond: FloatCond, holds: bool, left: FReg, right: FReg },
}

impl Test {
    /// The same test on operands of another width than 32 bits.
    pub fn sized(mut self, size: Width) -> Test {
        if let Test::Compare { width, .. } | Test::Bits { width, .. } = &mut self {
            *width = size;
        }
        self
    }

    pub fn wide(self) -> Test {
        self.sized(Width::W64)
    }

    pub fn byte(self) -> Test {
        self.sized(Width::W8)
    }
}

impl std::ops::Not for Test {
    type Output = Test;

    fn not(mut self) -> Test {
        match &mut self {
            Test::Compare { cond, .. } => *cond = cond.negated(),
            Test::Bits { any_set: flag, .. } | Test::Float { holds: flag, .. } => *flag = !*flag,
        }
        self
    }
}

pub fn compare(left: impl Into<Src>, cond: Cond, right: impl Into<Src>) -> Test {
    Test::Compare { cond, width: Width::W32, left: left.into(), right: right.into() }
}

macro_rules! comparisons {
    ($($name:ident $cond:ident),*) => {$(
        pub fn $name(left: impl Into<Src>, right: impl Into<Src>) -> Test {
            compare(left, Cond::$cond, right)
        }
    )*};
}

comparisons!(eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge, below Below, below_eq BelowEq, above Above, above_eq AboveEq);

pub fn any_bits(value: impl Into<Src>, mask: impl Into<Src>) -> Test {
    Test::Bits { any_set: true, width: Width::W32, value: value.into(), mask: mask.into() }
}

pub fn no_bits(value: impl Into<Src>, mask: impl Into<Src>) -> Test {
    !any_bits(value, mask)
}

pub fn compare_floats(left: FReg, cond: FloatCond, right: FReg) -> Test {
    Test::Float { cond, holds: true, left, right }
}
