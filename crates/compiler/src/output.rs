//! What the compiler gives back. All of it is plain data that may move between threads.

use std::ops::Range;
use std::sync::Arc;

use cutaway_bytecode::{Bytecode, Literal, Reg};
use cutaway_syntax::scope::{ScopeKind, VariableKind};
use cutaway_syntax::{EvalSite, FunctionKind, Goal, SavedScope, Span};
use serde::{Deserialize, Serialize};

/// A function, or the top level of a script, module or `eval`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub info: FunctionInfo,
    /// `None` until [`crate::compile_function`] is given `info.description`. Always there for a top level.
    pub code: Option<Box<Code>>,
}

/// What is known of a function without compiling it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionInfo {
    /// The `name` property, a string.
    pub name: Literal,
    /// For stack traces, where `name` is empty: `a.b.c` for `a.b.prototype.c = function () {}`.
    pub inferred_name: Option<Literal>,
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// The `length` property.
    pub length: u32,
    /// Without `<this>` and a rest parameter, as in the bytecode.
    pub parameter_count: u32,
    /// The text that `toString` gives. For a class's constructor, the whole class.
    pub span: Span,
    /// Where the parameters start.
    pub position: u32,
    pub description: Description,
}

/// How to parse a function again. Cheap to clone and to keep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    pub(crate) goal: Goal,
    /// The function has no text of its own, so `goal` is that of the function around it.
    pub(crate) is_synthetic: bool,
}

impl Description {
    /// Whether [`crate::compile_function`] can compile this. Field initializers, default constructors and a module's
    /// body come only with the code of the function around them.
    pub fn can_compile(&self) -> bool {
        !self.is_synthetic
    }

    /// The scopes around the function, innermost first by [`SavedScope::parent`].
    pub fn outer_scope(&self) -> Option<&Arc<SavedScope>> {
        self.goal.outer_scope()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    pub bytecode: Bytecode,
    /// What `Constant::Function` indexes.
    pub functions: Vec<Function>,
    /// What `Runtime::ResolveEval` indexes.
    pub eval_sites: Vec<EvalSite>,
    /// Only with `Options::describe_scopes`.
    #[serde(skip)]
    pub debug: Option<Box<DebugInfo>>,
    /// In the outermost code of a compilation: about how much memory the descriptions of the functions in it keep.
    pub lasting_bytes: usize,
}

/// What a debugger needs to know of a function. Ranges are of bytecode offsets.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    /// Outer scopes first.
    pub scopes: Vec<DebugScope>,
    /// The blocks of the `try` statements that have a `catch`.
    pub caught: Vec<Range<u32>>,
    /// The offset and the source position of each, in order. One that has no code shares the offset of the next.
    pub statements: Vec<(u32, u32)>,
}

/// One of a function's own scopes.
#[derive(Clone, Debug)]
pub struct DebugScope {
    pub kind: ScopeKind,
    pub span: Span,
    pub code: Range<u32>,
    pub registers: Vec<RegisterVariable>,
    /// Whether the first link of `chain` is this scope's own context.
    pub has_context: bool,
    pub chain: Option<Arc<SavedScope>>,
}

#[derive(Clone, Debug)]
pub struct RegisterVariable {
    pub name: Box<[u16]>,
    pub kind: VariableKind,
    pub register: Reg,
    /// Before this source position the register may hold something else.
    pub start: u32,
}
