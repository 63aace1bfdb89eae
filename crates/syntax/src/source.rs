//! Source text, places in it, and what can go wrong while reading it. Positions are offsets in code units.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Source text. UTF-16 may hold lone surrogates.
#[derive(Clone, Copy, Debug)]
pub enum Source<'s> {
    Latin1(&'s [u8]),
    Utf16(&'s [u16]),
}

/// Evaluates `$body` with `$units` bound to the slice of either encoding.
macro_rules! with_units {
    ($source:expr, $units:ident => $body:expr) => {
        match $source {
            $crate::Source::Latin1($units) => $body,
            $crate::Source::Utf16($units) => $body,
        }
    };
}
pub(crate) use with_units;

impl Source<'_> {
    pub fn len(self) -> usize {
        with_units!(self, units => units.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub(crate) fn to_units(self, start: u32, end: u32) -> Vec<u16> {
        with_units!(self, units => units[start as usize..end as usize].iter().map(|unit| unit.widen()).collect())
    }
}

/// A code unit of either encoding.
pub(crate) trait Unit: Copy {
    fn widen(self) -> u16;
}

impl Unit for u8 {
    #[inline(always)]
    fn widen(self) -> u16 {
        self.into()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn widen(self) -> u16 {
        self
    }
}

/// The code units from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// To be thrown as a `SyntaxError`.
    Syntax,
    /// The source nests too deeply for the stack: to be thrown as a `RangeError`.
    StackOverflow,
    /// It takes more than [`crate::Options::memory_limit`]: to be thrown as a `RangeError`.
    OutOfMemory,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: Cow<'static, str>,
    pub span: Span,
}

impl Error {
    pub fn syntax(message: impl Into<Cow<'static, str>>, span: Span) -> Self {
        Error { kind: ErrorKind::Syntax, message: message.into(), span }
    }

    pub fn stack_overflow(position: u32) -> Self {
        let span = Span { start: position, end: position };
        Error { kind: ErrorKind::StackOverflow, message: "Maximum call stack size exceeded".into(), span }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The lowest address that the machine stack may grow down to.
#[derive(Clone, Copy, Debug)]
pub struct StackLimit(pub usize);

impl StackLimit {
    /// A limit that allows `bytes` more of the current thread's stack.
    pub fn below_here(bytes: usize) -> Self {
        StackLimit(stack_address().saturating_sub(bytes))
    }

    #[inline(always)]
    pub fn is_exceeded(self) -> bool {
        stack_address() < self.0
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}
