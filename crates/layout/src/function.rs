//! Functions, their code, scripts and realms.

use crate::heap_objects;
use crate::{ByteArray, FixedArray, HeapObject, Intrinsic, JsString, Object, RealmSlot, Sequence, Shape, Table, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct FunctionFlags: u16 {
        const STRICT = 1;
        /// Its body is Rust.
        const NATIVE = 1 << 1;
        /// Part of the standard library, in Rust or in JavaScript.
        const BUILTIN = 1 << 2;
        const DERIVED = 1 << 3;
        const GENERATOR = 1 << 4;
        const ASYNC = 1 << 5;
        /// The top level of a script, a module or an `eval`.
        const TOP_LEVEL = 1 << 6;
        const NEVER_OPTIMIZE = 1 << 7;
        /// It stays in the interpreter.
        const HAS_BREAKPOINTS = 1 << 8;
    }
}

crate::raw_fields!(FunctionFlags);

heap_objects! {
    /// A function written in JavaScript or in Rust. A Rust function keeps what it captures in place of the context.
    pub struct Closure: Object = Function ..= ClassConstructor { shared: SharedFunction, context: Value }

    /// A closure whose shape has the `FunctionPrototype` property. Not every closure of these kinds is one.
    pub struct PrototypedClosure: Closure = Function ..= ClassConstructor {
        /// The hole until it is first needed.
        prototype: Value,
        /// The shape of the objects that `new` makes, or of a generator function's generators.
        initial_shape: Option<Shape>,
    }

    pub struct BoundFunction: Object = BoundFunction { target: Object, receiver: Value, arguments: FixedArray }

    /// What the closures of one function in one realm share. It never moves.
    pub struct SharedFunction: HeapObject = SharedFunction {
        /// The arguments that a caller must supply, with `undefined` for missing ones.
        parameter_count: u32,
        /// Where calls go, as a distance from the isolate's anchor.
        entry: i64,
        /// Counts down with calls and loop turns. Below zero the function asks for a higher tier.
        budget: u32,
        flags: FunctionFlags,
        intrinsic: Intrinsic,
        /// The closures made so far, up to two.
        closure_count: u8,
        /// The `length` property.
        length: i32,
        /// Of a Rust function, its index; otherwise the attachment with what the compiler knows of it.
        data: i32,
        name: JsString,
        realm: Realm,
        closure_shape: Shape,
        script: Option<Script>,
        bytecode: Option<BytecodeArray>,
        /// The feedback vector: the shared cold one until the function is warm.
        feedback: Value,
        /// What optimized code keeps alive.
        retained: Option<FixedArray>,
    }

    /// A function's bytecode, with its constant pool as the tail. It never moves.
    pub struct BytecodeArray: Sequence = BytecodeArray {
        /// The distance from the frame pointer down to the stack pointer.
        frame_size: u32,
        /// The frame offset of the register that gets `new.target`, or zero.
        new_target_offset: u32,
        code: ByteArray,
        /// What the interpreter runs: `code`, or a copy of it with breakpoints.
        executed: ByteArray,
    }

    pub struct Script: HeapObject = Script {
        name: JsString,
        source: JsString,
        /// The offset of each line's start, once it is needed.
        line_starts: Option<FixedArray>,
        /// Template objects by position.
        templates: Option<Table>,
        /// The module whose text this is, or zero.
        module: Value,
        /// For `eval` and `new Function`, the script that called it.
        origin: Option<Script>,
        /// Its number in the isolate's recording, from one, or zero.
        record: i32,
        /// Its number in the isolate, from one, by which debuggers and profiles name it.
        id: i32,
    }

    /// A global object and its intrinsics, which are the tail. It never moves.
    pub struct Realm: Sequence = Realm {
        global: Object,
        /// The cells of top-level `let`, `const` and `class` declarations.
        lexicals: Table,
    }
}

crate::storage::tagged_tails!(BytecodeArray, Realm);

impl BytecodeArray {
    /// The slots that a frame has for registers.
    pub fn register_slots(self) -> u32 {
        (self.frame_size() - crate::frame::HEADER_SIZE as u32) / 8
    }
}

impl SharedFunction {
    #[inline]
    pub fn has(self, any_of: FunctionFlags) -> bool {
        self.flags().intersects(any_of)
    }
}

impl Realm {
    #[inline]
    pub fn intrinsic(self, slot: RealmSlot) -> Value {
        self.get(slot as u32)
    }

    #[inline]
    pub fn object(self, slot: RealmSlot) -> Object {
        Object::unchecked(self.intrinsic(slot))
    }

    #[inline]
    pub fn shape_at(self, slot: RealmSlot) -> Shape {
        Shape::unchecked(self.intrinsic(slot))
    }

    #[inline]
    pub fn set_intrinsic(self, slot: RealmSlot, value: impl Into<Value>) {
        self.set(slot as u32, value);
    }

    /// The shape of a new array with fast elements.
    #[inline]
    pub fn array_shape(self, kind: crate::ElementsKind) -> Shape {
        Shape::unchecked(self.get(RealmSlot::PackedSmiArrayShape as u32 + kind as u32))
    }
}
