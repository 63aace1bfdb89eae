//! Running the client's text: in the global scope, on an object, or in a paused frame.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cutaway_builtins::allow_redeclaration;
use cutaway_layout::*;
use cutaway_vm::debug::Environment;
use cutaway_vm::{Goal, Handle, Js, List, Termination, Vm};
use serde_json::json;

use super::{answer_when_settled, exception_details, outcome, state};
use crate::protocol::message::{Params, Reply, done};
use crate::protocol::objects::{self, Argument, Manner};
use crate::protocol::{debugger, effects, held};

/// The scripts that wait for `Runtime.runScript`, by id.
#[derive(Default)]
struct Compiled(HashMap<String, Handle>);

pub fn create_script(vm: &mut Vm, name: &str, text: &str) -> Script {
    let (name, text) = (vm.string(name), vm.string(text));
    vm.create_script(name, text)
}

/// Runs compiled top-level code.
pub fn call(vm: &mut Vm, function: Closure) -> Js<Value> {
    vm.call(function.value(), Value::UNDEFINED, &[])
}

fn top_level(vm: &mut Vm, name: &str, text: &str, goal: Goal) -> Js<Closure> {
    let script = create_script(vm, name, text);
    let shared = vm.compile(script, goal)?.0;
    Ok(vm.create_closure(shared, Value::ZERO))
}

/// It fails if `work` does not end in time.
fn within(vm: &mut Vm, limit: Option<Duration>, work: impl FnOnce(&mut Vm) -> Js<Value>) -> Reply<Js<Value>> {
    let Some(limit) = limit else { return Ok(work(vm)) };
    let ((running, finished), interrupter) = (mpsc::channel::<()>(), vm.interrupter());
    let watch =
        move || (finished.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)).then(|| interrupter.time_out());
    let watcher = thread::Builder::new().spawn(watch).map_err(|_| "The system has no thread for the timeout")?;
    let result = work(vm);
    drop(running);
    if watcher.join().is_ok_and(|fired| fired.is_some()) {
        vm.interrupter().forget_time_out();
        if vm.termination() == Some(Termination::TimedOut) {
            vm.take_termination();
            return Err("Execution was terminated".into());
        }
    }
    Ok(result)
}

/// Defines `$_` and `$0` to `$4` while `work` runs, unless the program has those names.
fn with_console_variables<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
    let (global, own) = (vm.realm().global(), state(vm));
    let numbered = own.inspected.iter().enumerate().map(|(index, handle)| (format!("${index}"), handle.clone()));
    let mut variables: Vec<_> = numbered.chain(own.last_result.clone().map(|handle| ("$_".into(), handle))).collect();
    variables.retain(|(name, handle)| {
        let (key, value) = (vm.key(name), held(vm, handle));
        vm.ordinary_get_own_property(global, key).is_none()
            && vm.try_create_data_property(global, key, value).unwrap_or(false)
    });
    let result = work(vm);
    for (name, _) in variables {
        let key = vm.key(&name);
        vm.ordinary_delete(global, key);
    }
    result
}

fn guarded(vm: &mut Vm, params: &Params, work: impl FnOnce(&mut Vm) -> Js<Value>) -> Js<Value> {
    if params.has_flag("throwOnSideEffect") { effects::forbidding_effects(vm, work) } else { work(vm) }
}

/// Applies what the requests that run code have in common.
fn run(vm: &mut Vm, params: &Params, manner: Manner, work: impl FnOnce(&mut Vm) -> Js<Value>) -> Reply {
    let limit = params.get::<Option<f64>>("timeout")?.and_then(|limit| Duration::try_from_secs_f64(limit / 1e3).ok());
    let is_muted = ["throwOnSideEffect", "disableBreaks", "silent"].iter().any(|flag| params.has_flag(flag));
    let mentions_variable = params.get::<String>("expression").is_ok_and(|text| text.contains('$'));
    let result =
        debugger::muted(vm, is_muted, |vm| match params.has_flag("includeCommandLineAPI") && mentions_variable {
            true => with_console_variables(vm, |vm| within(vm, limit, work)),
            false => within(vm, limit, work),
        })?;
    match result.as_ref().ok().and_then(|value| value.cast()) {
        Some(promise) if params.has_flag("awaitPromise") => answer_when_settled(vm, params, promise, manner),
        _ => outcome(vm, result, &manner),
    }
}

