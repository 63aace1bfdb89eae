//! The specification's operations that the methods written in JavaScript call.

use cutaway_layout::*;
use cutaway_macros::native;
use cutaway_vm::{Args, Js, Vm};

use super::like::{self, ArrayLike};
use super::{construct, copy};
use crate::{collection, iteration};

#[native("ToLength")]
fn to_length(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.to_length(args.at(0)).map(|length| vm.integer(length))
}

#[native("RequireCallable")]
fn require_callable(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.require_callable(args.at(0))
}

/// `(this, method)`: ToObject, with the error of a method of `Array.prototype`.
#[native("ToArrayReceiver")]
fn to_array_receiver(vm: &mut Vm, args: Args) -> Js<Value> {
    let method = vm.to_string(args.at(1))?;
    Ok(like::to_receiver(vm, args.at(0), method)?.value())
}

/// `(constructor, length?)`: see [`construct::create_with`].
#[native("CreateArrayWith")]
fn create_array_with(vm: &mut Vm, args: Args) -> Js<Value> {
    let length = args.get(1).map(|length| vm.to_length(length)).transpose()?;
    Ok(construct::create_with(vm, args.at(0), length)?.value())
}

fn iterator_symbol(is_async: Value) -> Name {
    if is_async.is_truthy() { names::SYMBOL_ASYNC_ITERATOR } else { names::SYMBOL_ITERATOR }
}

/// `(value, is_async)`: the method that makes an iterator, or `undefined`.
#[native("IteratorMethod")]
fn iterator_method(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.at(0).is_nullish() {
        let message = iteration::not_iterable_message(vm, args.at(0));
        return vm.type_error(message);
    }
    Ok(vm.get_method(args.at(0), iterator_symbol(args.at(1)))?.unwrap_or(Value::UNDEFINED))
}

/// `(value, method, is_async)`: an object whose iterator is what `method` makes of `value`.
#[native("IterableWith")]
fn iterable_with(vm: &mut Vm, args: Args) -> Js<Value> {
    fn open(vm: &mut Vm, args: Args) -> Js<Value> {
        let captured = FixedArray::unchecked(args.captured());
        vm.call(captured.get(1), captured.get(0), &[])
    }
    let captured = vm.fixed_array_of(&args.take::<2>());
    let method = vm.create_native_closure(open, 0, captured.value());
    Ok(crate::iterator::create_iterable(vm, iterator_symbol(args.at(2)), method))
}

/// `(constructor, value)`: the result of `Array.from`, or `undefined` if making it could run JavaScript.
#[native("TryCopyToArray")]
fn try_copy_to_array(vm: &mut Vm, args: Args) -> Js<Value> {
    let ([constructor, items], realm) = (args.take(), vm.realm());
    if constructor != realm.intrinsic(RealmSlot::ArrayConstructor) {
        return Ok(Value::UNDEFINED);
    }
    if let Some(list) = collection::list_if_plain(vm, items)? {
        return Ok(vm.array_from_list(list).value());
    }
    match iteration::as_plain_array(vm, items).filter(|_| vm.is_intact(Protector::NoPrototypeElements)) {
        Some(array) => copy::packed(vm, ArrayLike { object: *array, length: array.length().into() }),
        None => Ok(Value::UNDEFINED),
    }
}
