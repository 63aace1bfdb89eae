//! A compiled function, as plain data.

use serde::{Deserialize, Serialize};

use crate::{Const, Offset, Reg};

/// A primitive known at compile time.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Literal {
    Number(f64),
    /// A string whose code units all fit a byte.
    Latin1(Box<[u8]>),
    /// A string with a code unit above 255.
    Utf16(Box<[u16]>),
    /// A big integer's source text, with its radix prefix but no separators or suffix.
    BigInt(Box<str>),
    Boolean(bool),
    Undefined,
    Null,
    /// An elision in an array literal.
    Hole,
}

/// An entry of the constant pool.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Constant {
    Literal(Literal),
    /// Becomes an internal fixed array: an array literal's elements, an object literal's keys, or data for the runtime.
    List(Box<[Literal]>),
    /// The index of an inner function, in the compiler's list for this function.
    Function(u32),
    /// An entry of a jump table.
    Jump(Offset),
}

/// An exception thrown by an instruction that starts in `start..end` goes to `target`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
}

impl Handler {
    /// The innermost of `handlers`, which are in the order of their ends, that covers `offset`.
    pub fn covering(handlers: &[Handler], offset: u32) -> Option<&Handler> {
        let ended = handlers.partition_point(|handler| handler.end <= offset);
        handlers[ended..].iter().find(|handler| handler.start <= offset)
    }
}

/// Source positions by bytecode offset, as variable-length differences.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct PositionTable(Box<[u8]>);

impl PositionTable {
    /// `entries` are a bytecode offset, a source position and whether a statement starts there, by rising offset.
    pub(crate) fn new(entries: impl Iterator<Item = (u32, u32, bool)>) -> PositionTable {
        let mut bytes = Vec::new();
        let mut put = |mut number: u32| {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        };
        let mut last = (0, 0);
        for (offset, position, is_statement) in entries {
            let step = position.wrapping_sub(last.1) as i32;
            put((offset - last.0) << 1 | u32::from(is_statement));
            put(((step << 1) ^ (step >> 31)) as u32);
            last = (offset, position);
        }
        PositionTable(bytes.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, bool)> {
        let mut bytes = self.0.iter();
        let mut take = move || {
            let (mut number, mut shift) = (0u32, 0);
            loop {
                let byte = *bytes.next()?;
                number |= u32::from(byte & 0x7f) << shift;
                shift += 7;
                if byte < 0x80 {
                    return Some(number);
                }
            }
        };
        let (mut offset, mut position) = (0u32, 0u32);
        std::iter::from_fn(move || {
            let (head, step) = (take()?, take()?);
            offset += head >> 1;
            position = position.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
            Some((offset, position, head & 1 == 1))
        })
    }

    /// The position recorded last at or before `offset`.
    pub fn position_at(&self, offset: u32) -> Option<u32> {
        self.iter().take_while(|entry| entry.0 <= offset).last().map(|entry| entry.1)
    }
}

/// A function's instructions and their tables.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bytecode {
    pub code: Vec<u8>,
    pub constants: Vec<Constant>,
    /// In the order of their ends, and inner ones first.
    pub handlers: Vec<Handler>,
    pub positions: PositionTable,
    /// Without `<this>` and a rest parameter.
    pub parameter_count: u32,
    pub register_count: u32,
    pub site_count: u32,
    pub has_loop: bool,
    /// The local that starts as `new.target`; in a resumable function, as the generator being resumed or `undefined`.
    pub new_target: Option<Reg>,
}

impl Bytecode {
    pub fn jump_table_entry(&self, entry: Const) -> Offset {
        match self.constants[entry.0 as usize] {
            Constant::Jump(offset) => offset,
            _ => Offset(0),
        }
    }
}
