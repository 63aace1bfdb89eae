//! The instruction table.

use crate::Runtime;
use crate::operand::*;

/// What an instruction does with the accumulator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Accumulator {
    Untouched,
    In,
    Out,
    InOut,
    /// Read, and left holding nothing of use.
    Clobbered,
}

impl Accumulator {
    pub fn is_read(self) -> bool {
        matches!(self, Self::In | Self::InOut | Self::Clobbered)
    }

    pub fn is_written(self) -> bool {
        matches!(self, Self::Out | Self::InOut | Self::Clobbered)
    }
}

/// Where control may go after an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flow {
    Next,
    /// To the next instruction, or to a handler.
    Throws,
    Jump,
    Branch,
    Switch,
    Return,
    Throw,
}

impl Flow {
    pub fn falls_through(self) -> bool {
        !matches!(self, Flow::Jump | Flow::Return | Flow::Throw)
    }

    pub fn can_throw(self) -> bool {
        matches!(self, Flow::Throws | Flow::Throw)
    }
}

macro_rules! bytecodes {
    ($($(#[doc = $doc:literal])+ $name:ident $({ $($field:ident: $kind:ident),* })? $acc:ident $flow:ident;)*) => {
        /// An instruction with its operands.
        #[derive(Clone, Copy, PartialEq, Debug)]
        pub enum Instruction {
            $($(#[doc = $doc])+ $name $({ $($field: $kind),* })?),*
        }

        /// An instruction's first byte.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum Opcode {
            $($name),*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            pub fn documentation(self) -> &'static str {
                [$(concat!($($doc),+)),*][self as usize].trim_start()
            }

            #[inline]
            pub fn accumulator(self) -> Accumulator {
                [$(Accumulator::$acc),*][self as usize]
            }

            #[inline]
            pub fn flow(self) -> Flow {
                [$(Flow::$flow),*][self as usize]
            }

            /// Makes the instruction from its encoded numbers, which `take` gives in order.
            #[inline]
            pub fn with_operands(self, mut take: impl FnMut(OperandKind) -> i32) -> Instruction {
                match self {
                    $(Opcode::$name => Instruction::$name $({ $($field: Operand::decode(&mut take)),* })?),*
                }
            }
        }

        impl Instruction {
            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Instruction::$name { .. } => Opcode::$name),*
                }
            }

            /// Gives `put` each encoded number in order.
            #[inline]
            pub fn for_each_operand(&self, mut put: impl FnMut(OperandKind, i32)) {
                match *self {
                    $(Instruction::$name $({ $($field),* })? => { $($($field.encode(&mut put);)*)? })*
                }
            }
        }
    };
}

