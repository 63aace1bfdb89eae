//! d8's `Worker`: a script on a thread of its own, with an engine of its own.
//!
//! A program waits for a worker only while it listens to it and the worker has something left to do.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};

use cutaway::{Class, Instance, Interrupter, Members, Message, This, Type};

use super::{Holder, option, run_script, text_or};
use crate::prelude::*;
use crate::{events, run, source};

#[derive(Default)]
struct Exchange {
    to_worker: VecDeque<Message>,
    to_parent: VecDeque<Message>,
    /// The worker will do nothing until it gets a message.
    is_idle: bool,
    has_ended: bool,
    is_stopping: bool,
    /// Once the worker has started.
    running: Option<(Thread, Interrupter)>,
}

impl Exchange {
    fn may_send(&self) -> bool {
        !self.to_parent.is_empty() || !(self.has_ended || self.is_stopping || self.is_idle)
    }

    /// The worker has ended, and its messages have all been taken.
    fn is_spent(&self) -> bool {
        self.has_ended && self.to_parent.is_empty()
    }
}

/// What a worker and its parent share.
struct Link {
    exchange: Mutex<Exchange>,
    parent: Thread,
}

impl Link {
    fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell_parent(&self, change: impl FnOnce(&mut Exchange)) {
        change(&mut self.lock());
        self.parent.unpark();
    }

    fn stop(&self) {
        let mut exchange = self.lock();
        exchange.is_stopping = true;
        if let Some((thread, interrupter)) = &exchange.running {
            interrupter.terminate();
            thread.unpark();
        }
    }
}

/// Tells the parent that the worker has ended, however that came about.
struct Lifetime(Arc<Link>);

impl Drop for Lifetime {
    fn drop(&mut self) {
        self.0.tell_parent(|exchange| exchange.has_ended = true);
    }
}

/// An engine's place among workers. Its children end with it.
#[derive(Default)]
struct Family {
    own: Option<Arc<Link>>,
    /// Each with its `Worker` object.
    children: VecDeque<(Arc<Link>, Instance<Worker>)>,
}

impl Drop for Family {
    fn drop(&mut self) {
        self.children.iter().for_each(|(link, _)| link.stop());
    }
}

enum Program {
    File(PathBuf, String),
    Text(String),
    /// A function's source, and an array of its arguments.
    Function(String, Message),
}

pub struct Worker(Arc<Link>);

impl Class for Worker {
    const NAME: &str = "Worker";

    fn define(class: &mut Members<Worker>) {
        class.constructor(construct);
        class.method("postMessage", post_to_worker);
        class.method("getMessage", get_message);
        class.method("terminate", |cx: &mut Context, this: Receiver| terminate(cx, this).map(drop));
        class.method("terminateAndWait", |cx: &mut Context, this: Receiver| {
            terminate(cx, this).and_then(|link| wait_while(cx, &link, |exchange| !exchange.has_ended))
        });
    }
}

type Receiver = This<Instance<Worker>>;

fn link_of(cx: &mut Context, This(worker): Receiver) -> Result<Arc<Link>> {
    Ok(worker.borrow_mut(cx)?.0.clone())
}

fn read_program(cx: &mut Context, given: &Value, options: Option<&Value>) -> Result<Program> {
    let kind = option(cx, options, "type")?;
    match (&*text_or(cx, Some(&kind), "classic")?, given.type_of()) {
        ("classic" | "module", Type::String) => {
            let path = PathBuf::from(given.to::<String>(cx)?);
            source::read(&path).map(|text| Program::File(path, text)).map_err(Error::new)
        }
        ("string", Type::String) => given.to(cx).map(Program::Text),
        ("function", Type::Function) => {
            let arguments: Option<Vec<Value>> = option(cx, options, "arguments")?;
            let text = given.to::<Function>(cx)?.source(cx)?;
            Ok(Program::Function(text, Message::new(cx, arguments.unwrap_or_default(), &[])?))
        }
        _ => Err(Error::type_error(
            "A worker needs a path, a source with {type: 'string'}, or a function with {type: 'function'}",
        )),
    }
}

fn construct(cx: &mut Context, program: Value, options: Option<Value>) -> Result<Instance<Worker>> {
    let program = read_program(cx, &program, options.as_ref())?;
    let link = Arc::new(Link { exchange: Mutex::default(), parent: thread::current() });
    let (worker, lifetime) = (Instance::new(cx, Worker(link.clone()))?, Lifetime(link.clone()));
    run::spawn(move |engine| {
        // Reported here, so that the program cannot end between the error and its report.
        match serve(engine, &lifetime.0, program) {
            Err(Error::Interrupted) | Ok(()) => {}
            Err(error) => run::fail(&error),
        }
        Ok(())
    })
    .map_err(Error::new)?;
    cx.data::<Family>().children.push_back((link, worker.clone()));
    Ok(worker)
}

