//! Tokens.

use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Kind {
    End, Illegal, Number, BigInt, String, PrivateName, Backtick,
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow, Not, Tilde, Increment, Decrement,
    Assign,
    /// The operator is in [`Token::operator`].
    CompoundAssign,
    Coalesce, Or, And, BitOr, BitXor, BitAnd, Equal, NotEqual, StrictEqual, StrictNotEqual,
    Less, Greater, LessEqual, GreaterEqual, ShiftLeft, ShiftRight, ShiftRightUnsigned,
    Plus, Minus, Star, Slash, Percent, StarStar,
    // Everything from here on is an IdentifierName.
    Identifier, EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
    Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw, True, Try,
    Typeof, Var, Void, While, With,
}

impl Kind {
    pub fn is_word(self) -> bool {
        self as u8 >= Kind::Identifier as u8
    }
}

/// Fields that do not apply to the token's kind hold stale values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub operator: Kind,
    pub after_newline: bool,
    /// A word or a string that holds a backslash.
    pub escaped: bool,
    pub start: u32,
    pub end: u32,
    pub name: Name,
    pub number: f64,
    /// For a number or a string: why strict code may not contain it.
    pub legacy: Option<Legacy>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Legacy {
    OctalLiteral,
    LeadingZero,
    OctalEscape,
    DecimalEscape,
}

impl Legacy {
    pub fn strict_message(self) -> &'static str {
        match self {
            Legacy::OctalLiteral => "Octal literals are not allowed in strict mode.",
            Legacy::LeadingZero => "Decimals with leading zeros are not allowed in strict mode.",
            Legacy::OctalEscape => "Octal escape sequences are not allowed in strict mode.",
            Legacy::DecimalEscape => "\\8 and \\9 are not allowed in strict mode.",
        }
    }
}

impl Token {
    /// Whether this is the contextual keyword `name`, which may not be spelled with escapes.
    #[inline(always)]
    pub fn is_word(&self, name: Name) -> bool {
        self.kind == Kind::Identifier && self.name == name && !self.escaped
    }
}
