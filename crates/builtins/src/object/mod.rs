//! `Object` and its prototype, and the checks of objects and wrappers that other chapters share.

mod constructor;
mod integrity;
mod prototype;

use cutaway_layout::*;
use cutaway_vm::{Args, Js, Vm};

/// Throws unless the first argument of `method` is an object.
#[inline]
pub(crate) fn require_object(vm: &mut Vm, value: Value, method: &str) -> Js<Object> {
    value.cast().map_or_else(|| vm.type_error(format_args!("{method} called on non-object")), Ok)
}

/// Throws unless the value is an object or `null`.
#[inline]
pub(crate) fn require_prototype(vm: &mut Vm, value: Value) -> Js<Value> {
    if value.is_object() || value == Value::NULL {
        return Ok(value);
    }
    let text = vm.describe(value);
    vm.type_error(format_args!("Object prototype may only be an Object or null: {text}"))
}

/// The descriptor of an own property as an object, or `undefined`.
pub(crate) fn describe_own_property(vm: &mut Vm, object: Object, key: Value) -> Js<Value> {
    let key = vm.to_property_key(key)?;
    let property = vm.get_own_property(object, key)?;
    Ok(property.map_or(Value::UNDEFINED, |property| vm.descriptor_to_object(&property.into()).value()))
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Value) -> Js<()> {
    if vm.set_prototype_of(object, prototype)? {
        return Ok(());
    }
    let (shape, text) = (object.shape(), vm.describe(object.value()));
    if object.is::<Proxy>() {
        vm.type_error("'setPrototypeOf' on proxy: trap returned falsish")
    } else if shape.has(ShapeFlags::IMMUTABLE_PROTOTYPE) {
        vm.type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set")
    } else if shape.has(ShapeFlags::NOT_EXTENSIBLE) {
        vm.type_error(format_args!("{text} is not extensible"))
    } else {
        vm.type_error("Cyclic __proto__ value")
    }
}

/// The boolean, number, string, symbol or big integer that a value is or wraps.
#[inline]
pub(crate) fn unwrapped(value: Value) -> Value {
    value.cast().map_or(value, Wrapper::primitive)
}

/// ThisStringValue, ThisNumberValue and their like: the primitive of a method's `this`, which may be wrapped.
#[inline]
pub(crate) fn this_primitive<T>(vm: &mut Vm, args: Args, class: &str, read: impl Fn(Value) -> Option<T>) -> Js<T> {
    read(unwrapped(args.this())).map(Ok).unwrap_or_else(|| {
        let name = args.callee().shared().name();
        vm.type_error(format_args!("{class}.prototype.{name} requires that 'this' be a {class}"))
    })
}
