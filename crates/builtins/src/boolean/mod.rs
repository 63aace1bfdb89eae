//! `Boolean` and its prototype.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use crate::object::this_primitive;

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
#[builtin("Boolean", length = 1, prototype = BooleanPrototype, intrinsic = BooleanConstructor)]
fn boolean(vm: &mut Vm, args: Args) -> Js<Value> {
    let value = args.at(0).is_truthy().into();
    if args.new_target().is_undefined() {
        return Ok(value);
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), RealmSlot::BooleanPrototype)?;
    Ok(vm.create_wrapper(value, prototype).value())
}

fn this_boolean(vm: &mut Vm, args: Args) -> Js<Value> {
    this_primitive(vm, args, "Boolean", |value| value.as_boolean().map(Value::from))
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.tostring>
#[builtin("Boolean.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    this_boolean(vm, args).map(|value| Oddball::unchecked(value).text().value())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.valueof>
#[builtin("Boolean.prototype.valueOf")]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    this_boolean(vm, args)
}
