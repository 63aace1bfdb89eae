//! From JavaScript to Rust.

use std::borrow::Cow;
use std::ops::Range;

use cutaway_vm::{Key, table};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Unexpected, Visitor};

use super::{Failure, Outcome};
use crate::buffer::copy_bytes;
use crate::convert::{Allowance, magnitude, to_utf8, wide_integer};
use crate::raw::{BigInt, Collection, Js, JsString, Kind, List, Object, Value, Vm};

struct Reader<'vm> {
    vm: &'vm mut Vm,
    values: List,
    allowance: Allowance,
}

/// A value on the reader's list.
struct Item<'reader, 'vm> {
    reader: &'reader mut Reader<'vm>,
    index: u32,
    /// It is a property's name, so it may spell a number.
    is_key: bool,
}

/// The elements of a sequence, or the keys and values of a map, at the end of the reader's list.
struct Members<'reader, 'vm> {
    reader: &'reader mut Reader<'vm>,
    start: u32,
    rest: Range<u32>,
}

pub(super) fn from_value<T: DeserializeOwned>(vm: &mut Vm, value: Value) -> Outcome<T> {
    let mut reader = Reader { values: List::new(), allowance: Allowance::start(), vm };
    reader.values.push(reader.vm, value)?;
    T::deserialize(Item { reader: &mut reader, index: 0, is_key: false })
}

impl Reader<'_> {
    #[inline]
    fn member<'de, T: DeserializeSeed<'de>>(&mut self, seed: T, index: u32, is_key: bool) -> Outcome<T::Value> {
        self.allowance.spend(self.vm, size_of::<T::Value>())?;
        seed.deserialize(Item { reader: self, index, is_key })
    }

    fn push_elements(&mut self, object: Object) -> Js<()> {
        let Reader { vm, values, .. } = self;
        match object.cast::<Collection>() {
            Some(set) => table::entries(set.table()).try_for_each(|entry| values.push(vm, entry.key())),
            None => vm.list_from_array_like(object.value())?.iter().try_for_each(|element| values.push(vm, element)),
        }
    }

    fn push_entries(&mut self, object: Object) -> Js<()> {
        let Reader { vm, values, .. } = self;
        let mut push = |vm: &mut Vm, key, value| values.push(vm, key).and_then(|()| values.push(vm, value));
        if let Some(map) = object.cast::<Collection>() {
            return table::entries(map.table()).try_for_each(|entry| push(vm, entry.key(), entry.value()));
        }
        let is_text = |key| !matches!(key, Key::Name(name) if !name.is_string());
        vm.for_each_enumerable(object, is_text, |vm, key, value| {
            let key = vm.key_to_value(key);
            if value.is_undefined() { Ok(()) } else { push(vm, key, value) }
        })
    }
}

impl<'vm> Item<'_, 'vm> {
    #[inline]
    fn value(&self) -> Value {
        self.reader.values.get(self.index)
    }

    fn with_members<T>(
        self,
        push: fn(&mut Reader<'vm>, Object) -> Js<()>,
        visit: impl FnOnce(&mut Members<'_, 'vm>) -> Outcome<T>,
    ) -> Outcome<T> {
        self.reader.vm.check_stack()?;
        let (object, start) = (Object::unchecked(self.value()), self.reader.values.len());
        push(self.reader, object)?;
        let rest = start..self.reader.values.len();
        let mut members = Members { reader: self.reader, start, rest };
        let result = visit(&mut members);
        members.reader.values.truncate(start);
        if result.is_ok() && !members.rest.is_empty() { Err(Failure::new("too many members")) } else { result }
    }

    fn with_text<T>(self, visit: impl FnOnce(Cow<str>) -> Outcome<T>) -> Outcome<T> {
        let string = JsString::unchecked(self.value());
        visit(to_utf8(self.reader.vm.flatten(string).units()))
    }

    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if !(self.is_key && self.value().is_string()) {
            return de::Deserializer::deserialize_any(self, visitor);
        }
        self.with_text(|text| match text.parse() {
            Ok(integer) => visit_integer(integer, visitor),
            Err(_) => visitor.visit_str(&text),
        })
    }
}

