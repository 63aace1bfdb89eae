//! d8's `Worker`: a script on a thread of its own, with an engine of its own.
//!
//! A program waits for a worker only while it listens to it and the worker has something left to do.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};

use cutaway::{Engine, Error, Handle, Interrupter};

use super::class::{self, define_class, receiver, require_new};
use super::{define, define_functions, option, run_script, text_of};
use crate::clone::Message;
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
    children: VecDeque<(Arc<Link>, Handle)>,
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

pub fn install(vm: &mut Vm, global: Object) {
    define_class(
        vm,
        global,
        ("Worker", 1, construct),
        &[
            ("postMessage", 1, post_to_worker),
            ("getMessage", 0, get_message),
            ("terminate", 0, terminate),
            ("terminateAndWait", 0, terminate_and_wait),
        ],
    );
}

fn read_program(vm: &mut Vm, args: Args) -> Js<Program> {
    let kind = option(vm, args.at(1), "type")?;
    match &*if kind.is_undefined() { "classic".to_owned() } else { text_of(vm, kind)? } {
        "classic" | "module" if args.at(0).is_string() => {
            let path = PathBuf::from(text_of(vm, args.at(0))?);
            let text = source::read(&path).or_else(|message| vm.plain_error(message))?;
            Ok(Program::File(path, text))
        }
        "string" if args.at(0).is_string() => text_of(vm, args.at(0)).map(Program::Text),
        "function" if args.at(0).is_callable() => {
            let given = option(vm, args.at(1), "arguments")?;
            let arguments = if given.is_undefined() { vm.array_of(&[]).value() } else { given };
            Ok(Program::Function(
                vm.function_source(args.at(0)).to_string(),
                Message::write(vm, arguments, Value::UNDEFINED)?,
            ))
        }
        _ => vm
            .type_error("A worker needs a path, a source with {type: 'string'}, or a function with {type: 'function'}"),
    }
}

fn construct(vm: &mut Vm, args: Args) -> Js<Value> {
    require_new(vm, args)?;
    let program = read_program(vm, args)?;
    let link = Arc::new(Link { exchange: Mutex::default(), parent: thread::current() });
    let (worker, lifetime) = (class::create(vm, args, Arc::new(link.clone()))?, Lifetime(link.clone()));
    run::spawn(move |engine| {
        // Reported here, so that the program cannot end between the error and its report.
        match serve(engine, &lifetime.0, program) {
            Err(Error::Interrupted) | Ok(()) => {}
            Err(error) => run::fail(&error),
        }
        Ok(())
    })
    .or_else(|message| vm.plain_error(message))?;
    let handle = Handle::new(vm, worker);
    vm.extension::<Family>().children.push_back((link, handle));
    Ok(worker)
}

/// The life of a worker.
fn serve(engine: &mut Engine, link: &Arc<Link>, program: Program) -> Result<(), Error> {
    link.lock().running = Some((thread::current(), engine.interrupter()));
    if link.lock().is_stopping {
        return Ok(());
    }
    engine.with_vm(|vm| {
        vm.extension::<Family>().own = Some(link.clone());
        let global = vm.realm().global();
        define_functions(vm, global, &[("postMessage", 1, post_to_parent), ("close", 0, close)]);
        define(vm, global, "self", global);
        define(vm, global, "onmessage", Value::NULL);
        start(vm, program)?;
        loop {
            let is_closed = events::run_until(vm, |_| link.lock().is_stopping)?;
            if is_closed || listener(vm, global).is_none() {
                return Ok(());
            }
            link.tell_parent(|exchange| exchange.is_idle = exchange.to_worker.is_empty());
            while link.lock().is_idle {
                thread::park();
                vm.poll()?;
            }
        }
    })
}

fn start(vm: &mut Vm, program: Program) -> Js<()> {
    match program {
        Program::File(path, text) => run::run_file(vm, &path, &text).map(drop),
        Program::Text(text) => run::run_file(vm, "worker".as_ref(), &text).map(drop),
        Program::Function(text, arguments) => {
            let source = checked_string(vm, &format!("({text})"))?;
            let (function, arguments) = (run_script(vm, "worker", source)?, arguments.read(vm)?);
            let arguments = vm.list_from_array_like(arguments)?;
            vm.call_with_list(function, Value::UNDEFINED, arguments).map(drop)
        }
    }
}

/// The arguments of `postMessage`. The second is a transfer list, or options that have one.
fn message_of(vm: &mut Vm, args: Args) -> Js<Message> {
    let transfer = if vm.is_array(args.at(1))? { args.at(1) } else { option(vm, args.at(1), "transfer")? };
    Message::write(vm, args.at(0), transfer)
}

