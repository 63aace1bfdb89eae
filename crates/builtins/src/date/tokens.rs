//! The numbers, words and signs in the text of a date.

use cutaway_layout::Units;
use cutaway_vm::Vm;
use cutaway_vm::number::is_whitespace;

use super::calendar::MONTHS;

/// Digits past this many are ignored.
const MAX_DIGITS: usize = 9;
const ZERO: u16 = b'0' as u16;
const OPEN_COMMENT: u16 = b'(' as u16;
const CLOSE_COMMENT: u16 = b')' as u16;
/// Each with its hours from UTC.
const ZONES: [(&str, i64); 12] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Number {
        value: i64,
        digits: usize,
    },
    Month(i64),
    /// The hours that `AM` or `PM` adds.
    HalfDay(i64),
    Zone {
        hours: i64,
        /// Whether it is the `Z` of the standard format.
        is_letter: bool,
    },
    TimeSeparator,
    Word,
    Symbol(u8),
    Space,
    Ignored,
    End,
}

pub(super) struct Tokens<'a> {
    vm: &'a Vm,
    text: Units<'a>,
    at: usize,
    pub next: Token,
}

impl<'a> Tokens<'a> {
    pub fn new(vm: &'a Vm, text: Units<'a>) -> Self {
        let mut tokens = Tokens { vm, text, at: 0, next: Token::End };
        tokens.take();
        tokens
    }

    pub fn take(&mut self) -> Token {
        let following = if self.vm.is_interrupted() { Token::End } else { self.scan() };
        std::mem::replace(&mut self.next, following)
    }

    pub fn skip(&mut self, symbol: u8) -> bool {
        self.next == Token::Symbol(symbol) && self.take() != Token::End
    }

    pub fn sign(&mut self) -> Option<i64> {
        if self.skip(b'+') { Some(1) } else { self.skip(b'-').then_some(-1) }
    }

    /// Takes a number if it has exactly this many digits and is in the range.
    pub fn fixed(&mut self, width: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        let Token::Number { value, digits } = self.next else { return None };
        if digits != width || !range.contains(&value) {
            return None;
        }
        self.take();
        Some(value)
    }

    pub fn milliseconds(&mut self) -> Option<i64> {
        let Token::Number { value, digits } = self.take() else { return None };
        Some(value * 1000 / 10i64.pow(digits.min(MAX_DIGITS) as u32))
    }

    fn run(&mut self, mut accepts: impl FnMut(u16) -> bool) -> Units<'a> {
        let rest = self.text.slice(self.at..self.text.len());
        let length = rest.iter().take_while(|&unit| accepts(unit)).count();
        self.at += length;
        rest.slice(0..length)
    }

    fn scan(&mut self) -> Token {
        let is_digit = |unit| (ZERO..ZERO + 10).contains(&unit);
        let is_letter = |unit| unit >= u16::from(b'A') && !is_whitespace(unit);
        match if self.at < self.text.len() { self.text.at(self.at) } else { 0 } {
            0 => Token::End,
            unit if is_digit(unit) => {
                let run = self.run(is_digit);
                let significant = run.iter().skip_while(|&digit| digit == ZERO).take(MAX_DIGITS);
                let value = significant.fold(0, |value, digit| value * 10 + i64::from(digit - ZERO));
                Token::Number { value, digits: run.len() }
            }
            unit if is_letter(unit) => word(self.run(is_letter)),
            unit if is_whitespace(unit) => {
                self.run(is_whitespace);
                Token::Space
            }
            OPEN_COMMENT => {
                let mut depth = 0;
                self.run(|unit| {
                    depth += i32::from(unit == OPEN_COMMENT) - i32::from(unit == CLOSE_COMMENT);
                    depth > 0
                });
                self.at += 1;
                Token::Ignored
            }
            unit => {
                self.at += 1;
                if b":-+.)".contains(&(unit as u8)) { Token::Symbol(unit as u8) } else { Token::Ignored }
            }
        }
    }
}

/// A month is known by its first three letters.
fn word(letters: Units) -> Token {
    let prefix = letters.slice(0..letters.len().min(3)).to_string().to_ascii_lowercase();
    if let Some(month) = MONTHS.iter().position(|month| month.eq_ignore_ascii_case(&prefix)) {
        return Token::Month(month as i64 + 1);
    }
    match prefix.as_str() {
        _ if letters.len() > 3 => Token::Word,
        "am" => Token::HalfDay(0),
        "pm" => Token::HalfDay(12),
        "t" => Token::TimeSeparator,
        name => match ZONES.iter().find(|zone| zone.0 == name) {
            Some(&(_, hours)) => Token::Zone { hours, is_letter: name == "z" },
            None => Token::Word,
        },
    }
}
