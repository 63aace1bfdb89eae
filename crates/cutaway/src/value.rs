//! JavaScript values that Rust keeps alive.

use std::fmt;

use cutaway_vm::Handle;

use crate::raw::{self, Js, Kind, Vm};
use crate::{Context, Error, FromJs, IntoJs, Result};

/// What `typeof` tells apart, and `null`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    Undefined,
    Null,
    Boolean,
    Number,
    BigInt,
    String,
    Symbol,
    Object,
    Function,
}

/// Any JavaScript value. It keeps what it names alive, is cheap to clone, and may be stored or dropped on any thread.
///
/// Giving it to an engine other than its own is a `TypeError`. Numbers, booleans, `null` and `undefined` belong to all.
///
/// ```compile_fail,E0308
/// // Only a checked conversion gives a narrower handle.
/// fn call(cx: &mut cutaway::Context, value: cutaway::Value) -> cutaway::Result<()> {
///     cutaway::Function::call(&value, cx, ())
/// }
/// ```
#[derive(Clone, Default)]
pub struct Value(pub(crate) Repr);

#[derive(Clone, Default)]
pub(crate) enum Repr {
    #[default]
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    Rooted(Type, Handle),
    /// An instance of a class holds the value for this handle, which is in its data. See `class::trace`.
    Parked {
        of_type: Type,
        index: u32,
        stamp: u64,
    },
}

impl Value {
    pub const UNDEFINED: Value = Value(Repr::Undefined);
    pub const NULL: Value = Value(Repr::Null);

    #[inline]
    pub(crate) fn wrap(vm: &mut Vm, value: impl Into<raw::Value>) -> Value {
        let value = value.into();
        Value(match value.kind() {
            Kind::HeapNumber => Repr::Number(value.as_number().unwrap_or_default()),
            Kind::Oddball if value == raw::Value::NULL => Repr::Null,
            Kind::Oddball => value.as_boolean().map_or(Repr::Undefined, Repr::Boolean),
            Kind::BigInt => Repr::Rooted(Type::BigInt, vm.create_handle(value)),
            Kind::Symbol => Repr::Rooted(Type::Symbol, vm.create_handle(value)),
            _ if value.is_string() => Repr::Rooted(Type::String, vm.create_handle(value)),
            _ if value.is_callable() => Repr::Rooted(Type::Function, vm.create_handle(value)),
            _ => Repr::Rooted(Type::Object, vm.create_handle(value)),
        })
    }

    /// `None` unless it is this engine's.
    #[inline]
    pub(crate) fn to_raw(&self, vm: &mut Vm) -> Option<raw::Value> {
        match self.0 {
            Repr::Rooted(_, ref handle) => vm.handle_value(handle),
            Repr::Undefined => Some(raw::Value::UNDEFINED),
            Repr::Null => Some(raw::Value::NULL),
            Repr::Boolean(truth) => Some(truth.into()),
            Repr::Number(number) => Some(vm.number(number)),
            Repr::Parked { .. } => None,
        }
    }

    #[inline]
    pub(crate) fn require_raw(&self, vm: &mut Vm) -> Js<raw::Value> {
        self.to_raw(vm).map_or_else(|| self.misuse().throw(vm), Ok)
    }

    /// For a narrower handle, which is known to hold a `T`.
    #[inline]
    pub(crate) fn require_as<T: raw::HeapType>(&self, vm: &mut Vm) -> Js<T> {
        self.require_raw(vm).map(T::unchecked)
    }

    /// Why [`Value::to_raw`] gave nothing.
    #[cold]
    pub(crate) fn misuse(&self) -> Error {
        Error::type_error(match self.0 {
            Repr::Parked { .. } => "The handle has left the instance that traced it",
            _ => "The handle belongs to another engine",
        })
    }

