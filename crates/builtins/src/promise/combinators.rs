//! `Promise.all`, `allSettled`, `any` and `race`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, List, NativeFn, StackFrame, Vm};

use super::capability::Resolvers;
use super::{Capability, Promise};
use crate::object::require_object;
use crate::{iteration, record};

heap_objects! {
    /// One call of a combinator.
    struct Group: Sequence = FixedArray {
        combinator: Value,
        resolvers: Resolvers,
        /// A slot for each element, which holds the hole until it has settled.
        results: FixedArray,
        element_count: i32,
        /// The elements still to settle, and one more while the iteration goes on.
        remaining: i32,
        /// Whether the results are reasons, to reject with.
        collects_errors: bool,
    }

    /// What the handlers of one element capture.
    struct Element: Sequence = FixedArray { group: Option<Group>, index: i32 }
}

/// What to do when an element is fulfilled and when it is rejected. `None` settles the whole.
type Handlers = [Option<NativeFn>; 2];

/// <https://tc39.es/ecma262/#sec-promise.all>
#[builtin("Promise.all", length = 1)]
fn all(vm: &mut Vm, args: Args) -> Js<Value> {
    combine(vm, args, "Promise.all", [Some(store_argument), None])
}

/// <https://tc39.es/ecma262/#sec-promise.allsettled>
#[builtin("Promise.allSettled", length = 1)]
fn all_settled(vm: &mut Vm, args: Args) -> Js<Value> {
    let handlers: Handlers =
        [Some(store_fulfilled), Some(|vm, args| store_status(vm, args, names::REJECTED, names::REASON))];
    combine(vm, args, "Promise.allSettled", handlers)
}

/// <https://tc39.es/ecma262/#sec-promise.any>
#[builtin("Promise.any", length = 1)]
fn any(vm: &mut Vm, args: Args) -> Js<Value> {
    combine(vm, args, "Promise.any", [None, Some(store_argument)])
}

/// <https://tc39.es/ecma262/#sec-promise.race>
#[builtin("Promise.race", length = 1)]
fn race(vm: &mut Vm, args: Args) -> Js<Value> {
    combine(vm, args, "Promise.race", [None, None])
}

fn combine(vm: &mut Vm, args: Args, method: &str, handlers: Handlers) -> Js<Value> {
    let constructor = require_object(vm, args.this(), method)?;
    let resolvers = Resolvers::new(vm, constructor.value())?;
    subscribe_all(vm, constructor, args, resolvers, handlers)
        .or_else(|throw| resolvers.capability().reject_thrown(vm, throw))?;
    Ok(resolvers.promise())
}

fn subscribe_all(vm: &mut Vm, constructor: Object, args: Args, resolvers: Resolvers, handlers: Handlers) -> Js<()> {
    let is_builtin =
        constructor == vm.realm().object(RealmSlot::PromiseConstructor) && vm.is_intact(Protector::Promise);
    let resolve = vm.get(constructor, names::RESOLVE)?;
    if !resolve.is_callable() {
        return vm.type_error("Promise resolve or reject function is not callable");
    }
    let (group, mut results): (Group, _) = (record::create(vm), List::new());
    let collects = handlers.iter().any(Option::is_some);
    group.set_combinator(args.callee().value());
    group.set_resolvers(resolvers);
    group.set_results(results.store());
    group.set_remaining(1);
    group.set_collects_errors(handlers[0].is_none());
    iteration::for_each(vm, args.at(0), |vm, value| {
        let promise = match is_builtin {
            true => Promise::from_value(vm, value)?.value(),
            false => vm.call(resolve, constructor.value(), &[value])?,
        };
        let mut functions = [resolvers.resolve(), resolvers.reject()];
        if collects {
            let element = add_element(vm, group, &mut results)?;
            for (function, handler) in functions.iter_mut().zip(handlers) {
                *function =
                    handler.map_or(*function, |body| vm.create_native_closure(body, 1, element.value()).value());
            }
        }
        match Promise::plain(vm, promise).filter(|_| is_builtin) {
            // These handlers cannot throw, so the promise that `then` would make cannot be seen.
            Some(promise) => promise.react(vm, functions[0], functions[1], Capability::NONE),
            None => _ = vm.invoke(promise, names::THEN, &functions)?,
        }
        Ok(())
    })?;
    match collects.then(|| count_down(vm, group)).flatten() {
        Some(error) if group.collects_errors() => vm.throw(error),
        Some(values) => resolvers.capability().settle(vm, Ok(values)),
        None => Ok(()),
    }
}

fn add_element(vm: &mut Vm, group: Group, results: &mut List) -> Js<Element> {
    let element: Element = record::create(vm);
    element.set_group(Some(group));
    element.set_index(group.element_count());
    results.push(vm, Value::HOLE)?;
    group.set_results(results.store());
    group.set_element_count(results.len() as i32);
    group.set_remaining(group.remaining() + 1);
    Ok(element)
}

/// After the last element, gives the array of values or the `AggregateError`.
fn count_down(vm: &mut Vm, group: Group) -> Option<Value> {
    group.set_remaining(group.remaining() - 1);
    if group.remaining() > 0 {
        return None;
    }
    let results = group.results().iter().take(group.element_count() as usize);
    let array = vm.array_of_kind(ElementsKind::PackedSmi, results);
    if !group.collects_errors() {
        return Some(array.value());
    }
    let error = vm.new_error(RealmSlot::AggregateErrorPrototype, "All promises were rejected");
    vm.add_property(error, names::ERRORS, array, Attributes::HIDDEN);
    Some(error.value())
}

/// Only the first call for an element counts.
fn store(vm: &mut Vm, element: Element, result: Value) -> Js<Value> {
    let Some(group) = element.group() else { return Ok(Value::UNDEFINED) };
    element.set_group(None);
    group.results().set(element.index() as u32, result);
    let Some(whole) = count_down(vm, group) else { return Ok(Value::UNDEFINED) };
    let settle = if group.collects_errors() { group.resolvers().reject() } else { group.resolvers().resolve() };
    vm.call(settle, Value::UNDEFINED, &[whole])
}

fn store_argument(vm: &mut Vm, args: Args) -> Js<Value> {
    store(vm, Element::unchecked(args.captured()), args.at(0))
}

fn store_fulfilled(vm: &mut Vm, args: Args) -> Js<Value> {
    store_status(vm, args, names::FULFILLED, names::VALUE)
}

fn store_status(vm: &mut Vm, args: Args, status: Name, key: Name) -> Js<Value> {
    let result = vm.create_object_for(2);
    vm.add_property(result, names::STATUS, status, Attributes::DEFAULT);
    vm.add_property(result, key, args.at(0), Attributes::DEFAULT);
    store(vm, Element::unchecked(args.captured()), result.value())
}

/// The call of a combinator that gave an element these handlers, and the promise that it returned.
pub(super) fn waiting_call(vm: &Vm, handlers: [Value; 2]) -> Option<(StackFrame, Value)> {
    let element_of = |handler| vm.captured_by(handler, store_argument).or(vm.captured_by(handler, store_fulfilled));
    let element = Element::unchecked(handlers.into_iter().find_map(element_of)?);
    let group = element.group()?;
    Some((StackFrame::awaiting(group.combinator(), element.index() as u32), group.resolvers().promise()))
}
