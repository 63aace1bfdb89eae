//! The operations of the graph, and the one table of what each needs and does.

use cutaway_layout::{ElementsKind, Entry, Kind, SharedFunction, Stub, Value};
use cutaway_masm::{self as masm, Cond, Division, FloatCond, FloatOp, FloatUnary};

use crate::Reason;
use crate::types::Type;

/// The machine form of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rep {
    None,
    Tagged,
    Int,
    Float,
    /// A 64-bit address.
    Raw,
}

/// A question that a branch, a guard or a test asks of its inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    /// Of two integers, or of two tagged words.
    Compare(Cond),
    Float(FloatCond),
    /// Whether a value, known to be one of `among`, is one of `wanted`.
    Is {
        wanted: Type,
        among: Type,
    },
    /// Whether it is a heap object with one of the shapes of a list in the graph.
    HasShape {
        list: u32,
        may_be_smi: bool,
    },
    HasKind {
        first: Kind,
        last: Kind,
        may_be_smi: bool,
    },
    Truthy,
    StrictEqual,
    /// See `Asm::branch_unless_plain_array`. The second input is `Array.prototype`.
    PlainArray,
    /// Whether the second input is among the prototypes of the first, which is an object and no proxy.
    InChain,
    /// Of an address and an index.
    DoubleHole,
}

/// What a call calls. Its first inputs go in `A1` and on; the rest are pushed, last first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Target {
    Stub(Stub),
    Rust(Entry),
    /// A runtime entry, whose index is the first input.
    Runtime,
    /// Whatever code the function has at the time.
    Function(SharedFunction),
    /// An entry that reads a list of registers. The rest are pushed first to last, and `A1` gets their address.
    RustWithList(Entry),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    // Constants are in no block.
    Constant(Value),
    Int(i32),
    Float(u64),
    Address(u64),
    /// Stands for a register that nothing will read.
    Dead,
    /// Stands for an object that has not been allocated.
    Virtual,
    /// A value that the frame already holds at this offset, and keeps.
    FrameSlot(i32),
    /// Copies a slot of the frame that will be overwritten.
    LoadFrame(i32),
    Phi(Rep),
    /// What is left of a phi that was always its first input. Only states still name it.
    Alias,

    Untag,
    /// Of an integer known to fit.
    TagSmi,
    CheckedTagSmi,
    TagInt,
    TagUint,
    TagFloat,
    IntToFloat,
    UintToFloat,
    /// With a state, these three deoptimize on any other input.
    NumberToFloat {
        takes_oddballs: bool,
    },
    NumberToInt,
    TruncateNumber,
    FloatToInt {
        keeps_sign: bool,
    },
    TruncateFloat,
    ClampInt,
    ClampFloat,

    /// It wraps.
    Binary(masm::Op),
    Checked(masm::Op),
    /// Also deoptimizes on -0.
    ExactMultiply,
    Divide(Division),
    /// By a constant above one, rounding toward zero.
    DivideByConstant {
        divisor: i32,
        is_natural: bool,
    },
    LeadingZeros,
    /// Compares the first two inputs, and gives the third or the fourth.
    Select(Cond),
    SelectTagged(Cond),
    FloatBinary(FloatOp),
    FloatUnary(FloatUnary),
    /// A C function of doubles.
    CallPure(Entry),

    /// Gives a boolean.
    Test(Condition),
    /// Deoptimizes unless the condition has this truth.
    Check(Condition, bool),

    Load(Rep, u32),
    Store {
        offset: u32,
        has_barrier: bool,
    },
    StoreFloat(u32),
    /// The address of a store's first element.
    ElementsAddress,
    /// Of an address and an index. A typed array follows them, to stay alive.
    LoadElement(ElementsKind),
    /// Of an address, an index and a value, and likewise.
    StoreElement {
        kind: ElementsKind,
        has_barrier: bool,
    },
    /// Adds an index to an address.
    ByteAddress,
    /// Copies `1 << shift` bytes from one address to another, in the reverse order. A view follows them, to stay alive.
    CopyReversed(u8),
    CodeUnit,
    CharacterString,

    /// Of one or more objects. The nodes that fill them follow at once.
    Allocate(u32),
    Inner(u32),
    Initialize(u32),
    /// Makes sure that an object has an out-of-line field at this offset.
    EnsureProperties(u32),
    /// Moves a value off its shape if that is deprecated.
    Migrate,
    /// Adds one to the counter at this address.
    Count(usize),
    /// Serves interrupts in place of the loop's jump, and leaves for the interpreter if a debugger is waiting.
    Poll,
    /// An entry that keeps every register. Its state repeats the instruction.
    CallSaving(Entry),
    Call {
        target: Target,
        registers: u8,
    },

    // These end a block. A jump back to a loop's header checks for interrupts.
    Jump,
    Branch(Condition),
    /// To the successor at the input's index, or to the last.
    Switch,
    Return,
    Deoptimize(Reason),
    /// After a call that always throws.
    Unreachable,
}

