//! Conversions between Rust's types and JavaScript's values.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use cutaway_vm::Key;

use crate::raw::{self, BigInt, Js, Kind, List, Units, Vm};
use crate::{Context, Error, Result, Value};

/// A type that a JavaScript value converts to. A value of another type is a `TypeError`; see [`Coerced`] for leniency.
///
/// | Rust | JavaScript |
/// |---|---|
/// | `bool`, `f32`, `f64` | a boolean, a number |
/// | integers | a whole number or a BigInt that fits, or else a `RangeError` |
/// | `String` | a string; a lone surrogate becomes U+FFFD |
/// | `Option<T>` | `undefined` or `null`, or a `T` |
/// | `Vec<T>` | an array or a typed array |
/// | `HashMap<String, T>`, `BTreeMap<String, T>` | an object's own enumerable properties |
/// | `()` | anything, ignored |
pub trait FromJs: Sized {
    fn from_js(cx: &mut Context, value: Value) -> Result<Self>;

    /// Whether a parameter of this type is left out of its function's `length`.
    #[doc(hidden)]
    const IS_OPTIONAL: bool = false;

    /// The way that takes no handle. Other crates cannot name its types.
    #[doc(hidden)]
    #[inline]
    fn read(vm: &mut Vm, value: raw::Value) -> Js<Self> {
        vm.check_stack()?;
        let value = Value::wrap(vm, value);
        Self::from_js(Context::of(vm), value).or_else(|error| error.throw(vm))
    }
}

/// A type that converts to a JavaScript value: those of [`FromJs`], `&str`, slices, and every [`Class`](crate::Class).
///
/// `None` and `()` are `undefined`, and an integer of 2⁵³ or more is a BigInt. An `Err` is thrown: an [`Error`] as
/// what it stands for, and any other as an `Error` with its text.
pub trait IntoJs: Sized {
    fn into_js(self, cx: &mut Context) -> Result<Value>;

    /// The way that makes no handle. Other crates cannot name its types.
    #[doc(hidden)]
    #[inline]
    fn write(self, vm: &mut Vm) -> Js<raw::Value> {
        self.into_js(Context::of(vm)).or_else(|error| error.throw(vm))?.require_raw(vm)
    }

    #[doc(hidden)]
    #[inline]
    fn write_key(self, vm: &mut Vm) -> Js<Key> {
        self.write(vm).and_then(|key| vm.to_property_key(key))
    }
}

/// The methods of [`FromJs`], from the one that takes no handle.
macro_rules! reads {
    (|$vm:pat_param, $value:pat_param| $body:expr) => {
        fn from_js(cx: &mut $crate::Context, value: $crate::Value) -> $crate::Result<Self> {
            cx.convert(value)
        }

        #[inline]
        fn read($vm: &mut $crate::raw::Vm, $value: $crate::raw::Value) -> $crate::raw::Js<Self> {
            $body
        }
    };
}

/// The methods of [`IntoJs`], from the one that makes no handle.
macro_rules! writes {
    (|$self:ident, $vm:pat_param| $body:expr) => {
        fn into_js(self, cx: &mut $crate::Context) -> $crate::Result<$crate::Value> {
            cx.convert(self)
        }

        #[inline]
        fn write($self, $vm: &mut $crate::raw::Vm) -> $crate::raw::Js<$crate::raw::Value> {
            $body
        }
    };
}
pub(crate) use {reads, writes};

#[cold]
pub(crate) fn mismatch<T>(vm: &mut Vm, expected: impl std::fmt::Display, value: raw::Value) -> Js<T> {
    let found = if value.is_callable() { "a function".to_owned() } else { vm.describe_quoted(value) };
    vm.type_error(format_args!("Expected {expected}, but got {found}"))
}

/// A string of any length, or the error for one that is too long.
#[inline]
pub(crate) fn checked_string(vm: &mut Vm, text: &str) -> Js<raw::JsString> {
    // No text has more code units than bytes.
    if text.len() > raw::JsString::MAX_LENGTH as usize {
        vm.check_string_length(text.encode_utf16().count() as u64)?;
    }
    vm.reserve(text.len())?;
    Ok(vm.string(text))
}

