//! Conversions between Rust's types and JavaScript's values.

use std::fmt::Display;

use cutaway_layout::{JsString, Value};
use cutaway_vm::{Js, List, Vm};

use crate::Handle;

/// A type that a JavaScript value converts to, as JavaScript would convert it.
pub trait FromJs: sealed::Read {}
impl<T: sealed::Read> FromJs for T {}

/// A type that converts to a JavaScript value. An `Err` is thrown as an `Error` with its text.
pub trait IntoJs: sealed::Write {}
impl<T: sealed::Write> IntoJs for T {}

/// Other crates cannot name these traits, so they never see a bare value.
pub(crate) mod sealed {
    use super::*;

    pub trait Read: Sized {
        fn read(vm: &mut Vm, value: Value) -> Js<Self>;
    }

    pub trait Write {
        fn write(self, vm: &mut Vm) -> Js<Value>;
    }
}

/// A string of any length, or the error for one that is too long.
pub fn checked_string(vm: &mut Vm, text: &str) -> Js<JsString> {
    // No text has more code units than bytes.
    if text.len() > JsString::MAX_LENGTH as usize {
        vm.check_string_length(text.encode_utf16().count() as u64)?;
    }
    Ok(vm.string(text))
}

macro_rules! conversions {
    ($($type:ty: |$vm:pat_param, $value:pat_param| $read:expr, |$own_vm:pat_param, $own:pat_param| $write:expr;)*) => {$(
        impl sealed::Read for $type {
            fn read($vm: &mut Vm, $value: Value) -> Js<Self> {
                $read
            }
        }

        impl sealed::Write for $type {
            fn write(self, $own_vm: &mut Vm) -> Js<Value> {
                let $own = self;
                $write
            }
        }
    )*};
}

conversions! {
    bool: |_, value| Ok(value.is_truthy()), |_, own| Ok(own.into());
    i32: |vm, value| vm.to_int32(value), |vm, own| Ok(vm.number(own));
    u32: |vm, value| vm.to_uint32(value), |vm, own| Ok(vm.number(own));
    f64: |vm, value| vm.to_number(value), |vm, own| Ok(vm.number(own));
    String: |vm, value| Ok(vm.to_string(value)?.to_string()), |vm, own| own.as_str().write(vm);
    Handle: |vm, value| Ok(Handle::new(vm, value)), |vm, own| own.get(vm);
}

impl sealed::Read for () {
    fn read(_: &mut Vm, _: Value) -> Js<()> {
        Ok(())
    }
}

impl sealed::Write for () {
    fn write(self, _: &mut Vm) -> Js<Value> {
        Ok(Value::UNDEFINED)
    }
}

impl sealed::Write for &str {
    fn write(self, vm: &mut Vm) -> Js<Value> {
        checked_string(vm, self).map(JsString::value)
    }
}

/// `undefined` and `null` are `None`.
impl<T: FromJs> sealed::Read for Option<T> {
    fn read(vm: &mut Vm, value: Value) -> Js<Self> {
        (!value.is_nullish()).then(|| T::read(vm, value)).transpose()
    }
}

impl<T: IntoJs> sealed::Write for Option<T> {
    fn write(self, vm: &mut Vm) -> Js<Value> {
        self.map_or(Ok(Value::UNDEFINED), |value| value.write(vm))
    }
}

impl<T: FromJs> sealed::Read for Vec<T> {
    fn read(vm: &mut Vm, value: Value) -> Js<Self> {
        vm.list_from_array_like(value)?.iter().map(|element| T::read(vm, element)).collect()
    }
}

impl<T: IntoJs> sealed::Write for Vec<T> {
    fn write(self, vm: &mut Vm) -> Js<Value> {
        let mut list = List::with_capacity(vm, self.len() as u64)?;
        for element in self {
            let value = element.write(vm)?;
            list.push(vm, value)?;
        }
        Ok(vm.array_from_list(list).value())
    }
}

impl<T: IntoJs, E: Display> sealed::Write for Result<T, E> {
    fn write(self, vm: &mut Vm) -> Js<Value> {
        match self {
            Ok(value) => value.write(vm),
            Err(error) => vm.plain_error(error),
        }
    }
}
