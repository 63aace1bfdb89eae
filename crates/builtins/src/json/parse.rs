//! JSON text to values, without recursion.
//!
//! The members of open objects and arrays wait on a list, so that each is made at its final size. An object's first key
//! and its depth pick the shape that such an object had last time. While the keys in the text are that shape's, they
//! are compared and not hashed, and if all are, the object is made in one step.

use cutaway_layout::*;
use cutaway_vm::{Js, List, Vm, number};
use smallvec::SmallVec;

use super::error;
use super::revive::Record;
use super::scan::{QUOTE, SHORT_ESCAPES, Unit};
use crate::global::read_hex;
use crate::string::Builder;

const GUESS_BITS: u32 = 8;
/// An integer of this many digits is a Smi.
const SMI_DIGITS: usize = 9;

/// An object or an array whose end has not been read.
#[derive(Clone, Copy)]
struct Open {
    /// Where its members start on the list. An object has each key before its value.
    start: u32,
    is_object: bool,
    /// Whether every key so far is the one that the guessed shape has there.
    is_as_guessed: bool,
    /// Where its shape is noted for next time. The guess that was there is on the list, just before the members.
    guess_place: u16,
}

struct Parser<'a, U> {
    vm: &'a mut Vm,
    source: JsString,
    text: &'a [U],
    at: usize,
    members: List,
    /// For a reviver: the record of each member, at the same index.
    records: Option<List>,
    guesses: FixedArray,
    /// The last string that had escapes.
    unescaped: Builder,
}

/// The value, and if it is wanted the record of where its parts came from.
pub(super) fn parse(vm: &mut Vm, source: JsString, wants_record: bool) -> Js<(Value, Option<Record>)> {
    let realm = vm.realm();
    let guesses = realm.intrinsic(RealmSlot::JsonShapes).cast().unwrap_or_else(|| {
        let guesses = vm.fixed_array(1 << GUESS_BITS, Value::ZERO);
        realm.set_intrinsic(RealmSlot::JsonShapes, guesses);
        guesses
    });
    let (flat, members, records) = (vm.flatten(source), List::new(), wants_record.then(List::new));
    with_units!(flat.units(), text => {
        Parser { vm, source, text, at: 0, members, records, guesses, unescaped: Builder::default() }.parse_all()
    })
}

