//! Quoting, colouring and measuring text.

use std::fmt::{Display, Write};

use unicode_width::UnicodeWidthStr;

use crate::raw::Units;

#[derive(Clone, Copy)]
pub enum Style {
    Special,
    Number,
    Absent,
    Null,
    Text,
    Date,
    Pattern,
}

impl Style {
    pub fn paint(self, text: impl Display, has_colours: bool) -> String {
        let (on, off) = match self {
            _ if !has_colours => return text.to_string(),
            Style::Special => (36, 39),
            Style::Number => (33, 39),
            Style::Absent => (90, 39),
            Style::Null => (1, 22),
            Style::Text => (32, 39),
            Style::Date => (35, 39),
            Style::Pattern => (31, 39),
        };
        format!("\x1b[{on}m{text}\x1b[{off}m")
    }
}

/// The parts of the text between its colour codes.
fn visible_parts(text: &str) -> impl Iterator<Item = &str> {
    let mut parts = text.split("\x1b[");
    parts.next().into_iter().chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest)))
}

/// In terminal columns.
pub fn width(text: &str) -> usize {
    visible_parts(text).map(UnicodeWidthStr::width).sum()
}

/// In code units, which is how Node decides what fits a line.
pub fn length(text: &str) -> usize {
    visible_parts(text).map(|part| part.encode_utf16().count()).sum()
}

pub fn is_plain_key(key: &str) -> bool {
    key.starts_with(|c: char| !c.is_ascii_digit()) && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A literal, in the first kind of quotation mark that needs no escape.
pub fn quote(units: Units) -> String {
    let plain = units.to_string();
    let is_free = |&mark: &char| !(plain.contains(mark) || (mark == '`' && plain.contains("${")));
    let mark = ['\'', '"', '`'].into_iter().find(is_free).unwrap_or('\'');
    let mut text = String::from(mark);
    for character in char::decode_utf16(units.iter()) {
        _ = match character {
            Ok('\x08') => text.write_str("\\b"),
            Ok('\x0c') => text.write_str("\\f"),
            Ok(c @ ('\n' | '\r' | '\t' | '\\')) => write!(text, "{}", c.escape_default()),
            Ok(c) if c == mark => write!(text, "\\{c}"),
            Ok(c) if c.is_control() => write!(text, "\\x{:02X}", c as u32),
            Ok(c) => text.write_char(c),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text.push(mark);
    text
}