/// Lone surrogates become U+FFFD.
#[inline]
pub(crate) fn to_utf8(units: Units<'_>) -> std::borrow::Cow<'_, str> {
    count_bytes(units.len());
    match units {
        Units::Latin1(bytes) => encoding_rs::mem::decode_latin1(bytes),
        Units::Utf16(units) => {
            let mut text = "\0".repeat(units.len() * 3);
            let length = encoding_rs::mem::convert_utf16_to_str(units, &mut text);
            text.truncate(length);
            text.shrink_to_fit();
            text.into()
        }
    }
}

thread_local! {
    /// The bytes of Rust's heap that this thread's conversions have taken. Those that hold others look at its growth.
    static CONVERTED_BYTES: Cell<usize> = const { Cell::new(0) };
}

#[inline]
pub(crate) fn count_bytes(bytes: usize) {
    CONVERTED_BYTES.set(CONVERTED_BYTES.get().wrapping_add(bytes));
}

/// Keeps a conversion within the heap limit. A small value can stand for a huge one, by holding a part many times.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    counted_before: usize,
}

impl Allowance {
    pub fn start() -> Allowance {
        Allowance { counted_before: CONVERTED_BYTES.get() }
    }

    #[inline]
    pub fn spend(self, vm: &mut Vm, bytes: usize) -> Js<()> {
        count_bytes(bytes);
        self.check(vm)
    }

    /// Fails if too much has been counted since the start. It also polls.
    #[inline]
    pub fn check(self, vm: &mut Vm) -> Js<()> {
        if CONVERTED_BYTES.get().wrapping_sub(self.counted_before) > vm.heap.limit() {
            return vm.range_error("The value is too large to convert");
        }
        vm.poll()
    }

    fn read<T: FromJs>(self, vm: &mut Vm, value: raw::Value) -> Js<T> {
        self.spend(vm, size_of::<T>()).and_then(|()| T::read(vm, value))
    }
}

pub(crate) fn read_all<T: FromJs>(vm: &mut Vm, values: impl Iterator<Item = raw::Value>) -> Js<Vec<T>> {
    let allowance = Allowance::start();
    values.map(|value| allowance.read(vm, value)).collect()
}

pub(crate) fn write_all(vm: &mut Vm, items: impl ExactSizeIterator<Item: IntoJs>) -> Js<List> {
    let mut list = List::with_capacity(vm, items.len() as u64)?;
    for item in items {
        let value = item.write(vm)?;
        list.push(vm, value)?;
    }
    Ok(list)
}

/// A whole number or a BigInt, if it fits.
pub(crate) fn wide_integer(value: raw::Value) -> Option<i128> {
    let Some(big) = value.cast::<BigInt>() else {
        return value.as_number().filter(|number| number.fract() == 0.0 && number.abs() < 1e38).map(|n| n as i128);
    };
    let magnitude = magnitude(big)?;
    if big.is_negative() { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// Its absolute value, if that fits.
pub(crate) fn magnitude(big: BigInt) -> Option<u128> {
    (big.length() <= 2).then(|| big.digits().zip([0, 64]).map(|(digit, shift)| u128::from(digit) << shift).sum())
}

#[inline(never)]
fn read_integer<T: TryFrom<i128>>(vm: &mut Vm, value: raw::Value) -> Js<T> {
    match wide_integer(value).and_then(|integer| integer.try_into().ok()) {
        Some(integer) => Ok(integer),
        None if matches!(value.kind(), Kind::HeapNumber | Kind::BigInt) => {
            let text = vm.describe(value);
            vm.range_error(format_args!("{text} does not fit {}", std::any::type_name::<T>()))
        }
        None => mismatch(vm, "an integer", value),
    }
}

#[inline(never)]
fn write_integer(vm: &mut Vm, integer: i128) -> raw::Value {
    match integer.unsigned_abs() <= cutaway_vm::MAX_SAFE_INTEGER as u128 {
        true => vm.number(integer as i64 as f64),
        false => vm.bigint_from_i128(integer).value(),
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl FromJs for $type {
            reads!(|vm, value| {
                value.as_smi().and_then(|smi| Self::try_from(smi).ok()).map_or_else(|| read_integer(vm, value), Ok)
            });
        }

        impl IntoJs for $type {
            writes!(|self, vm| Ok(raw::Value::try_smi(self).unwrap_or_else(|| write_integer(vm, self as i128))));
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

impl FromJs for f64 {
    reads!(|vm, value| value.as_number().map_or_else(|| mismatch(vm, "a number", value), Ok));
}

impl IntoJs for f64 {
    writes!(|self, vm| Ok(vm.number(self)));
}

impl FromJs for f32 {
    reads!(|vm, value| f64::read(vm, value).map(|number| number as f32));
}

impl IntoJs for f32 {
    writes!(|self, vm| Ok(vm.number(self)));
}

impl FromJs for bool {
    reads!(|vm, value| value.as_boolean().map_or_else(|| mismatch(vm, "a boolean", value), Ok));
}

impl IntoJs for bool {
    writes!(|self, _| Ok(self.into()));
}

impl FromJs for () {
    reads!(|_, _| Ok(()));
}

impl IntoJs for () {
    writes!(|self, _| Ok(raw::Value::UNDEFINED));
}

impl FromJs for String {
    reads!(|vm, value| match value.cast() {
        Some(string) => Ok(to_utf8(vm.flatten(string).units()).into_owned()),
        None => mismatch(vm, "a string", value),
    });
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        impl IntoJs for $type {
            writes!(|self, vm| checked_string(vm, &self).map(raw::JsString::value));

            #[inline]
            fn write_key(self, vm: &mut Vm) -> Js<Key> {
                vm.check_string_length(self.len() as u64).map(|_| vm.key(&self))
            }
        }
    )*};
}

texts!(&str, &String, String);

impl<T: FromJs> FromJs for Option<T> {
    const IS_OPTIONAL: bool = true;

    reads!(|vm, value| (!value.is_nullish()).then(|| T::read(vm, value)).transpose());
}

impl<T: IntoJs> IntoJs for Option<T> {
    writes!(|self, vm| self.map_or(Ok(raw::Value::UNDEFINED), |value| value.write(vm)));
}

impl<T: IntoJs, E: Into<Box<dyn std::error::Error + Send + Sync>>> IntoJs for Result<T, E> {
    writes!(|self, vm| self.or_else(|error| Error::from_foreign(error).throw(vm))?.write(vm));
}

impl<T: FromJs> FromJs for Vec<T> {
    reads!(|vm, value| {
        if value.kind() != Kind::TypedArray && !vm.is_array(value)? {
            return mismatch(vm, "an array", value);
        }
        vm.list_from_array_like(value).and_then(|list| read_all(vm, list.iter()))
    });
}

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty, |$self:ident| $items:expr;)*) => {$(
        impl<$($generics)*> IntoJs for $type {
            writes!(|$self, vm| write_all(vm, $items).map(|list| vm.array_from_list(list).value()));
        }
    )*};
}

