//! `$262`, as <https://github.com/tc39/test262/blob/main/INTERPRETING.md> describes it.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use cutaway::{ArrayBuffer, JsString, Message};

use super::{Holder, Text, d8, run_script};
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

pub fn install(global: &mut Holder) -> Result<()> {
    let (global_object, mut host) = (global.object.clone(), global.namespace("$262")?);
    host.function("createRealm", |cx: &mut Context| super::create_realm(cx)?.globals(cx)?.get::<Value>(cx, "$262"))?;
    host.function("evalScript", |cx: &mut Context, Coerced(source): Coerced<JsString>| {
        run_script::<Value>(cx, "evalScript", source)
    })?;
    host.function("detachArrayBuffer", |cx: &mut Context, buffer: ArrayBuffer| buffer.detach(cx).map(|_| Value::NULL))?;
    cutaway::inside::collector(host.cx).and_then(|gc| host.value("gc", gc))?;
    host.value("global", global_object)?;
    let mut agent = host.namespace("agent")?;
    agent.function("start", start)?;
    agent.function("broadcast", broadcast)?;
    agent.function("receiveBroadcast", receive_broadcast)?;
    agent.function("report", |Coerced(text): Text| reports().push_back(text))?;
    agent.function("getReport", get_report)?;
    agent.function("sleep", sleep)?;
    // Later broadcasts do not wait for an agent that has left.
    agent.function("leaving", |cx: &mut Context| cx.data::<Broadcasts>().from_parent = None)?;
    agent.function("monotonicNow", d8::now)
}

fn start(cx: &mut Context, Coerced(source): Text) -> Result<()> {
    let ((sender, receiver), (on_start, started)) = (sync_channel(0), sync_channel::<()>(0));
    let agent = run::spawn(move |engine| {
        engine.data::<Broadcasts>().from_parent = Some(receiver);
        drop(on_start);
        run::run_file(engine, "agent".as_ref(), &source)?;
        events::run_all(engine)
    });
    agent.map_err(Error::new)?;
    _ = started.recv();
    cx.data::<Broadcasts>().to_agents.push(sender);
    Ok(())
}

fn broadcast(cx: &mut Context, buffer: Value, number: Value) -> Result<()> {
    let message = Message::new(cx, [buffer, number], &[])?;
    cx.data::<Broadcasts>().to_agents.retain(|agent| agent.send(message.clone()).is_ok());
    Ok(())
}

fn receive_broadcast(cx: &mut Context, receiver: Function) -> Result<Value> {
    let message = cx.data::<Broadcasts>().from_parent.as_ref().and_then(|parent| parent.recv().ok());
    let arguments: Vec<Value> = cx.convert(message.ok_or_else(|| Error::new("No broadcast can reach this agent"))?)?;
    receiver.call(cx, Rest(arguments))
}

fn get_report(cx: &mut Context) -> Result<Value> {
    let report = reports().pop_front();
    report.map_or(Ok(Value::NULL), |text| cx.convert(text))
}

fn sleep(Coerced(milliseconds): Coerced<f64>) {
    thread::sleep(Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or_default());
}