/// How an operation can take an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Register,
    /// Or an immediate.
    Immediate,
    /// Or an immediate, or a stack slot.
    Operand,
    /// It gains nothing from a register.
    Anywhere,
}

impl Op {
    pub fn rep(self) -> Rep {
        use Op::*;
        match self {
            Phi(rep) | Load(rep, _) => rep,
            Constant(_) | Dead | Virtual | FrameSlot(_) | LoadFrame(_) | Test(_) | CharacterString => Rep::Tagged,
            TagSmi | CheckedTagSmi | TagInt | TagUint | TagFloat | SelectTagged(_) => Rep::Tagged,
            Allocate(_) | Inner(_) | Call { .. } | CallSaving(_) => Rep::Tagged,
            Int(_)
            | Untag
            | NumberToInt
            | TruncateNumber
            | FloatToInt { .. }
            | TruncateFloat
            | ClampInt
            | ClampFloat => Rep::Int,
            Binary(_)
            | Checked(_)
            | ExactMultiply
            | Divide(_)
            | DivideByConstant { .. }
            | LeadingZeros
            | Select(_)
            | CodeUnit => Rep::Int,
            Float(_)
            | IntToFloat
            | UintToFloat
            | NumberToFloat { .. }
            | FloatBinary(_)
            | FloatUnary(_)
            | CallPure(_) => Rep::Float,
            Address(_) | ElementsAddress | ByteAddress => Rep::Raw,
            LoadElement(kind) if kind.is_double() || matches!(kind, ElementsKind::Float32 | ElementsKind::Float64) => {
                Rep::Float
            }
            LoadElement(kind) if kind.is_typed() => Rep::Int,
            LoadElement(_) => Rep::Tagged,
            _ => Rep::None,
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Int(_) | Op::Float(_) | Op::Address(_))
    }

    /// Whether it must run even if nothing uses its value. A guard must, since later code may rest on what it proved.
    pub fn is_required(self, has_state: bool) -> bool {
        match self {
            Op::Initialize(_) | Op::Call { target: Target::Stub(Stub::TypeOf), .. } => false,
            Op::CallPure(entry) => entry == Entry::Random,
            _ => has_state || self.rep() == Rep::None || matches!(self, Op::Call { .. }),
        }
    }

    /// Whether no register survives it.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call { .. } | Op::CallPure(_))
    }

    pub fn condition(self) -> Option<Condition> {
        match self {
            Op::Test(condition) | Op::Check(condition, _) | Op::Branch(condition) => Some(condition),
            _ => None,
        }
    }

    pub fn use_of(self, input: usize) -> Use {
        use Op::*;
        match (self, input) {
            (Call { .. } | CallPure(_) | Phi(_), _)
            | (LoadElement(_) | CopyReversed(_), 2)
            | (StoreElement { .. }, 3) => Use::Anywhere,
            (Return, _) | (Binary(masm::Op::Add | masm::Op::Mul | masm::Op::And | masm::Op::Or | masm::Op::Xor), 1) => {
                Use::Operand
            }
            (_, 1) if matches!(self.condition(), Some(Condition::Compare(_))) => Use::Operand,
            (_, 1)
                if matches!(
                    self.condition(),
                    Some(Condition::PlainArray | Condition::InChain | Condition::DoubleHole)
                ) =>
            {
                Use::Immediate
            }
            (Binary(_) | Checked(_) | ExactMultiply | LoadElement(_) | StoreElement { .. } | Initialize(_), 1) => {
                Use::Immediate
            }
            (Load(..) | Store { .. } | StoreFloat(_), 0) | (Select(_) | SelectTagged(_), 1..) | (CallSaving(_), _) => {
                Use::Immediate
            }
            (Store { .. }, 1) | (StoreElement { .. }, 2) => Use::Immediate,
            _ => Use::Register,
        }
    }

    /// Whether its result may take the register of an input that dies here, or of what only its state needs.
    pub fn may_reuse_input(self) -> bool {
        use Op::*;
        matches!(self, Untag | TagSmi | TagInt | TagUint | CheckedTagSmi | TruncateNumber | ClampInt | Test(_))
            || matches!(
                self,
                Binary(_) | Checked(_) | Divide(_) | Select(_) | LeadingZeros | FloatBinary(_) | FloatUnary(_)
            )
            || matches!(self, Load(..) | LoadElement(_) | ElementsAddress | Inner(_))
    }

    pub fn needs_temporary(self) -> bool {
        matches!(self.condition(), Some(Condition::StrictEqual | Condition::InChain)) || matches!(self, Op::Switch)
    }
}
