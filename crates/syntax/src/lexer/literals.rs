//! Numbers, strings, templates and regular expressions.
//!
//! Scanning a string only validates it. Its value is worked out when the parser asks, which it does not in a function
//! that is only being checked.

use super::{
    END, INVALID_TOKEN, Kind, Legacy, Lexer, byte_at, code_point_at, is_newline, is_word_part, push_code_point, unit_at,
};
use crate::names::Name;
use crate::source::{Error, Span, Unit, with_units};

pub(super) const INVALID_UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";

/// The text of a template up to a substitution or to its end.
pub(crate) struct TemplatePiece {
    /// An error here is reported only if the template has no tag.
    pub cooked: Result<Name, Error>,
    pub raw: Name,
    pub is_last: bool,
}

struct Escape {
    /// `None` for a line continuation.
    value: Option<u32>,
    end: usize,
    legacy: Option<Legacy>,
}

fn digit_at<U: Unit>(units: &[U], position: usize, radix: u32) -> Option<u32> {
    char::from(byte_at(units, position)).to_digit(radix)
}

fn fixed_hex<U: Unit>(units: &[U], start: usize, count: usize) -> Option<(u32, usize)> {
    let value = (start..start + count).try_fold(0, |value, at| Some(value * 16 + digit_at(units, at, 16)?))?;
    Some((value, start + count))
}

/// Reads what follows `\u`, giving the code point and the end.
pub(super) fn unicode_escape<U: Unit>(units: &[U], start: usize) -> Result<(u32, usize), &'static str> {
    if byte_at(units, start) != b'{' {
        return fixed_hex(units, start, 4).ok_or(INVALID_UNICODE_ESCAPE);
    }
    let (mut value, mut end) = (0, start + 1);
    while let Some(digit) = digit_at(units, end, 16) {
        value = value * 16 + digit;
        if value > 0x10FFFF {
            return Err("Undefined Unicode code-point");
        }
        end += 1;
    }
    if end == start + 1 || byte_at(units, end) != b'}' {
        return Err(INVALID_UNICODE_ESCAPE);
    }
    Ok((value, end + 1))
}

/// Reads what follows a backslash in a string or a template.
fn escape<U: Unit>(units: &[U], start: usize) -> Result<Escape, &'static str> {
    let mut legacy = None;
    let (value, end) = match byte_at(units, start) {
        b'b' => (0x08, start + 1),
        b't' => (0x09, start + 1),
        b'n' => (0x0A, start + 1),
        b'v' => (0x0B, start + 1),
        b'f' => (0x0C, start + 1),
        b'r' => (0x0D, start + 1),
        b'x' => fixed_hex(units, start + 1, 2).ok_or("Invalid hexadecimal escape sequence")?,
        b'u' => unicode_escape(units, start + 1)?,
        b'0' if !byte_at(units, start + 1).is_ascii_digit() => (0, start + 1),
        first @ b'0'..=b'7' => {
            legacy = Some(Legacy::OctalEscape);
            let limit = start + if first <= b'3' { 3 } else { 2 };
            let digits = (start..limit).map_while(|at| digit_at(units, at, 8));
            digits.fold((0, start), |(value, end), digit| (value * 8 + digit, end + 1))
        }
        digit @ (b'8' | b'9') => {
            legacy = Some(Legacy::DecimalEscape);
            (digit.into(), start + 1)
        }
        _ => match unit_at(units, start) {
            END => return Err(INVALID_TOKEN),
            unit if is_newline(unit) => return Ok(Escape { value: None, end: newline_end(units, start), legacy }),
            unit => (unit, start + 1),
        },
    };
    Ok(Escape { value: Some(value), end, legacy })
}

fn newline_end<U: Unit>(units: &[U], start: usize) -> usize {
    start + if byte_at(units, start) == b'\r' && byte_at(units, start + 1) == b'\n' { 2 } else { 1 }
}

/// The value of string or template text, with line ends normalized and, unless `is_raw`, escapes replaced.
fn decode<U: Unit>(units: &[U], is_raw: bool, allows_legacy: bool) -> Result<Vec<u16>, (&'static str, usize)> {
    let mut text = Vec::with_capacity(units.len());
    let mut position = 0;
    while let Some(unit) = units.get(position) {
        position = match byte_at(units, position) {
            b'\\' if !is_raw => {
                let escape = escape(units, position + 1).map_err(|message| (message, position))?;
                match escape.legacy {
                    Some(Legacy::OctalEscape) if !allows_legacy => {
                        return Err(("Octal escape sequences are not allowed in template strings", position));
                    }
                    Some(_) if !allows_legacy => {
                        return Err(("\\8 and \\9 are not allowed in template strings.", position));
                    }
                    _ => escape.value.into_iter().for_each(|value| push_code_point(&mut text, value)),
                }
                escape.end
            }
            b'\r' => {
                text.push(b'\n'.into());
                newline_end(units, position)
            }
            _ => {
                text.push(unit.widen());
                position + 1
            }
        };
    }
    Ok(text)
}

