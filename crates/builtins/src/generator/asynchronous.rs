//! Async generators, which answer a queue of requests in order, and the prototype of all async iterators.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Throw, Vm};

use super::{Mode, is_finished_for, resume};
use crate::promise::{Capability, Promise};
use crate::record;

heap_objects! {
    struct Queue: Sequence = FixedArray {
        first: Option<Request>,
        last: Option<Request>,
        /// A request is being answered, so a new one only waits.
        is_busy: bool,
        /// The generator's latest suspension is an `await`, not a `yield`.
        is_awaiting: bool,
    }

    struct Request: Sequence = FixedArray { mode: i32, input: Value, promise: Promise, next: Option<Request> }
}

pub(super) fn create_queue(vm: &mut Vm) -> Value {
    record::create::<Queue>(vm).value()
}

fn queue_of(generator: Generator) -> Queue {
    Queue::unchecked(generator.owner_data())
}

pub(super) fn next_promise(generator: Generator) -> Option<Promise> {
    queue_of(generator).first().map(Request::promise)
}

pub(super) fn note_await(generator: Generator) {
    queue_of(generator).set_is_awaiting(true);
}

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-next>
#[builtin("%AsyncGeneratorPrototype%.next", length = 1)]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    request(vm, args, Mode::Next)
}

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-return>
#[builtin("%AsyncGeneratorPrototype%.return", length = 1)]
fn finish(vm: &mut Vm, args: Args) -> Js<Value> {
    request(vm, args, Mode::Return)
}

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-throw>
#[builtin("%AsyncGeneratorPrototype%.throw", length = 1)]
fn throw(vm: &mut Vm, args: Args) -> Js<Value> {
    request(vm, args, Mode::Throw)
}

fn request(vm: &mut Vm, args: Args, mode: Mode) -> Js<Value> {
    Promise::attempt(vm, |vm, promise| {
        if args.this().kind() != Kind::AsyncGenerator {
            return vm.incompatible_receiver(&format!("[AsyncGenerator].prototype.{}", mode.method()), args.this());
        }
        let (generator, request): (_, Request) = (Generator::unchecked(args.this()), record::create(vm));
        request.set_mode(mode as i32);
        request.set_input(args.at(0));
        request.set_promise(promise);
        let queue = queue_of(generator);
        match queue.last() {
            Some(last) => last.set_next(Some(request)),
            None => queue.set_first(Some(request)),
        }
        queue.set_last(Some(request));
        if queue.is_busy() { Ok(()) } else { drain(vm, generator) }
    })
}

/// Answers requests until none is left, or one has to wait for a promise.
fn drain(vm: &mut Vm, generator: Generator) -> Js<()> {
    let queue = queue_of(generator);
    queue.set_is_busy(true);
    while let Some(request) = queue.first() {
        let (mode, input) = (Mode::ALL[request.mode() as usize], request.input());
        let answer = match mode {
            _ if !is_finished_for(generator, mode) => run(vm, generator, mode, input),
            Mode::Next => Some(Ok(Value::UNDEFINED)),
            Mode::Return => await_returned(vm, generator, input).err().map(Err),
            Mode::Throw => Some(vm.throw(input)),
        };
        let Some(answer) = answer else { return Ok(()) };
        complete_step(vm, generator, answer)?;
    }
    queue.set_is_busy(false);
    Ok(())
}

/// What the generator yields, returns or throws. `None` if it awaits.
fn run(vm: &mut Vm, generator: Generator, mode: Mode, input: Value) -> Option<Js<Value>> {
    queue_of(generator).set_is_awaiting(false);
    Some(resume(vm, generator, mode, input)).filter(|result| result.is_err() || !queue_of(generator).is_awaiting())
}

/// AsyncGeneratorCompleteStep.
fn complete_step(vm: &mut Vm, generator: Generator, answer: Js<Value>) -> Js<()> {
    let queue = queue_of(generator);
    let request = queue.first().expect("a busy generator has a request");
    queue.set_first(request.next());
    queue.set_last(request.next().and(queue.last()));
    let result = answer.map(|value| vm.create_iterator_result(value, generator.state() == Generator::FINISHED).value());
    Capability::from(request.promise()).complete(vm, result)
}

fn answer_and_drain(vm: &mut Vm, generator: Generator, answer: Js<Value>) -> Js<Value> {
    complete_step(vm, generator, answer)?;
    drain(vm, generator).map(|()| Value::UNDEFINED)
}

pub(super) fn continue_after_await(vm: &mut Vm, generator: Generator, mode: Mode, input: Value) -> Js<()> {
    let Some(answer) = run(vm, generator, mode, input) else { return Ok(()) };
    let realm = Closure::unchecked(generator.function()).shared().realm();
    vm.in_realm(realm, |vm| answer_and_drain(vm, generator, answer).map(drop))
}

/// AsyncGeneratorAwaitReturn.
fn await_returned(vm: &mut Vm, generator: Generator, value: Value) -> Result<(), Throw> {
    fn fulfilled(vm: &mut Vm, args: Args) -> Js<Value> {
        answer_and_drain(vm, Generator::unchecked(args.captured()), Ok(args.at(0)))
    }
    fn rejected(vm: &mut Vm, args: Args) -> Js<Value> {
        let answer = vm.throw(args.at(0));
        answer_and_drain(vm, Generator::unchecked(args.captured()), answer)
    }
    Promise::from_value(vm, value)?.react_natively(vm, [fulfilled, rejected], generator.value());
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asynciterator%>
#[builtin("%AsyncIteratorPrototype%[@@asyncIterator]")]
fn async_iterator(_: &mut Vm, args: Args) -> Js<Value> {
    Ok(args.this())
}

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asyncdispose%>
#[builtin("%AsyncIteratorPrototype%[@@asyncDispose]")]
fn async_dispose(vm: &mut Vm, args: Args) -> Js<Value> {
    Promise::attempt(vm, |vm, promise| {
        let Some(method) = vm.get_method(args.this(), names::RETURN)? else {
            return promise.resolve(vm, Value::UNDEFINED);
        };
        let result = vm.call(method, args.this(), &[])?;
        let discard = vm.create_native_closure(|_, _| Ok(Value::UNDEFINED), 1, Value::ZERO);
        Promise::from_value(vm, result)?.react(vm, discard.value(), Value::UNDEFINED, promise.into());
        Ok(())
    })
}
