//! The `Runtime` domain: running the client's code, and reporting how it ended.

pub mod console;
pub mod evaluate;

use cutaway_builtins::promise::Promise;
use cutaway_layout::*;
use cutaway_vm::{Handle, Js, SourcePlace, StackFrame, Termination, Vm, table};
use serde_json::{Value as Json, json};

use super::message::{self, Failure, Params, Reply, done};
use super::objects::{self, Manner};
use super::stacks::{self, Stack};
use super::{held, notify, properties, scripts, session, unique_id};

/// The home realm is the only context that the client is told of.
pub const CONTEXT_ID: i32 = 1;
/// The console has `$0` to `$4`.
const MAX_INSPECTED: usize = 5;

#[derive(Default)]
struct State {
    is_enabled: bool,
    last_exception_id: u32,
    /// The requests that are answered when a promise settles.
    waiting: Vec<(i64, Handle, Manner)>,
    /// What `$_` gives, and `$0` to `$4`.
    last_result: Option<Handle>,
    inspected: Vec<Handle>,
    has_asked_to_terminate: bool,
}

fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

pub fn disable(vm: &mut Vm) {
    *state(vm) = State::default();
}

/// Tells the client that the program has ended. The isolate need not be entered.
pub fn announce_end(vm: &mut Vm) {
    if state(vm).is_enabled {
        let context = json!({"executionContextId": CONTEXT_ID, "executionContextUniqueId": unique_id(vm)});
        notify(vm, "Runtime.executionContextDestroyed", context);
    }
}

/// Makes a value `$0`.
pub fn note_inspected(vm: &mut Vm, value: Value) {
    let handle = vm.create_handle(value);
    state(vm).inspected.insert(0, handle);
    state(vm).inspected.truncate(MAX_INSPECTED);
}

pub fn dispatch(vm: &mut Vm, method: &str, params: &Params) -> Reply {
    match method {
        "evaluate" => return evaluate::globally(vm, params),
        "callFunctionOn" => return evaluate::call_function(vm, params),
        "compileScript" => return evaluate::compile(vm, params),
        "runScript" => return evaluate::run_compiled(vm, params),
        "getProperties" => return properties::get(vm, params),
        "getIsolateId" => return Ok(json!({"id": unique_id(vm)})),
        "awaitPromise" => {
            let (promise, group) = objects::find(vm, &params.get::<String>("promiseObjectId")?)?;
            let promise = promise.cast().ok_or("Could not find promise with given id")?;
            return answer_when_settled(vm, params, promise, Manner { group, ..Manner::of(params)? });
        }
        "getExceptionDetails" => {
            let (error, group) = objects::find(vm, &params.get::<String>("errorObjectId")?)?;
            let details = exception_details(vm, error, None, &Manner::in_group(&group, false))?;
            return Ok(json!({"exceptionDetails": details}));
        }
        "globalLexicalScopeNames" => {
            let names = table::entries(vm.realm().lexicals()).map(|entry| Name::unchecked(entry.key()).to_string());
            return Ok(json!({"names": names.collect::<Json>()}));
        }
        "getHeapUsage" => {
            let external = vm.heap.attachments.young_bytes() + vm.heap.attachments.old_bytes();
            let (used, total) = (vm.heap.used_bytes() - external, vm.heap.committed_bytes());
            return Ok(
                json!({"usedSize": used, "totalSize": total, "embedderHeapUsedSize": 0, "backingStorageSize": external}),
            );
        }
        "terminateExecution" => {
            message::send_reply(vm, params.request_id, method, done())?;
            if vm.debug_depth() > 0 {
                state(vm).has_asked_to_terminate = true;
                vm.interrupter().terminate();
            }
            return Err(Failure::Deferred);
        }
        "enable" => enable(vm)?,
        "disable" => disable(vm),
        "runIfWaitingForDebugger" => session(vm).may_start = true,
        "releaseObject" => objects::release(vm, &params.get::<String>("objectId")?),
        "releaseObjectGroup" => objects::release_group(vm, &params.get::<String>("objectGroup")?),
        "discardConsoleEntries" => console::discard(vm),
        "setAsyncCallStackDepth" => stacks::set_max_depth(vm, params.get("maxDepth")?),
        _ => return Err(Failure::UnknownMethod),
    }
    done()
}

