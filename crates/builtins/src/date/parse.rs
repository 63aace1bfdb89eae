//! `Date.parse`: the specification's format, then the loose forms that the web relies on.
//!
//! A text is read as the standard format for as long as it fits. If that stops before the `T`, the rest is read as
//! loose words and numbers, which fill a date, a time and a zone in whatever order they come.

use cutaway_layout::Units;
use cutaway_vm::Vm;

use super::Zone;
use super::calendar::{self, MS_PER_MINUTE};
use super::tokens::{Token, Tokens};

#[derive(Default)]
struct Reading {
    date: Vec<i64>,
    is_year_first: bool,
    named_month: Option<i64>,
    /// Hour, minute, second and millisecond, as far as they are known.
    time: Vec<i64>,
    half_day: Option<i64>,
    zone: Option<Offset>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Offset {
    sign: i64,
    hours: i64,
    /// `None` after `+hh:`, while the minutes are still to come.
    minutes: Option<i64>,
}

impl Offset {
    const UTC: Offset = Offset::hours(0);

    const fn hours(hours: i64) -> Offset {
        Offset { sign: if hours < 0 { -1 } else { 1 }, hours: hours.abs(), minutes: Some(0) }
    }
}

impl Reading {
    /// Reads as much of the standard format as is there. Fails if the text goes wrong after its `T`.
    fn read_standard(&mut self, tokens: &mut Tokens) -> Option<()> {
        let year = match tokens.sign() {
            Some(sign) => tokens.fixed(6, i64::from(sign < 0)..=999_999).map(|year| sign * year),
            None => tokens.fixed(4, 0..=9999),
        };
        let Some(year) = year else { return Some(()) };
        self.date.push(year);
        for last in [12, 31] {
            if !tokens.skip(b'-') {
                break;
            }
            let Some(part) = tokens.fixed(2, 1..=last) else { return Some(()) };
            self.date.push(part);
        }
        match tokens.next {
            Token::End => self.zone = Some(Offset::UTC),
            Token::TimeSeparator => self.read_standard_time(tokens)?,
            _ => return Some(()),
        }
        self.is_year_first = true;
        Some(())
    }

    fn read_standard_time(&mut self, tokens: &mut Tokens) -> Option<()> {
        tokens.take();
        self.time.push(tokens.fixed(2, 0..=24)?);
        tokens.skip(b':').then_some(())?;
        self.time.push(tokens.fixed(2, 0..=59)?);
        if tokens.skip(b':') {
            self.time.push(tokens.fixed(2, 0..=59)?);
            if tokens.skip(b'.') {
                self.time.push(tokens.milliseconds()?);
            }
        }
        if let Token::Zone { is_letter: true, .. } = tokens.next {
            tokens.take();
            self.zone = Some(Offset::UTC);
        } else if let Some(sign) = tokens.sign() {
            let (hours, minutes) = match tokens.fixed(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => (tokens.fixed(2, 0..=23)?, tokens.skip(b':').then(|| tokens.fixed(2, 0..=59))??),
            };
            self.zone = Some(Offset { sign, hours, minutes: Some((minutes < 60).then_some(minutes)?) });
        }
        (tokens.next == Token::End).then_some(())
    }

    fn read_loose(&mut self, tokens: &mut Tokens) -> Option<()> {
        let mut has_number = !self.date.is_empty();
        loop {
            match tokens.take() {
                Token::End => return Some(()),
                Token::Number { value, .. } => {
                    has_number = true;
                    self.read_number(value, tokens)?;
                }
                Token::HalfDay(hours) if !self.time.is_empty() => self.half_day = Some(hours),
                Token::Month(month) => {
                    self.named_month = Some(month);
                    tokens.skip(b'-');
                }
                Token::Zone { hours, .. } if has_number => self.zone = Some(Offset::hours(hours)),
                // Other words may only come before the first number, and apart from it.
                Token::HalfDay(_) | Token::Zone { .. } | Token::TimeSeparator | Token::Word
                    if has_number || matches!(tokens.next, Token::Number { .. }) =>
                {
                    return None;
                }
                Token::Symbol(sign @ (b'+' | b'-')) if self.zone == Some(Offset::UTC) || !self.time.is_empty() => {
                    has_number = true;
                    self.zone = Some(read_offset(if sign == b'-' { -1 } else { 1 }, tokens)?);
                }
                Token::Symbol(b'+' | b'-' | b')') if has_number => return None,
                _ => {}
            }
        }
    }