pub fn globally(vm: &mut Vm, params: &Params) -> Reply {
    let (text, is_repl, manner) =
        (params.get::<String>("expression")?, params.has_flag("replMode"), Manner::of(params)?);
    let is_hidden = params.has_flag("throwOnSideEffect");
    let compiled =
        debugger::muted(vm, is_hidden, |vm| top_level(vm, "", &text, if is_repl { Goal::Repl } else { Goal::Script }));
    let function = match compiled {
        Ok(function) => function,
        Err(throw) => return outcome(vm, Err(throw), &manner),
    };
    let evaluate = |vm: &mut Vm| {
        let was_allowed = allow_redeclaration(vm, is_repl);
        let result = guarded(vm, params, |vm| call(vm, function));
        allow_redeclaration(vm, was_allowed);
        result
    };
    if function.shared().has(FunctionFlags::ASYNC) {
        return run(vm, &params.with_flag("awaitPromise"), manner, evaluate);
    }
    run(vm, params, manner, evaluate)
}

pub fn in_frame(vm: &mut Vm, params: &Params, environment: &Environment) -> Reply {
    let script = create_script(vm, "", &params.get::<String>("expression")?);
    let evaluate = |vm: &mut Vm| environment.evaluate(vm, script, |vm, code| guarded(vm, params, |vm| call(vm, code)));
    let reply = run(vm, params, Manner::of(params)?, evaluate);
    if !params.has_flag("throwOnSideEffect") {
        vm.forget_constant_variables();
    }
    reply
}

pub fn call_function(vm: &mut Vm, params: &Params) -> Reply {
    let mut manner = Manner::of(params)?;
    let (receiver, group) = match params.get::<Option<String>>("objectId")? {
        Some(id) => objects::find(vm, &id)?,
        None => (vm.realm().global().value(), String::new()),
    };
    if manner.group.is_empty() {
        manner.group = group;
    }
    let mut arguments = List::new();
    for argument in params.get::<Option<Vec<Argument>>>("arguments")?.unwrap_or_default() {
        let value = argument.to_value(vm)?;
        arguments.push(vm, value)?;
    }
    let text = format!("({}\n)", params.get::<String>("functionDeclaration")?);
    run(vm, params, manner, |vm| {
        let code = debugger::muted(vm, true, |vm| top_level(vm, "", &text, Goal::Script))?;
        guarded(vm, params, |vm| call(vm, code).and_then(|function| vm.call_with_list(function, receiver, arguments)))
    })
}

/// The console asks this to learn whether its input is complete.
pub fn compile(vm: &mut Vm, params: &Params) -> Reply {
    let (text, name) = (params.get::<String>("expression")?, params.get::<String>("sourceURL")?);
    let is_kept = params.has_flag("persistScript");
    let compiled = debugger::muted(vm, !is_kept, |vm| top_level(vm, &name, &text, Goal::Script));
    let place = vm.thrown_place();
    match vm.completion(compiled)? {
        Err(error) => Ok(json!({"exceptionDetails": exception_details(vm, error, place, &Manner::default())?})),
        Ok(function) if is_kept => {
            let id = function.shared().script().map(|script| script.id()).unwrap_or_default().to_string();
            let handle = vm.create_handle(function.value());
            vm.extension::<Compiled>().0.insert(id.clone(), handle);
            Ok(json!({"scriptId": id}))
        }
        Ok(_) => done(),
    }
}

pub fn run_compiled(vm: &mut Vm, params: &Params) -> Reply {
    let id = params.get::<String>("scriptId")?;
    let function = vm.extension::<Compiled>().0.remove(&id).ok_or("No script with given id")?;
    run(vm, params, Manner::of(params)?, |vm| call(vm, Closure::unchecked(held(vm, &function))))
}
