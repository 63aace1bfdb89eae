//! The iterator of arrays, array-like objects and typed arrays.

use cutaway_layout::*;
use cutaway_macros::{builtin, runtime};
use cutaway_vm::{Args, Form, Js, Vm};

use super::like::ArrayLike;
use crate::buffer::typed;

/// What an iterator yields for each element or entry.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    #[inline]
    pub fn from_field(field: i32) -> Yields {
        [Yields::Keys, Yields::Values, Yields::Entries][field as usize]
    }

    #[inline]
    pub fn select(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => vm.array_of_kind(ElementsKind::Packed, [key, value].into_iter()).value(),
        }
    }
}

heap_objects! {
    struct ArrayIterator: Object = ArrayIterator {
        /// `None` once it is exhausted.
        iterated: Option<Object>,
        yields: i32,
        next_index: u64,
    }
}

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub(crate) fn create(vm: &mut Vm, iterated: Value, yields: Yields) -> Js<Value> {
    let iterated = vm.to_object(iterated)?;
    let iterator: ArrayIterator = vm.create_builtin(Form::of::<ArrayIterator>(), RealmSlot::ArrayIteratorPrototype);
    iterator.set_iterated(Some(iterated));
    iterator.set_yields(yields as i32);
    Ok(iterator.value())
}

#[runtime(CreateArrayIterator)]
fn create_at_index(vm: &mut Vm, args: Args) -> Js<Value> {
    let index = vm.to_length(args.at(1))?;
    values_from(vm, args.at(0), index)
}

pub(crate) fn values_from(vm: &mut Vm, iterated: Value, index: u64) -> Js<Value> {
    let iterator = create(vm, iterated, Yields::Values)?;
    ArrayIterator::unchecked(iterator).set_next_index(index);
    Ok(iterator)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.entries>
#[builtin("Array.prototype.entries")]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.keys>
#[builtin("Array.prototype.keys")]
fn keys(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Keys)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.values>
#[builtin("Array.prototype.values", slot = ArrayValues)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    create(vm, args.this(), Yields::Values)
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
#[builtin("%ArrayIteratorPrototype%.next")]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(iterator) = args.this().cast::<ArrayIterator>() else {
        return vm.incompatible_receiver("Array Iterator.prototype.next", args.this());
    };
    if let Some(object) = iterator.iterated() {
        let (index, yields) = (iterator.next_index(), Yields::from_field(iterator.yields()));
        let length = match object.kind() {
            Kind::TypedArray => typed::validate(vm, object.value(), "Array Iterator.prototype.next")?.1,
            _ => vm.length_of_array_like(object)?,
        };
        if index < length {
            iterator.set_next_index(index + 1);
            let key = vm.integer(index);
            let value = if yields == Yields::Keys { key } else { ArrayLike { object, length }.get(vm, index)? };
            let item = yields.select(vm, key, value);
            return Ok(vm.create_iterator_result(item, false).value());
        }
        iterator.set_iterated(None);
    }
    Ok(vm.create_iterator_result(Value::UNDEFINED, true).value())
}
