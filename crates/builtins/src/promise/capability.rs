//! A promise together with the means to settle it.

use cutaway_layout::*;
use cutaway_vm::{Args, Js, Throw, Vm};

use super::{Outcome, Promise};
use crate::record;

heap_objects! {
    /// The specification's PromiseCapability Record.
    pub(super) struct Resolvers: Sequence = FixedArray { promise: Value, resolve: Value, reject: Value }

    /// What a pair of resolving functions share.
    struct Unresolved: Sequence = FixedArray {
        /// Gone once either has been called.
        promise: Option<Promise>,
    }
}

/// [`Resolvers`], or a built-in promise that nothing else can settle, or nothing.
#[derive(Clone, Copy)]
pub(crate) struct Capability(pub(super) Value);

impl From<Promise> for Capability {
    fn from(promise: Promise) -> Capability {
        Capability(promise.value())
    }
}

impl Capability {
    pub const NONE: Capability = Capability(Value::UNDEFINED);

    /// NewPromiseCapability, for a caller that settles it once and shows its functions to nobody.
    #[inline]
    pub fn new(vm: &mut Vm, constructor: Value) -> Js<Capability> {
        if constructor == vm.realm().intrinsic(RealmSlot::PromiseConstructor) {
            return Ok(Promise::new(vm).into());
        }
        Resolvers::new(vm, constructor).map(Resolvers::capability)
    }

    pub fn promise(self) -> Value {
        self.0.cast::<Resolvers>().map_or(self.0, Resolvers::promise)
    }

    /// Resolves or rejects.
    #[inline]
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Js<()> {
        match (self.0.cast::<Promise>(), self.0.cast::<Resolvers>(), outcome) {
            (Some(promise), _, Ok(value)) => promise.resolve(vm, value)?,
            (Some(promise), _, Err(reason)) => promise.reject(vm, reason),
            (_, Some(resolvers), Ok(value)) => _ = vm.call(resolvers.resolve(), Value::UNDEFINED, &[value])?,
            (_, Some(resolvers), Err(reason)) => _ = vm.call(resolvers.reject(), Value::UNDEFINED, &[reason])?,
            (None, None, _) => {}
        }
        Ok(())
    }

    /// Rejects with the exception. With no promise to take it, the exception goes on.
    pub fn reject_thrown(self, vm: &mut Vm, throw: Throw) -> Js<()> {
        match self.0.cast::<Promise>() {
            Some(promise) => promise.reject_thrown(vm, throw),
            None if self.0.is_undefined() => Err(throw),
            None => vm.catch(throw).and_then(|reason| self.settle(vm, Err(reason))),
        }
    }

    /// Resolves with a call's result, or rejects with what it threw.
    #[inline]
    pub fn complete(self, vm: &mut Vm, result: Js<Value>) -> Js<()> {
        match result {
            Ok(value) => self.settle(vm, Ok(value)),
            Err(throw) => self.reject_thrown(vm, throw),
        }
    }
}

impl Resolvers {
    /// NewPromiseCapability.
    pub fn new(vm: &mut Vm, constructor: Value) -> Js<Resolvers> {
        let resolvers: Resolvers = record::create(vm);
        if constructor == vm.realm().intrinsic(RealmSlot::PromiseConstructor) {
            let promise = Promise::new(vm);
            resolvers.set_promise(promise.value());
            resolvers.set_functions(resolving_functions(vm, promise));
            return Ok(resolvers);
        }
        resolvers.set_functions([Value::UNDEFINED; 2]);
        let executor = vm.create_native_closure(take_functions, 2, resolvers.value());
        resolvers.set_promise(vm.construct(constructor, &[executor.value()], constructor)?.value());
        if !resolvers.resolve().is_callable() || !resolvers.reject().is_callable() {
            return vm.type_error("Promise resolve or reject function is not callable");
        }
        Ok(resolvers)
    }

    fn set_functions(self, [resolve, reject]: [Value; 2]) {
        self.set_resolve(resolve);
        self.set_reject(reject);
    }

    pub fn capability(self) -> Capability {
        Capability(self.value())
    }
}

fn take_functions(vm: &mut Vm, args: Args) -> Js<Value> {
    let resolvers = Resolvers::unchecked(args.captured());
    if !resolvers.resolve().is_undefined() || !resolvers.reject().is_undefined() {
        return vm.type_error("Promise executor has already been invoked with non-undefined arguments");
    }
    resolvers.set_functions(args.take());
    Ok(Value::UNDEFINED)
}

/// CreateResolvingFunctions.
fn resolving_functions(vm: &mut Vm, promise: Promise) -> [Value; 2] {
    let shared: Unresolved = record::create(vm);
    shared.set_promise(Some(promise));
    [resolve, reject].map(|body| vm.create_native_closure(body, 1, shared.value()).value())
}

/// Calls an executor or a thenable's `then` with new resolving functions. If it throws first, that rejects.
pub(super) fn execute(vm: &mut Vm, promise: Promise, function: Value, receiver: Value) -> Js<()> {
    let functions = resolving_functions(vm, promise);
    let Err(throw) = vm.call(function, receiver, &functions) else { return Ok(()) };
    match take_promise(Closure::unchecked(functions[0]).context()) {
        Some(promise) => promise.reject_thrown(vm, throw),
        None => vm.catch(throw).map(drop),
    }
}

/// The promise whose `resolve` function this is.
pub(super) fn resolved_by(vm: &Vm, function: Value) -> Option<Promise> {
    Unresolved::unchecked(vm.captured_by(function, resolve)?).promise()
}

fn take_promise(captured: Value) -> Option<Promise> {
    let shared = Unresolved::unchecked(captured);
    shared.promise().inspect(|_| shared.set_promise(None))
}

fn resolve(vm: &mut Vm, args: Args) -> Js<Value> {
    take_promise(args.captured()).map_or(Ok(()), |promise| promise.resolve(vm, args.at(0)))?;
    Ok(Value::UNDEFINED)
}

fn reject(vm: &mut Vm, args: Args) -> Js<Value> {
    take_promise(args.captured()).inspect(|promise| promise.reject(vm, args.at(0)));
    Ok(Value::UNDEFINED)
}
