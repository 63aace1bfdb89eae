//! The lexer: one token at a time, on demand.
//!
//! It never looks past the current token, so the parser can have a `/` read again as a regular expression and a `}`
//! as the rest of a template. A malformed token has the kind `Illegal`, and its error waits in [`Lexer::error`].

mod literals;
mod token;

pub(crate) use token::{Kind, Legacy, Token};

use crate::names::{Name, Names, hash_step};
use crate::source::{Error, Source, Span, Unit, with_units};

const INVALID_TOKEN: &str = "Invalid or unexpected token";
/// What [`unit_at`] gives past the end.
const END: u32 = u32::MAX;

pub(crate) struct Lexer<'s> {
    pub source: Source<'s>,
    pub token: Token,
    pub names: Names,
    pub error: Option<Error>,
    allows_html_comments: bool,
}

#[inline(always)]
fn unit_at<U: Unit>(units: &[U], position: usize) -> u32 {
    units.get(position).map_or(END, |unit| unit.widen().into())
}

/// The unit for matching against ASCII: anything else, and the end, is 0xFF.
#[inline(always)]
fn byte_at<U: Unit>(units: &[U], position: usize) -> u8 {
    unit_at(units, position).min(0xFF) as u8
}

/// The code point at `position` and the position after it.
fn code_point_at<U: Unit>(units: &[U], position: usize) -> (u32, usize) {
    match (unit_at(units, position), unit_at(units, position + 1)) {
        (high @ 0xD800..0xDC00, low @ 0xDC00..0xE000) => {
            (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), position + 2)
        }
        (unit, _) => (unit, position + 1),
    }
}

fn push_code_point(text: &mut Vec<u16>, code_point: u32) {
    match char::from_u32(code_point) {
        Some(character) => text.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        None => text.push(code_point as u16),
    }
}

#[inline(always)]
fn is_newline(unit: u32) -> bool {
    matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029)
}

