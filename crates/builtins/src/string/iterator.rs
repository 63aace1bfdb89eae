//! Iterating over a string's code points.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::this_string;
use crate::array::iterator::define_kind;
use crate::install::define_tag;

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    define_kind(vm, Kind::StringIterator, RealmSlot::StringIteratorPrototype, RealmSlot::StringIteratorShape);
    Ok(())
}

pub(super) fn finish(vm: &mut Vm) {
    let realm = vm.realm();
    let prototype = realm.object(RealmSlot::StringIteratorPrototype);
    define_tag(vm, prototype, "String Iterator");
    vm.watch(prototype, names::NEXT, Protector::CollectionIteration);
    vm.watch(realm.object(RealmSlot::StringPrototype), names::SYMBOL_ITERATOR, Protector::CollectionIteration);
}

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
#[builtin("String.prototype[@@iterator]", intrinsic = StringIterate)]
fn iterate(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    Ok(vm.create_iterator(RealmSlot::StringIteratorShape, string.value(), Yields::Values).value())
}

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%.next>
#[builtin("%StringIteratorPrototype%.next", intrinsic = StringIteratorNext)]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(iterator) = args.this().cast::<ListIterator>().filter(|this| this.kind() == Kind::StringIterator) else {
        return vm.incompatible_receiver("String Iterator.prototype.next", args.this());
    };
    let start = iterator.position().word() >> 1;
    let Some(string) = iterator.source().cast::<JsString>().filter(|string| start < string.length()) else {
        iterator.set_source(Value::ZERO);
        return Ok(vm.create_iterator_result(Value::UNDEFINED, true).into());
    };
    let character = vm.code_point_string(string, start);
    iterator.set_position(Value::smi((start + character.length()) as i32));
    Ok(vm.create_iterator_result(character.into(), false).into())
}
