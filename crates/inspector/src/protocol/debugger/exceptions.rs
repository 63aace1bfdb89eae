//! Pausing where an exception is thrown or a promise rejected, and foreseeing whether anything will catch it.

use cutaway_builtins::promise::awaiters;
use cutaway_bytecode::{Decoded, Instruction, Runtime};
use cutaway_layout::*;
use cutaway_vm::{Handle, Js, StackFrame, Vm};
use serde::Deserialize;

use super::{Cause, PAUSE_GROUP, frames, ignoring, pause};
use crate::protocol::held;
use crate::protocol::objects::{self, Manner};

/// How many instructions after a call are searched for a `.catch`.
const CHAIN_LENGTH: usize = 16;

#[derive(Deserialize, Clone, Copy, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    #[default]
    None,
    Caught,
    Uncaught,
    All,
}

#[derive(Default)]
struct State {
    choice: Choice,
    /// It is not shown again when an `await` passes it on.
    last_shown: Option<Handle>,
}

pub fn reset(vm: &mut Vm) {
    choose(vm, Choice::None);
}

pub fn choose(vm: &mut Vm, choice: Choice) {
    *vm.extension() = State { choice, last_shown: None };
}

/// From the running one on.
fn instructions(frame: StackFrame, limit: usize) -> Vec<Instruction> {
    let Some(code) = frame.function.bytecode().map(BytecodeArray::code) else { return Vec::new() };
    let ahead = Decoded::all(code.bytes()).skip_while(|decoded| decoded.end <= frame.offset);
    ahead.map(|decoded| decoded.instruction).take(limit).collect()
}

pub fn thrown(vm: &mut Vm, exception: Value, is_first_throw: bool) -> Js<()> {
    let State { choice, last_shown } = vm.extension::<State>();
    let (is_wanted, last_shown) = (*choice != Choice::None, last_shown.clone());
    let Some(frame) = vm.debug_frames().next().filter(|_| is_wanted) else { return Ok(()) };
    let is_passed_on = !is_first_throw || instructions(frame.call, 1) == [Instruction::ReThrow];
    if is_passed_on && last_shown.is_some_and(|last| held(vm, &last) == exception) {
        return Ok(());
    }
    let is_caught = will_be_caught(vm, false);
    // One that was thrown before has been judged there, unless it was expected to be caught.
    if is_caught && !is_first_throw { Ok(()) } else { show(vm, exception, is_caught, "exception") }
}

pub fn rejected(vm: &mut Vm, reason: Value) -> Js<()> {
    if vm.extension::<State>().choice == Choice::None {
        return Ok(());
    }
    let is_caught = will_be_caught(vm, true);
    show(vm, reason, is_caught, "promiseRejection")
}

fn show(vm: &mut Vm, exception: Value, is_caught: bool, reason: &'static str) -> Js<()> {
    let Some(frame) = vm.debug_frames().next() else { return Ok(()) };
    let place = frames::place_of(vm, frame);
    let unwanted = if is_caught { Choice::Uncaught } else { Choice::Caught };
    if vm.extension::<State>().choice == unwanted || (is_caught && ignoring::is_ignored(vm, place)?) {
        return Ok(());
    }
    vm.extension::<State>().last_shown = Some(vm.create_handle(exception));
    match objects::wrap(vm, exception, &Manner::in_group(PAUSE_GROUP, false)) {
        Ok(mut data) => {
            data["uncaught"] = (!is_caught).into();
            pause(vm, Cause { reason, data, breakpoints: Vec::new() }, None)
        }
        Err(failure) => failure.only_if_ending(vm),
    }
}

/// What a caller does with a promise that it gets.
enum Use {
    Catches,
    Awaits,
    Returns,
    Other,
}

fn use_of_result(frame: StackFrame) -> Use {
    let ahead = instructions(frame, CHAIN_LENGTH);
    let is_catch = |instruction: &Instruction| match (*instruction, frame.function.bytecode()) {
        (Instruction::GetNamedProperty { name, .. }, Some(pool)) => {
            Name::unchecked(pool.get(name.0)).to_string() == "catch"
        }
        _ => false,
    };
    match ahead.iter().skip(1).find(|next| !matches!(next, Instruction::Star { .. } | Instruction::Mov { .. })) {
        Some(Instruction::GetNamedProperty { .. }) if ahead.iter().any(is_catch) => Use::Catches,
        Some(Instruction::CallRuntime { entry: Runtime::Await, .. }) => Use::Awaits,
        Some(Instruction::Return | Instruction::CallRuntime { entry: Runtime::ResolveAsyncFunction, .. }) => {
            Use::Returns
        }
        _ => Use::Other,
    }
}

/// A guess, where promises are involved: it looks at what each caller is about to do with one.
fn will_be_caught(vm: &mut Vm, mut is_rejection: bool) -> bool {
    let catches = |vm: &mut Vm, frame: StackFrame| vm.has_catch_clause(frame.function, frame.offset);
    for frame in StackFrame::all_in(vm.capture_stack(u32::MAX, Value::UNDEFINED)).filter(|frame| !frame.is_awaiting()) {
        if frame.function.has(FunctionFlags::BUILTIN) {
            is_rejection |= frame.closure == frame.function.realm().intrinsic(RealmSlot::PromiseConstructor);
            continue;
        }
        match is_rejection.then(|| use_of_result(frame)) {
            Some(Use::Catches) => return true,
            Some(Use::Other) => return false,
            Some(Use::Returns) => {}
            _ if catches(vm, frame) => return true,
            _ => is_rejection = frame.function.has(FunctionFlags::ASYNC),
        }
    }
    awaiters::will_catch(vm, vm.roots.reacting, catches)
}
