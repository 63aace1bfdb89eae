//! Async iteration over a synchronous iterator.

use cutaway_layout::*;
use cutaway_macros::{builtin, runtime};
use cutaway_vm::{Args, Form, Js, Role, Vm};

use super::Mode;
use crate::iteration::{self, IteratorRecord};
use crate::promise::Promise;

heap_objects! {
    /// No program sees one.
    struct AsyncFromSyncIterator: Object = AsyncFromSyncIterator { iterator: Object, next: Value }
}

#[runtime(GetAsyncIterator)]
fn get_async_iterator(vm: &mut Vm, args: Args) -> Js<Value> {
    let iterable = args.at(0);
    if let Some(method) = vm.get_method(iterable, names::SYMBOL_ASYNC_ITERATOR)? {
        let iterator = vm.call(method, iterable, &[])?;
        if !iterator.is_object() {
            return vm.type_error("Result of the Symbol.asyncIterator method is not an object");
        }
        return Ok(iterator);
    }
    let Some(method) = vm.get_method(iterable, names::SYMBOL_ITERATOR)? else {
        let text = vm.failing_expression(Role::Operand).unwrap_or_else(|| vm.describe(iterable));
        return vm.type_error(format_args!("{text} is not async iterable"));
    };
    let record = IteratorRecord::from_method(vm, iterable, method)?;
    let wrapper: AsyncFromSyncIterator =
        vm.create_builtin(Form::of::<AsyncFromSyncIterator>(), RealmSlot::AsyncFromSyncIteratorPrototype);
    wrapper.set_iterator(record.iterator);
    wrapper.set_next(record.next);
    Ok(wrapper.value())
}

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%.next>
#[builtin("%AsyncFromSyncIteratorPrototype%.next", length = 1)]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    forward(vm, args, Mode::Next)
}

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%.return>
#[builtin("%AsyncFromSyncIteratorPrototype%.return", length = 1)]
fn finish(vm: &mut Vm, args: Args) -> Js<Value> {
    forward(vm, args, Mode::Return)
}

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%.throw>
#[builtin("%AsyncFromSyncIteratorPrototype%.throw", length = 1)]
fn throw(vm: &mut Vm, args: Args) -> Js<Value> {
    forward(vm, args, Mode::Throw)
}

fn forward(vm: &mut Vm, args: Args, mode: Mode) -> Js<Value> {
    // A stack trace's call sites can give these methods away.
    let Some(wrapper) = args.this().cast::<AsyncFromSyncIterator>() else {
        return vm.incompatible_receiver("[Async-from-Sync Iterator].prototype.next", args.this());
    };
    let iterator = wrapper.iterator();
    Promise::attempt(vm, |vm, promise| {
        let method = match mode {
            Mode::Next => Some(wrapper.next()),
            _ => vm.get_method(iterator.value(), mode.method())?,
        };
        let Some(method) = method else {
            if mode == Mode::Throw {
                iteration::close(vm, iterator)?;
                return vm.type_error("The iterator does not provide a 'throw' method");
            }
            let result = vm.create_iterator_result(args.at(0), true);
            return promise.resolve(vm, result.value());
        };
        let result = vm.call(method, iterator.value(), args.get(0).as_slice())?;
        let result = iteration::require_result(vm, result)?;
        continue_with(vm, promise, result, (mode != Mode::Return).then_some(iterator))
    })
}

/// AsyncFromSyncIteratorContinuation. `to_close` is closed if the value is rejected before the end.
fn continue_with(vm: &mut Vm, promise: Promise, result: Object, to_close: Option<Object>) -> Js<()> {
    let is_done = vm.get(result, names::DONE)?.is_truthy();
    let (value, to_close) = (vm.get(result, names::VALUE)?, to_close.filter(|_| !is_done));
    let (mut awaited, mut on_rejected) = (Promise::from_value(vm, value), Value::UNDEFINED);
    if let Some(iterator) = to_close {
        awaited = iteration::close_if_thrown(vm, iterator, awaited);
        on_rejected = vm.create_native_closure(close_and_throw, 1, iterator.value()).value();
    }
    let awaited = awaited?;
    let on_fulfilled = vm.create_native_closure(wrap_value, 1, is_done.into());
    awaited.react(vm, on_fulfilled.value(), on_rejected, promise.into());
    Ok(())
}

fn wrap_value(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(vm.create_iterator_result(args.at(0), args.captured() == Value::TRUE).value())
}

fn close_and_throw(vm: &mut Vm, args: Args) -> Js<Value> {
    let thrown = vm.throw(args.at(0));
    iteration::close_if_thrown(vm, Object::unchecked(args.captured()), thrown)
}
