//! The syntax tree.
//!
//! A pattern is an array or object literal that the parser has validated as one; a default value in it is an
//! [`ExpressionKind::Assign`]. Every use of a variable, `this` and private names included, is a [`ReferenceId`].

use std::cell::Cell;

use crate::function::FunctionHeader;
use crate::names::Name;
use crate::scope::{ReferenceId, ScopeId, VariableId};
use crate::source::Span;

pub type Expr<'a> = &'a Expression<'a>;
pub type Stmt<'a> = &'a Statement<'a>;

#[derive(Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    /// Where a stack trace points: the name in `a.b` and `a.b()`, the operator of an operation, otherwise the start.
    pub position: u32,
    pub(crate) is_parenthesized: Cell<bool>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    String(Name),
    BigInt(Name),
    RegExp {
        pattern: Name,
        flags: Name,
    },
    Template {
        head: Name,
        spans: &'a [(Expr<'a>, Name)],
    },
    /// The first argument of a tagged template's call: the cooked and the raw text of each piece.
    TemplateObject(&'a [(Option<Name>, Name)]),
    Identifier(ReferenceId),
    This(ReferenceId),
    NewTarget(ReferenceId),
    ImportMeta,
    Array {
        elements: &'a [Expr<'a>],
        has_trailing_comma: bool,
    },
    Elision,
    Spread(Expr<'a>),
    Object {
        properties: &'a [Property<'a>],
        has_trailing_comma: bool,
    },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Unary(UnaryOperator, Expr<'a>),
    Update {
        is_increment: bool,
        is_prefix: bool,
        target: Expr<'a>,
    },
    /// Operations applied from left to right, each to the result so far.
    Binary(Expr<'a>, &'a [Operation<'a>]),
    Logical(LogicalOperator, &'a [Expr<'a>]),
    /// `a ? b : c ? d : e`, as tests with their results and then the last result.
    Conditional(&'a [(Expr<'a>, Expr<'a>)], Expr<'a>),
    Assign {
        target: Expr<'a>,
        value: Expr<'a>,
    },
    CompoundAssign {
        operator: BinaryOperator,
        target: Expr<'a>,
        value: Expr<'a>,
    },
    LogicalAssign {
        operator: LogicalOperator,
        target: Expr<'a>,
        value: Expr<'a>,
    },
    Sequence(&'a [Expr<'a>]),
    Member(Expr<'a>, Name),
    Index(Expr<'a>, Expr<'a>),
    PrivateMember(Expr<'a>, ReferenceId),
    PrivateIn(ReferenceId, Expr<'a>),
    SuperMember {
        this: ReferenceId,
        home_object: ReferenceId,
        key: Expr<'a>,
    },
    /// What stands before a `?.`. If it is nullish, the nearest `OptionalChain` around it is `undefined`.
    Optional(Expr<'a>),
    OptionalChain(Expr<'a>),
    Call(Expr<'a>, &'a [Expr<'a>]),
    /// A call of the plain identifier `eval`.
    EvalCall(crate::Grammar, Expr<'a>, &'a [Expr<'a>]),
    New(Expr<'a>, &'a [Expr<'a>]),
    SuperCall {
        this: ReferenceId,
        new_target: ReferenceId,
        function: ReferenceId,
        arguments: &'a [Expr<'a>],
    },
    NativeCall(Name, &'a [Expr<'a>]),
    ImportCall(Expr<'a>, Option<Expr<'a>>),
    Yield(Option<Expr<'a>>),
    YieldAll(Expr<'a>),
    Await(Expr<'a>),
    /// Exists only between reading `(…)` and reading `=>`.
    ArrowHead {
        parameters: &'a [Expr<'a>],
        is_async: bool,
    },
}

impl Expression<'_> {
    pub fn is_parenthesized(&self) -> bool {
        self.is_parenthesized.get()
    }

    pub fn is_spread(&self) -> bool {
        matches!(self.kind, ExpressionKind::Spread(_))
    }

    pub fn is_pattern(&self) -> bool {
        matches!(self.kind, ExpressionKind::Array { .. } | ExpressionKind::Object { .. })
    }

    /// Whether this is a function or class that takes its name from where it is put.
    pub fn is_anonymous_definition(&self) -> bool {
        match self.kind {
            ExpressionKind::Function(function) => function.name == Name::EMPTY,
            ExpressionKind::Class(class) => class.name == Name::EMPTY,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub operator: BinaryOperator,
    pub position: u32,
    pub right: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOperator {
    Add, Subtract, Multiply, Divide, Remainder, Power, BitOr, BitXor, BitAnd, ShiftLeft, ShiftRight, ShiftRightUnsigned,
    Equal, NotEqual, StrictEqual, StrictNotEqual, Less, Greater, LessEqual, GreaterEqual, Instanceof, In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug)]
pub enum Key<'a> {
    Name(Name),
    /// Also a number, which is its own key.
    Computed(Expr<'a>),
    Private(ReferenceId),
}

#[derive(Clone, Copy, Debug)]
pub enum Property<'a> {
    Value(Key<'a>, Expr<'a>),
    /// `__proto__: value`.
    Prototype(Expr<'a>),
    Method(Key<'a>, Method<'a>),
    Spread(Expr<'a>),
}

/// A function with a home object.
#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    /// The scope just outside the function. It declares the home object if the function uses `super`.
    pub home_scope: ScopeId,
    pub function: &'a Function<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub header: FunctionHeader,
    pub name: Name,
    pub body: Body<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    /// An index into [`crate::Program::summaries`].
    Skipped(u32),
    Parsed(&'a ParsedBody<'a>),
    DefaultConstructor(ScopeId),
    /// Runs the class's fields and static blocks that are static, or those that are not.
    Initializer {
        scope: ScopeId,
        is_static: bool,
    },
}

impl Body<'_> {
    /// The function's scope, unless it was skipped.
    pub fn scope(&self) -> Option<ScopeId> {
        match *self {
            Body::Skipped(_) => None,
            Body::Parsed(&ParsedBody { scope, .. })
            | Body::DefaultConstructor(scope)
            | Body::Initializer { scope, .. } => Some(scope),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ParsedBody<'a> {
    pub scope: ScopeId,
    pub parameters: &'a [Expr<'a>],
    /// Its scope is `scope` exactly when the parameters are all plain identifiers.
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub name: Name,
    pub span: Span,
    /// Holds `binding`, and surrounds the heritage.
    pub scope: ScopeId,
    pub binding: Option<VariableId>,
    pub heritage: Option<Expr<'a>>,
    /// Holds private names, brands, computed field keys and the instance initializer.
    pub body_scope: ScopeId,
    pub constructor: Method<'a>,
    pub members: &'a [ClassMember<'a>],
    pub instance_initializer: Option<Method<'a>>,
    pub static_initializer: Option<Method<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassMember<'a> {
    Method {
        is_static: bool,
        key: Key<'a>,
        method: Method<'a>,
    },
    /// `saved_key` keeps a computed key from the class's definition until the field's.
    Field {
        is_static: bool,
        key: Key<'a>,
        saved_key: Option<VariableId>,
        value: Option<Expr<'a>>,
        position: u32,
    },
    StaticBlock(Block<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub scope: ScopeId,
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub position: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Debugger,
    Expression(Expr<'a>),
    /// Also a class declaration, as a `let`, and `export default` of an expression.
    Declaration(DeclarationKind, &'a [Declarator<'a>]),
    Function(ReferenceId, &'a Function<'a>),
    Block(Block<'a>),
    /// An `if` with its `else if`s, and the last `else`.
    If(&'a [(Expr<'a>, Stmt<'a>)], Option<Stmt<'a>>),
    For(&'a For<'a>),
    ForEach(&'a ForEach<'a>),
    While(Expr<'a>, Stmt<'a>),
    DoWhile(Stmt<'a>, Expr<'a>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expr<'a>>),
    Throw(Expr<'a>),
    Try(&'a Try<'a>),
    Switch(&'a Switch<'a>),
    Labeled(Name, Stmt<'a>),
    With {
        object: Expr<'a>,
        scope: ScopeId,
        body: Stmt<'a>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub target: Expr<'a>,
    pub value: Option<Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub scope: ScopeId,
    pub initializer: Option<Stmt<'a>>,
    pub test: Option<Expr<'a>>,
    pub update: Option<Expr<'a>>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug)]
pub struct ForEach<'a> {
    pub kind: ForEachKind,
    /// Surrounds the subject, and then each iteration.
    pub scope: ScopeId,
    pub declaration: Option<DeclarationKind>,
    /// Has a value only in the sloppy `for (var x = 0 in y)`.
    pub binding: Declarator<'a>,
    pub subject: Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub block: Block<'a>,
    pub catch: Option<Catch<'a>>,
    pub finally: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    pub scope: ScopeId,
    pub parameter: Option<Expr<'a>>,
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub subject: Expr<'a>,
    pub scope: ScopeId,
    pub cases: &'a [Case<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// `None` for `default`.
    pub test: Option<Expr<'a>>,
    pub statements: &'a [Stmt<'a>],
}
