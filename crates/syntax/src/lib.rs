//! Cutaway's JavaScript parser and scope analysis.
//!
//! [`parse`] turns source into a syntax tree with resolved scopes, or reports the first early error. One parser serves
//! two modes. An inner function is normally only checked: its tree is thrown away, and a [`FunctionSummary`] keeps its
//! extent and its free variables. Parsing it for its first call then skips the functions inside it by their summaries,
//! so no text is parsed more than twice, however deep it lies.

mod arena;
pub mod ast;
mod function;
mod lexer;
mod module;
mod names;
mod parser;
mod print;
pub mod scope;
mod source;
pub mod stored;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

pub use arena::Arena;
pub use function::{FunctionHeader, FunctionKind, FunctionSummary, Grammar};
pub use module::{Import, IndirectExport, LocalExport, ModuleRecord, ModuleRequest, Text};
pub use names::{Name, Names};
pub use print::{scopes_text, tree_text};
pub use scope::SavedScope;
pub use source::{Error, ErrorKind, Source, Span, StackLimit};

/// What to read the source as.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    Script,
    /// A script that may use `await`, and is an async function if it does.
    Repl,
    Module,
    Eval(EvalSite),
    /// The text that `Function` and its kin assemble: `function anonymous(a,b\n) {\n…\n}`, perhaps with `async` or `*`.
    /// `parameters_end` is the offset of that `)`. It is read as a script whose value is the function.
    DynamicFunction {
        parameters_end: u32,
    },
    /// A function that an earlier parse of the same source found, and the scopes around it.
    Function(
        #[serde(with = "crate::stored::links")] Arc<FunctionSummary>,
        #[serde(with = "crate::stored::links")] Option<Arc<SavedScope>>,
    ),
}

impl Goal {
    pub fn outer_scope(&self) -> Option<&Arc<SavedScope>> {
        match self {
            Goal::Eval(EvalSite { scope, .. }) | Goal::Function(_, scope) => scope.as_ref(),
            _ => None,
        }
    }
}

/// The place of a direct `eval`. The default is that of an indirect one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EvalSite {
    #[serde(with = "crate::stored::links")]
    pub scope: Option<Arc<SavedScope>>,
    pub grammar: Grammar,
}

/// Checks a regular expression's pattern and flags. An error is the whole message of the `SyntaxError`.
pub type RegExpValidator<'o> = &'o dyn Fn(&[u16], &[u16]) -> Result<(), String>;

#[derive(Clone, Copy)]
pub struct Options<'o> {
    pub stack_limit: StackLimit,
    /// About how many bytes the tree, its scopes and the code made from them may take.
    pub memory_limit: usize,
    /// The work is abandoned when this is not zero.
    pub interrupt: Option<&'o AtomicU32>,
    pub validate_regexp: RegExpValidator<'o>,
    /// Parse every inner function fully.
    pub is_eager: bool,
    /// Accept `%Name(arguments)`.
    pub allows_natives: bool,
    /// Let those name the entries of the runtime too, which trust their arguments.
    pub is_builtin: bool,
    /// Have the compiler describe each function's statements and scopes, for a debugger.
    /// The bytecode is the same either way.
    pub describe_scopes: bool,
    /// Is shown each successful [`parse`].
    pub observer: Option<fn(&Program, StackLimit)>,
}

impl Options<'_> {
    /// Lazy, with no natives, and accepting every regular expression.
    pub fn new(stack_limit: StackLimit) -> Self {
        Options {
            stack_limit,
            memory_limit: usize::MAX,
            interrupt: None,
            validate_regexp: &|_, _| Ok(()),
            is_eager: false,
            allows_natives: false,
            is_builtin: false,
            describe_scopes: false,
            observer: None,
        }
    }

    /// The reason, if any, to abandon work that has taken `bytes` so far. Ask every millisecond or so.
    pub fn reason_to_stop(&self, bytes: usize) -> Option<Error> {
        let (kind, message) = match self.interrupt {
            Some(word) if word.load(Relaxed) != 0 => (ErrorKind::Interrupted, "Interrupted"),
            _ if bytes > self.memory_limit => (ErrorKind::OutOfMemory, "The source is too large for the heap limit"),
            _ => return None,
        };
        Some(Error { kind, message: message.into(), span: Span::default() })
    }
}

/// The result of a parse.
pub struct Program<'a> {
    /// The function that was asked for, or the top level as if it were one.
    pub function: &'a ast::Function<'a>,
    pub names: Names,
    pub scopes: scope::Scopes,
    /// The functions that were only checked, or skipped.
    pub summaries: Vec<Arc<FunctionSummary>>,
    /// Empty unless the goal is a module.
    pub module: ModuleRecord,
    /// About how much memory all this takes.
    pub bytes: usize,
    /// The part of that which compiled functions keep: summaries and saved scopes.
    pub lasting_bytes: usize,
}

pub fn parse<'a>(arena: &'a Arena, source: Source, goal: &Goal, options: &Options) -> Result<Program<'a>, Error> {
    let program = parser::Parser::new(arena, source, goal, options).program(goal).map_err(|error| *error)?;
    options.observer.inspect(|observe| observe(&program, options.stack_limit));
    Ok(program)
}

/// What an expression is being used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What a call or `new` invokes.
    Callee,
    /// What `for-of`, a spread or `yield*` iterates over, or what a pattern takes apart.
    Operand,
}

/// The text by which an error message names the expression that has `role` at `position`: `a.b` or `f(...).x`.
pub fn render_expression(source: Source, goal: &Goal, position: u32, role: Role, options: &Options) -> Option<String> {
    parser::Parser::new(&Arena::default(), source, goal, options).find_expression(goal, position, role)
}
