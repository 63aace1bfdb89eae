//! The specification's type conversions.

use cutaway_layout::*;

use crate::{Js, Vm, number};

/// Every integer up to this is a number.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hint {
    Default,
    Number,
    String,
}

/// ToInt32 of a number.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

impl Vm {
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> Js<Value> {
        value.cast().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Object, hint: Hint) -> Js<Value> {
        let Some(method) = self.get_method(object.value(), names::SYMBOL_TO_PRIMITIVE)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let hint = [names::DEFAULT, names::NUMBER, names::STRING][hint as usize];
        match self.call(method, object.value(), &[hint.value()])? {
            result if result.is_object() => self.type_error("Cannot convert object to primitive value"),
            result => Ok(result),
        }
    }

    pub fn ordinary_to_primitive(&mut self, object: Object, hint: Hint) -> Js<Value> {
        let order = if hint == Hint::String {
            [names::TO_STRING, names::VALUE_OF]
        } else {
            [names::VALUE_OF, names::TO_STRING]
        };
        for name in order {
            let method = self.get(object, name)?;
            if method.is_callable() {
                let result = self.call(method, object.value(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        self.type_error("Cannot convert object to primitive value")
    }

    #[inline(always)]
    pub fn to_number(&mut self, value: Value) -> Js<f64> {
        value.as_number().map_or_else(|| self.other_to_number(value), Ok)
    }

    fn other_to_number(&mut self, value: Value) -> Js<f64> {
        if let Some(text) = value.cast::<JsString>() {
            return Ok(number::parse(self.flatten(text).units()));
        }
        let primitive = self.to_primitive(value, Hint::Number)?;
        match primitive.kind() {
            Kind::HeapNumber => self.to_number(primitive),
            Kind::Oddball => Ok(Oddball::unchecked(primitive).number()),
            Kind::Symbol => self.type_error("Cannot convert a Symbol value to a number"),
            Kind::BigInt => self.type_error("Cannot convert a BigInt value to a number"),
            _ => self.other_to_number(primitive),
        }
    }

    /// A number or a big integer.
    #[inline]
    pub fn to_numeric(&mut self, value: Value) -> Js<Value> {
        match self.to_primitive(value, Hint::Number)? {
            numeric if numeric.is_number() || numeric.is::<BigInt>() => Ok(numeric),
            other => self.to_number(other).map(|number| self.number(number)),
        }
    }

    /// ToIntegerOrInfinity. Never -0.
    #[inline(always)]
    pub fn to_integer(&mut self, value: Value) -> Js<f64> {
        if let Some(integer) = value.as_smi() {
            return Ok(integer.into());
        }
        self.to_number(value).map(|number| if number.is_nan() { 0.0 } else { number::truncate(number) + 0.0 })
    }

    #[inline]
    pub fn to_int32(&mut self, value: Value) -> Js<i32> {
        value.as_smi().map_or_else(|| self.to_number(value).map(to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(&mut self, value: Value) -> Js<u32> {
        self.to_int32(value).map(|integer| integer as u32)
    }

    #[inline(always)]
    pub fn to_length(&mut self, value: Value) -> Js<u64> {
        if let Some(integer) = value.as_smi() {
            return Ok(integer.max(0) as u64);
        }
        self.to_integer(value).map(|integer| integer.min(MAX_SAFE_INTEGER) as u64)
    }

    /// ToIndex, with the message of its `RangeError`.
    #[inline]
    pub fn to_index(&mut self, value: Value, message: &str) -> Js<u64> {
        if let Some(index @ 0..) = value.as_smi() {
            return Ok(index as u64);
        }
        match self.to_integer(value)? {
            index @ 0.0..=MAX_SAFE_INTEGER => Ok(index as u64),
            _ => self.range_error(message),
        }
    }

    /// An argument such as `slice` takes: counted from the end if negative, clamped to `length`, and `default` if
    /// it is `undefined`.
    #[inline(always)]
    pub fn to_relative_index(&mut self, value: Value, length: u64, default: u64) -> Js<u64> {
        match value.as_smi() {
            Some(index @ 0..) => Ok((index as u64).min(length)),
            Some(index) => Ok(length.saturating_sub(index.unsigned_abs().into())),
            None if value.is_undefined() => Ok(default),
            None => self.other_to_relative_index(value, length),
        }
    }

    fn other_to_relative_index(&mut self, value: Value, length: u64) -> Js<u64> {
        let index = self.to_integer(value)?;
        Ok(if index < 0.0 { (length as f64 + index) as u64 } else { (index as u64).min(length) })
    }

    #[inline(always)]
    pub fn to_string(&mut self, value: Value) -> Js<JsString> {
        value.cast().map_or_else(|| self.other_to_string(value), Ok)
    }

    fn other_to_string(&mut self, value: Value) -> Js<JsString> {
        let primitive = self.to_primitive(value, Hint::String)?;
        if let Some(number) = primitive.as_number() {
            return Ok(self.number_to_string(number));
        }
        match primitive.kind() {
            Kind::Oddball => Ok(Oddball::unchecked(primitive).text()),
            Kind::Symbol => self.type_error("Cannot convert a Symbol value to a string"),
            Kind::BigInt => self.bigint_to_string(BigInt::unchecked(primitive), 10),
            _ => Ok(JsString::unchecked(primitive)),
        }
    }

    #[inline(always)]
    pub fn to_object(&mut self, value: Value) -> Js<Object> {
        value.cast().map_or_else(|| self.wrap_primitive(value), Ok)
    }

    fn wrap_primitive(&mut self, value: Value) -> Js<Object> {
        match self.primitive_prototype(value) {
            Some(prototype) => Ok(*self.create_wrapper(value, prototype.value())),
            None => self.type_error("Cannot convert undefined or null to object"),
        }
    }

    /// Where a primitive's properties come from. `None` for `undefined` and `null`.
    #[inline]
    pub fn primitive_prototype(&self, primitive: Value) -> Option<Object> {
        (!primitive.is_nullish()).then(|| self.realm().object(prototype_slot(primitive.kind())))
    }

    /// The result of `typeof`.
    pub fn type_of(&self, value: Value) -> Name {
        match value.kind() {
            Kind::HeapNumber => names::NUMBER,
            Kind::Symbol => names::SYMBOL,
            Kind::BigInt => names::BIGINT,
            _ if value.is_string() => names::STRING,
            _ if value.is_callable() => names::FUNCTION,
            _ if value.is_undefined() => names::UNDEFINED,
            _ if value.as_boolean().is_some() => names::BOOLEAN,
            _ => names::OBJECT,
        }
    }
}

pub(crate) fn prototype_slot(primitive: Kind) -> RealmSlot {
    match primitive {
        Kind::HeapNumber => RealmSlot::NumberPrototype,
        Kind::Symbol => RealmSlot::SymbolPrototype,
        Kind::BigInt => RealmSlot::BigIntPrototype,
        Kind::Oddball => RealmSlot::BooleanPrototype,
        _ => RealmSlot::StringPrototype,
    }
}
