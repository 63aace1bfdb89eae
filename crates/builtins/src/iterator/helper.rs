//! The objects that lazy iterator methods return. Each is a function from `lazy.js`, and the iterators that it reads.

use cutaway_layout::*;
use cutaway_macros::{builtin, native};
use cutaway_vm::{Args, Form, Js, Vm};

use crate::iteration::{close, close_if_thrown};

const FRESH: i32 = 0;
const SUSPENDED: i32 = 1;
const RUNNING: i32 = 2;
const FINISHED: i32 = 3;

heap_objects! {
    struct Helper: Object = IteratorHelper {
        /// The iterators to close when the helper ends, with `undefined` in place of those that have ended.
        sources: Array,
        /// Gives the next value, or `sources` at the end.
        step: Value,
        state: i32,
    }
}

/// <https://tc39.es/ecma262/#sec-iteratorcloseall>
pub(super) fn close_all<T>(vm: &mut Vm, sources: Array, mut outcome: Js<T>) -> Js<T> {
    for index in (0..sources.length()).rev() {
        if let Some(iterator) = vm.fast_element(*sources, index).and_then(Value::cast) {
            outcome = close_if_thrown(vm, iterator, outcome).and_then(|value| close(vm, iterator).map(|()| value));
        }
    }
    outcome
}

/// `(sources, step)`.
#[native("CreateIteratorHelper")]
fn create(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(sources) = args.at(0).cast::<Array>().filter(|array| array.shape().elements_kind().is_fast()) else {
        return vm.type_error("A helper's sources must be an array");
    };
    let helper: Helper = vm.create_builtin(Form::of::<Helper>(), RealmSlot::IteratorHelperPrototype);
    helper.set_sources(sources);
    helper.set_step(args.at(1));
    Ok(helper.value())
}

#[inline]
fn receiver(vm: &mut Vm, this: Value, method: &str) -> Js<Helper> {
    match this.cast::<Helper>() {
        Some(helper) if helper.state() == RUNNING => vm.type_error("Generator is already running"),
        Some(helper) => Ok(helper),
        None => vm.incompatible_receiver(method, this),
    }
}

fn finish(vm: &mut Vm, helper: Helper, outcome: Js<()>) -> Js<Value> {
    let outcome = close_all(vm, helper.sources(), outcome);
    helper.set_state(FINISHED);
    outcome.map(|()| vm.create_iterator_result(Value::UNDEFINED, true).value())
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.next>
#[builtin("%IteratorHelperPrototype%.next")]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let helper = receiver(vm, args.this(), "Iterator Helper.prototype.next")?;
    if helper.state() == FINISHED {
        return Ok(vm.create_iterator_result(Value::UNDEFINED, true).value());
    }
    helper.set_state(RUNNING);
    match vm.call(helper.step(), Value::UNDEFINED, &[vm.realm().intrinsic(RealmSlot::ReadIterator)]) {
        Ok(value) if value != helper.sources().value() => {
            helper.set_state(SUSPENDED);
            Ok(vm.create_iterator_result(value, false).value())
        }
        outcome => finish(vm, helper, outcome.map(drop)),
    }
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
#[builtin("%IteratorHelperPrototype%.return")]
fn leave(vm: &mut Vm, args: Args) -> Js<Value> {
    let helper = receiver(vm, args.this(), "Iterator Helper.prototype.return")?;
    match helper.state() {
        FINISHED => return Ok(vm.create_iterator_result(Value::UNDEFINED, true).value()),
        FRESH => helper.set_state(FINISHED),
        _ => helper.set_state(RUNNING),
    }
    finish(vm, helper, Ok(()))
}
