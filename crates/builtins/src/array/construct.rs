//! The `Array` constructor and its functions.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::like::{define, set_length};

/// <https://tc39.es/ecma262/#sec-array>
#[builtin("Array", length = 1, intrinsic = ArrayConstructor, slot = ArrayConstructor, prototype = ArrayPrototype)]
fn array(vm: &mut Vm, args: Args) -> Js<Value> {
    let prototype = vm.prototype_from_constructor(args.new_target(), RealmSlot::ArrayPrototype)?;
    let array = match args.at(0).as_number().filter(|_| args.len() == 1) {
        Some(length) if f64::from(length as u32) != length => return vm.range_error("Invalid array length"),
        Some(length) => vm.create_array(length as u64)?,
        None => vm.array_of_kind(ElementsKind::PackedSmi, args.from(0)),
    };
    vm.set_new_array_prototype(array, prototype);
    Ok(array.value())
}

/// <https://tc39.es/ecma262/#sec-array.isarray>
#[builtin("Array.isArray", length = 1, intrinsic = ArrayIsArray)]
fn is_array(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.is_array(args.at(0)).map(Value::from)
}

fn is_custom(vm: &Vm, constructor: Value) -> bool {
    constructor.is_constructor() && constructor != vm.realm().intrinsic(RealmSlot::ArrayConstructor)
}

/// What `Array.from` and `Array.of` fill: an instance of their `this` if that is a constructor, or else an array.
pub(super) fn create_with(vm: &mut Vm, constructor: Value, length: Option<u64>) -> Js<Object> {
    if !is_custom(vm, constructor) {
        return Ok(*vm.create_array(length.unwrap_or(0))?);
    }
    let length = length.map(|length| vm.integer(length));
    vm.construct(constructor, length.as_slice(), constructor)
}

/// <https://tc39.es/ecma262/#sec-array.of>
#[builtin("Array.of")]
fn of(vm: &mut Vm, args: Args) -> Js<Value> {
    if !is_custom(vm, args.this()) {
        return Ok(vm.array_of_kind(ElementsKind::PackedSmi, args.from(0)).value());
    }
    let result = create_with(vm, args.this(), Some(args.len() as u64))?;
    (0..).zip(args.from(0)).try_for_each(|(index, item)| define(vm, result, index, item))?;
    set_length(vm, result, args.len() as u64)?;
    Ok(result.value())
}
