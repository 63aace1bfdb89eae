//! Why a pattern is refused, or a search abandoned.

use std::{error::Error, fmt};

macro_rules! syntax_errors {
    ($($name:ident $message:literal,)*) => {
        /// A fault in a pattern. It displays in V8's words, without the `Invalid regular expression: /…/: ` prefix.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SyntaxError { $(#[doc = $message] $name,)* }

        impl SyntaxError {
            pub fn message(self) -> &'static str {
                match self { $(Self::$name => $message,)* }
            }
        }
    };
}

syntax_errors! {
    DuplicateGroupName "Duplicate capture group name",
    EscapeAtEnd "\\ at end of pattern",
    IncompleteQuantifier "Incomplete quantifier",
    InvalidClass "Invalid character class",
    InvalidClassCharacter "Invalid character in character class",
    InvalidClassProperty "Invalid property name in character class",
    InvalidDecimalEscape "Invalid decimal escape",
    InvalidEscape "Invalid escape",
    InvalidFlagGroup "Invalid flag group",
    InvalidGroup "Invalid group",
    InvalidGroupName "Invalid capture group name",
    InvalidNamedReference "Invalid named reference",
    InvalidProperty "Invalid property name",
    InvalidQuantifier "Invalid quantifier",
    InvalidSetOperation "Invalid set operation in character class",
    InvalidUnicodeEscape "Invalid Unicode escape",
    LoneQuantifierBrackets "Lone quantifier brackets",
    MultipleFlagDashes "Multiple dashes in flag group",
    NegatedStrings "Negated character class may contain strings",
    NothingToRepeat "Nothing to repeat",
    QuantifierOutOfOrder "numbers out of order in {} quantifier",
    RangeOutOfOrder "Range out of order in character class",
    RepeatedFlag "Repeated flag in flag group",
    TooLarge "Regular expression too large",
    TooManyCaptures "Too many captures",
    UnknownGroupName "Invalid named capture referenced",
    UnmatchedParenthesis "Unmatched ')'",
    UnterminatedClass "Unterminated character class",
    UnterminatedGroup "Unterminated group",
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl Error for SyntaxError {}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecError {
    /// The interrupt word was set. The search may be started again.
    Interrupted,
    /// The backtrack stack, the compiled pattern or the subject passed its size limit.
    OutOfMemory,
}

impl fmt::Display for ExecError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Interrupted => "Regular expression interrupted",
            Self::OutOfMemory => "Regular expression too complex",
        })
    }
}

impl Error for ExecError {}
