//! Functions that suspend: generators, async functions and async generators.
//!
//! The bytecode does the suspending; `Runtime::CreateGenerator` describes its side of the bargain.

mod asynchronous;
mod constructors;
mod from_sync;
mod synchronous;

use cutaway_bytecode::{Decoded, Instruction};
use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Form, Js, StackFrame, Vm};

use crate::install::{define_prototype, define_tag};
use crate::promise::{self, Outcome, Promise};

/// The state of a generator that has bound its parameters and not yet started.
const SUSPENDED_AT_START: i32 = 0;

/// How a generator is resumed, as `LdaGeneratorMode` numbers it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Next,
    Return,
    Throw,
}

impl Mode {
    const ALL: [Mode; 3] = [Mode::Next, Mode::Return, Mode::Throw];

    fn method(self) -> Name {
        [names::NEXT, names::RETURN, names::THROW][self as usize]
    }
}

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    define_prototype(vm, RealmSlot::AsyncFromSyncIteratorPrototype, RealmSlot::AsyncIteratorPrototype);
    let shape = vm.shape_for(Form::of::<Generator>().kind(Kind::AsyncFunctionCall), Value::NULL);
    vm.realm().set_intrinsic(RealmSlot::AsyncCallShape, shape);
    Ok(())
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    use RealmSlot::*;
    let realm = vm.realm();
    for (of_functions, of_objects, tag) in [
        (GeneratorFunctionPrototype, GeneratorPrototype, "Generator"),
        (AsyncGeneratorFunctionPrototype, AsyncGeneratorPrototype, "AsyncGenerator"),
    ] {
        let (of_functions, of_objects) = (realm.object(of_functions), realm.object(of_objects));
        vm.add_property(of_functions, names::PROTOTYPE, of_objects, Attributes::CONFIGURABLE);
        vm.add_property(of_objects, names::CONSTRUCTOR, of_functions, Attributes::CONFIGURABLE);
        define_tag(vm, of_objects, tag);
    }
    constructors::finish(vm)
}

#[runtime(CreateGenerator)]
fn create_generator(vm: &mut Vm, args: Args) -> Js<Value> {
    let closure = Closure::unchecked(args.at(0));
    let shared = closure.shared();
    let (shape, owner_data) = match (shared.has(FunctionFlags::GENERATOR), shared.has(FunctionFlags::ASYNC)) {
        (false, _) => (shared.realm().shape_at(RealmSlot::AsyncCallShape), Promise::new(vm).value()),
        (true, false) => (shape_of(vm, closure, Kind::Generator, RealmSlot::GeneratorPrototype), Value::ZERO),
        (true, true) => {
            let shape = shape_of(vm, closure, Kind::AsyncGenerator, RealmSlot::AsyncGeneratorPrototype);
            (shape, asynchronous::create_queue(vm))
        }
    };
    let count = shared.bytecode().expect("a running function has bytecode").register_slots();
    let (registers, zero) = (vm.fixed_array(count, Value::UNDEFINED).value(), Value::ZERO);
    let slots = [closure.value(), zero, registers, Value::smi(Generator::RUNNING), zero, zero, owner_data];
    Ok(vm.create_from_slots::<Generator, 7>(shape, slots).value())
}

fn shape_of(vm: &mut Vm, closure: Closure, kind: Kind, default: RealmSlot) -> Shape {
    let function = PrototypedClosure::unchecked(closure.value());
    function.initial_shape().unwrap_or_else(|| {
        let own = vm.function_prototype(function);
        let prototype = if own.is_object() { own } else { closure.shared().realm().intrinsic(default) };
        let shape = vm.shape_for(Form::of::<Generator>().kind(kind), prototype);
        function.set_initial_shape(Some(shape));
        shape
    })
}

/// Runs a suspended generator up to its next suspension or its end.
#[inline]
fn resume(vm: &mut Vm, generator: Generator, mode: Mode, input: Value) -> Js<Value> {
    generator.set_input(input);
    generator.set_mode(mode as i32);
    let result = vm.resume(generator);
    if result.is_err() || generator.state() == Generator::RUNNING {
        generator.close();
    }
    result
}

/// A generator that has not started cannot catch anything, so `return` and `throw` just finish it.
#[inline]
fn is_finished_for(generator: Generator, mode: Mode) -> bool {
    if generator.state() == SUSPENDED_AT_START && mode != Mode::Next {
        generator.close();
    }
    generator.state() == Generator::FINISHED
}

#[runtime(Await)]
fn await_value(vm: &mut Vm, args: Args) -> Js<Value> {
    let generator = Generator::unchecked(args.at(0));
    promise::await_value(vm, generator, args.at(1))?;
    if generator.kind() == Kind::AsyncGenerator {
        asynchronous::note_await(generator);
        return Ok(Value::UNDEFINED);
    }
    Ok(generator.owner_data())
}

#[inline]
pub(crate) fn resume_after_await(vm: &mut Vm, generator: Generator, outcome: Outcome) -> Js<()> {
    let (mode, input) = match outcome {
        Ok(value) => (Mode::Next, value),
        // `await` rethrows, which must not pass for the last exception that happened to be thrown.
        Err(reason) => (Mode::Throw, vm.throw(reason).or_else(|throw| vm.catch(throw))?),
    };
    match generator.kind() {
        Kind::AsyncGenerator => asynchronous::continue_after_await(vm, generator, mode, input),
        _ => resume(vm, generator, mode, input).map(drop),
    }
}

/// The promise that an async function or generator will settle next.
pub(crate) fn result_promise(generator: Generator) -> Option<Promise> {
    match generator.kind() {
        Kind::AsyncGenerator => asynchronous::next_promise(generator),
        _ => generator.owner_data().cast(),
    }
}

/// The call of a suspended generator, for a stack trace.
pub(crate) fn awaiting_frame(generator: Generator) -> StackFrame {
    let is_suspension = |decoded: &Decoded| match decoded.instruction {
        Instruction::SuspendGenerator { state, .. } => state.0 as i32 == generator.state(),
        _ => false,
    };
    let bytecode = Closure::unchecked(generator.function()).shared().bytecode();
    let suspension = bytecode.and_then(|bytecode| Decoded::all(bytecode.code().bytes()).find(is_suspension));
    StackFrame::awaiting(generator.function(), suspension.map_or(0, |at| at.start))
}

#[runtime(ResolveAsyncFunction)]
fn resolve_async_function(vm: &mut Vm, args: Args) -> Js<Value> {
    let promise = Promise::unchecked(args.at(0).cast().map_or(args.at(0), Generator::owner_data));
    promise.resolve(vm, args.at(1))?;
    Ok(promise.value())
}

#[runtime(RejectAsyncFunction)]
fn reject_async_function(vm: &mut Vm, args: Args) -> Js<Value> {
    let promise = Promise::unchecked(Generator::unchecked(args.at(0)).owner_data());
    promise.reject_with_caught(vm, args.at(1));
    Ok(promise.value())
}