fn own_link(vm: &mut Vm) -> Arc<Link> {
    vm.extension::<Family>().own.clone().expect("only a worker has this function")
}

fn post_to_parent(vm: &mut Vm, args: Args) -> Js<Value> {
    let message = message_of(vm, args)?;
    own_link(vm).tell_parent(|exchange| exchange.to_parent.push_back(message));
    Ok(Value::UNDEFINED)
}

fn close(vm: &mut Vm, _: Args) -> Js<Value> {
    own_link(vm).tell_parent(|exchange| exchange.is_stopping = true);
    Ok(Value::UNDEFINED)
}

fn post_to_worker(vm: &mut Vm, args: Args) -> Js<Value> {
    let (link, message) = (receiver::<Arc<Link>>(vm, args)?, message_of(vm, args)?);
    let mut exchange = link.lock();
    if !exchange.has_ended {
        exchange.to_worker.push_back(message);
        exchange.is_idle = false;
        exchange.running.as_ref().inspect(|(thread, _)| thread.unpark());
    }
    Ok(Value::UNDEFINED)
}

fn wait_while(vm: &mut Vm, link: &Link, condition: impl Fn(&Exchange) -> bool) -> Js<()> {
    while condition(&link.lock()) {
        thread::park();
        vm.poll()?;
    }
    Ok(())
}

/// Blocks for the next message. Gives `undefined` if none can come.
fn get_message(vm: &mut Vm, args: Args) -> Js<Value> {
    let link = receiver::<Arc<Link>>(vm, args)?;
    wait_while(vm, &link, |exchange| exchange.to_parent.is_empty() && exchange.may_send())?;
    let message = link.lock().to_parent.pop_front();
    message.map_or(Ok(Value::UNDEFINED), |message| message.read(vm))
}

fn terminate(vm: &mut Vm, args: Args) -> Js<Value> {
    let link = receiver::<Arc<Link>>(vm, args)?;
    link.stop();
    vm.extension::<Family>().children.retain(|(child, _)| !Arc::ptr_eq(child, &link));
    Ok(Value::UNDEFINED)
}

fn terminate_and_wait(vm: &mut Vm, args: Args) -> Js<Value> {
    terminate(vm, args)?;
    let link = receiver::<Arc<Link>>(vm, args)?;
    wait_while(vm, &link, |exchange| !exchange.has_ended).map(|()| Value::UNDEFINED)
}

/// The `onmessage` of a `Worker` or of a worker's global scope.
fn listener(vm: &mut Vm, target: Object) -> Option<Value> {
    let name = vm.name("onmessage");
    vm.peek(target, name).filter(|function| function.is_callable())
}

/// A child and its `Worker` object, if that has a listener.
fn listened_to(vm: &mut Vm, index: usize) -> Option<(Arc<Link>, Object)> {
    let (link, handle) = vm.extension::<Family>().children[index].clone();
    let worker = Object::unchecked(handle.get(vm).ok()?);
    listener(vm, worker).map(|_| (link, worker))
}

/// Whether a message that someone listens for may still come from a worker.
pub fn may_send(vm: &mut Vm) -> bool {
    let count = vm.extension::<Family>().children.len();
    (0..count).any(|index| listened_to(vm, index).is_some_and(|(link, _)| link.lock().may_send()))
}

/// Gives one message to its listener. False if there is none.
pub fn deliver_one(vm: &mut Vm) -> Js<bool> {
    let family = vm.extension::<Family>();
    family.children.retain(|(link, _)| Some(link.lock()).is_some_and(|now| !now.has_ended || now.may_send()));
    // So that one talkative worker does not starve the others.
    family.children.rotate_left(family.children.len().min(1));
    let (count, own, global) = (family.children.len(), family.own.clone(), vm.realm().global());
    let from_parent = own.filter(|_| listener(vm, global).is_some()).and_then(|own| own.lock().to_worker.pop_front());
    let next = from_parent.map(|message| (global, message)).or_else(|| {
        (0..count).find_map(|index| {
            let (link, worker) = listened_to(vm, index)?;
            link.lock().to_parent.pop_front().map(|message| (worker, message))
        })
    });
    let Some((target, message)) = next else { return Ok(false) };
    let (event, name, data) = (vm.create_object(), vm.name("data"), message.read(vm)?);
    vm.add_property(event, name, data, Attributes::DEFAULT);
    listener(vm, target).map(|function| vm.call(function, target.value(), &[event.value()])).transpose()?;
    Ok(true)
}