fn visit_integer<'de, V: Visitor<'de>>(integer: i128, visitor: V) -> Outcome<V::Value> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(integer), _) => visitor.visit_u64(integer),
        (_, Ok(integer)) => visitor.visit_i64(integer),
        _ => visitor.visit_i128(integer),
    }
}

fn visit_number<'de, V: Visitor<'de>>(number: f64, visitor: V) -> Outcome<V::Value> {
    match number as i64 {
        integer if (integer as f64).to_bits() == number.to_bits() && integer != i64::MAX => {
            visit_integer(integer.into(), visitor)
        }
        _ => visitor.visit_f64(number),
    }
}

fn visit_bigint<'de, V: Visitor<'de>>(big: BigInt, visitor: V) -> Outcome<V::Value> {
    match wide_integer(big.value()) {
        Some(integer) => visit_integer(integer, visitor),
        None if !big.is_negative()
            && let Some(integer) = magnitude(big) =>
        {
            visitor.visit_u128(integer)
        }
        None => Err(de::Error::invalid_value(Unexpected::Other("a BigInt of over 128 bits"), &visitor)),
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            match self.value().as_number() {
                // This takes in -0, which would otherwise be a float.
                Some(0.0) => visitor.visit_u64(0),
                _ => self.integer(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Item<'_, '_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let value = self.value();
        match value.kind() {
            Kind::HeapNumber => visit_number(value.as_number().unwrap_or_default(), visitor),
            _ if value.is_string() => self.with_text(|text| match text {
                Cow::Borrowed(text) => visitor.visit_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            }),
            Kind::Oddball if value.is_nullish() => visitor.visit_unit(),
            Kind::Oddball => visitor.visit_bool(value.is_truthy()),
            Kind::BigInt => visit_bigint(BigInt::unchecked(value), visitor),
            Kind::Symbol => Err(de::Error::invalid_type(Unexpected::Other("symbol"), &visitor)),
            _ if value.is_callable() => Err(de::Error::invalid_type(Unexpected::Other("function"), &visitor)),
            Kind::ArrayBuffer | Kind::DataView => self.deserialize_bytes(visitor),
            kind if matches!(kind, Kind::Set | Kind::TypedArray) || self.reader.vm.is_array(value)? => {
                self.with_members(Reader::push_elements, |members| visitor.visit_seq(members))
            }
            _ => self.with_members(Reader::push_entries, |members| visitor.visit_map(members)),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match copy_bytes(self.reader.vm, self.value()) {
            Some(bytes) => visitor.visit_byte_buf(bytes),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.value().is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Outcome<V::Value> {
        self.reader.vm.check_stack()?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Outcome<V::Value> {
        match self.value() {
            name if name.is_string() => {
                self.with_text(|name| visitor.visit_enum(de::value::StrDeserializer::new(&name)))
            }
            tagged if tagged.kind() == Kind::Object => self.with_members(Reader::push_entries, |members| {
                visitor.visit_enum(de::value::MapAccessDeserializer::new(members))
            }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Members<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<Option<T::Value>> {
        let Some(index) = self.rest.next() else { return Ok(None) };
        let element = self.reader.member(seed, index, false);
        element.map(Some).map_err(|failure| failure.within(index - self.start))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

impl<'de> de::MapAccess<'de> for Members<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<Option<T::Value>> {
        self.rest.next().map(|index| self.reader.member(seed, index, true)).transpose()
    }

    #[inline]
    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<T::Value> {
        let index = self.rest.next().expect("each key has its value");
        let value = self.reader.member(seed, index, false);
        value.map_err(|failure| failure.within(self.reader.vm.describe(self.reader.values.get(index - 1))))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len() / 2)
    }
}
