//! `DisposableStack` and `AsyncDisposableStack`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, Vm};

use super::{ASYNC, Disposables, SYNC};
use crate::function::require_new;
use crate::promise::Promise;
use crate::record;

heap_objects! {
    struct Stack: Object = DisposableStack {
        /// `None` once it is disposed.
        resources: Option<Disposables>,
        is_async: bool,
    }

    /// A call of `disposeAsync` that is under way.
    struct Disposal: Sequence = FixedArray { resources: Disposables, promise: Promise }
}

/// One of the two classes.
#[derive(Clone, Copy)]
struct Class {
    name: &'static str,
    prototype: RealmSlot,
    is_async: bool,
}

const PLAIN: Class = Class { name: "DisposableStack", prototype: RealmSlot::DisposableStackPrototype, is_async: false };
const AWAITING: Class =
    Class { name: "AsyncDisposableStack", prototype: RealmSlot::AsyncDisposableStackPrototype, is_async: true };

impl Class {
    fn create(self, vm: &mut Vm, new_target: Value, resources: Disposables) -> Js<Value> {
        let stack: Stack = vm.create_from_constructor(Form::of::<Stack>(), new_target, self.prototype)?;
        stack.set_resources(Some(resources));
        stack.set_is_async(self.is_async);
        Ok(stack.value())
    }

    fn construct(self, vm: &mut Vm, args: Args) -> Js<Value> {
        let (new_target, resources) = (require_new(vm, args)?, Disposables::new(vm));
        self.create(vm, new_target, resources)
    }

    fn receiver(self, vm: &mut Vm, args: Args, method: &str) -> Js<Stack> {
        match args.this().cast::<Stack>().filter(|stack| stack.is_async() == self.is_async) {
            Some(stack) => Ok(stack),
            None => vm.incompatible_receiver(&format!("{}.prototype.{method}", self.name), args.this()),
        }
    }

    fn resources(self, vm: &mut Vm, args: Args, method: &str) -> Js<Disposables> {
        let name = self.name;
        self.receiver(vm, args, method)?.resources().map(Ok).unwrap_or_else(|| {
            vm.reference_error(format_args!("Cannot call {name}.prototype.{method} on an already-disposed {name}"))
        })
    }

    /// Marks the receiver as disposed, and gives what it held.
    fn take(self, vm: &mut Vm, args: Args, method: &str) -> Js<Option<Disposables>> {
        let stack = self.receiver(vm, args, method)?;
        Ok(stack.resources().inspect(|_| stack.set_resources(None)))
    }

    fn disposed(self, vm: &mut Vm, args: Args) -> Js<Value> {
        Ok(self.receiver(vm, args, "disposed")?.resources().is_none().into())
    }

    fn use_value(self, vm: &mut Vm, args: Args) -> Js<Value> {
        self.resources(vm, args, "use")?.add(vm, args.at(0), self.is_async)?;
        Ok(args.at(0))
    }

    fn add_callback(self, vm: &mut Vm, args: Args, method: &str, callback: Value, argument: Value) -> Js<()> {
        let resources = self.resources(vm, args, method)?;
        vm.require_callable(callback)?;
        resources.push(vm, [callback, Value::UNDEFINED, argument], if self.is_async { ASYNC } else { SYNC });
        Ok(())
    }

    fn adopt(self, vm: &mut Vm, args: Args) -> Js<Value> {
        self.add_callback(vm, args, "adopt", args.at(1), args.at(0)).map(|()| args.at(0))
    }

    fn defer(self, vm: &mut Vm, args: Args) -> Js<Value> {
        self.add_callback(vm, args, "defer", args.at(0), Value::HOLE).map(|()| Value::UNDEFINED)
    }

    fn move_out(self, vm: &mut Vm, args: Args) -> Js<Value> {
        let resources = self.resources(vm, args, "move")?;
        self.take(vm, args, "move")?;
        self.create(vm, Value::UNDEFINED, resources)
    }
}

/// Declares what the two classes share. See <https://tc39.es/ecma262/#sec-disposablestack-objects>.
macro_rules! methods {
    ($($method:ident: $(#[$declaration:meta] $class:ident)*;)*) => {$($(
        const _: () = {
            #[$declaration]
            fn method(vm: &mut Vm, args: Args) -> Js<Value> {
                $class.$method(vm, args)
            }
        };
    )*)*};
}

methods! {
    construct:
        #[builtin("DisposableStack", prototype = DisposableStackPrototype)] PLAIN
        #[builtin("AsyncDisposableStack", prototype = AsyncDisposableStackPrototype)] AWAITING;
    use_value:
        #[builtin("%DisposableStackPrototype%.use", length = 1)] PLAIN
        #[builtin("%AsyncDisposableStackPrototype%.use", length = 1)] AWAITING;
    adopt:
        #[builtin("%DisposableStackPrototype%.adopt", length = 2)] PLAIN
        #[builtin("%AsyncDisposableStackPrototype%.adopt", length = 2)] AWAITING;
    defer:
        #[builtin("%DisposableStackPrototype%.defer", length = 1)] PLAIN
        #[builtin("%AsyncDisposableStackPrototype%.defer", length = 1)] AWAITING;
    move_out:
        #[builtin("%DisposableStackPrototype%.move")] PLAIN
        #[builtin("%AsyncDisposableStackPrototype%.move")] AWAITING;
    disposed:
        #[builtin("get %DisposableStackPrototype%.disposed")] PLAIN
        #[builtin("get %AsyncDisposableStackPrototype%.disposed")] AWAITING;
}

/// <https://tc39.es/ecma262/#sec-disposablestack.prototype.dispose>
#[builtin("%DisposableStackPrototype%.dispose")]
fn dispose(vm: &mut Vm, args: Args) -> Js<Value> {
    PLAIN.take(vm, args, "dispose")?.map(|resources| resources.dispose_until_await(vm)).transpose()?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-asyncdisposablestack.prototype.disposeAsync>
#[builtin("%AsyncDisposableStackPrototype%.disposeAsync")]
fn dispose_async(vm: &mut Vm, args: Args) -> Js<Value> {
    Promise::attempt(vm, |vm, promise| {
        let resources = AWAITING.take(vm, args, "disposeAsync")?.unwrap_or_else(|| Disposables::new(vm));
        let disposal: Disposal = record::create(vm);
        disposal.set_resources(resources);
        disposal.set_promise(promise);
        go_on(vm, disposal).map(drop)
    })
}

fn go_on(vm: &mut Vm, disposal: Disposal) -> Js<Value> {
    loop {
        match disposal.resources().dispose_until_await(vm) {
            Ok(Some(value)) => match Promise::from_value(vm, value) {
                Ok(awaited) => awaited.react_natively(vm, [after_success, after_failure], disposal.value()),
                Err(throw) => {
                    let error = vm.catch(throw)?;
                    disposal.resources().add_error(vm, error);
                    continue;
                }
            },
            Ok(None) => disposal.promise().fulfill(vm, Value::UNDEFINED),
            Err(throw) => disposal.promise().reject_thrown(vm, throw)?,
        }
        return Ok(Value::UNDEFINED);
    }
}

fn after_success(vm: &mut Vm, args: Args) -> Js<Value> {
    go_on(vm, Disposal::unchecked(args.captured()))
}

fn after_failure(vm: &mut Vm, args: Args) -> Js<Value> {
    Disposal::unchecked(args.captured()).resources().add_error(vm, args.at(0));
    after_success(vm, args)
}
