//! The recursive-descent parser: its state, the goals, and the helpers that every production uses.
//!
//! Nothing is read twice. What may turn out to be a pattern or the head of an arrow function is parsed as an
//! expression and checked once its role is known (`patterns`). Every cycle of calls passes [`Parser::check_stack`].

mod classes;
mod declarations;
mod expressions;
mod functions;
mod literals;
mod loops;
mod modules;
mod operators;
mod patterns;
mod render;
mod statements;

use std::borrow::Cow;
use std::sync::Arc;

use crate::ast::*;
use crate::lexer::{Kind, Lexer, Token};
use crate::scope::{Builder, ScopeKind};
use crate::*;

type Parsed<T> = Result<T, Box<Error>>;
type List<T> = smallvec::SmallVec<[T; 4]>;

const NOWHERE: u32 = u32::MAX;
/// A message quotes no more of a token than this.
const MAX_QUOTED: u32 = 1000;
/// The parser looks for a reason to stop each time that it has read this many code units.
const REVIEW_INTERVAL: u32 = 1 << 12;

/// What starts afresh in each function.
#[derive(Default)]
struct FunctionState {
    first_label: usize,
    loop_depth: u32,
    breakable_depth: u32,
    has_await: bool,
    /// The latest of each, for the rules about what parameters may contain.
    yield_or_await_expression: Option<u32>,
    await_identifier: Option<u32>,
    duplicate_parameter: Option<u32>,
}

struct Label {
    name: Name,
    start: u32,
    body_start: u32,
    is_loop: bool,
}

/// Something that is allowed in a pattern but not in an object literal.
#[derive(Clone, Copy)]
enum CoverError {
    ShorthandInitializer(u32),
    DuplicateProto(u32),
}

pub(crate) struct Parser<'a, 's> {
    lexer: Lexer<'s>,
    arena: &'a Arena,
    options: Options<'s>,
    scopes: Builder,
    grammar: Grammar,
    previous_end: u32,
    function: FunctionState,
    labels: Vec<Label>,
    cover_error: Option<CoverError>,
    /// Inside a function whose tree will be thrown away.
    is_checking: bool,
    /// A function that starts here is probably called at once.
    eager_position: u32,
    summaries: Vec<Arc<FunctionSummary>>,
    /// The functions ahead that an earlier parse has checked.
    skippable: &'s [Arc<FunctionSummary>],
    /// See [`Goal::DynamicFunction`].
    required_parameters_end: Option<u32>,
    module: modules::ModuleBuilder,
    /// The expression that `render` is looking for, and then its text.
    sought: Option<(u32, Role)>,
    found: Option<String>,
    summary_bytes: usize,
    next_review: u32,
    reason_to_stop: Option<Error>,
}

impl<'a, 's> Parser<'a, 's> {
    pub fn new(arena: &'a Arena, source: Source<'s>, goal: &'s Goal, options: &Options<'s>) -> Self {
        let mut options = *options;
        let mut skippable: &[_] = &[];
        let grammar = match goal {
            Goal::Script | Goal::DynamicFunction { .. } => Grammar::empty(),
            Goal::Repl => Grammar::AWAIT,
            Goal::Module => Grammar::MODULE | Grammar::STRICT | Grammar::AWAIT,
            Goal::Eval(site) => site.grammar & Grammar::INHERITED,
            Goal::Function(summary, _) => {
                options.validate_regexp = &|_, _| Ok(());
                if !options.is_eager {
                    skippable = &summary.inner;
                }
                summary.header.outer_grammar
            }
        };
        let mut lexer = Lexer::new(source, grammar.contains(Grammar::MODULE));
        lexer.names.max_length = options.memory_limit / size_of::<u16>();
        Parser {
            lexer,
            arena,
            options,
            scopes: Builder::new(goal.outer_scope()),
            grammar,
            previous_end: 0,
            function: FunctionState::default(),
            labels: Vec::new(),
            cover_error: None,
            is_checking: false,
            eager_position: NOWHERE,
            summaries: Vec::new(),
            skippable,
            required_parameters_end: None,
            module: modules::ModuleBuilder::default(),
            sought: None,
            found: None,
            summary_bytes: 0,
            next_review: REVIEW_INTERVAL,
            reason_to_stop: None,
        }
    }

