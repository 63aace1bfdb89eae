//! What is kept of a function between checking it and compiling it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::names::Name;
use crate::scope::Use;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// Written with the `function` keyword. A constructor, unless it is async or a generator.
    Normal,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    /// Defines a class's instance fields, or its static ones, on its receiver.
    Initializer,
    Script,
    Eval,
    Module,
}

impl FunctionKind {
    pub fn is_class_constructor(self) -> bool {
        matches!(self, Self::BaseConstructor | Self::DerivedConstructor)
    }

    /// Whether `this` is the function's own receiver.
    pub fn has_receiver(self) -> bool {
        !matches!(self, Self::Arrow | Self::Script | Self::Eval | Self::Module)
    }
}

bitflags::bitflags! {
    /// What the code at some place may contain.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Grammar: u16 {
        const STRICT = 1;
        const MODULE = 1 << 1;
        const YIELD = 1 << 2;
        const AWAIT = 1 << 3;
        const RETURN = 1 << 4;
        const NEW_TARGET = 1 << 5;
        const SUPER_PROPERTY = 1 << 6;
        const SUPER_CALL = 1 << 7;
        /// A field initializer or a static block, where `arguments` is an error.
        const NO_ARGUMENTS = 1 << 8;
        /// `await` is neither an operator nor an identifier.
        const STATIC_BLOCK = 1 << 9;
        /// The head of a `for`, where `in` is not an operator.
        const NO_IN = 1 << 10;
        /// What arrow functions and direct `eval` take from the code around them.
        const INHERITED = Self::STRICT.bits() | Self::NEW_TARGET.bits() | Self::SUPER_PROPERTY.bits()
            | Self::SUPER_CALL.bits() | Self::NO_ARGUMENTS.bits();
    }
}

/// A function seen from outside.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FunctionHeader {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    pub start: u32,
    /// Where parsing resumes: at `(`, or at the very start of an arrow function.
    pub parameters_start: u32,
    pub end: u32,
    pub length: u32,
    /// Without a rest parameter.
    pub parameter_count: u32,
    /// Where the name of a function expression, which the function itself can see, is written.
    pub(crate) own_name: Option<u32>,
    pub(crate) outer_grammar: Grammar,
}

/// A name that means the same in every parse of one source.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum SavedName {
    Predefined(Name),
    WrittenAt(u32),
}

/// Enough to skip a function that has been checked, and to skip the functions inside it when it is compiled.
#[derive(Debug, Serialize, Deserialize)]
pub struct FunctionSummary {
    pub(crate) header: FunctionHeader,
    pub(crate) free_variables: Box<[(SavedName, Use)]>,
    /// In source order.
    #[serde(with = "crate::stored::links")]
    pub(crate) inner: Box<[Arc<FunctionSummary>]>,
}

impl FunctionSummary {
    /// The summary of a function that was compiled at once. It serves only to parse that function again.
    pub fn without_contents(header: FunctionHeader) -> Self {
        FunctionSummary { header, free_variables: Box::default(), inner: Box::default() }
    }

    /// Without those of the inner summaries, but with the allocator's share.
    pub(crate) fn bytes(&self) -> usize {
        const ALLOCATOR_SHARE: usize = 64;
        size_of::<Self>() + size_of_val(&*self.free_variables) + ALLOCATOR_SHARE
    }
}

impl Drop for FunctionSummary {
    /// A loop, because the stack may be nearly full by now.
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.inner).into_vec();
        while let Some(summary) = pending.pop() {
            if let Some(mut summary) = Arc::into_inner(summary) {
                pending.extend(std::mem::take(&mut summary.inner));
            }
        }
    }
}

impl FunctionHeader {
    /// The header of a plain function with no parameters and, so far, no text.
    pub(crate) fn new(kind: FunctionKind, start: u32, outer_grammar: Grammar) -> Self {
        FunctionHeader {
            kind,
            is_async: false,
            is_generator: false,
            is_strict: outer_grammar.contains(Grammar::STRICT),
            start,
            parameters_start: start,
            end: start,
            length: 0,
            parameter_count: 0,
            own_name: None,
            outer_grammar,
        }
    }
}
