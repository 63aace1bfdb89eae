//! The iterator protocol, from the consumer's side.

use cutaway_layout::*;
use cutaway_vm::{Js, List, Vm};

/// The specification's Iterator Record.
#[derive(Clone, Copy)]
pub(crate) struct IteratorRecord {
    pub iterator: Object,
    pub next: Value,
}

impl IteratorRecord {
    /// GetIterator, for a synchronous one.
    pub fn get(vm: &mut Vm, iterable: Value) -> Js<IteratorRecord> {
        let method = if iterable.is_nullish() { iterable } else { vm.get_value(iterable, names::SYMBOL_ITERATOR)? };
        if !method.is_callable() {
            let message = not_iterable_message(vm, iterable);
            return vm.type_error(message);
        }
        IteratorRecord::from_method(vm, iterable, method)
    }

    /// GetIteratorFromMethod.
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> Js<IteratorRecord> {
        match vm.call(method, iterable, &[])?.cast() {
            Some(iterator) => IteratorRecord::direct(vm, iterator),
            None => vm.type_error("Result of the Symbol.iterator method is not an object"),
        }
    }

    /// GetIteratorDirect.
    pub fn direct(vm: &mut Vm, iterator: Object) -> Js<IteratorRecord> {
        Ok(IteratorRecord { iterator, next: vm.get(iterator, names::NEXT)? })
    }

    /// IteratorStep: the result object, unless it is done.
    pub fn step(self, vm: &mut Vm) -> Js<Option<Object>> {
        let result = vm.call(self.next, self.iterator.value(), &[])?;
        let result = require_result(vm, result)?;
        Ok((!vm.get(result, names::DONE)?.is_truthy()).then_some(result))
    }

    /// IteratorStepValue.
    pub fn step_value(self, vm: &mut Vm) -> Js<Option<Value>> {
        self.step(vm)?.map(|result| vm.get(result, names::VALUE)).transpose()
    }

    /// Visits each remaining value, and closes the iterator if `visit` throws.
    pub fn for_each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Js<()>) -> Js<()> {
        while let Some(value) = self.step_value(vm)? {
            let outcome = visit(vm, value);
            close_if_thrown(vm, self.iterator, outcome)?;
        }
        Ok(())
    }

    /// IteratorToList.
    pub fn into_list(self, vm: &mut Vm) -> Js<List> {
        let mut list = List::new();
        while let Some(value) = self.step_value(vm)? {
            list.push(vm, value)?;
        }
        Ok(list)
    }
}

pub(crate) fn not_iterable_message(vm: &mut Vm, value: Value) -> String {
    let subject = match value {
        Value::UNDEFINED => "undefined".to_owned(),
        _ if value.is_object() => vm.type_of(value).to_string(),
        _ => format!("{} {}", vm.type_of(value), vm.describe_quoted(value)),
    };
    format!("{subject} is not iterable (cannot read property Symbol(Symbol.iterator))")
}

pub(crate) fn bad_result_message(vm: &mut Vm, result: Value) -> String {
    format!("Iterator result {} is not an object", vm.describe(result))
}

/// Checks what an iterator's `next`, `return` or `throw` gave.
pub(crate) fn require_result(vm: &mut Vm, result: Value) -> Js<Object> {
    result.cast().map(Ok).unwrap_or_else(|| {
        let message = bad_result_message(vm, result);
        vm.type_error(message)
    })
}

/// IteratorClose, after a normal completion.
pub(crate) fn close(vm: &mut Vm, iterator: Object) -> Js<()> {
    if let Some(method) = vm.get_method(iterator.value(), names::RETURN)? {
        let result = vm.call(method, iterator.value(), &[])?;
        require_result(vm, result)?;
    }
    Ok(())
}

/// IfAbruptCloseIterator: gives `outcome`, whatever closing throws.
#[inline]
pub(crate) fn close_if_thrown<T>(vm: &mut Vm, iterator: Object, outcome: Js<T>) -> Js<T> {
    clean_up_if_thrown(vm, outcome, |vm| close(vm, iterator))
}