bytecodes! {
    /// Makes the next instruction's operands two bytes each.
    Wide Untouched Next;
    /// Makes the next instruction's operands four bytes each.
    ExtraWide Untouched Next;

    /// Loads a register.
    Ldar { source: Reg } Out Next;
    /// Stores the accumulator in a register.
    Star { target: RegOut } In Next;
    /// Copies a register.
    Mov { source: Reg, target: RegOut } Untouched Next;
    /// Loads 0.
    LdaZero Out Next;
    /// Loads a small integer.
    LdaSmi { value: Imm } Out Next;
    /// Loads `undefined`.
    LdaUndefined Out Next;
    /// Loads `null`.
    LdaNull Out Next;
    /// Loads the hole, the mark of an uninitialized binding.
    LdaTheHole Out Next;
    /// Loads `true`.
    LdaTrue Out Next;
    /// Loads `false`.
    LdaFalse Out Next;
    /// Loads an entry of the constant pool.
    LdaConstant { constant: Const } Out Next;

    /// Makes a child of the current context. Its first `holes` slots hold the hole, the others `undefined`.
    CreateContext { slots: Count, holes: Count } Out Next;
    /// Saves the current context in a register and makes the accumulator current.
    PushContext { saved: RegOut } In Next;
    /// Makes a saved context current.
    PopContext { saved: Reg } Untouched Next;
    /// Loads a slot of the context `depth` parents above `context`.
    LdaContextSlot { context: Reg, slot: Count, depth: Count } Out Next;
    /// Loads a context slot that no code changes once it holds something other than the hole or `undefined`: a
    /// constant, or a variable, parameter or function with one write that runs once for each context.
    LdaImmutableContextSlot { context: Reg, slot: Count, depth: Count } Out Next;
    /// Loads a slot of the current context.
    LdaCurrentContextSlot { slot: Count } Out Next;
    /// Loads an immutable slot of the current context.
    LdaImmutableCurrentContextSlot { slot: Count } Out Next;
    /// Stores to a slot of the context `depth` parents above `context`.
    StaContextSlot { context: Reg, slot: Count, depth: Count } In Next;
    /// Stores to a slot of the current context.
    StaCurrentContextSlot { slot: Count } In Next;
    /// Loads the value of the module cell in the accumulator, which may be the hole.
    LdaCellValue InOut Next;
    /// Stores to a module cell.
    StaCellValue { cell: Reg } Clobbered Throws;
    /// Loads a global variable.
    LdaGlobal { name: Const, site: Site } Out Throws;
    /// Loads a global variable, or `undefined` if there is none.
    LdaGlobalInsideTypeof { name: Const, site: Site } Out Throws;
    /// Stores to a global variable.
    StaGlobal { name: Const, site: Site } Clobbered Throws;

    /// Loads the property `name`, which is never an array index, of `object`.
    GetNamedProperty { object: Reg, name: Const, site: Site } Out Throws;
    /// Loads the property `name` of the accumulator, giving a getter `receiver` as its `this`.
    GetNamedPropertyFromSuper { receiver: Reg, name: Const, site: Site } InOut Throws;
    /// Loads the property of `object` whose key is the accumulator. A missing private name throws. Takes two sites.
    GetKeyedProperty { object: Reg, site: Site } InOut Throws;
    /// Assigns to the property `name`, which is never an array index, of `object`.
    SetNamedProperty { object: Reg, name: Const, site: Site } Clobbered Throws;
    /// Defines the writable, enumerable and configurable own property `name` of `object`.
    DefineNamedOwnProperty { object: Reg, name: Const, site: Site } Clobbered Throws;
    /// Assigns to the property `key` of `object`. A missing private name throws. Takes two sites.
    SetKeyedProperty { object: Reg, key: Reg, site: Site } Clobbered Throws;
    /// Defines an own property or element. A private name that is already there throws. Takes two sites.
    DefineKeyedOwnProperty { object: Reg, key: Reg, site: Site } Clobbered Throws;
    /// Loads the prototype of the accumulator, a home object or a class constructor.
    GetSuperBase InOut Next;

    /// Computes `left + accumulator`.
    Add { left: Reg, site: Site } InOut Throws;
    /// Computes `left - accumulator`.
    Sub { left: Reg, site: Site } InOut Throws;
    /// Computes `left * accumulator`.
    Mul { left: Reg, site: Site } InOut Throws;
    /// Computes `left / accumulator`.
    Div { left: Reg, site: Site } InOut Throws;
    /// Computes `left % accumulator`.
    Mod { left: Reg, site: Site } InOut Throws;
    /// Computes `left ** accumulator`.
    Exp { left: Reg, site: Site } InOut Throws;
    /// Computes `left | accumulator`.
    BitwiseOr { left: Reg, site: Site } InOut Throws;
    /// Computes `left ^ accumulator`.
    BitwiseXor { left: Reg, site: Site } InOut Throws;
    /// Computes `left & accumulator`.
    BitwiseAnd { left: Reg, site: Site } InOut Throws;
    /// Computes `left << accumulator`.
    ShiftLeft { left: Reg, site: Site } InOut Throws;
    /// Computes `left >> accumulator`.
    ShiftRight { left: Reg, site: Site } InOut Throws;
    /// Computes `left >>> accumulator`.
    ShiftRightLogical { left: Reg, site: Site } InOut Throws;
    /// Computes `accumulator + right`.
    AddSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator - right`.
    SubSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator * right`.
    MulSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator / right`.
    DivSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator % right`.
    ModSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator ** right`.
    ExpSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator | right`.
    BitwiseOrSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator ^ right`.
    BitwiseXorSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator & right`.
    BitwiseAndSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator << right`.
    ShiftLeftSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator >> right`.
    ShiftRightSmi { right: Imm, site: Site } InOut Throws;
    /// Computes `accumulator >>> right`.
    ShiftRightLogicalSmi { right: Imm, site: Site } InOut Throws;
    /// Converts to a number or a big integer, and adds one.
    Inc { site: Site } InOut Throws;
    /// Converts to a number or a big integer, and subtracts one.
    Dec { site: Site } InOut Throws;
    /// Computes `-accumulator`.
    Negate { site: Site } InOut Throws;
    /// Computes `~accumulator`.
    BitwiseNot { site: Site } InOut Throws;
    /// Converts to a number.
    ToNumber { site: Site } InOut Throws;
    /// Converts to a number or a big integer.
    ToNumeric { site: Site } InOut Throws;
    /// Converts to a string.
    ToString InOut Throws;
    /// Converts an object to a property key, and leaves a primitive as it is.
    ToName InOut Throws;
    /// Negates a boolean.
    LogicalNot InOut Next;
    /// Converts to a boolean and negates it.
    ToBooleanLogicalNot InOut Next;
    /// Computes `typeof accumulator`.
    TypeOf InOut Next;
    /// Replaces a primitive `<this>` with its wrapper or the global object. A sloppy function that uses `this` starts so.
    ConvertReceiver Out Throws;

    /// Computes `left == accumulator`.
    TestEqual { left: Reg, site: Site } InOut Throws;
    /// Computes `left === accumulator`.
    TestEqualStrict { left: Reg, site: Site } InOut Throws;
    /// Computes `left < accumulator`.
    TestLessThan { left: Reg, site: Site } InOut Throws;
    /// Computes `left > accumulator`.
    TestGreaterThan { left: Reg, site: Site } InOut Throws;
    /// Computes `left <= accumulator`.
    TestLessThanOrEqual { left: Reg, site: Site } InOut Throws;
    /// Computes `left >= accumulator`.
    TestGreaterThanOrEqual { left: Reg, site: Site } InOut Throws;
    /// Tests whether `left` and the accumulator are the same word: `===` where one is a boolean, or both are tokens.
    TestReferenceEqual { left: Reg } InOut Next;
    /// Computes `object instanceof accumulator`.
    TestInstanceOf { object: Reg, site: Site } InOut Throws;
    /// Computes `key in accumulator`. The key may be a private name.
    TestIn { key: Reg, site: Site } InOut Throws;
    /// Computes `accumulator == null`.
    TestUndetectable InOut Next;
    /// Computes `accumulator === null`.
    TestNull InOut Next;
    /// Computes `accumulator === undefined`.
    TestUndefined InOut Next;
    /// Computes `typeof accumulator === name`.
    TestTypeOf { name: TypeName } InOut Next;
    /// Tests whether the accumulator is an array with fast elements, and iterating over it is just reading them.
    TestArrayIterable { site: Site } InOut Next;

    /// Calls with a receiver, which is the first of `arguments`.
    CallProperty { callee: Reg, arguments: RegList, site: Site } Out Throws;
    /// Calls with a receiver and no argument.
    CallProperty0 { callee: Reg, receiver: Reg, site: Site } Out Throws;
    /// Calls with a receiver and one argument.
    CallProperty1 { callee: Reg, receiver: Reg, first: Reg, site: Site } Out Throws;
    /// Calls with a receiver and two arguments.
    CallProperty2 { callee: Reg, receiver: Reg, first: Reg, second: Reg, site: Site } Out Throws;
    /// Calls with `undefined` as the receiver.
    CallUndefinedReceiver { callee: Reg, arguments: RegList, site: Site } Out Throws;
    /// Calls with no receiver and no argument.
    CallUndefinedReceiver0 { callee: Reg, site: Site } Out Throws;
    /// Calls with no receiver and one argument.
    CallUndefinedReceiver1 { callee: Reg, first: Reg, site: Site } Out Throws;
    /// Calls with no receiver and two arguments.
    CallUndefinedReceiver2 { callee: Reg, first: Reg, second: Reg, site: Site } Out Throws;
    /// Calls with the elements of the array in the accumulator as the arguments.
    CallWithArray { callee: Reg, receiver: Reg, site: Site } InOut Throws;
    /// Constructs, with the accumulator as `new.target`.
    Construct { callee: Reg, arguments: RegList, site: Site } InOut Throws;
    /// Constructs with the elements of an array as the arguments, and the accumulator as `new.target`.
    ConstructWithArray { callee: Reg, array: Reg, site: Site } InOut Throws;
    /// Records the function whose `call`, `apply` or `bind` is about to be called. It spoils the accumulator.
    NoteCallee { callee: Reg, site: Site } Out Next;
    /// Follows `Array(length)`: gives the new array the elements kind that this site's last one came to need.
    NoteArray { site: Site } InOut Next;
    /// Calls an entry of the runtime.
    CallRuntime { entry: Runtime, arguments: RegList } Out Throws;

    /// Makes a closure over the current context.
    CreateClosure { function: Const } Out Next;
    /// Makes an arguments object or a rest array.
    CreateArguments { kind: ArgumentsKind } Out Next;
    /// Makes an array of at most 32 registers, none of them the hole.
    CreateArray { elements: RegList, site: Site } Out Next;
    /// Makes an array from a list of literals.
    CreateArrayLiteral { literals: Const, site: Site } Out Next;
    /// Makes an object with at most 64 properties: a list of distinct strings that are not array indices, and their values.
    CreateObject { keys: Const, values: RegList, site: Site } Out Next;
    /// Makes a regular expression from two strings.
    CreateRegExpLiteral { pattern: Const, flags: Const, site: Site } Out Throws;

    /// Lists the keys that `for-in` visits in the accumulator, which is an object.
    ForInEnumerate InOut Throws;
    /// Loads the key at a Smi `index` of `keys`: `undefined` if `object` has lost it, the hole if there are no more.
    ForInNext { object: Reg, keys: Reg, index: Reg, site: Site } Out Throws;

    /// Saves `saved`, the context and `state`, which is not negative, in a generator.
    SuspendGenerator { generator: Reg, saved: RegList, state: Count } Untouched Next;
    /// Restores what was saved, loads the state, and marks the generator as running.
    ResumeGenerator { generator: Reg, restored: RegListOut } Out Next;
    /// Loads the value that the generator was resumed with.
    LdaGeneratorInput { generator: Reg } Out Next;
    /// Loads how the generator was resumed: 0 for `next`, 1 for `return`, 2 for `throw`.
    LdaGeneratorMode { generator: Reg } Out Next;

    /// Jumps forward.
    Jump { target: Offset } Untouched Jump;
    /// Jumps back to a loop's header, checks for interrupts, and may enter optimized code.
    JumpLoop { target: Offset, site: Site } Untouched Jump;
    /// Jumps if a boolean is true.
    JumpIfTrue { target: Offset } In Branch;
    /// Jumps if a boolean is false.
    JumpIfFalse { target: Offset } In Branch;
    /// Jumps if the accumulator is truthy.
    JumpIfToBooleanTrue { target: Offset } In Branch;
    /// Jumps if the accumulator is falsy.
    JumpIfToBooleanFalse { target: Offset } In Branch;
    /// Jumps on `null`.
    JumpIfNull { target: Offset } In Branch;
    /// Jumps on anything but `null`.
    JumpIfNotNull { target: Offset } In Branch;
    /// Jumps on `undefined`.
    JumpIfUndefined { target: Offset } In Branch;
    /// Jumps on anything but `undefined`.
    JumpIfNotUndefined { target: Offset } In Branch;
    /// Jumps on `undefined` or `null`.
    JumpIfUndefinedOrNull { target: Offset } In Branch;
    /// Jumps on anything but the hole.
    JumpIfNotHole { target: Offset } In Branch;
    /// Jumps on an object.
    JumpIfJSReceiver { target: Offset } In Branch;
    /// Jumps through `count` constants from `table` on, if the accumulator is a number equal to `first` plus an index.
    SwitchOnSmi { table: Const, count: Count, first: Imm } In Switch;

    /// Throws a `ReferenceError` that names a binding, if the accumulator is the hole.
    ThrowReferenceErrorIfHole { name: Const } In Throws;
    /// Throws the accumulator.
    Throw In Throw;
    /// Throws the accumulator again, keeping the place where it was first thrown.
    ReThrow In Throw;
    /// Returns the accumulator.
    Return In Return;
    /// Pauses in a debugger, if one is attached. It spoils the accumulator.
    Debugger Out Throws;
}