    pub fn program(mut self, goal: &Goal) -> Parsed<Program<'a>> {
        let function = self.goal(goal);
        if self.lexer.names.has_cut_text() {
            self.reason_to_stop = self.options.reason_to_stop(usize::MAX);
        }
        let function = self.reason_to_stop.take().map_or(function, |reason| Err(Box::new(reason)))?;
        let (bytes, lasting_bytes) = (self.bytes(), self.summary_bytes + self.scopes.scopes.declared_bytes());
        let names = self.lexer.names;
        let scopes = self.scopes.finish(&names).map_err(|reference| {
            let name = names.display(reference.name);
            let span = Span { start: reference.position, end: reference.position + 1 };
            Error::syntax(format!("Private field '{name}' must be declared in an enclosing class"), span)
        })?;
        Ok(Program {
            function,
            names,
            scopes,
            summaries: self.summaries,
            module: self.module.record,
            bytes,
            lasting_bytes,
        })
    }

    fn goal(&mut self, goal: &Goal) -> Parsed<&'a Function<'a>> {
        if self.lexer.source.len() > i32::MAX as usize {
            return self.fail_at(0, "The source is too long");
        }
        let kind = match goal {
            Goal::Function(summary, _) => return self.function_again(summary.header),
            Goal::Script | Goal::Repl | Goal::DynamicFunction { .. } => FunctionKind::Script,
            Goal::Module => FunctionKind::Module,
            Goal::Eval(_) => FunctionKind::Eval,
        };
        let outer_grammar = self.grammar;
        self.lexer.seek(0);
        let scope = self.scopes.open(ScopeKind::Function(kind), 0);
        let mut statements = List::new();
        match *goal {
            Goal::DynamicFunction { parameters_end } => statements.push(self.dynamic_function(parameters_end)?),
            Goal::Module => self.module_items(&mut statements)?,
            _ => {
                // What `eval` code declares depends on its strictness, and directives declare nothing.
                self.directives(&mut statements)?;
                if kind == FunctionKind::Eval && !self.is_strict() {
                    self.scopes.current_mut().kind = ScopeKind::SloppyEval;
                }
                while !self.at(Kind::End) {
                    statements.push(self.statement_list_item()?);
                }
            }
        }
        self.expect(Kind::End)?;
        let end = self.lexer.source.len() as u32;
        self.scopes.close(end, None);
        let (is_strict, is_async) = (self.is_strict(), matches!(goal, Goal::Repl) && self.function.has_await);
        let header = FunctionHeader { is_strict, is_async, end, ..FunctionHeader::new(kind, 0, outer_grammar) };
        let block = Block { scope, statements: self.arena.slice(&statements) };
        let body = Body::Parsed(self.arena.alloc(ParsedBody { scope, parameters: &[], block }));
        Ok(self.arena.alloc(Function { header, name: Name::EMPTY, body }))
    }

    #[inline(always)]
    fn token(&self) -> &Token {
        &self.lexer.token
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.token().start
    }

    #[inline(always)]
    fn at(&self, kind: Kind) -> bool {
        self.token().kind == kind
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.previous_end = self.token().end;
        if self.previous_end >= self.next_review {
            self.review();
        }
        self.lexer.advance();
    }

    /// To stop, it skips to the end of the source, so that no loop needs a check of its own.
    #[cold]
    fn review(&mut self) {
        self.reason_to_stop = self.reason_to_stop.take().or_else(|| self.options.reason_to_stop(self.bytes()));
        match self.reason_to_stop {
            Some(_) => self.lexer.token.end = self.lexer.source.len() as u32,
            None => self.next_review = self.previous_end + REVIEW_INTERVAL,
        }
    }

    fn bytes(&self) -> usize {
        self.arena.bytes() + self.scopes.scopes.bytes() + self.lexer.names.bytes() + self.summary_bytes
    }

    fn peek(&mut self) -> Token {
        self.lexer.token_after(self.token().end)
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_word(&mut self, name: Name) -> bool {
        self.token().is_word(name) && self.eat(Kind::Identifier)
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    fn expect_word(&mut self, name: Name) -> Parsed<()> {
        if self.eat_word(name) { Ok(()) } else { self.unexpected() }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.token().kind, Kind::Semicolon | Kind::RightBrace | Kind::End) || self.token().after_newline
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) || self.at_statement_end() { Ok(()) } else { self.unexpected() }
    }

    fn is_strict(&self) -> bool {
        self.grammar.contains(Grammar::STRICT)
    }

    /// Parses what is inside brackets, where `in` is an operator again.
    #[inline(always)]
    fn allowing_in<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.grammar;
        self.grammar -= Grammar::NO_IN;
        let result = parse(self);
        self.grammar = outer;
        result
    }

    #[inline(always)]
    fn check_stack(&self) -> Parsed<()> {
        if self.options.stack_limit.is_exceeded() { self.overflow() } else { Ok(()) }
    }

    #[cold]
    fn overflow(&self) -> Parsed<()> {
        Err(Box::new(Error::stack_overflow(self.start())))
    }

    #[inline(always)]
    fn node(&self, kind: ExpressionKind<'a>, position: u32) -> Expr<'a> {
        self.arena.alloc(Expression { kind, position, is_parenthesized: false.into() })
    }

    fn statement_node(&self, kind: StatementKind<'a>, position: u32) -> Stmt<'a> {
        self.arena.alloc(Statement { kind, position })
    }

    /// An error about the current token.
    #[cold]
    #[inline(never)]
    fn fail<T>(&self, message: impl Into<Cow<'static, str>>) -> Parsed<T> {
        Err(Box::new(Error::syntax(message, Span { start: self.start(), end: self.token().end })))
    }

    /// An error about the token at `position`.
    #[cold]
    #[inline(never)]
    fn fail_at<T>(&mut self, position: u32, message: impl Into<Cow<'static, str>>) -> Parsed<T> {
        self.lexer.seek(position);
        self.fail(message)
    }

    /// An error about the token at `position`, with `name` in place of the `%` in `message`.
    #[cold]
    #[inline(never)]
    fn fail_naming<T>(&mut self, position: u32, message: &str, name: Name) -> Parsed<T> {
        self.fail_at(position, message.replace('%', &self.lexer.names.display(name)))
    }

    #[cold]
    #[inline(never)]
    fn unexpected<T>(&mut self) -> Parsed<T> {
        let token = *self.token();
        let text =
            String::from_utf16_lossy(&self.lexer.source.to_units(token.start, token.end.min(token.start + MAX_QUOTED)));
        match token.kind {
            Kind::Illegal if let Some(error) = self.lexer.error.take() => Err(Box::new(error)),
            Kind::End => self.fail("Unexpected end of input"),
            Kind::Number | Kind::BigInt => self.fail("Unexpected number"),
            Kind::String => self.fail("Unexpected string"),
            Kind::Backtick => self.fail("Unexpected template string"),
            Kind::EscapedKeyword => self.fail("Keyword must not contain escaped characters"),
            Kind::Enum => self.fail("Unexpected reserved word"),
            Kind::Identifier if self.is_strict() && token.name.is_strict_reserved() => {
                self.fail("Unexpected strict mode reserved word")
            }
            Kind::Identifier | Kind::PrivateName => self.fail(format!("Unexpected identifier '{text}'")),
            _ => self.fail(format!("Unexpected token '{text}'")),
        }
    }
}