    pub fn type_of(&self) -> Type {
        match self.0 {
            Repr::Undefined => Type::Undefined,
            Repr::Null => Type::Null,
            Repr::Boolean(_) => Type::Boolean,
            Repr::Number(_) => Type::Number,
            Repr::Rooted(of_type, _) | Repr::Parked { of_type, .. } => of_type,
        }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.0, Repr::Undefined)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
    }

    /// Functions are objects too.
    pub fn is_object(&self) -> bool {
        matches!(self.type_of(), Type::Object | Type::Function)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Repr::Boolean(truth) = self.0 { Some(truth) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Repr::Number(number) = self.0 { Some(number) } else { None }
    }

    /// Converts it to a Rust type or a narrower handle.
    pub fn to<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.convert(self)
    }

    /// `Object.is`.
    pub fn is_same(&self, cx: &mut Context, other: &Value) -> Result<bool> {
        cx.run(|vm| {
            let (own, other) = (self.require_raw(vm)?, other.require_raw(vm)?);
            Ok(vm.same_value(own, other))
        })
    }

    /// `instanceof`.
    pub fn is_instance_of(&self, cx: &mut Context, constructor: &Value) -> Result<bool> {
        cx.run(|vm| {
            let (own, constructor) = (self.require_raw(vm)?, constructor.require_raw(vm)?);
            vm.instance_of(own, constructor)
        })
    }

    /// `Array.isArray`.
    pub fn is_array(&self, cx: &mut Context) -> Result<bool> {
        cx.run(|vm| self.require_raw(vm).and_then(|own| vm.is_array(own)))
    }

    /// A short text, as in error messages. It runs no JavaScript. For a full one, see [`Inspect`](crate::Inspect).
    pub fn describe(&self, cx: &mut Context) -> Result<String> {
        cx.run(|vm| self.require_raw(vm).map(|own| vm.describe(own)))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Repr::Boolean(truth) => truth.fmt(f),
            Repr::Number(number) => number.fmt(f),
            _ => self.type_of().fmt(f),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value(Repr::Boolean(truth))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value(Repr::Number(number))
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Value {
        f64::from(number).into()
    }
}

impl FromJs for Value {
    fn from_js(_: &mut Context, value: Value) -> Result<Value> {
        Ok(value)
    }
}

impl IntoJs for &Value {
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(self.clone())
    }

    #[inline]
    fn write(self, vm: &mut Vm) -> Js<raw::Value> {
        self.require_raw(vm)
    }
}

impl IntoJs for Value {
    fn into_js(self, _: &mut Context) -> Result<Value> {
        Ok(self)
    }
}

/// The traits of a narrower handle. Its first field is the wider one, and a second may be a marker.
macro_rules! handle {
    (
        [$($generics:tt)*] $type:ty: $parent:ty $(, $marker:ident)?;
        $expected:expr, |$vm:pat_param, $value:ident| $test:expr
    ) => {
        impl<$($generics)*> $type {
            /// The value has passed the test.
            #[inline]
            pub(crate) fn wrap(vm: &mut $crate::raw::Vm, value: impl Into<$crate::raw::Value>) -> Self {
                Self(<$parent>::wrap(vm, value) $(, $marker)?)
            }
        }

        impl<$($generics)*> $crate::FromJs for $type {
            $crate::convert::reads!(|vm, value| {
                let ($vm, $value) = (&*vm, value);
                if $test { Ok(Self::wrap(vm, value)) } else { $crate::convert::mismatch(vm, $expected, value) }
            });
        }

        impl<$($generics)*> $crate::IntoJs for &$type {
            $crate::convert::writes!(|self, vm| self.require_raw(vm));
        }

        impl<$($generics)*> $crate::IntoJs for $type {
            $crate::convert::writes!(|self, vm| self.require_raw(vm));
        }

        impl<$($generics)*> std::ops::Deref for $type {
            type Target = $parent;

            #[inline]
            fn deref(&self) -> &$parent {
                &self.0
            }
        }

        impl<$($generics)*> From<$type> for $crate::Value {
            fn from(handle: $type) -> $crate::Value {
                handle.0.into()
            }
        }

        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                Self(self.0.clone() $(, $marker)?)
            }
        }

        impl<$($generics)*> std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<$($generics)*> $crate::Trace for $type {
            fn trace(&mut self, tracer: &mut $crate::Tracer) {
                self.0.trace(tracer);
            }
        }
    };
}
pub(crate) use handle;

/// A string that stays in the engine. Unlike a `String`, it costs no copy and keeps lone surrogates.
pub struct JsString(Value);

handle!([] JsString: Value; "a string", |_, value| value.is_string());

impl JsString {
    pub fn new(cx: &mut Context, text: &str) -> Result<JsString> {
        cx.convert(text)
    }

    pub fn from_utf16(cx: &mut Context, units: &[u16]) -> Result<JsString> {
        cx.run(|vm| {
            vm.check_string_length(units.len() as u64)?;
            vm.reserve(size_of_val(units))?;
            let string = vm.string_from_units(raw::Units::Utf16(units));
            Ok(JsString::wrap(vm, string))
        })
    }

    pub fn to_utf16(&self, cx: &mut Context) -> Result<Vec<u16>> {
        cx.run(|vm| self.require_as(vm).map(|string| vm.flatten(string).units().iter().collect()))
    }

    /// In UTF-16 code units.
    pub fn length(&self, cx: &mut Context) -> Result<u32> {
        cx.run(|vm| self.require_as(vm).map(raw::JsString::length))
    }
}
