//! Lists of resources to dispose of, for `using` declarations and for the disposable stacks.

mod stack;

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, Vm};

use crate::install::{define_alias, define_tag};
use crate::promise::Promise;
use crate::record;

heap_objects! {
    /// The specification's DisposeCapability, with the variables of DisposeResources.
    struct Disposables: Sequence = FixedArray {
        latest: Option<Resource>,
        /// The hole if there is none.
        error: Value,
        needs_await: bool,
        has_awaited: bool,
    }

    struct Resource: Sequence = FixedArray {
        /// `undefined` for an `await using` of nothing, which only awaits.
        method: Value,
        receiver: Value,
        /// The hole if there is none.
        argument: Value,
        timing: i32,
        earlier: Option<Resource>,
    }
}

const SYNC: i32 = 0;
const ASYNC: i32 = 1;
/// A `Symbol.dispose` method that stands in for an async one. Its result is not awaited.
const SYNC_AS_ASYNC: i32 = 2;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    for (slot, symbol, method, tag) in [
        (RealmSlot::DisposableStackPrototype, names::SYMBOL_DISPOSE, "dispose", "DisposableStack"),
        (RealmSlot::AsyncDisposableStackPrototype, names::SYMBOL_ASYNC_DISPOSE, "disposeAsync", "AsyncDisposableStack"),
    ] {
        let (prototype, method) = (vm.realm().object(slot), vm.name(method));
        define_alias(vm, prototype, symbol, method);
        define_tag(vm, prototype, tag);
    }
    Ok(())
}

impl Disposables {
    fn new(vm: &mut Vm) -> Disposables {
        let list: Disposables = record::create(vm);
        list.set_error(Value::HOLE);
        list
    }

    fn push(self, vm: &mut Vm, [method, receiver, argument]: [Value; 3], timing: i32) {
        let resource: Resource = record::create(vm);
        resource.set_method(method);
        resource.set_receiver(receiver);
        resource.set_argument(argument);
        resource.set_timing(timing);
        resource.set_earlier(self.latest());
        self.set_latest(Some(resource));
    }

    /// AddDisposableResource, for a value that has its own method.
    fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> Js<()> {
        let (method, timing) = match value {
            _ if value.is_nullish() && is_async => (Value::UNDEFINED, ASYNC),
            _ if value.is_nullish() => return Ok(()),
            _ if value.is_object() => dispose_method(vm, value, is_async)?,
            _ => return vm.type_error("An object is expected with `using` declarations."),
        };
        self.push(vm, [method, value, Value::HOLE], timing);
        Ok(())
    }

    fn add_error(self, vm: &mut Vm, error: Value) {
        if self.error().is_hole() {
            return self.set_error(error);
        }
        let both = vm.new_error(RealmSlot::SuppressedErrorPrototype, "An error was suppressed during disposal");
        vm.add_property(both, names::ERROR, error, Attributes::HIDDEN);
        vm.add_property(both, names::SUPPRESSED, self.error(), Attributes::HIDDEN);
        self.set_error(both.value());
    }

    /// DisposeResources, up to its next Await. `None` at the end, unless that throws.
    fn dispose_until_await(self, vm: &mut Vm) -> Js<Option<Value>> {
        loop {
            if self.latest().is_none_or(|next| next.timing() == SYNC) && self.needs_await() && !self.has_awaited() {
                self.set_needs_await(false);
                return Ok(Some(Value::UNDEFINED));
            }
            let Some(resource) = self.latest() else {
                return if self.error().is_hole() { Ok(None) } else { vm.rethrow(self.error()) };
            };
            self.set_latest(resource.earlier());
            if resource.method().is_undefined() {
                self.set_needs_await(true);
                continue;
            }
            let result = resource.dispose(vm);
            match vm.completion(result)? {
                Ok(_) if resource.timing() == SYNC => {}
                Ok(result) => {
                    self.set_has_awaited(true);
                    return Ok(Some(result));
                }
                Err(error) => self.add_error(vm, error),
            }
        }
    }
}

impl Resource {
    fn dispose(self, vm: &mut Vm) -> Js<Value> {
        let argument = Some(self.argument()).filter(|argument| !argument.is_hole());
        let result = vm.call(self.method(), self.receiver(), argument.as_slice());
        if self.timing() != SYNC_AS_ASYNC {
            return result;
        }
        Promise::attempt(vm, |vm, promise| result.map(|_| promise.fulfill(vm, Value::UNDEFINED)))
    }
}

/// GetDisposeMethod, and how the method is to be called.
fn dispose_method(vm: &mut Vm, value: Value, is_async: bool) -> Js<(Value, i32)> {
    if is_async && let Some(method) = vm.get_method(value, names::SYMBOL_ASYNC_DISPOSE)? {
        return Ok((method, ASYNC));
    }
    match vm.get_method(value, names::SYMBOL_DISPOSE)? {
        Some(method) => Ok((method, if is_async { SYNC_AS_ASYNC } else { SYNC })),
        None if is_async => vm.type_error("Symbol(Symbol.asyncDispose) is not a function"),
        None => vm.type_error("Symbol(Symbol.dispose) is not a function"),
    }
}

#[runtime(CreateDisposables)]
fn create_disposables(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(Disposables::new(vm).value())
}

#[runtime(AddDisposable)]
fn add_disposable(vm: &mut Vm, args: Args) -> Js<Value> {
    Disposables::unchecked(args.at(0)).add(vm, args.at(1), args.at(2).is_truthy())?;
    Ok(Value::UNDEFINED)
}

#[runtime(AddDisposalError)]
fn add_disposal_error(vm: &mut Vm, args: Args) -> Js<Value> {
    Disposables::unchecked(args.at(0)).add_error(vm, args.at(1));
    Ok(Value::UNDEFINED)
}

#[runtime(DisposeUntilAwait)]
fn dispose_until_await(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(Disposables::unchecked(args.at(0)).dispose_until_await(vm)?.unwrap_or(Value::HOLE))
}
