//! The `Debugger` domain: its methods, and the pause itself.

pub mod breakpoints;
mod exceptions;
pub mod frames;
mod ignoring;
pub mod stepping;

use cutaway_layout::{FunctionFlags, Value};
use cutaway_vm::debug::Event;
use cutaway_vm::{Js, Vm};
use serde_json::{Value as Json, json};
use stepping::Action;

use super::message::{Failure, Params, Reply, done};
use super::{notify, objects, runtime, scripts, stacks, unique_id};

/// The remote objects that last as long as a pause.
const PAUSE_GROUP: &str = "backtrace";

#[derive(Default)]
struct State {
    is_enabled: bool,
    is_paused: bool,
    skips_pauses: bool,
    /// The running code is the debugger's own: it does not pause, and its scripts are not announced.
    is_muted: bool,
}

fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

pub fn is_enabled(vm: &mut Vm) -> bool {
    state(vm).is_enabled
}

pub fn is_muted(vm: &mut Vm) -> bool {
    state(vm).is_muted
}

/// Runs `work`, muted if it `is_muted` or the code around it is.
pub fn muted<T>(vm: &mut Vm, is_muted: bool, work: impl FnOnce(&mut Vm) -> T) -> T {
    let was_muted = state(vm).is_muted;
    state(vm).is_muted |= is_muted;
    let result = work(vm);
    state(vm).is_muted = was_muted;
    result
}

pub fn disable(vm: &mut Vm) {
    *state(vm) = State::default();
    stepping::cancel(vm);
    breakpoints::remove_all(vm);
    exceptions::reset(vm);
    ignoring::reset(vm);
    scripts::forget_all(vm);
    stacks::set_max_depth(vm, 0);
    vm.enable_debugging(false);
}

pub fn dispatch(vm: &mut Vm, method: &str, params: &Params) -> Reply {
    match method {
        "enable" => {
            state(vm).is_enabled = true;
            vm.enable_debugging(true);
            scripts::announce_all(vm)?;
            return Ok(json!({"debuggerId": unique_id(vm)}));
        }
        "disable" => disable(vm),
        "setSkipAllPauses" => state(vm).skips_pauses = params.get("skip")?,
        "setAsyncCallStackDepth" => stacks::set_max_depth(vm, params.get("maxDepth")?),
        "setPauseOnExceptions" => exceptions::choose(vm, params.get("state")?),
        "setBlackboxPatterns" => ignoring::set_patterns(vm, params)?,
        "setBlackboxedRanges" => ignoring::set_ranges(vm, params)?,
        "setBreakpointsActive" => breakpoints::set_active(vm, params.get("active")?),
        "removeBreakpoint" => breakpoints::remove(vm, &params.get::<String>("breakpointId")?),
        "getScriptSource" => return Ok(json!({"scriptSource": scripts::source(vm, params)?})),
        "searchInContent" => return scripts::search(vm, params),
        "getPossibleBreakpoints" => return breakpoints::possible(vm, params),
        "setBreakpoint" => return require_enabled(vm).and_then(|()| breakpoints::set_in_script(vm, params)),
        "setBreakpointByUrl" => return require_enabled(vm).and_then(|()| breakpoints::set_by_url(vm, params)),
        "setInstrumentationBreakpoint" => return breakpoints::set_before_scripts(vm, params),
        "pause" => require_enabled(vm).map(|()| stepping::pause_soon(vm, "other", Json::Null))?,
        "resume" => resume(vm)?,
        "stepInto" => step(vm, Action::Into, params)?,
        "stepOver" => step(vm, Action::Over, params)?,
        "stepOut" => step(vm, Action::Out, params)?,
        "continueToLocation" => {
            require_paused(vm)?;
            breakpoints::set_until_next_pause(vm, &params.get("location")?).and_then(|()| resume(vm))?;
        }
        "setVariableValue" => frames::set_variable(vm, params)?,
        "evaluateOnCallFrame" => {
            let (frame, environment) = frames::named_by(vm, params)?;
            return vm
                .in_realm(frame.call.function.realm(), |vm| runtime::evaluate::in_frame(vm, params, &environment));
        }
        _ => return Err(Failure::UnknownMethod),
    }
    done()
}

fn require_enabled(vm: &mut Vm) -> Reply<()> {
    state(vm).is_enabled.then_some(()).ok_or("Debugger agent is not enabled".into())
}

fn require_paused(vm: &mut Vm) -> Reply<()> {
    state(vm).is_paused.then_some(()).ok_or("Can only perform operation while paused.".into())
}

fn resume(vm: &mut Vm) -> Reply<()> {
    require_paused(vm).map(|()| state(vm).is_paused = false)
}

fn step(vm: &mut Vm, action: Action, params: &Params) -> Reply<()> {
    let skipped = params.get::<Option<_>>("skipList")?.unwrap_or_default();
    require_paused(vm).and_then(|()| stepping::start(vm, action, skipped)).and_then(|()| resume(vm))
}

fn may_pause(vm: &mut Vm) -> bool {
    let State { is_enabled, is_paused, skips_pauses, is_muted } = *state(vm);
    is_enabled && !is_paused && !skips_pauses && !is_muted
}

pub fn hear(vm: &mut Vm, event: Event) -> Js<()> {
    if !may_pause(vm) {
        return Ok(());
    }
    match event {
        Event::Instruction(frame, ..) if frame.call.function.has(FunctionFlags::BUILTIN) => Ok(()),
        Event::Instruction(frame, decoded, accumulator) => {
            stepping::before_instruction(vm, frame, decoded, accumulator)
        }
        Event::DebuggerStatement => stepping::at_debugger_statement(vm),
        Event::Exception { exception, is_first_throw } => exceptions::thrown(vm, exception, is_first_throw),
        Event::Rejection { reason } => exceptions::rejected(vm, reason),
        _ => Ok(()),
    }
}

/// Why the program stops.
struct Cause {
    reason: &'static str,
    data: Json,
    breakpoints: Vec<String>,
}

/// Returns when the client resumes or leaves. `returned` is what the innermost frame is about to return.
fn pause(vm: &mut Vm, Cause { reason, data, breakpoints }: Cause, returned: Option<Value>) -> Js<()> {
    stepping::cancel(vm);
    breakpoints::note_pause(vm);
    state(vm).is_paused = true;
    let frames = match super::while_busy(vm, true, |vm| frames::describe_all(vm, returned)) {
        Ok(frames) => frames,
        Err(failure) => {
            state(vm).is_paused = false;
            return failure.only_if_ending(vm);
        }
    };
    let mut event = json!({"callFrames": frames, "reason": reason, "hitBreakpoints": breakpoints});
    if !data.is_null() {
        event["data"] = data;
    }
    stacks::current_origin(vm).inspect(|origin| event["asyncStackTrace"] = origin.to_json(vm));
    notify(vm, "Debugger.paused", event);
    let result = super::serve_until(vm, |vm| !state(vm).is_paused);
    state(vm).is_paused = false;
    objects::release_group(vm, PAUSE_GROUP);
    notify(vm, "Debugger.resumed", json!({}));
    result
}