/// The life of a worker.
fn serve(engine: &mut Engine, link: &Arc<Link>, program: Program) -> Result<()> {
    link.lock().running = Some((thread::current(), engine.interrupter()));
    if link.lock().is_stopping {
        return Ok(());
    }
    engine.data::<Family>().own = Some(link.clone());
    let (global, mut holder) = (engine.globals(), Holder::global(engine));
    holder.function("postMessage", post_to_parent)?;
    holder.function("close", |cx: &mut Context| own_link(cx).tell_parent(|exchange| exchange.is_stopping = true))?;
    holder.value("self", &global)?;
    holder.value("onmessage", Value::NULL)?;
    start(engine, program)?;
    loop {
        let is_closed = events::run_until(engine, |_| Ok(link.lock().is_stopping))?;
        if is_closed || listener(engine, &global)?.is_none() {
            return Ok(());
        }
        link.tell_parent(|exchange| exchange.is_idle = exchange.to_worker.is_empty());
        wait_while(engine, link, |exchange| exchange.is_idle)?;
    }
}

fn start(engine: &mut Engine, program: Program) -> Result<()> {
    match program {
        Program::File(path, text) => run::run_file(engine, &path, &text).map(drop),
        Program::Text(text) => run::run_file(engine, "worker".as_ref(), &text).map(drop),
        Program::Function(text, arguments) => {
            let function: Function = run_script(engine, "worker", format!("({text})"))?;
            let arguments: Vec<Value> = engine.convert(arguments)?;
            function.call(engine, Rest(arguments))
        }
    }
}

/// The arguments of `postMessage`. The second is a transfer list, or options that have one.
fn message_of(cx: &mut Context, value: Value, options: Option<Value>) -> Result<Message> {
    let transfer: Option<Vec<Value>> = match options {
        Some(list) if list.is_array(cx)? => list.to(cx)?,
        options => option(cx, options.as_ref(), "transfer")?,
    };
    Message::new(cx, value, &transfer.unwrap_or_default())
}

fn own_link(cx: &mut Context) -> Arc<Link> {
    cx.data::<Family>().own.clone().expect("only a worker has this function")
}

fn post_to_parent(cx: &mut Context, value: Value, options: Option<Value>) -> Result<()> {
    let message = message_of(cx, value, options)?;
    own_link(cx).tell_parent(|exchange| exchange.to_parent.push_back(message));
    Ok(())
}

fn post_to_worker(cx: &mut Context, this: Receiver, value: Value, options: Option<Value>) -> Result<()> {
    let (link, message) = (link_of(cx, this)?, message_of(cx, value, options)?);
    let mut exchange = link.lock();
    if !exchange.has_ended {
        exchange.to_worker.push_back(message);
        exchange.is_idle = false;
        exchange.running.as_ref().inspect(|(thread, _)| thread.unpark());
    }
    Ok(())
}

fn wait_while(cx: &mut Context, link: &Link, condition: impl Fn(&Exchange) -> bool) -> Result<()> {
    while condition(&link.lock()) {
        thread::park();
        cx.check_interrupt()?;
    }
    Ok(())
}

/// Blocks for the next message. Gives `undefined` if none can come.
fn get_message(cx: &mut Context, this: Receiver) -> Result<Option<Message>> {
    let link = link_of(cx, this)?;
    wait_while(cx, &link, |exchange| exchange.to_parent.is_empty() && exchange.may_send())?;
    Ok(link.lock().to_parent.pop_front())
}

fn terminate(cx: &mut Context, this: Receiver) -> Result<Arc<Link>> {
    let link = link_of(cx, this)?;
    link.stop();
    cx.data::<Family>().children.retain(|(child, _)| !Arc::ptr_eq(child, &link));
    Ok(link)
}

/// The `onmessage` of a `Worker` or of a worker's global scope.
fn listener(cx: &mut Context, target: &Object) -> Result<Option<Function>> {
    target
        .peek(cx, "onmessage")?
        .filter(|value| value.type_of() == Type::Function)
        .map(|value| value.to(cx))
        .transpose()
}

/// Whether a message that someone listens for may still come from a worker.
pub fn may_send(cx: &mut Context) -> Result<bool> {
    for (link, worker) in cx.data::<Family>().children.clone() {
        if listener(cx, &worker)?.is_some() && link.lock().may_send() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives the listener of `target`, if it has one, the message that `take` finds.
fn deliver(cx: &mut Context, target: &Object, take: impl FnOnce() -> Option<Message>) -> Result<bool> {
    let Some((function, message)) = listener(cx, target)?.and_then(|function| Some((function, take()?))) else {
        return Ok(false);
    };
    function.call_on(cx, target, (BTreeMap::from([("data", message)]),)).map(|()| true)
}

/// Gives one message to its listener. False if there is none.
pub fn deliver_one(cx: &mut Context) -> Result<bool> {
    let family = cx.data::<Family>();
    family.children.retain(|(link, _)| !link.lock().is_spent());
    // So that one talkative worker does not starve the others.
    family.children.rotate_left(family.children.len().min(1));
    let (children, own, global) = (family.children.clone(), family.own.clone(), cx.globals());
    if let Some(own) = own
        && deliver(cx, &global, || own.lock().to_worker.pop_front())?
    {
        return Ok(true);
    }
    for (link, worker) in children {
        if deliver(cx, &worker, || link.lock().to_parent.pop_front())? {
            return Ok(true);
        }
    }
    Ok(false)
}