/// The correctly rounded value of digits in a radix that is a power of two.
fn binary_radix_value(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let (mut mantissa, mut exponent) = (0u128, 0i32);
    for digit in digits {
        if mantissa >> 120 == 0 {
            mantissa = mantissa << radix.ilog2() | u128::from(digit);
        } else {
            // Digits this far down can only break a tie.
            mantissa |= u128::from(digit != 0);
            exponent = exponent.saturating_add(radix.ilog2() as i32);
        }
    }
    mantissa as f64 * 2f64.powi(exponent)
}

/// The end of a run of digits with separators between them.
fn digits_end<U: Unit>(units: &[U], start: usize, radix: u32) -> Result<usize, (&'static str, usize)> {
    let mut end = start;
    loop {
        if byte_at(units, end) == b'_' && end > start {
            end += 1;
            if byte_at(units, end) == b'_' {
                return Err(("Only one underscore is allowed as numeric separator", end));
            } else if digit_at(units, end, radix).is_none() {
                return Err(("Numeric separators are not allowed at the end of numeric literals", end - 1));
            }
        } else if digit_at(units, end, radix).is_none() {
            return Ok(end);
        }
        end += 1;
    }
}

impl Lexer<'_> {
    #[inline]
    pub(super) fn scan_number<U: Unit>(&mut self, units: &[U], start: usize) -> (Kind, usize) {
        self.token.legacy = None;
        let (mut value, mut end) = (0u32, start);
        // Nine digits always fit.
        while end < start + 9 && byte_at(units, end).is_ascii_digit() {
            value = value * 10 + u32::from(byte_at(units, end) - b'0');
            end += 1;
        }
        let follower = byte_at(units, end);
        let continues = super::IS_ASCII_WORD_PART[usize::from(follower)] || matches!(follower, b'.' | b'\\' | 0x80..);
        if !continues && (end == start + 1 || byte_at(units, start) != b'0') {
            self.token.number = value.into();
            return (Kind::Number, end);
        }
        match self.scan_unusual_number(units, start) {
            Ok((_, end)) if byte_at(units, end) == b'\\' || is_word_part(code_point_at(units, end).0) => {
                self.illegal(INVALID_TOKEN, start, end)
            }
            Ok(token) => token,
            Err((message, position)) => self.illegal(message, position, position + 1),
        }
    }

    #[inline(never)]
    fn scan_unusual_number<U: Unit>(
        &mut self,
        units: &[U],
        start: usize,
    ) -> Result<(Kind, usize), (&'static str, usize)> {
        let (mut radix, mut digits_start) = (10, start);
        if byte_at(units, start) == b'0' {
            match byte_at(units, start + 1) {
                b'x' | b'X' => (radix, digits_start) = (16, start + 2),
                b'o' | b'O' => (radix, digits_start) = (8, start + 2),
                b'b' | b'B' => (radix, digits_start) = (2, start + 2),
                b'_' => return Err(("Numeric separator can not be used after leading 0", start + 1)),
                b'0'..=b'9' => {
                    let end = digits_end(units, start, 10)?;
                    if let Some(separator) = (start..end).find(|at| byte_at(units, *at) == b'_') {
                        return Err((INVALID_TOKEN, separator));
                    }
                    let is_octal = digits_end(units, start, 8)? == end;
                    radix = if is_octal { 8 } else { 10 };
                    self.token.legacy = Some(if is_octal { Legacy::OctalLiteral } else { Legacy::LeadingZero });
                }
                _ => {}
            }
        }
        let mut end = digits_end(units, digits_start, radix)?;
        if end == digits_start && radix != 10 {
            return Err((INVALID_TOKEN, start));
        }
        let text = |end| (start..end).map(|at| byte_at(units, at)).filter(|byte| *byte != b'_');
        if byte_at(units, end) == b'n' && self.token.legacy.is_none() {
            self.token.name = self.names.intern(&text(end).collect::<Vec<u8>>());
            return Ok((Kind::BigInt, end + 1));
        }
        if radix != 10 {
            let digits = (digits_start..end).filter_map(|at| digit_at(units, at, radix));
            self.token.number = binary_radix_value(digits, radix);
            return Ok((Kind::Number, end));
        }
        if byte_at(units, end) == b'.' {
            end = digits_end(units, end + 1, 10)?;
        }
        if matches!(byte_at(units, end), b'e' | b'E') {
            end += if matches!(byte_at(units, end + 1), b'+' | b'-') { 2 } else { 1 };
            end = digits_end(units, end, 10)?;
        }
        let text: smallvec::SmallVec<[u8; 32]> = text(end).collect();
        let value = str::from_utf8(&text).ok().and_then(|text| text.parse().ok());
        self.token.number = value.ok_or((INVALID_TOKEN, start))?;
        Ok((Kind::Number, end))
    }

    pub(super) fn scan_string<U: Unit>(&mut self, units: &[U], start: usize) -> (Kind, usize) {
        let quote = byte_at(units, start);
        let mut position = start + 1;
        self.token.escaped = false;
        self.token.legacy = None;
        while position < units.len() {
            match byte_at(units, position) {
                byte if byte == quote => return (Kind::String, position + 1),
                b'\n' | b'\r' => break,
                b'\\' => match escape(units, position + 1) {
                    Ok(escape) => {
                        self.token.escaped = true;
                        self.token.legacy = self.token.legacy.or(escape.legacy);
                        position = escape.end;
                    }
                    Err(message) => return self.illegal(message, position, position + 2),
                },
                _ => position += 1,
            }
        }
        self.illegal(INVALID_TOKEN, start, position)
    }

    /// The value of the current token, a string.
    pub fn string_value(&mut self) -> Name {
        let inside = self.token.start as usize + 1..self.token.end as usize - 1;
        with_units!(self.source, units => if self.token.escaped {
            let text = self.names.fitting(&units[inside]);
            self.names.intern(&decode(text, false, true).unwrap_or_default())
        } else {
            self.names.intern(&units[inside])
        })
    }

    /// Extends the current token, a `` ` `` or a `}`, over the template text that follows it.
    pub fn template_piece(&mut self) -> Result<TemplatePiece, Error> {
        with_units!(self.source, units => self.scan_template_piece(units))
    }

    fn scan_template_piece<U: Unit>(&mut self, units: &[U]) -> Result<TemplatePiece, Error> {
        let start = self.token.end as usize;
        let mut end = start;
        let mut is_plain = true;
        let is_last = loop {
            match byte_at(units, end) {
                b'`' => break true,
                b'$' if byte_at(units, end + 1) == b'{' => break false,
                b'\\' => (end, is_plain) = (end + 2, false),
                b'\r' => (end, is_plain) = (end + 1, false),
                _ if end < units.len() => end += 1,
                _ => {
                    let end = units.len() as u32;
                    return Err(Error::syntax("Unexpected end of input", Span { start: end, end }));
                }
            }
        };
        self.token.end = end as u32 + if is_last { 1 } else { 2 };
        let text = self.names.fitting(&units[start..end]);
        if is_plain {
            let raw = self.names.intern(text);
            return Ok(TemplatePiece { cooked: Ok(raw), raw, is_last });
        }
        let raw = self.names.intern(&decode(text, true, false).unwrap_or_default());
        let cooked = decode(text, false, false).map(|text| self.names.intern(&text)).map_err(|(message, offset)| {
            let start = (start + offset) as u32;
            Error::syntax(message, Span { start, end: start + 2 })
        });
        Ok(TemplatePiece { cooked, raw, is_last })
    }

    /// Reads the current token, which starts with `/`, again as a regular expression. Gives its pattern and flags.
    pub fn regexp(&mut self) -> Result<(Name, Name), Error> {
        with_units!(self.source, units => self.scan_regexp(units))
    }

    fn scan_regexp<U: Unit>(&mut self, units: &[U]) -> Result<(Name, Name), Error> {
        let start = self.token.start as usize + 1;
        let (mut end, mut in_class, mut is_escaped) = (start, false, false);
        loop {
            let unit = unit_at(units, end);
            if unit == END || is_newline(unit) {
                let span = Span { start: self.token.start, end: end as u32 };
                return Err(Error::syntax("Invalid regular expression: missing /", span));
            }
            match byte_at(units, end) {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
            end += 1;
        }
        let mut flags_end = end + 1;
        while let (code_point, next) = code_point_at(units, flags_end)
            && is_word_part(code_point)
        {
            flags_end = next;
        }
        self.token.end = flags_end as u32;
        Ok((self.names.intern(&units[start..end]), self.names.intern(&units[end + 1..flags_end])))
    }
}
