//! The `Promise` constructor, its simple functions, and its prototype.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, NativeFn, Vm};

use super::capability::{Resolvers, execute};
use super::{Capability, Promise};
use crate::object::require_object;
use crate::record;

heap_objects! {
    /// What the handlers of `finally` capture.
    struct Finally: Sequence = FixedArray { callback: Value, constructor: Value }
}

/// <https://tc39.es/ecma262/#sec-promise-executor>
#[builtin("Promise", length = 1, slot = PromiseConstructor, prototype = PromisePrototype)]
fn construct(vm: &mut Vm, args: Args) -> Js<Value> {
    let (executor, new_target) = (args.at(0), args.new_target());
    if new_target.is_undefined() {
        return vm.type_error("Promise constructor cannot be invoked without 'new'");
    }
    if !executor.is_callable() {
        let text = vm.describe(executor);
        return vm.type_error(format_args!("Promise resolver {text} is not a function"));
    }
    let promise = match new_target == args.callee().value() {
        true => Promise::new(vm),
        false => vm.create_from_constructor(Form::of::<Promise>(), new_target, RealmSlot::PromisePrototype)?,
    };
    execute(vm, promise, executor, Value::UNDEFINED)?;
    Ok(promise.value())
}

/// PromiseResolve.
fn resolve_with(vm: &mut Vm, constructor: Value, value: Value) -> Js<Value> {
    if constructor == vm.realm().intrinsic(RealmSlot::PromiseConstructor) {
        return Promise::from_value(vm, value).map(Promise::value);
    }
    if let Some(promise) = value.cast::<Promise>()
        && vm.get(**promise, names::CONSTRUCTOR)? == constructor
    {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.settle(vm, Ok(value))?;
    Ok(capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.resolve>
#[builtin("Promise.resolve", length = 1)]
fn resolve(vm: &mut Vm, args: Args) -> Js<Value> {
    require_object(vm, args.this(), "PromiseResolve")?;
    resolve_with(vm, args.this(), args.at(0))
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
#[builtin("Promise.reject", length = 1)]
fn reject(vm: &mut Vm, args: Args) -> Js<Value> {
    require_object(vm, args.this(), "PromiseReject")?;
    let capability = Capability::new(vm, args.this())?;
    capability.settle(vm, Err(args.at(0)))?;
    Ok(capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
#[builtin("Promise.try", length = 1)]
fn attempt(vm: &mut Vm, args: Args) -> Js<Value> {
    require_object(vm, args.this(), "Promise.try")?;
    let (capability, arguments) = (Capability::new(vm, args.this())?, args.list_from(vm, 1));
    let result = vm.call_with_list(args.at(0), Value::UNDEFINED, arguments);
    capability.complete(vm, result)?;
    Ok(capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
#[builtin("Promise.withResolvers")]
fn with_resolvers(vm: &mut Vm, args: Args) -> Js<Value> {
    require_object(vm, args.this(), "Promise.withResolvers")?;
    let (resolvers, result) = (Resolvers::new(vm, args.this())?, vm.create_object_for(3));
    vm.add_property(result, names::PROMISE, resolvers.promise(), Attributes::DEFAULT);
    vm.add_property(result, names::RESOLVE, resolvers.resolve(), Attributes::DEFAULT);
    vm.add_property(result, names::REJECT, resolvers.reject(), Attributes::DEFAULT);
    Ok(result.value())
}

#[inline(always)]
fn species_of(vm: &mut Vm, promise: Object) -> Js<Value> {
    let default = vm.realm().intrinsic(RealmSlot::PromiseConstructor);
    if Promise::plain(vm, promise.value()).is_some() { Ok(default) } else { vm.species_constructor(promise, default) }
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
#[builtin("Promise.prototype.then", length = 2, slot = PromiseThen)]
fn then(vm: &mut Vm, args: Args) -> Js<Value> {
    perform_then(vm, args.this(), args.take())
}

#[inline(always)]
fn perform_then(vm: &mut Vm, receiver: Value, handlers: [Value; 2]) -> Js<Value> {
    let Some(promise) = receiver.cast::<Promise>() else {
        return vm.incompatible_receiver("Promise.prototype.then", receiver);
    };
    let constructor = species_of(vm, **promise)?;
    let capability = Capability::new(vm, constructor)?;
    let [on_fulfilled, on_rejected] = handlers.map(|given| if given.is_callable() { given } else { Value::UNDEFINED });
    promise.react(vm, on_fulfilled, on_rejected, capability);
    Ok(capability.promise())
}

fn invoke_then(vm: &mut Vm, receiver: Value, handlers: [Value; 2]) -> Js<Value> {
    match Promise::plain(vm, receiver) {
        Some(_) => perform_then(vm, receiver, handlers),
        None => vm.invoke(receiver, names::THEN, &handlers),
    }
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.catch>
#[builtin("Promise.prototype.catch", length = 1)]
fn catch(vm: &mut Vm, args: Args) -> Js<Value> {
    invoke_then(vm, args.this(), [Value::UNDEFINED, args.at(0)])
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
#[builtin("Promise.prototype.finally", length = 1)]
fn finally(vm: &mut Vm, args: Args) -> Js<Value> {
    let (promise, callback) = (require_object(vm, args.this(), "Promise.prototype.finally")?, args.at(0));
    let constructor = species_of(vm, promise)?;
    if !callback.is_callable() {
        return invoke_then(vm, args.this(), [callback; 2]);
    }
    let state: Finally = record::create(vm);
    state.set_callback(callback);
    state.set_constructor(constructor);
    let bodies: [NativeFn; 2] = [
        |vm, args| run_finally(vm, args, |_, args| Ok(args.captured())),
        |vm, args| run_finally(vm, args, |vm, args| vm.throw(args.captured())),
    ];
    let handlers = bodies.map(|body| vm.create_native_closure(body, 1, state.value()).value());
    invoke_then(vm, args.this(), handlers)
}

/// `pass_on` captures the outcome, and repeats it once the callback's result has been fulfilled.
fn run_finally(vm: &mut Vm, args: Args, pass_on: NativeFn) -> Js<Value> {
    let state = Finally::unchecked(args.captured());
    let result = vm.call(state.callback(), Value::UNDEFINED, &[])?;
    let promise = resolve_with(vm, state.constructor(), result)?;
    let pass_on = vm.create_native_closure(pass_on, 0, args.at(0));
    vm.invoke(promise, names::THEN, &[pass_on.value()])
}