fn enable(vm: &mut Vm) -> Reply<()> {
    if std::mem::replace(&mut state(vm).is_enabled, true) {
        return Ok(());
    }
    let context = json!({"id": CONTEXT_ID, "uniqueId": unique_id(vm), "origin": "", "name": "Cutaway", "auxData": {"isDefault": true}});
    notify(vm, "Runtime.executionContextCreated", json!({"context": context}));
    console::replay(vm)
}

/// The protocol's `ExceptionDetails`.
fn exception_details(vm: &mut Vm, exception: Value, place: Option<SourcePlace>, manner: &Manner) -> Reply {
    let captured = exception.cast().and_then(|error| vm.get_private(error, names::CAPTURED_STACK)?.cast());
    let stack = captured.map(|captured| Stack::of(vm, StackFrame::all_in(captured)));
    let mut details = place.map_or(json!({"lineNumber": 0, "columnNumber": 0}), |place| scripts::location(vm, place));
    place.inspect(|place| details["url"] = scripts::url(vm, place.script).into());
    stack.filter(|stack| !stack.is_empty()).inspect(|stack| details["stackTrace"] = stack.to_json(vm));
    state(vm).last_exception_id += 1;
    details["exceptionId"] = state(vm).last_exception_id.into();
    details["text"] = "Uncaught".into();
    details["executionContextId"] = CONTEXT_ID.into();
    details["exception"] = objects::wrap(vm, exception, &Manner { is_by_value: false, ..manner.clone() })?;
    Ok(details)
}

/// The answer to a request that has run code.
fn outcome(vm: &mut Vm, result: Js<Value>, manner: &Manner) -> Reply {
    if vm.termination() == Some(Termination::Requested) && std::mem::take(&mut state(vm).has_asked_to_terminate) {
        vm.take_termination();
        return Err("Execution was terminated".into());
    }
    let place = vm.thrown_place();
    match vm.completion(result)? {
        Ok(value) => {
            if manner.group == objects::CONSOLE_GROUP {
                state(vm).last_result = Some(vm.create_handle(value));
            }
            Ok(json!({"result": objects::wrap(vm, value, manner)?}))
        }
        Err(exception) => {
            let details = exception_details(vm, exception, place, manner)?;
            Ok(json!({"result": details["exception"], "exceptionDetails": details}))
        }
    }
}

fn settled_outcome(vm: &mut Vm, promise: Promise, manner: &Manner) -> Option<Reply> {
    let result = promise.outcome()?.or_else(|reason| vm.throw(reason));
    let mut reply = outcome(vm, result, manner);
    if let Ok(Some(details)) = reply.as_mut().map(|reply| reply.get_mut("exceptionDetails")) {
        details["text"] = "Uncaught (in promise)".into();
    }
    Some(reply)
}

fn answer_when_settled(vm: &mut Vm, params: &Params, promise: Promise, manner: Manner) -> Reply {
    promise.mark_handled();
    settled_outcome(vm, promise, &manner).unwrap_or_else(|| {
        let promise = vm.create_handle(promise.value());
        state(vm).waiting.push((params.request_id, promise, manner));
        Err(Failure::Deferred)
    })
}

pub fn answer_settled(vm: &mut Vm) -> Js<()> {
    for (id, promise, manner) in std::mem::take(&mut state(vm).waiting) {
        match settled_outcome(vm, Promise::unchecked(held(vm, &promise)), &manner) {
            Some(reply) => message::send_reply(vm, id, "", reply)?,
            None => state(vm).waiting.push((id, promise, manner)),
        }
    }
    Ok(())
}
