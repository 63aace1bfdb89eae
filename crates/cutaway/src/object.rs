//! Objects and arrays.

use cutaway_vm::{Integrity, Key, Property, PropertyDescriptor};

use crate::convert::read_all;
use crate::raw::{self, Js, Vm, names};
use crate::value::handle;
use crate::{Arguments, Attributes, Context, FromJs, Function, IntoJs, Result, Value};

/// Any object. Its methods do what the operators do, so they may run getters, setters and a proxy's traps.
///
/// A key is a string, a number or a symbol.
pub struct Object(Value);

handle!([] Object: Value; "an object", |_, value| value.is_object());

impl Object {
    /// `{}`.
    pub fn new(cx: &mut Context) -> Result<Object> {
        cx.run(|vm| {
            let object = vm.create_object();
            Ok(Object::wrap(vm, object))
        })
    }

    #[inline]
    fn at<T>(
        &self,
        cx: &mut Context,
        key: impl IntoJs,
        work: impl FnOnce(&mut Vm, raw::Object, Key) -> Js<T>,
    ) -> Result<T> {
        cx.run(|vm| {
            let (object, key) = (self.require_as(vm)?, key.write_key(vm)?);
            work(vm, object, key)
        })
    }

    pub fn get<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs) -> Result<T> {
        self.at(cx, key, |vm, object, key| vm.get(object, key).and_then(|value| T::read(vm, value)))
    }

    /// The value of a data property, own or inherited, found without running any JavaScript.
    pub fn peek(&self, cx: &mut Context, key: impl IntoJs) -> Result<Option<Value>> {
        // A module's binding that is not initialized holds the hole.
        let find = |vm: &mut Vm, object, key| vm.peek(object, key).filter(|value| !value.is_hole());
        self.at(cx, key, |vm, object, key| Ok(find(vm, object, key).map(|value| Value::wrap(vm, value))))
    }

    /// Assigns as strict code does, so a read-only property is an error.
    pub fn set(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        self.at(cx, key, |vm, object, key| value.write(vm).and_then(|value| vm.set(object, key, value)))
    }

    /// `key in object`.
    pub fn has(&self, cx: &mut Context, key: impl IntoJs) -> Result<bool> {
        self.at(cx, key, Vm::has_property)
    }

    pub fn delete(&self, cx: &mut Context, key: impl IntoJs) -> Result<()> {
        self.at(cx, key, Vm::delete_or_throw)
    }

    /// `Object.defineProperty`, for a value.
    pub fn define(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs, attributes: Attributes) -> Result<()> {
        self.at(cx, key, |vm, object, key| {
            let descriptor = PropertyDescriptor::data(value.write(vm)?, attributes);
            vm.define_or_throw(object, key, &descriptor)
        })
    }

    /// `Object.defineProperty`, for an accessor that is configurable and not enumerable.
    pub fn define_accessor(
        &self,
        cx: &mut Context,
        key: impl IntoJs,
        getter: &Function,
        setter: Option<&Function>,
    ) -> Result<()> {
        self.at(cx, key, |vm, object, key| {
            let (getter, setter, attributes) = (getter.write(vm)?, setter.write(vm)?, Attributes::CONFIGURABLE);
            vm.define_or_throw(object, key, &Property::Accessor { getter, setter, attributes }.into())
        })
    }

    /// Gives it the `Symbol.toStringTag` by which it prints as `[object tag]`.
    pub fn define_tag(&self, cx: &mut Context, tag: &str) -> Result<()> {
        let key = cx.run(|vm| Ok(Value::wrap(vm, names::SYMBOL_TO_STRING_TAG)))?;
        self.define(cx, key, tag, Attributes::CONFIGURABLE)
    }

    /// `object[key](...arguments)`.
    pub fn call_method<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs, arguments: impl Arguments) -> Result<T> {
        self.at(cx, key, |vm, object, key| {
            let method = vm.get(object, key)?;
            if !method.is_callable() {
                return vm.type_error(format_args!("{key} is not a function"));
            }
            arguments.pass(vm, method, Some(object.value())).and_then(|result| T::read(vm, result))
        })
    }

    /// `Object.keys`.
    pub fn keys(&self, cx: &mut Context) -> Result<Vec<String>> {
        cx.run(|vm| {
            let object = self.require_as(vm)?;
            vm.enumerable_keys(object).and_then(|keys| read_all(vm, keys.iter()))
        })
    }

    /// `Object.freeze`.
    pub fn freeze(&self, cx: &mut Context) -> Result<()> {
        cx.run(|vm| match self.require_as(vm).and_then(|object| vm.set_integrity(object, Integrity::Frozen))? {
            true => Ok(()),
            false => vm.type_error("Cannot freeze"),
        })
    }
}

/// An array. Read and write its elements with the methods of [`Object`], or convert it to a `Vec`.
pub struct Array(Object);

handle!([] Array: Object; "an array", |_, value| value.is::<raw::Array>());

impl Array {
    /// `[]`.
    pub fn new(cx: &mut Context) -> Result<Array> {
        cx.convert([(); 0])
    }

    pub fn length(&self, cx: &mut Context) -> Result<u32> {
        cx.run(|vm| self.require_as(vm).map(raw::Array::length))
    }

    pub fn push(&self, cx: &mut Context, value: impl IntoJs) -> Result<()> {
        cx.run(|vm| {
            let (array, value) = (self.require_as::<raw::Array>(vm)?, value.write(vm)?);
            let key = vm.index_key(array.length().into());
            vm.create_data_property(*array, key, value)
        })
    }
}
