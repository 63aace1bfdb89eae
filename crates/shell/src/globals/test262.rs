//! `$262`, as <https://github.com/tc39/test262/blob/main/INTERPRETING.md> describes it.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use cutaway::internals::vm::buffer;

use super::{d8, define, define_namespace, run_script, text_of};
use crate::clone::Message;
use crate::prelude::*;
use crate::{events, run};

/// An agent's ends of the channels for broadcasts, which hold nothing, so that sending waits for the receiver.
#[derive(Default)]
struct Broadcasts {
    to_agents: Vec<SyncSender<Message>>,
    from_parent: Option<Receiver<Message>>,
}

fn reports() -> MutexGuard<'static, VecDeque<String>> {
    static REPORTS: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
    REPORTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn install(vm: &mut Vm, global: Object) {
    let host = define_namespace(
        vm,
        global,
        "$262",
        &[
            ("createRealm", 0, create_realm),
            ("evalScript", 1, eval_script),
            ("detachArrayBuffer", 1, detach),
            ("gc", 0, d8::gc),
        ],
    );
    define(vm, host, "global", global);
    define_namespace(
        vm,
        host,
        "agent",
        &[
            ("start", 1, start),
            ("broadcast", 2, broadcast),
            ("receiveBroadcast", 1, receive_broadcast),
            ("report", 1, report),
            ("getReport", 0, get_report),
            ("sleep", 1, sleep),
            ("leaving", 0, leave),
            ("monotonicNow", 0, d8::now),
        ],
    );
}

fn create_realm(vm: &mut Vm, _: Args) -> Js<Value> {
    let (realm, name) = (super::create_realm(vm)?, vm.name("$262"));
    vm.get(realm.global(), name)
}

fn eval_script(vm: &mut Vm, args: Args) -> Js<Value> {
    let source = vm.to_string(args.at(0))?;
    run_script(vm, "evalScript", source)
}

fn detach(vm: &mut Vm, args: Args) -> Js<Value> {
    match args.at(0).cast().filter(|&buffer| !buffer::is_shared(buffer)) {
        Some(buffer) => vm.detach_buffer(buffer),
        None => return vm.type_error("Only an ArrayBuffer can be detached"),
    }
    Ok(Value::NULL)
}

fn start(vm: &mut Vm, args: Args) -> Js<Value> {
    let source = text_of(vm, args.at(0))?;
    let ((sender, receiver), (on_start, started)) = (sync_channel(0), sync_channel::<()>(0));
    let agent = run::spawn(move |engine| {
        engine.with_vm(|vm| {
            vm.extension::<Broadcasts>().from_parent = Some(receiver);
            drop(on_start);
            run::run_file(vm, "agent".as_ref(), &source)?;
            events::run_all(vm)
        })
    });
    agent.or_else(|message| vm.plain_error(message))?;
    _ = started.recv();
    vm.extension::<Broadcasts>().to_agents.push(sender);
    Ok(Value::UNDEFINED)
}

fn broadcast(vm: &mut Vm, args: Args) -> Js<Value> {
    let arguments = vm.array_of(&args.take::<2>());
    let message = Message::write(vm, arguments.value(), Value::UNDEFINED)?;
    vm.extension::<Broadcasts>().to_agents.retain(|agent| agent.send(message.clone()).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(message) = vm.extension::<Broadcasts>().from_parent.as_ref().and_then(|parent| parent.recv().ok()) else {
        return vm.plain_error("No broadcast can reach this agent");
    };
    let arguments = message.read(vm)?;
    let arguments = vm.list_from_array_like(arguments)?;
    vm.call_with_list(args.at(0), Value::UNDEFINED, arguments)
}

/// Later broadcasts do not wait for this agent.
fn leave(vm: &mut Vm, _: Args) -> Js<Value> {
    vm.extension::<Broadcasts>().from_parent = None;
    Ok(Value::UNDEFINED)
}

fn report(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = text_of(vm, args.at(0))?;
    reports().push_back(text);
    Ok(Value::UNDEFINED)
}

fn get_report(vm: &mut Vm, _: Args) -> Js<Value> {
    let report = reports().pop_front();
    Ok(report.map_or(Value::NULL, |text| vm.string(&text).value()))
}

fn sleep(vm: &mut Vm, args: Args) -> Js<Value> {
    thread::sleep(Duration::try_from_secs_f64(vm.to_number(args.at(0))? / 1e3).unwrap_or_default());
    Ok(Value::UNDEFINED)
}
