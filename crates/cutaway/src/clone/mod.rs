//! The structured clone: values as plain data that another isolate can read.
//!
//! See <https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data>.

mod read;
mod write;

use cutaway_vm::buffer::SharedBytes;

use crate::convert::{write_all, writes};
use crate::raw::*;
use crate::{Error, IntoJs, Result};

/// The start of a value. They are not nested, so that dropping a message takes no stack.
///
/// Each comment says which values follow. Objects are numbered in the order of their tokens.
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

/// A deep copy of a value, as `structuredClone` and `postMessage` make it. It belongs to no engine, and converts to a
/// value in any. A `SharedArrayBuffer` in it stays shared.
#[derive(Clone)]
pub struct Message(Vec<Token>);

impl Message {
    /// It also detaches the buffers in `transfer`. What cannot be copied, such as a function, is a `DataCloneError`.
    pub fn new(cx: &mut crate::Context, value: impl IntoJs, transfer: &[crate::Value]) -> Result<Message> {
        cx.run(|vm| {
            let (value, transfer) = (value.write(vm)?, write_all(vm, transfer.iter())?);
            write::message(vm, value, transfer)
        })
    }
}

impl IntoJs for Message {
    writes!(|self, vm| read::value(vm, self));
}

fn refuse<T>(vm: &mut Vm, message: &str) -> Js<T> {
    Error::named("DataCloneError", message).throw(vm)
}