fn is_space(unit: u32) -> bool {
    matches!(unit, 0x09 | 0x0B | 0x0C | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

static IS_ASCII_WORD_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

fn is_word_start(code_point: u32) -> bool {
    char::from_u32(code_point).is_some_and(|c| matches!(c, '$' | '_') || unicode_id_start::is_id_start(c))
}

fn is_word_part(code_point: u32) -> bool {
    char::from_u32(code_point)
        .is_some_and(|c| matches!(c, '$' | '_' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

fn line_end<U: Unit>(units: &[U], position: usize) -> usize {
    units[position..].iter().position(|unit| is_newline(unit.widen().into())).map_or(units.len(), |n| position + n)
}

fn has_text<U: Unit>(units: &[U], position: usize, text: &[u8]) -> bool {
    text.iter().zip(position..).all(|(byte, position)| byte_at(units, position) == *byte)
}

impl<'s> Lexer<'s> {
    pub fn new(source: Source<'s>, is_module: bool) -> Self {
        let token = Token {
            kind: Kind::End,
            operator: Kind::End,
            after_newline: false,
            escaped: false,
            start: 0,
            end: 0,
            name: Name::EMPTY,
            number: 0.0,
            legacy: None,
        };
        Lexer { source, token, names: Names::new(), error: None, allows_html_comments: !is_module }
    }

    /// Reads the token that follows the current one.
    #[inline]
    pub fn advance(&mut self) {
        with_units!(self.source, units => self.scan(units));
    }

    /// Reads the first token at or after `position`.
    pub fn seek(&mut self, position: u32) {
        self.token.end = position;
        self.advance();
    }

    /// The first token at or after `position`. The current token stays.
    pub fn token_after(&mut self, position: u32) -> Token {
        let current = self.token;
        let error = self.error.take();
        self.seek(position);
        self.error = error;
        std::mem::replace(&mut self.token, current)
    }

    #[cold]
    fn illegal(&mut self, message: &'static str, start: usize, end: usize) -> (Kind, usize) {
        let end = end.min(self.source.len());
        self.error = Some(Error::syntax(message, Span { start: start.min(end) as u32, end: end as u32 }));
        (Kind::Illegal, end)
    }

    fn scan<U: Unit>(&mut self, units: &[U]) {
        let mut start = self.token.end as usize;
        let is_first = start == 0;
        self.token.after_newline = false;
        let (kind, end) = loop {
            let next = |offset| byte_at(units, start + offset);
            break match next(0) {
                b' ' | b'\t' => {
                    start += 1;
                    while byte_at(units, start) == b' ' {
                        start += 1;
                    }
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.after_newline = true;
                    start += 1;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' => self.scan_word(units, start),
                b'(' => (Kind::LeftParen, start + 1),
                b')' => (Kind::RightParen, start + 1),
                b'[' => (Kind::LeftBracket, start + 1),
                b']' => (Kind::RightBracket, start + 1),
                b'{' => (Kind::LeftBrace, start + 1),
                b'}' => (Kind::RightBrace, start + 1),
                b';' => (Kind::Semicolon, start + 1),
                b',' => (Kind::Comma, start + 1),
                b':' => (Kind::Colon, start + 1),
                b'~' => (Kind::Tilde, start + 1),
                b'`' => (Kind::Backtick, start + 1),
                b'0'..=b'9' => self.scan_number(units, start),
                b'"' | b'\'' => self.scan_string(units, start),
                b'.' => match next(1) {
                    b'0'..=b'9' => self.scan_number(units, start),
                    b'.' if next(2) == b'.' => (Kind::Ellipsis, start + 3),
                    _ => (Kind::Dot, start + 1),
                },
                b'=' => match next(1) {
                    b'=' if next(2) == b'=' => (Kind::StrictEqual, start + 3),
                    b'=' => (Kind::Equal, start + 2),
                    b'>' => (Kind::Arrow, start + 2),
                    _ => (Kind::Assign, start + 1),
                },
                b'!' => match next(1) {
                    b'=' if next(2) == b'=' => (Kind::StrictNotEqual, start + 3),
                    b'=' => (Kind::NotEqual, start + 2),
                    _ => (Kind::Not, start + 1),
                },
                b'?' => match next(1) {
                    b'?' => self.operator(units, Kind::Coalesce, start + 2),
                    b'.' if !next(2).is_ascii_digit() => (Kind::QuestionDot, start + 2),
                    _ => (Kind::Question, start + 1),
                },
                b'+' if next(1) == b'+' => (Kind::Increment, start + 2),
                b'+' => self.operator(units, Kind::Plus, start + 1),
                b'-' if next(1) == b'-' => {
                    if next(2) == b'>' && self.allows_html_comments && (self.token.after_newline || is_first) {
                        start = line_end(units, start);
                        continue;
                    }
                    (Kind::Decrement, start + 2)
                }
                b'-' => self.operator(units, Kind::Minus, start + 1),
                b'*' if next(1) == b'*' => self.operator(units, Kind::StarStar, start + 2),
                b'*' => self.operator(units, Kind::Star, start + 1),
                b'%' => self.operator(units, Kind::Percent, start + 1),
                b'^' => self.operator(units, Kind::BitXor, start + 1),
                b'&' if next(1) == b'&' => self.operator(units, Kind::And, start + 2),
                b'&' => self.operator(units, Kind::BitAnd, start + 1),
                b'|' if next(1) == b'|' => self.operator(units, Kind::Or, start + 2),
                b'|' => self.operator(units, Kind::BitOr, start + 1),
                b'<' => match next(1) {
                    b'<' => self.operator(units, Kind::ShiftLeft, start + 2),
                    b'=' => (Kind::LessEqual, start + 2),
                    b'!' if self.allows_html_comments && has_text(units, start, b"<!--") => {
                        start = line_end(units, start);
                        continue;
                    }
                    _ => (Kind::Less, start + 1),
                },
                b'>' => match next(1) {
                    b'>' if next(2) == b'>' => self.operator(units, Kind::ShiftRightUnsigned, start + 3),
                    b'>' => self.operator(units, Kind::ShiftRight, start + 2),
                    b'=' => (Kind::GreaterEqual, start + 2),
                    _ => (Kind::Greater, start + 1),
                },
                b'/' => match next(1) {
                    b'/' => {
                        start = line_end(units, start);
                        continue;
                    }
                    b'*' => match self.block_comment_end(units, start + 2) {
                        Some(end) => {
                            start = end;
                            continue;
                        }
                        None => self.illegal(INVALID_TOKEN, start, units.len()),
                    },
                    _ => self.operator(units, Kind::Slash, start + 1),
                },
                b'#' if start == 0 && next(1) == b'!' => {
                    start = line_end(units, start);
                    continue;
                }
                b'#' => match self.scan_unusual_word(units, start, start + 1) {
                    (Kind::Illegal, end) => (Kind::Illegal, end),
                    (_, end) => (Kind::PrivateName, end),
                },
                _ => match unit_at(units, start) {
                    END => (Kind::End, start),
                    unit if is_space(unit) || is_newline(unit) => {
                        self.token.after_newline |= is_newline(unit);
                        start += 1;
                        continue;
                    }
                    _ => self.scan_unusual_word(units, start, start),
                },
            };
        };
        self.token.kind = kind;
        self.token.start = start as u32;
        self.token.end = end as u32;
    }

    /// An operator that ends at `end`, unless `=` follows and makes it an assignment.
    #[inline(always)]
    fn operator<U: Unit>(&mut self, units: &[U], kind: Kind, end: usize) -> (Kind, usize) {
        if byte_at(units, end) == b'=' {
            self.token.operator = kind;
            return (Kind::CompoundAssign, end + 1);
        }
        (kind, end)
    }

    fn block_comment_end<U: Unit>(&mut self, units: &[U], mut position: usize) -> Option<usize> {
        let start = position;
        loop {
            position += units.get(position..)?.iter().position(|unit| unit.widen() == u16::from(b'*'))? + 1;
            if byte_at(units, position) == b'/' {
                self.token.after_newline |= line_end(&units[..position], start) < position;
                return Some(position + 1);
            }
        }
    }

    #[inline(always)]
    fn scan_word<U: Unit>(&mut self, units: &[U], start: usize) -> (Kind, usize) {
        let mut end = start;
        let mut hash = self.names.seed();
        let mut byte = byte_at(units, end);
        while IS_ASCII_WORD_PART[usize::from(byte)] {
            hash = hash_step(hash, byte.into());
            end += 1;
            byte = byte_at(units, end);
        }
        if byte == b'\\' || !byte.is_ascii() {
            return self.scan_unusual_word(units, start, start);
        }
        self.token.name = self.names.intern_hashed(&units[start..end], hash);
        self.token.escaped = false;
        (self.token.name.keyword().unwrap_or(Kind::Identifier), end)
    }

    /// A word that may hold escapes and any letters. The text from `start` to `word_start` is a prefix of its name.
    #[inline(never)]
    fn scan_unusual_word<U: Unit>(&mut self, units: &[U], start: usize, word_start: usize) -> (Kind, usize) {
        let mut text: Vec<u16> = units[start..word_start].iter().map(|unit| unit.widen()).collect();
        let mut end = word_start;
        self.token.escaped = false;
        loop {
            let fits = if end == word_start { is_word_start } else { is_word_part };
            let (mut code_point, mut next) = code_point_at(units, end);
            if code_point == u32::from(b'\\') {
                self.token.escaped = true;
                match (byte_at(units, next) == b'u').then(|| literals::unicode_escape(units, next + 1)) {
                    Some(Ok(escape)) if fits(escape.0) => (code_point, next) = escape,
                    Some(Err(message)) => return self.illegal(message, end, next + 1),
                    _ => return self.illegal(literals::INVALID_UNICODE_ESCAPE, end, next),
                }
            } else if !fits(code_point) {
                break;
            }
            if text.len() <= self.names.max_length {
                push_code_point(&mut text, code_point);
            }
            end = next;
        }
        if end == word_start {
            return self.illegal(INVALID_TOKEN, start, start + 1);
        }
        self.token.name = self.names.intern(&text);
        let kind = match self.token.name.keyword() {
            Some(_) if self.token.escaped => Kind::EscapedKeyword,
            keyword => keyword.unwrap_or(Kind::Identifier),
        };
        (kind, end)
    }
}