#[inline]
fn clean_up_if_thrown<T>(vm: &mut Vm, outcome: Js<T>, clean_up: impl FnOnce(&mut Vm) -> Js<()>) -> Js<T> {
    outcome.or_else(|throw| {
        let exception = vm.catch(throw)?;
        clean_up(vm).or_else(|second| vm.catch(second).map(drop))?;
        vm.throw(exception)
    })
}

/// An array with fast elements, if iterating over it is just reading them in order.
#[inline]
pub(crate) fn as_plain_array(vm: &Vm, iterable: Value) -> Option<Array> {
    let array = iterable.cast::<Array>().filter(|_| vm.is_intact(Protector::ArrayIteration))?;
    let shape = array.shape();
    let is_plain = shape.elements_kind().is_fast()
        && !shape.has(ShapeFlags::HAS_SYMBOLS)
        && shape.prototype() == vm.realm().intrinsic(RealmSlot::ArrayPrototype);
    is_plain.then_some(array)
}

/// Visits each value of an iterable, and closes its iterator if `visit` throws.
pub(crate) fn for_each(vm: &mut Vm, iterable: Value, mut visit: impl FnMut(&mut Vm, Value) -> Js<()>) -> Js<()> {
    let Some(array) = as_plain_array(vm, iterable) else {
        return IteratorRecord::get(vm, iterable)?.for_each(vm, visit);
    };
    let mut index = 0;
    while index < array.length() {
        let value = vm.get(*array, index)?;
        index += 1;
        let outcome = visit(vm, value);
        clean_up_if_thrown(vm, outcome, |vm| close_elided(vm, array, index))?;
        vm.poll()?;
    }
    Ok(())
}

/// The iterator that the fast path left out is needed after all if it has meanwhile been given a `return`.
#[cold]
fn close_elided(vm: &mut Vm, array: Array, next_index: u32) -> Js<()> {
    if vm.is_intact(Protector::ArrayIteration) {
        return Ok(());
    }
    let iterator = crate::array::iterator::values_from(vm, array.value(), next_index.into())?;
    close(vm, Object::unchecked(iterator))
}

/// The specification's IterableToList. The list is the caller's own.
pub(crate) fn to_list(vm: &mut Vm, iterable: Value) -> Js<List> {
    let Some(array) = as_plain_array(vm, iterable).filter(|_| vm.is_intact(Protector::NoPrototypeElements)) else {
        return IteratorRecord::get(vm, iterable)?.into_list(vm);
    };
    let mut list = List::with_capacity(vm, array.length().into())?;
    for index in 0..array.length() {
        let value = vm.fast_element(*array, index).unwrap_or(Value::UNDEFINED);
        list.push(vm, value)?;
    }
    Ok(list)
}

/// The loop of AddEntriesFromIterable: visits the key and the value of each entry.
pub(crate) fn for_each_entry(
    vm: &mut Vm,
    iterable: Value,
    mut visit: impl FnMut(&mut Vm, Value, Value) -> Js<()>,
) -> Js<()> {
    for_each(vm, iterable, |vm, entry| {
        let Some(entry) = entry.cast::<Object>() else {
            let text = vm.describe(entry);
            return vm.type_error(format_args!("Iterator value {text} is not an entry object"));
        };
        let (key, value) = (vm.get(entry, 0)?, vm.get(entry, 1)?);
        visit(vm, key, value)
    })
}

/// The loop of GroupBy: visits the key that the callback gives for each item, and the item.
pub(crate) fn for_each_keyed(
    vm: &mut Vm,
    [items, callback]: [Value; 2],
    method: &str,
    mut visit: impl FnMut(&mut Vm, Value, Value) -> Js<()>,
) -> Js<()> {
    if items.is_nullish() {
        return vm.type_error(format_args!("{method} called on null or undefined"));
    }
    let (callback, mut count) = (vm.require_callable(callback)?, 0);
    for_each(vm, items, |vm, item| {
        let index = vm.integer(count);
        count += 1;
        let key = vm.call(callback, Value::UNDEFINED, &[item, index])?;
        visit(vm, key, item)
    })
}
