//! The structured clone: values as plain data that another isolate can read.
//!
//! See <https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data>.

mod read;
mod write;

use cutaway::internals::vm::buffer::SharedBytes;

use crate::globals::option;
use crate::prelude::*;

/// The errors that keep their kind.
const ERRORS: [(&str, RealmSlot); 7] = [
    ("Error", RealmSlot::ErrorPrototype),
    ("EvalError", RealmSlot::EvalErrorPrototype),
    ("RangeError", RealmSlot::RangeErrorPrototype),
    ("ReferenceError", RealmSlot::ReferenceErrorPrototype),
    ("SyntaxError", RealmSlot::SyntaxErrorPrototype),
    ("TypeError", RealmSlot::TypeErrorPrototype),
    ("URIError", RealmSlot::UriErrorPrototype),
];

/// The start of a value. Each comment says which values follow. Objects are numbered in the order of their tokens.
#[derive(Clone)]
enum Token {
    /// The word of a Smi, or of a value that is the same in every isolate.
    Constant(u32),
    Number(f64),
    Text(Box<[u16]>),
    BigInt {
        is_negative: bool,
        digits: Box<[u64]>,
    },
    /// The object of this number.
    Repeat(u32),
    /// Keys and values, up to `End`.
    Object,
    /// Likewise.
    Array {
        length: u32,
    },
    /// Likewise, but they are not enumerable.
    Error {
        prototype: RealmSlot,
    },
    /// Likewise, but they are entries.
    Map,
    /// Likewise, and each value is its key.
    Set,
    End,
    /// A primitive.
    Wrapper,
    Date(f64),
    /// The source and the flags.
    RegExp,
    Buffer {
        bytes: Vec<u8>,
        max_length: Option<u64>,
    },
    SharedBuffer(SharedBytes),
    /// A buffer.
    View {
        kind: ElementsKind,
        byte_offset: u64,
        length: Option<u64>,
    },
}

/// A value in transit. It is flat, so that dropping it takes no stack.
#[derive(Clone)]
pub struct Message(Vec<Token>);

/// `structuredClone(value, options)`.
pub fn structured_clone(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.is_empty() {
        return vm.type_error("structuredClone needs a value");
    }
    let transfer = option(vm, args.at(1), "transfer")?;
    Message::write(vm, args.at(0), transfer)?.read(vm)
}