impl Opcode {
    /// No opcode has this byte. It stands for a breakpoint in the copy of the code that the interpreter runs.
    pub const BREAKPOINT: u8 = u8::MAX;

    /// Whether `cutaway explain` counts its runs: it may read or change an object's properties or elements.
    pub fn is_counted(self) -> bool {
        use Opcode::*;
        matches!(self, GetNamedProperty | GetKeyedProperty | SetNamedProperty | SetKeyedProperty | CreateObject)
            || matches!(self, DefineNamedOwnProperty | DefineKeyedOwnProperty | CallProperty1 | CallRuntime)
    }

    pub fn operand_kinds(self) -> Vec<OperandKind> {
        let mut kinds = Vec::new();
        self.with_operands(|kind| {
            kinds.push(kind);
            0
        });
        kinds
    }
}

/// An instruction and the bytes that it takes, its prefix included.
#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    pub instruction: Instruction,
    pub scale: Scale,
    pub start: u32,
    pub end: u32,
}

impl Decoded {
    pub fn at(code: &[u8], start: u32) -> Decoded {
        let mut at = start as usize;
        let scale = match Opcode::ALL[code[at] as usize] {
            Opcode::Wide => Scale::Wide,
            Opcode::ExtraWide => Scale::ExtraWide,
            _ => Scale::Single,
        };
        at += usize::from(scale != Scale::Single);
        let opcode = Opcode::ALL[code[at] as usize];
        at += 1;
        let instruction = opcode.with_operands(|kind| {
            let number = read_operand(&code[at..], scale, kind);
            at += scale as usize;
            number
        });
        Decoded { instruction, scale, start, end: at as u32 }
    }