impl<U: Unit> Parser<'_, U> {
    /// Zero at the end, and 255 for any unit above that.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(0, |&unit| unit.into().min(255) as u8)
    }

    #[inline(always)]
    fn peek_token(&mut self) -> u8 {
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                other => return other,
            }
        }
    }

    #[inline(always)]
    fn take_token(&mut self, wanted: u8) -> bool {
        // Rust 1.95's release builds lose the step if it is written as adding the comparison's result.
        if self.peek_token() != wanted {
            return false;
        }
        self.at += 1;
        true
    }

    #[cold]
    fn fail<T>(&mut self, problem: &str) -> Js<T> {
        self.vm.syntax_error(error::located(U::units(self.text), self.at, problem))
    }

    #[cold]
    fn unexpected<T>(&mut self) -> Js<T> {
        self.vm.syntax_error(error::unexpected(U::units(self.text), self.at))
    }

    #[inline(always)]
    fn push(&mut self, member: Value, record: Value) -> Js<()> {
        self.members.push(self.vm, member)?;
        self.records.as_mut().map_or(Ok(()), |records| records.push(self.vm, record))
    }

    fn parse_all(&mut self) -> Js<(Value, Option<Record>)> {
        let mut open = SmallVec::<[Open; 16]>::new();
        loop {
            if let Some(opened) = self.parse_value_or_open(open.len())? {
                self.vm.reserve(open.len() * size_of::<Open>())?;
                open.push(opened);
                self.vm.poll()?;
                continue;
            }
            loop {
                let Some(innermost) = open.last_mut() else { return self.finish() };
                if self.take_token(b',') {
                    if innermost.is_object {
                        self.parse_later_key(innermost)?;
                    }
                    break;
                }
                match innermost.is_object {
                    true if self.take_token(b'}') => self.close_object(*innermost)?,
                    true => return self.fail("Expected ',' or '}' after property value in"),
                    false if self.take_token(b']') => self.close_array(innermost.start)?,
                    false => return self.fail("Expected ',' or ']' after array element in"),
                }
                open.pop();
                self.vm.poll()?;
            }
        }
    }

    fn finish(&mut self) -> Js<(Value, Option<Record>)> {
        self.peek_token();
        if self.at < self.text.len() {
            return self.fail("Unexpected non-whitespace character after");
        }
        Ok((self.members.get(0), self.records.and_then(|records| Record::from_value(records.get(0)))))
    }

    /// Puts a whole value on the list, or else reads up to the first value inside an object or an array.
    #[inline(always)]
    fn parse_value_or_open(&mut self, depth: usize) -> Js<Option<Open>> {
        let (token, from) = (self.peek_token(), self.at);
        let value = match token {
            b'"' => self.parse_string_value()?,
            b'-' | b'0'..=b'9' => self.parse_number()?,
            b't' => self.parse_word(b"true", Value::TRUE)?,
            b'f' => self.parse_word(b"false", Value::FALSE)?,
            b'n' => self.parse_word(b"null", Value::NULL)?,
            b'{' => return self.open_object(depth),
            b'[' => {
                let start = self.members.len();
                self.at += 1;
                if self.take_token(b']') {
                    return self.close_array(start).map(|()| None);
                }
                return Ok(Some(Open { start, is_object: false, is_as_guessed: false, guess_place: 0 }));
            }
            _ => return self.unexpected(),
        };
        let record = self.records.map_or(Value::ZERO, |_| {
            let source = self.vm.substring(self.source, from as u32, self.at as u32);
            Record::of_primitive(self.vm, value, source)
        });
        self.push(value, record).map(|()| None)
    }

    fn open_object(&mut self, depth: usize) -> Js<Option<Open>> {
        self.at += 1;
        if self.take_token(b'}') {
            let object = self.vm.create_object();
            return self.push(object.value(), Value::ZERO).map(|()| None);
        }
        if self.peek() != b'"' {
            return self.fail("Expected property name or '}' in");
        }
        let guess_place = self.guess_place(depth);
        self.push(self.guesses.get(guess_place.into()), Value::ZERO)?;
        let mut object = Open { start: self.members.len(), is_object: true, is_as_guessed: true, guess_place };
        self.parse_key(&mut object)?;
        Ok(Some(object))
    }

    /// Hashes the start of the key that comes next.
    #[inline]
    fn guess_place(&self, depth: usize) -> u16 {
        let key = self.text[self.at + 1..].iter().take(8).map(|&unit| unit.into()).take_while(|&unit| unit != QUOTE);
        let mixed = key.fold(depth as u32, |hash, unit| hash.rotate_left(5) ^ u32::from(unit));
        (mixed.wrapping_mul(Table::HASH_MULTIPLIER) >> (32 - GUESS_BITS)) as u16
    }

    #[inline]
    fn guessed_shape(&self, object: Open) -> Option<Shape> {
        let guess = self.members.get(object.start - 1);
        (object.is_as_guessed && !guess.is_smi()).then(|| Shape::unchecked(guess))
    }

    #[inline]
    fn parse_later_key(&mut self, object: &mut Open) -> Js<()> {
        if self.peek_token() == b'"' {
            self.parse_key(object)
        } else {
            self.fail("Expected double-quoted property name in")
        }
    }

    #[inline]
    fn parse_key(&mut self, object: &mut Open) -> Js<()> {
        let index = (self.members.len() - object.start) / 2;
        let shape = self.guessed_shape(*object).filter(|shape| index < shape.property_count().into());
        let expected = shape.map(|shape| shape.descriptor(index).name);
        let plain = self.scan_string()?;
        let text = plain.map_or(self.unescaped.units(), U::units);
        let is_text =
            |name: &Name| JsString::unchecked(name.value()).as_flat().is_some_and(|flat| flat.units() == text);
        let key = expected.filter(is_text).unwrap_or_else(|| {
            object.is_as_guessed = false;
            self.vm.intern_units(text)
        });
        self.push(key.value(), Value::ZERO)?;
        if self.take_token(b':') { Ok(()) } else { self.fail("Expected ':' after property name in") }
    }

    fn close_object(&mut self, open: Open) -> Js<()> {
        let (members, count) = (self.members, (self.members.len() - open.start) / 2);
        let values = (0..count).map(|index| members.get(open.start + index * 2 + 1));
        let guessed = self.guessed_shape(open).and_then(|shape| self.vm.create_with_fields(shape, values));
        let object = guessed.map_or_else(|| self.create_unguessed(open, count), Ok)?;
        let record = self.records.map(|records| Record::of_object(self.vm, object, members, records, open.start));
        self.replace_members(open.start - 1, object.value(), record)
    }

    fn create_unguessed(&mut self, open: Open, count: u32) -> Js<Object> {
        let object = self.vm.create_object_for(count);
        for index in (open.start..self.members.len()).step_by(2) {
            let key = self.vm.string_key(JsString::unchecked(self.members.get(index)));
            self.vm.create_data_property(object, key, self.members.get(index + 1))?;
            self.vm.poll()?;
        }
        let shape = object.shape();
        if shape.is_record_of(count) {
            self.guesses.set(open.guess_place.into(), shape);
        }
        Ok(object)
    }

    fn close_array(&mut self, start: u32) -> Js<()> {
        let members = self.members;
        self.vm.reserve((members.len() - start) as usize * size_of::<f64>())?;
        let array = self.vm.array_of_kind(ElementsKind::PackedSmi, (start..members.len()).map(|at| members.get(at)));
        let record = self.records.map(|records| Record::of_array(self.vm, array, records, start));
        self.replace_members(start, array.value(), record)
    }

    #[inline]
    fn replace_members(&mut self, start: u32, whole: Value, record: Option<Value>) -> Js<()> {
        self.members.truncate(start);
        self.records.iter_mut().for_each(|records| records.truncate(start));
        self.push(whole, record.unwrap_or(Value::ZERO))
    }

    #[inline]
    fn parse_word(&mut self, word: &[u8], value: Value) -> Js<Value> {
        for &letter in word {
            if self.peek() != letter {
                return self.unexpected();
            }
            self.at += 1;
        }
        Ok(value)
    }

    /// Skips one digit or more, and gives the low bits of their value.
    #[inline(always)]
    fn scan_digits(&mut self, problem: &str) -> Js<i32> {
        if !self.peek().is_ascii_digit() {
            return self.fail(problem);
        }
        let mut integer = 0i32;
        while let digit @ b'0'..=b'9' = self.peek() {
            integer = integer.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        Ok(integer)
    }

    #[inline]
    fn parse_number(&mut self) -> Js<Value> {
        let (start, is_negative) = (self.at, self.peek() == b'-');
        if is_negative {
            self.at += 1;
        }
        let (first_digit, starts_with_zero) = (self.at, self.peek() == b'0');
        let integer = self.scan_digits("No number after minus sign in")?;
        if starts_with_zero && self.at > first_digit + 1 {
            self.at = first_digit + 1;
            return self.unexpected();
        }
        let is_whole = !matches!(self.peek(), b'.' | b'e' | b'E');
        if is_whole && self.at - first_digit <= SMI_DIGITS && (integer != 0 || !is_negative) {
            return Ok(Value::smi(if is_negative { -integer } else { integer }));
        }
        if self.peek() == b'.' {
            self.at += 1;
            self.scan_digits("Unterminated fractional number in")?;
        }
        if matches!(self.peek(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.scan_digits("Exponent part is missing a number in")?;
        }
        let parsed = number::with_bytes(U::units(&self.text[start..self.at]), number::parse_prefix);
        Ok(parsed.map_or(Value::NAN, |(number, _)| self.vm.number(number)))
    }

    /// The characters are copied, so that the result does not keep the whole text alive.
    #[inline]
    fn parse_string_value(&mut self) -> Js<Value> {
        let plain = self.scan_string()?;
        let text = plain.map_or(self.unescaped.units(), U::units);
        self.vm.reserve(text.len() * size_of::<U>())?;
        Ok(self.vm.string_from_units(text).into())
    }
}

impl<'a, U: Unit> Parser<'a, U> {
    /// Reads a string from its opening quote. Gives its text if that is plain, and otherwise leaves it in `unescaped`.
    #[inline(always)]
    fn scan_string(&mut self) -> Js<Option<&'a [U]>> {
        let start = self.at + 1;
        self.at = start + U::plain_length(&self.text[start..]);
        if self.peek() != b'"' {
            return self.unescape_from(start).map(|()| None);
        }
        self.at += 1;
        Ok(Some(&self.text[start..self.at - 1]))
    }

    #[inline(never)]
    fn unescape_from(&mut self, mut start: usize) -> Js<()> {
        self.unescaped.clear();
        loop {
            self.unescaped.push_units(U::units(&self.text[start..self.at]));
            let unit = match self.peek() {
                _ if self.at == self.text.len() => return self.fail("Unterminated string in"),
                b'"' => break,
                b'\\' => self.scan_escape()?,
                0..0x20 => return self.fail("Bad control character in string literal in"),
                _ => self.text[self.at].into(),
            };
            self.unescaped.push_unit(unit);
            self.vm.poll()?;
            start = self.at + 1;
            self.at = start + U::plain_length(&self.text[start..]);
        }
        self.at += 1;
        Ok(())
    }

    /// Stops on the escape's last character.
    fn scan_escape(&mut self) -> Js<u16> {
        self.at += 1;
        match self.peek() {
            _ if self.at == self.text.len() => self.unexpected(),
            b'/' => Ok(b'/'.into()),
            b'u' => match read_hex(U::units(self.text), self.at, b"u", 4) {
                Some(unit) => {
                    self.at += 4;
                    Ok(unit)
                }
                None => {
                    self.at += 1;
                    while self.peek().is_ascii_hexdigit() {
                        self.at += 1;
                    }
                    self.fail("Bad Unicode escape in")
                }
            },
            letter => match SHORT_ESCAPES.iter().find(|escape| escape.1 == letter) {
                Some(escape) => Ok(escape.0.into()),
                None => self.fail("Bad escaped character in"),
            },
        }
    }
}
