//! Iterating over a string's code points.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, Vm};

use super::{code_point_at, this_string};
use crate::install::{define_prototype, define_tag};

heap_objects! {
    struct StringIterator: Object = StringIterator { string: JsString, position: i32 }
}

pub(super) fn prepare(vm: &mut Vm) {
    define_prototype(vm, RealmSlot::StringIteratorPrototype, RealmSlot::IteratorPrototype);
}

pub(super) fn finish(vm: &mut Vm) {
    let realm = vm.realm();
    let prototype = realm.object(RealmSlot::StringIteratorPrototype);
    define_tag(vm, prototype, "String Iterator");
    let shape = vm.shape_for(Form::of::<StringIterator>(), prototype.value());
    realm.set_intrinsic(RealmSlot::StringIteratorShape, shape);
    vm.watch(prototype, names::NEXT, Protector::CollectionIteration);
    vm.watch(realm.object(RealmSlot::StringPrototype), names::SYMBOL_ITERATOR, Protector::CollectionIteration);
}

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
#[builtin("String.prototype[@@iterator]")]
fn iterate(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let iterator: StringIterator = vm.create(vm.realm().shape_at(RealmSlot::StringIteratorShape));
    iterator.set_string(string);
    Ok(iterator.into())
}

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%.next>
#[builtin("%StringIteratorPrototype%.next")]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(iterator) = args.this().cast::<StringIterator>() else {
        return vm.incompatible_receiver("String Iterator.prototype.next", args.this());
    };
    let (flat, start) = (vm.flatten(iterator.string()), iterator.position() as usize);
    if start == flat.units().len() {
        return Ok(vm.create_iterator_result(Value::UNDEFINED, true).into());
    }
    let end = code_point_at(flat.units(), start).1;
    iterator.set_position(end as i32);
    let character = vm.string_from_units(flat.units().slice(start..end));
    Ok(vm.create_iterator_result(character.into(), false).into())
}
