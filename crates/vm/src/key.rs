//! Property keys.

use std::fmt;

use cutaway_layout::{JsString, Name, Symbol, Units, Value};

use crate::{Hint, Js, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Key {
    /// Below 2^32 - 1.
    Index(u32),
    /// Never the text of an index.
    Name(Name),
}

impl Key {
    #[inline]
    pub fn is_private(self) -> bool {
        matches!(self, Key::Name(name) if name.is_private())
    }
}

impl From<Name> for Key {
    #[inline]
    fn from(name: Name) -> Key {
        Key::Name(name)
    }
}

impl From<u32> for Key {
    #[inline]
    fn from(index: u32) -> Key {
        debug_assert!(index != u32::MAX);
        Key::Index(index)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::Index(index) => index.fmt(f),
            Key::Name(name) => name.fmt(f),
        }
    }
}

#[inline]
fn parse_index(text: Units) -> Option<u32> {
    if text.is_empty() || (text.at(0) == u16::from(b'0') && text.len() > 1) {
        return None;
    }
    let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
    let index = text.iter().try_fold(0u32, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?))?;
    (index != u32::MAX).then_some(index)
}

impl Vm {
    /// The specification's ToPropertyKey.
    #[inline]
    pub fn to_property_key(&mut self, value: Value) -> Js<Key> {
        if let Some(index @ 0..) = value.as_smi() {
            return Ok(Key::Index(index as u32));
        }
        if let Some(string) = value.cast::<JsString>() {
            return Ok(self.string_key(string));
        }
        if let Some(number) = value.as_number().filter(|&n| f64::from(n as u32) == n && n as u32 != u32::MAX) {
            return Ok(Key::Index(number as u32));
        }
        let primitive = self.to_primitive(value, Hint::String)?;
        match primitive.cast::<Symbol>() {
            Some(symbol) => Ok(Key::Name(*symbol)),
            None => self.to_string(primitive).map(|string| self.string_key(string)),
        }
    }

    #[inline]
    pub fn string_key(&mut self, string: JsString) -> Key {
        if let Some(name) = string.known_name()
            && JsString::unchecked(name.value()).hash_field() & JsString::MAY_BE_NUMERIC == 0
        {
            return Key::Name(name);
        }
        parse_index(self.flatten(string).units()).map_or_else(|| Key::Name(self.intern(string)), Key::Index)
    }

    pub fn units_key(&mut self, text: Units) -> Key {
        parse_index(text).map_or_else(|| Key::Name(self.intern_units(text)), Key::Index)
    }

    pub fn key(&mut self, text: &str) -> Key {
        crate::string::with_str_units(text, |units| self.units_key(units))
    }

    /// For an index of an array-like object, up to 2^53.
    #[inline]
    pub fn index_key(&mut self, index: u64) -> Key {
        match u32::try_from(index) {
            Ok(index) if index != u32::MAX => Key::Index(index),
            _ => self.key(&index.to_string()),
        }
    }

    /// A string or a symbol.
    #[inline]
    pub fn key_to_value(&mut self, key: Key) -> Value {
        match key {
            Key::Index(index) => self.number_to_string(index.into()).value(),
            Key::Name(name) => name.value(),
        }
    }
}
