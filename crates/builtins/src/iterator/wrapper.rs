//! `Iterator.from`, and the object that it puts around an iterator which lacks the usual methods.

use cutaway_layout::*;
use cutaway_macros::{builtin, native};
use cutaway_vm::{Args, Form, Js, Vm};

use crate::iteration::IteratorRecord;

heap_objects! {
    struct IteratorWrapper: Object = IteratorWrapper { iterator: Value, next: Value }
}

/// GetIteratorFlattenable, up to where it reads `next`.
pub(super) fn flattenable(vm: &mut Vm, value: Value, accepts_strings: bool) -> Js<Object> {
    let is_accepted = value.is_object() || (accepts_strings && value.is_string());
    let method = if is_accepted { vm.get_method(value, names::SYMBOL_ITERATOR)? } else { None };
    let iterator = method.map_or(Ok(value), |method| vm.call(method, value, &[]))?;
    iterator.cast().map(Ok).unwrap_or_else(|| {
        let text = vm.describe_quoted(iterator);
        vm.type_error(format_args!("{text} is not an iterator object"))
    })
}

#[native("FlattenableIterator")]
fn flattenable_native(vm: &mut Vm, args: Args) -> Js<Value> {
    flattenable(vm, args.at(0), false).map(Object::value)
}

/// <https://tc39.es/ecma262/#sec-iterator.from>
#[builtin("Iterator.from", length = 1)]
fn from(vm: &mut Vm, args: Args) -> Js<Value> {
    let iterator = flattenable(vm, args.at(0), true)?;
    let record = IteratorRecord::direct(vm, iterator)?;
    if vm.has_in_chain(iterator, vm.realm().intrinsic(RealmSlot::IteratorPrototype))? {
        return Ok(iterator.value());
    }
    let wrapper: IteratorWrapper =
        vm.create_builtin(Form::of::<IteratorWrapper>(), RealmSlot::IteratorWrapperPrototype);
    wrapper.set_iterator(iterator.value());
    wrapper.set_next(record.next);
    Ok(wrapper.value())
}

fn receiver(vm: &mut Vm, this: Value, method: &str) -> Js<IteratorWrapper> {
    this.cast().map_or_else(|| vm.incompatible_receiver(method, this), Ok)
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.next>
#[builtin("%IteratorWrapperPrototype%.next")]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let wrapper = receiver(vm, args.this(), "%WrapForValidIteratorPrototype%.next")?;
    vm.call(wrapper.next(), wrapper.iterator(), &[])
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.return>
#[builtin("%IteratorWrapperPrototype%.return")]
fn leave(vm: &mut Vm, args: Args) -> Js<Value> {
    let iterator = receiver(vm, args.this(), "%WrapForValidIteratorPrototype%.return")?.iterator();
    match vm.get_method(iterator, names::RETURN)? {
        Some(method) => vm.call(method, iterator, &[]),
        None => Ok(vm.create_iterator_result(Value::UNDEFINED, true).value()),
    }
}