    fn read_number(&mut self, value: i64, tokens: &mut Tokens) -> Option<()> {
        let continues_time = match self.time.len() {
            1 | 2 => value < 60,
            3 => value < 1000,
            _ => false,
        };
        if tokens.skip(b':') {
            self.time.push(value);
            if tokens.skip(b':') {
                (self.time.len() == 1).then(|| self.time.push(0))?;
            } else {
                tokens.skip(b'.');
            }
        } else if tokens.skip(b'.') && continues_time {
            self.time.extend([value, tokens.milliseconds()?]);
            self.time.resize(4, 0);
        } else if let Some(Offset { minutes: minutes @ None, .. }) = &mut self.zone
            && value < 60
        {
            *minutes = Some(value);
        } else if continues_time {
            self.time.push(value);
            self.time.resize(4, 0);
            use Token::{End, Space, Symbol, Zone};
            matches!(tokens.next, End | Space | Zone { is_letter: true, .. } | Symbol(b'+' | b'-')).then_some(())?;
        } else {
            self.date.push(value);
            tokens.skip(b'-');
        }
        (self.time.len() <= 4 && self.date.len() <= 3).then_some(())
    }

    fn year_month_day(&self) -> Option<[i64; 3]> {
        let is_day = |number| (1..=31).contains(&number);
        let [first, second, third] = std::array::from_fn(|index| self.date.get(index).copied().unwrap_or(1));
        let [year, month, day] = match self.named_month {
            _ if self.date.is_empty() => return None,
            None if self.is_year_first || !is_day(first) => [first, second, third],
            None => [third, first, second],
            Some(month) if is_day(first) => [second, month, first],
            Some(month) => [first, month, second],
        };
        let century = match year {
            0..50 if !self.is_year_first => 2000,
            50..100 if !self.is_year_first => 1900,
            _ => 0,
        };
        ((1..=12).contains(&month) && is_day(day)).then_some([century + year, month - 1, day])
    }

    fn clock(&self) -> Option<[i64; 4]> {
        let mut clock = std::array::from_fn(|index| self.time.get(index).copied().unwrap_or(0));
        if let Some(hours) = self.half_day {
            clock[0] = (clock[0] <= 12).then_some(clock[0] % 12 + hours)?;
        }
        matches!(clock, [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0]).then_some(clock)
    }
}

/// Reads `h`, `hh`, `hmm`, `hhmm` or the start of `hh:mm`.
fn read_offset(sign: i64, tokens: &mut Tokens) -> Option<Offset> {
    let (value, digits) = match tokens.next {
        Token::Number { value, digits } => {
            tokens.take();
            (value, digits)
        }
        _ => (0, 0),
    };
    match digits {
        _ if tokens.next == Token::Symbol(b':') => Some(Offset { sign, hours: value, minutes: None }),
        1 | 2 => Some(Offset { sign, hours: value, minutes: Some(0) }),
        3 | 4 => Some(Offset { sign, hours: value / 100, minutes: Some(value % 100) }),
        _ => None,
    }
}

/// The time value, not yet clipped.
pub(super) fn parse(vm: &mut Vm, text: Units) -> Option<f64> {
    if text.len() >= 7 && text.slice(0..7) == Units::Latin1(b"-000000") {
        return None;
    }
    let (mut tokens, mut reading) = (Tokens::new(vm, text), Reading::default());
    reading.read_standard(&mut tokens)?;
    reading.read_loose(&mut tokens)?;
    let ([year, month, day], [hour, minute, second, milli]) = (reading.year_month_day()?, reading.clock()?);
    let time = calendar::join([year, month, day, hour, minute, second, milli].map(|part| part as f64));
    Some(match reading.zone {
        Some(Offset { sign, hours, minutes }) => {
            let minutes = hours * 60 + minutes.unwrap_or(0);
            // As in V8, the offset's seconds must fit 32 bits.
            i32::try_from(minutes * 60).ok()?;
            time - (sign * minutes * MS_PER_MINUTE) as f64
        }
        None => Zone::local(vm).to_utc(time),
    })
}
