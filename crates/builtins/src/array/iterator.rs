//! The iterator of arrays, array-like objects and typed arrays.

use cutaway_layout::*;
use cutaway_macros::{builtin, runtime};
use cutaway_vm::{Args, Form, Js, Vm};

use super::like::ArrayLike;
use crate::buffer::typed;
use crate::install::define_prototype;

#[inline]
pub(crate) fn select(vm: &mut Vm, yields: Yields, key: Value, value: Value) -> Value {
    match yields {
        Yields::Keys => key,
        Yields::Values => value,
        Yields::Entries => vm.array_of_kind(ElementsKind::Packed, [key, value].into_iter()).value(),
    }
}

/// Makes the prototype and the shape of one kind of iterator.
pub(crate) fn define_kind(vm: &mut Vm, kind: Kind, prototype: RealmSlot, shape: RealmSlot) {
    define_prototype(vm, prototype, RealmSlot::IteratorPrototype);
    let root = vm.shape_for(Form::of::<ListIterator>().kind(kind), vm.realm().intrinsic(prototype));
    vm.realm().set_intrinsic(shape, root);
}

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub(crate) fn create(vm: &mut Vm, iterated: Value, yields: Yields) -> Js<Value> {
    let iterated = vm.to_object(iterated)?;
    Ok(vm.create_iterator(RealmSlot::ArrayIteratorShape, iterated.value(), yields).value())
}

#[runtime(CreateArrayIterator)]
fn create_at_index(vm: &mut Vm, args: Args) -> Js<Value> {
    let index = vm.to_length(args.at(1))?;
    values_from(vm, args.at(0), index)
}

pub(crate) fn values_from(vm: &mut Vm, iterated: Value, index: u64) -> Js<Value> {
    let iterator = create(vm, iterated, Yields::Values)?;
    ListIterator::unchecked(iterator).set_position(vm.integer(index));
    Ok(iterator)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.entries>
#[builtin("Array.prototype.entries", intrinsic = ArrayEntries)]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.keys>
#[builtin("Array.prototype.keys", intrinsic = ArrayKeys)]
fn keys(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Keys)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.values>
#[builtin("Array.prototype.values", slot = ArrayValues, intrinsic = ArrayValues)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Values)
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
#[builtin("%ArrayIteratorPrototype%.next", intrinsic = ArrayIteratorNext)]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(iterator) = args.this().cast::<ListIterator>().filter(|this| this.kind() == Kind::ArrayIterator) else {
        return vm.incompatible_receiver("Array Iterator.prototype.next", args.this());
    };
    if let Some(object) = iterator.source().cast::<Object>() {
        let (key, yields) = (iterator.position(), Yields::from_field(iterator.yields()));
        let index = key.as_number().unwrap_or(0.0) as u64;
        let length = match object.kind() {
            Kind::TypedArray => typed::validate(vm, object.value(), "Array Iterator.prototype.next")?.1,
            _ => vm.length_of_array_like(object)?,
        };
        if index < length {
            iterator.set_position(vm.integer(index + 1));
            let value = if yields == Yields::Keys { key } else { ArrayLike { object, length }.get(vm, index)? };
            let item = select(vm, yields, key, value);
            return Ok(vm.create_iterator_result(item, false).value());
        }
        iterator.set_source(Value::ZERO);
    }
    Ok(vm.create_iterator_result(Value::UNDEFINED, true).value())
}
