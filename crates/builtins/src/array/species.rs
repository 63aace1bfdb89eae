//! Which constructor makes the results of an array's methods.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, Vm};

/// Whether this is an array of the current realm whose species is `Array`, and which `concat` spreads.
#[inline(always)]
pub(super) fn is_pristine(vm: &Vm, value: Value) -> bool {
    let has_first_shape = |array: Array| {
        let kind = array.shape().elements_kind();
        kind.is_fast() && array.shape() == vm.realm().array_shape(kind)
    };
    value.cast().is_some_and(has_first_shape) && vm.is_intact(Protector::ArraySpecies)
}

/// The constructor that ArraySpeciesCreate calls, or `None` where that would make a plain array.
#[inline(always)]
pub(super) fn constructor(vm: &mut Vm, original: Object) -> Js<Option<Value>> {
    if is_pristine(vm, original.value()) { Ok(None) } else { look_up_constructor(vm, original) }
}

fn look_up_constructor(vm: &mut Vm, original: Object) -> Js<Option<Value>> {
    if !vm.is_array(original.value())? {
        return Ok(None);
    }
    let mut found = vm.get(original, names::CONSTRUCTOR)?;
    if found.is_constructor() {
        let realm = vm.function_realm(Object::unchecked(found))?;
        if realm != vm.realm() && found == realm.intrinsic(RealmSlot::ArrayConstructor) {
            return Ok(None);
        }
    }
    if let Some(object) = found.cast::<Object>() {
        found = vm.get(object, names::SYMBOL_SPECIES)?;
        if found == Value::NULL {
            return Ok(None);
        }
    }
    match found {
        _ if found.is_undefined() || found == vm.realm().intrinsic(RealmSlot::ArrayConstructor) => Ok(None),
        _ if found.is_constructor() => Ok(Some(found)),
        _ => vm.type_error("object.constructor[Symbol.species] is not a constructor"),
    }
}

/// A plain array of holes, or what `constructor` makes of the length.
pub(super) fn create(vm: &mut Vm, constructor: Option<Value>, length: u64) -> Js<Object> {
    let Some(constructor) = constructor else { return Ok(*vm.create_array(length)?) };
    let length = vm.integer(length);
    vm.construct(constructor, &[length], constructor)
}

/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
#[runtime(ArraySpeciesCreate)]
fn species_create(vm: &mut Vm, args: Args) -> Js<Value> {
    let (original, length) = (vm.to_object(args.at(0))?, vm.to_length(args.at(1))?);
    let constructor = constructor(vm, original)?;
    Ok(create(vm, constructor, length)?.value())
}
