//! Turns a syntax tree into bytecode, one function at a time.
//!
//! Registers are taken and given back like a stack. An expression is compiled for its use: into the accumulator
//! (`value`), into a register (`operand`), for its effects (`effect`) or as a jump (`branch`). Running out of stack or
//! memory, or an interrupt, sets a flag that stops every recursion, so no step returns an error.

mod calls;
mod classes;
mod control;
mod debug;
mod declarations;
mod emit;
mod expressions;
mod frames;
mod functions;
mod inspect;
mod iteration;
mod literals;
mod loops;
mod operators;
mod patterns;
mod places;
mod scopes;
mod statements;
mod suspension;
mod variables;

use std::sync::Arc;

use cutaway_bytecode::{Const, Constant, Count, Imm, Instruction as I, Label, Literal, Reg, RegList, Runtime};
use cutaway_syntax::ast::{self, Expr, ExpressionKind as E, Stmt};
use cutaway_syntax::scope::{Location, ReferenceId, ScopeId, ScopeKind, Scopes, Variable, VariableKind};
use cutaway_syntax::{Error, EvalSite, FunctionHeader, FunctionKind, FunctionSummary, Goal, Name, Names, Options};
use cutaway_syntax::{Program, Span};

use self::emit::Argument;
use self::functions::{Definition, Naming};
use self::variables::Write;
use crate::output::Function;

struct Generator<'a, 'o> {
    names: Names,
    scopes: Scopes,
    summaries: Vec<Arc<FunctionSummary>>,
    options: &'o Options<'o>,
    has_top_level_await: bool,
    /// By variable, for those that live in registers.
    homes: Vec<Reg>,
    /// By function scope: whether a scope inside it has a context, which a handler must then restore.
    has_inner_contexts: Vec<bool>,
    error: Option<Error>,
    /// The memory that the tree and the finished functions take.
    bytes: usize,
    /// Counts the calls of `has_failed`. Each time that it wraps, the limits are looked at.
    steps: u8,
    code: emit::Emitter,
    function: FunctionState<'a>,
}

/// What starts afresh in each function.
struct FunctionState<'a> {
    header: FunctionHeader,
    scope: ScopeId,
    /// Differs from the header inside a class.
    is_strict: bool,
    restores_context: bool,
    /// For each context that this function has pushed, the register that holds the one before it.
    saved_contexts: Vec<Reg>,
    controls: Vec<control::Control>,
    /// The labels of the statement about to be compiled.
    labels: Vec<Name>,
    /// Where the innermost optional chain goes when it meets `null` or `undefined`.
    chain_end: Option<Label>,
    /// The value of a script or `eval` so far.
    completion: Option<Reg>,
    disposables: Option<Reg>,
    new_target: Option<Reg>,
    /// Where a derived constructor's `return` goes, and how many contexts are pushed there.
    epilogue: Option<(Label, usize)>,
    has_called_super: bool,
    suspensions: suspension::Suspensions,
    inner: Vec<Definition<'a>>,
    eval_sites: Vec<EvalSite>,
    marks: debug::Marks,
}

impl FunctionState<'_> {
    fn new(header: FunctionHeader, scope: ScopeId) -> Self {
        FunctionState {
            header,
            scope,
            is_strict: header.is_strict,
            restores_context: false,
            saved_contexts: Vec::new(),
            controls: Vec::new(),
            labels: Vec::new(),
            chain_end: None,
            completion: None,
            disposables: None,
            new_target: None,
            epilogue: None,
            has_called_super: false,
            suspensions: suspension::Suspensions::default(),
            inner: Vec::new(),
            eval_sites: Vec::new(),
            marks: debug::Marks::default(),
        }
    }
}

pub(crate) fn generate(program: Program, goal: Goal, options: &Options) -> Result<Function, Error> {
    let Program { function, names, scopes, summaries, module, bytes, lasting_bytes } = program;
    let Some(scope) = function.body.scope() else {
        return Err(Error::syntax("The function has no body", Span::default()));
    };
    let mut generator = Generator {
        homes: vec![Reg::THIS; scopes.variable_count()],
        has_inner_contexts: functions_with_inner_contexts(&scopes),
        names,
        scopes,
        summaries,
        options,
        has_top_level_await: module.has_top_level_await,
        error: None,
        bytes,
        steps: 0,
        code: emit::Emitter::default(),
        function: FunctionState::new(function.header, scope),
    };
    let definition = generator.definition(function, Naming::None);
    let mut function = generator.compile(definition, goal, false);
    function.code.iter_mut().for_each(|code| code.lasting_bytes = lasting_bytes);
    generator.error.map_or(Ok(function), Err)
}

fn functions_with_inner_contexts(scopes: &Scopes) -> Vec<bool> {
    let mut marks = vec![false; scopes.scope_count()];
    for scope in scopes.ids().filter(|id| scopes[*id].slot_count > 0 && !scopes[*id].kind.is_function()) {
        for id in scopes.chain(scope) {
            if std::mem::replace(&mut marks[id.index()], true) || scopes[id].kind.is_function() {
                break;
            }
        }
    }
    marks
}

impl Generator<'_, '_> {
    /// Whether compiling has failed, as it does here if the stack is full.
    #[inline]
    fn has_failed(&mut self, position: u32) -> bool {
        if self.options.stack_limit.is_exceeded() {
            self.error.get_or_insert_with(|| Error::stack_overflow(position));
        }
        self.steps = self.steps.wrapping_add(1);
        if self.steps == 0 {
            self.review();
        }
        self.error.is_some()
    }

    #[cold]
    fn review(&mut self) {
        let bytes = self.bytes + self.code.writer.memory_used() + size_of_val(&*self.function.inner);
        self.error = self.error.take().or_else(|| self.options.reason_to_stop(bytes));
    }

    /// Gives back the registers that `generate` takes.
    #[inline]
    fn with_temporaries<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.code.registers_in_use;
        let result = generate(self);
        self.code.registers_in_use = mark;
        result
    }
}