sequences! {
    [T: IntoJs] Vec<T>, |self| self.into_iter();
    [T: IntoJs, const N: usize] [T; N], |self| self.into_iter();
    [T: IntoJs + Clone] &[T], |self| self.iter().cloned();
}

fn read_entries<T: FromJs, Map: Default + Extend<(String, T)>>(vm: &mut Vm, value: raw::Value) -> Js<Map> {
    let Some(object) = value.cast() else { return mismatch(vm, "an object", value) };
    let (mut map, allowance) = (Map::default(), Allowance::start());
    for name in vm.enumerable_keys(object)?.iter() {
        let value = vm.to_property_key(name).and_then(|key| vm.get(object, key))?;
        map.extend([(allowance.read(vm, name)?, allowance.read(vm, value)?)]);
    }
    Ok(map)
}

fn write_entries(vm: &mut Vm, entries: impl IntoIterator<Item = (impl IntoJs, impl IntoJs)>) -> Js<raw::Value> {
    let object = vm.create_object();
    for (key, value) in entries {
        let (key, value) = (key.write_key(vm)?, value.write(vm)?);
        vm.create_data_property(object, key, value)?;
    }
    Ok(object.value())
}

macro_rules! maps {
    ($($map:ident $([$hasher:ident])?),*) => {$(
        impl<T: FromJs $(, $hasher: BuildHasher + Default)?> FromJs for $map<String, T $(, $hasher)?> {
            reads!(|vm, value| read_entries(vm, value));
        }

        impl<K: IntoJs, T: IntoJs $(, $hasher)?> IntoJs for $map<K, T $(, $hasher)?> {
            writes!(|self, vm| write_entries(vm, self));
        }
    )*};
}

maps!(HashMap[S], BTreeMap);

/// Any value, converted as JavaScript would: `Coerced<String>` of `12` is `"12"`. That may call its `toString`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Coerced<T>(pub T);

macro_rules! coercions {
    ($($type:ty: |$vm:pat_param, $value:pat_param| $convert:expr;)*) => {$(
        impl FromJs for Coerced<$type> {
            reads!(|$vm, $value| $convert.map(Coerced));
        }
    )*};
}

coercions! {
    bool: |_, value| Ok(value.is_truthy());
    i32: |vm, value| vm.to_int32(value);
    u32: |vm, value| vm.to_uint32(value);
    f64: |vm, value| vm.to_number(value);
    String: |vm, value| vm.to_string(value).and_then(|string| String::read(vm, string.value()));
    crate::JsString: |vm, value| vm.to_string(value).map(|string| crate::JsString::wrap(vm, string));
    crate::Promise: |vm, value| {
        raw::builtins::promise::Promise::from_value(vm, value).map(|promise| crate::Promise::wrap(vm, promise))
    };
}