    pub fn all(code: &[u8]) -> impl Iterator<Item = Decoded> {
        let first = (!code.is_empty()).then(|| Decoded::at(code, 0));
        std::iter::successors(first, |last| ((last.end as usize) < code.len()).then(|| Decoded::at(code, last.end)))
    }

    pub fn target(&self, offset: Offset) -> u32 {
        self.end.wrapping_add_signed(offset.0)
    }

    /// Gives `visit` every offset that this may jump to. `table_entry` reads a jump table from the constant pool.
    pub fn for_each_target(&self, table_entry: impl Fn(Const) -> Offset, mut visit: impl FnMut(u32)) {
        match (self.instruction, self.instruction.opcode().flow()) {
            (Instruction::SwitchOnSmi { table, count, .. }, _) => {
                (0..count.0).for_each(|case| visit(self.target(table_entry(Const(table.0 + case)))));
            }
            (_, Flow::Jump | Flow::Branch) => self.instruction.for_each_operand(|kind, number| {
                if kind == OperandKind::Offset {
                    visit(self.target(Offset(number)));
                }
            }),
            _ => {}
        }
    }
}

fn read_operand(bytes: &[u8], scale: Scale, kind: OperandKind) -> i32 {
    match (scale, kind.is_signed()) {
        (Scale::Single, true) => i32::from(bytes[0] as i8),
        (Scale::Single, false) => i32::from(bytes[0]),
        (Scale::Wide, true) => i32::from(i16::from_le_bytes([bytes[0], bytes[1]])),
        (Scale::Wide, false) => i32::from(u16::from_le_bytes([bytes[0], bytes[1]])),
        (Scale::ExtraWide, _) => i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}

impl Instruction {
    /// The site of a call, if it counts the calls made.
    pub fn call_site(self) -> Option<Site> {
        use Instruction::*;
        match self {
            CallProperty { site, .. }
            | CallProperty0 { site, .. }
            | CallProperty1 { site, .. }
            | CallProperty2 { site, .. }
            | CallUndefinedReceiver { site, .. }
            | CallUndefinedReceiver0 { site, .. }
            | CallUndefinedReceiver1 { site, .. }
            | CallUndefinedReceiver2 { site, .. }
            | NoteCallee { site, .. }
            | Construct { site, .. } => Some(site),
            _ => None,
        }
    }

    /// Gives `visit` every register that this uses, and whether it writes it.
    pub fn for_each_register(&self, mut visit: impl FnMut(Reg, bool)) {
        if *self == Instruction::ConvertReceiver {
            visit(Reg::THIS, true);
            visit(Reg::THIS, false);
        }
        let mut list = (Reg(0), false);
        self.for_each_operand(|kind, number| match kind {
            OperandKind::Reg => visit(Reg(number), false),
            OperandKind::RegOut => visit(Reg(number), true),
            OperandKind::RegList | OperandKind::RegListOut => list = (Reg(number), kind == OperandKind::RegListOut),
            OperandKind::RegCount => {
                RegList { first: list.0, count: number as u32 }.iter().for_each(|reg| visit(reg, list.1));
            }
            _ => {}
        });
    }
}
