//! Cutaway's instruction set: one table, and the encoder, decoder, liveness and listing that it yields.
//!
//! The machine has an accumulator and registers that live in the stack frame. An instruction is an opcode byte and
//! one byte per operand; a `Wide` or `ExtraWide` prefix makes every operand two or four bytes.
//!
//! # What a generator must keep true
//!
//! [`verify`] checks the first three.
//!
//! - **Control flow is reducible.** Only `JumpLoop` jumps backward, each loop header has exactly one, loops nest, and
//!   nothing (no jump, switch or handler) enters a loop but through its header. A handler comes after its range. A
//!   resumed generator therefore restores its registers once, at the top of the function, and reaches a resume point
//!   inside a loop by a switch on a state register at the top of the function and again at each loop header.
//! - The accumulator is not live at function entry, at a loop header, or after an instruction that clobbers it.
//! - Control does not run off the end.
//! - Local registers start as `undefined`. A missing argument is `undefined`. `<this>` and the parameters may be
//!   written; `CreateArguments` reads the actual arguments, so it comes before any write to a parameter.
//! - Only local registers and the context survive a suspension: a resumable function copies `<this>` and its
//!   parameters to locals or context slots first.
//! - A handler starts with the exception in the accumulator and restores the context itself, with `PopContext`.
//! - The hole never reaches an operation on JavaScript values.
//! - A context holds only slots and its parent. `with` objects, the variables that sloppy `eval` adds, private names
//!   and home objects sit in ordinary slots, and the generator knows statically where.
//! - A script's top-level `let`, `const` and `class` are cells beside the global object's, declared and initialized
//!   through the runtime. `LdaGlobal` and `StaGlobal` find them and check the temporal dead zone and constness.
//! - A module's imports and exports are cells, held in immutable slots of the module's context.
//! - A failed store throws if the *function* is strict. Strict code inside a sloppy function uses the runtime.
//! - Calling a class constructor without `new` is refused by the caller. The caller of a base constructor makes
//!   `<this>` and replaces a primitive result with it. A derived constructor gets the hole as `<this>` and itself
//!   turns a result of `undefined` into its `this`; the caller throws for any other primitive.
//! - Code with a feedback site that never ran is left out of optimized code, so a rare path costs only its bytes.
//!
//! # Iteration
//!
//! `for-of`, spread and array destructuring have two paths. If `TestArrayIterable` holds, they keep an index in a
//! register and use `GetNamedProperty length` and `GetKeyedProperty`, with no iterator. Otherwise they follow the
//! protocol with ordinary loads and calls. Leaving the first path early tests again, and makes the real iterator to
//! close only if the test now fails.
//!
//! # Built-in JavaScript
//!
//! With natives syntax, `%Call(f, receiver, ...)` is a `CallProperty`, `%IsObject(x)` a `JumpIfJSReceiver`,
//! `%ToString(x)` and `%ToNumber(x)` those instructions, `%DefineOwn(object, key, value)` a `DefineKeyedOwnProperty`,
//! and `%Name(...)` a `CallRuntime` of the [`Runtime`] entry of that name.
//! Any other name goes to [`Runtime::Native`].

mod function;
mod listing;
mod liveness;
mod operand;
mod runtime;
mod table;
mod verify;
mod writer;

pub use function::{Bytecode, Constant, Handler, Literal, PositionTable};
pub use listing::write_listing;
pub use liveness::{Analysis, LiveSet, Loop};
pub use operand::{
    ArgumentsKind, Const, Count, Imm, Offset, OperandKind, Reg, RegList, RegListOut, RegOut, Scale, Site, TypeName,
};
pub use runtime::Runtime;
pub use table::{Accumulator, Decoded, Flow, Instruction, Opcode};
pub use verify::verify;
pub use writer::{Label, Writer};
