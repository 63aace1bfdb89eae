//! Deciding at each watched instruction whether to pause.

use std::ops::Range;

use cutaway_bytecode::{Decoded, Instruction, Reg};
use cutaway_layout::*;
use cutaway_vm::debug::{DebugFrame, Watch};
use cutaway_vm::{Handle, Js, SourcePlace, Vm};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Cause, breakpoints, frames, ignoring, pause};
use crate::protocol::held;
use crate::protocol::message::Reply;
use crate::protocol::scripts::{self, Location};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Into,
    Over,
    Out,
}

/// The protocol's `LocationRange`. A client that has a source map steps over the rest of a line with these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    script_id: String,
    start: Location,
    end: Location,
}

struct Step {
    action: Action,
    /// Of the frame that it is taken in.
    depth: usize,
    /// The call that it goes on in after an `await`, and the register in which that has its generator.
    suspended: Option<(Handle, Reg)>,
    /// By script id.
    skipped: Vec<(i32, Range<u32>)>,
    reason: &'static str,
    data: Json,
}

#[derive(Default)]
struct Current(Option<Step>);

fn current(vm: &mut Vm) -> &mut Option<Step> {
    &mut vm.extension::<Current>().0
}

fn follow(vm: &mut Vm, step: Option<Step>) {
    let watch = match &step {
        None | Some(Step { suspended: Some(_), .. }) => Watch::Nothing,
        Some(Step { action: Action::Into, .. }) => Watch::Everything,
        Some(Step { depth, .. }) => Watch::Frames(*depth),
    };
    *current(vm) = step;
    vm.watch_instructions(watch);
}

pub fn cancel(vm: &mut Vm) {
    follow(vm, None);
    breakpoints::set_resumption(vm, None);
}

fn begin(vm: &mut Vm, step: Step) {
    cancel(vm);
    vm.stop_frames();
    follow(vm, Some(step));
}

/// At the next statement.
pub fn pause_soon(vm: &mut Vm, reason: &'static str, data: Json) {
    if super::may_pause(vm) {
        begin(vm, Step { action: Action::Into, depth: 0, suspended: None, skipped: Vec::new(), reason, data });
    }
}

pub fn start(vm: &mut Vm, action: Action, skipped: Vec<Skipped>) -> Reply<()> {
    let locate = |Skipped { script_id, start, end }: Skipped| {
        let script = scripts::find(vm, &script_id)?;
        Ok((script.id(), start.position_in(vm, script)..end.position_in(vm, script)))
    };
    let skipped = skipped.into_iter().map(locate).collect::<Reply<_>>()?;
    begin(vm, Step { action, depth: vm.debug_depth(), suspended: None, skipped, reason: "step", data: Json::Null });
    Ok(())
}

/// Whether the step ends at this place of the innermost frame.
fn ends_at(vm: &mut Vm, place: SourcePlace) -> Js<bool> {
    let (depth, id) = (vm.debug_depth(), place.script.id());
    let is_reached = current(vm).as_ref().is_some_and(|step| {
        let is_skipped = step.skipped.iter().any(|(script, range)| *script == id && range.contains(&place.position));
        let is_shallow = step.action == Action::Into || depth + usize::from(step.action == Action::Out) <= step.depth;
        is_shallow && !is_skipped && step.suspended.is_none()
    });
    Ok(is_reached && !ignoring::is_ignored(vm, place)?)
}

fn cause(vm: &mut Vm, breakpoints: Vec<String>) -> Cause {
    match current(vm).take().filter(|_| breakpoints.is_empty()) {
        Some(Step { reason, data, .. }) => Cause { reason, data, breakpoints },
        None => Cause { reason: "other", data: Json::Null, breakpoints },
    }
}

pub fn at_debugger_statement(vm: &mut Vm) -> Js<()> {
    let Some(frame) = vm.debug_frames().next() else { return Ok(()) };
    let place = frames::place_of(vm, frame);
    // A breakpoint on the statement has decided already.
    if breakpoints::is_at(vm, place) {
        return Ok(());
    }
    if !ends_at(vm, place)? {
        if !breakpoints::are_active(vm) || ignoring::is_ignored(vm, place)? {
            return Ok(());
        }
        *current(vm) = None;
    }
    let cause = cause(vm, Vec::new());
    pause(vm, cause, None)
}

pub fn before_instruction(vm: &mut Vm, frame: DebugFrame, decoded: Decoded, accumulator: Option<Value>) -> Js<()> {
    let function = frame.call.function;
    let has_breakpoint = vm.has_breakpoint(function, decoded.start);
    if has_breakpoint {
        note_resumption(vm, frame);
    } else if current(vm).is_none() {
        return Ok(());
    }
    if let Some(location) = breakpoints::location_at(vm, function, decoded.start) {
        let place = frames::place_of(vm, frame);
        let hit = if has_breakpoint { breakpoints::hit(vm, frame, place)? } else { None };
        let pauses_itself = decoded.instruction == Instruction::Debugger && !breakpoints::is_at(vm, place);
        if hit.is_some() || (!pauses_itself && ends_at(vm, place)?) {
            let is_plain = !function.has(FunctionFlags::ASYNC | FunctionFlags::GENERATOR);
            let cause = cause(vm, hit.unwrap_or_default());
            pause(vm, cause, accumulator.filter(|_| location.is_return && is_plain))?;
        }
    }
    if matches!(decoded.instruction, Instruction::Return | Instruction::SuspendGenerator { .. }) {
        note_leaving(vm, frame, decoded);
    }
    Ok(())
}

fn note_resumption(vm: &mut Vm, frame: DebugFrame) {
    let Some((generator, register)) = current(vm).as_ref().and_then(|step| step.suspended.clone()) else { return };
    let is_own = frame.call.function.has(FunctionFlags::ASYNC) && breakpoints::is_resumption(vm, frame);
    if is_own
        && vm.read_register(frame, register) == Some(held(vm, &generator))
        && let Some(step) = current(vm).take()
    {
        begin(vm, Step { depth: vm.debug_depth(), suspended: None, ..step });
    }
}

/// A step goes on in the caller when its frame returns, but after an `await` in the same call.
fn note_leaving(vm: &mut Vm, frame: DebugFrame, decoded: Decoded) {
    let (function, depth) = (frame.call.function, vm.debug_depth());
    let Some(mut step) = current(vm).take_if(|step| step.suspended.is_none() && depth <= step.depth) else { return };
    let is_async = function.has(FunctionFlags::ASYNC);
    if let Instruction::SuspendGenerator { generator: register, state, .. } = decoded.instruction {
        let has_started = state.0 > 0 || !function.has(FunctionFlags::GENERATOR);
        if is_async && has_started && (step.action != Action::Out || depth == 1) {
            step.suspended = vm.read_register(frame, register).map(|generator| (vm.create_handle(generator), register));
            // A `Return` of one byte comes between.
            breakpoints::set_resumption(vm, Some((function, decoded.end + 1)));
        }
        return follow(vm, Some(step));
    }
    step.depth = depth - 1;
    step.action = match (step.action, step.depth) {
        (Action::Out, 0) if !is_async => return follow(vm, None),
        (Action::Into, _) | (_, 0) => Action::Into,
        _ => Action::Over,
    };
    follow(vm, Some(step));
}
