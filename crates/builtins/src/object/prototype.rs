//! `Object.prototype`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Property, PropertyDescriptor, Vm};

use super::set_prototype_or_throw;

fn define_accessor(vm: &mut Vm, args: Args, method: &str, mut wanted: PropertyDescriptor) -> Js<Value> {
    let object = vm.to_object(args.this())?;
    if !args.at(1).is_callable() {
        return vm.type_error(format_args!("Object.prototype.{method}: Expecting function"));
    }
    (wanted.enumerable, wanted.configurable) = (Some(true), Some(true));
    let key = vm.to_property_key(args.at(0))?;
    vm.define_or_throw(object, key, &wanted).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
#[builtin("Object.prototype.__defineGetter__", length = 2)]
fn define_getter(vm: &mut Vm, args: Args) -> Js<Value> {
    define_accessor(vm, args, "__defineGetter__", PropertyDescriptor { get: Some(args.at(1)), ..Default::default() })
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineSetter__>
#[builtin("Object.prototype.__defineSetter__", length = 2)]
fn define_setter(vm: &mut Vm, args: Args) -> Js<Value> {
    define_accessor(vm, args, "__defineSetter__", PropertyDescriptor { set: Some(args.at(1)), ..Default::default() })
}

/// <https://tc39.es/ecma262/#sec-object.prototype.hasownproperty>
#[builtin("Object.prototype.hasOwnProperty", length = 1, intrinsic = HasOwnProperty)]
fn has_own_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let (key, object) = (vm.to_property_key(args.at(0))?, vm.to_object(args.this())?);
    vm.has_own_property(object, key).map(Value::from)
}

/// The getter and the setter of the nearest property with the key.
fn look_up_accessor(vm: &mut Vm, args: Args) -> Js<[Value; 2]> {
    let (mut next, key) = (Some(vm.to_object(args.this())?), vm.to_property_key(args.at(0))?);
    while let Some(object) = next {
        next = match vm.get_own_property(object, key)? {
            Some(Property::Accessor { getter, setter, .. }) => return Ok([getter, setter]),
            Some(Property::Data { .. }) => None,
            None => vm.get_prototype_of(object)?.cast(),
        };
        vm.poll()?;
    }
    Ok([Value::UNDEFINED; 2])
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
#[builtin("Object.prototype.__lookupGetter__", length = 1)]
fn look_up_getter(vm: &mut Vm, args: Args) -> Js<Value> {
    look_up_accessor(vm, args).map(|[getter, _]| getter)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupSetter__>
#[builtin("Object.prototype.__lookupSetter__", length = 1)]
fn look_up_setter(vm: &mut Vm, args: Args) -> Js<Value> {
    look_up_accessor(vm, args).map(|[_, setter]| setter)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
#[builtin("Object.prototype.isPrototypeOf", length = 1)]
fn is_prototype_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(object) = args.at(0).cast() else { return Ok(Value::FALSE) };
    let prototype = vm.to_object(args.this())?;
    vm.has_in_chain(object, prototype.value()).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.propertyisenumerable>
#[builtin("Object.prototype.propertyIsEnumerable", length = 1)]
fn property_is_enumerable(vm: &mut Vm, args: Args) -> Js<Value> {
    let (key, object) = (vm.to_property_key(args.at(0))?, vm.to_object(args.this())?);
    vm.is_enumerable(object, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
#[builtin("Object.prototype.toString", slot = ObjectToString)]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = args.this();
    if this.is_nullish() {
        return Ok(vm.name(if this.is_undefined() { "[object Undefined]" } else { "[object Null]" }).value());
    }
    let is_array = vm.is_array(this)?;
    let holder = this.cast().or_else(|| vm.primitive_prototype(this));
    if !holder.is_some_and(|holder| vm.surely_lacks(holder, names::SYMBOL_TO_STRING_TAG)) {
        let object = vm.to_object(this)?;
        if let Some(tag) = vm.get(object, names::SYMBOL_TO_STRING_TAG)?.cast::<JsString>() {
            return vm.enclose("[object ", tag, "]").map(Value::from);
        }
    }
    let primitive = super::unwrapped(this);
    let text = match this.kind() {
        Kind::Object => names::OBJECT_TAG,
        Kind::Arguments => vm.name("[object Arguments]"),
        Kind::Error => vm.name("[object Error]"),
        Kind::Date => vm.name("[object Date]"),
        Kind::RegExp => vm.name("[object RegExp]"),
        _ if is_array => names::ARRAY_TAG,
        _ if this.is_callable() => names::FUNCTION_TAG,
        _ if primitive.is_string() => names::STRING_TAG,
        _ if primitive.is_number() => names::NUMBER_TAG,
        _ if primitive.as_boolean().is_some() => vm.name("[object Boolean]"),
        _ => names::OBJECT_TAG,
    };
    Ok(text.value())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.valueof>
#[builtin("Object.prototype.valueOf", intrinsic = ObjectValueOf)]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.to_object(args.this()).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-get-object.prototype.__proto__>
#[builtin("get Object.prototype.__proto__")]
fn get_proto(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.this())?;
    vm.get_prototype_of(object)
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
#[builtin("set Object.prototype.__proto__", length = 1)]
fn set_proto(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, prototype) = (args.this(), args.at(0));
    if this.is_nullish() {
        return vm.type_error("set Object.prototype.__proto__ called on null or undefined");
    }
    if let Some(object) = this.cast().filter(|_| prototype.is_object() || prototype == Value::NULL) {
        set_prototype_or_throw(vm, object, prototype)?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tolocalestring>
#[builtin("Object.prototype.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.invoke(args.this(), names::TO_STRING, &[])
}
