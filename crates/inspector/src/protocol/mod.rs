//! The Chrome DevTools protocol: <https://chromedevtools.github.io/devtools-protocol/v8/>.
//!
//! An isolate has one client at a time. Its messages are served on the isolate's thread: between the host's jobs, at a
//! call or a loop of a running script, or in a pause. Each domain keeps its state in an extension of the isolate, which
//! is borrowed only briefly, since running JavaScript may bring further events.

mod debugger;
mod effects;
mod heap_profiler;
mod message;
mod objects;
mod preview;
mod profiler;
mod properties;
mod runtime;
mod scripts;
mod server;
mod stacks;

use std::io;
use std::net::ToSocketAddrs;
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, SystemTime};

use cutaway_builtins::promise::jobs;
use cutaway_layout::{Realm, Value};
use cutaway_vm::debug::Event;
use cutaway_vm::{Js, Vm};
use message::{Failure, Params, Reply};
pub use runtime::announce_end;
pub use runtime::console::{report_call, report_uncaught};
use serde_json::{Value as Json, json};
use server::{Client, Inbox, Post, Server};
pub use stacks::{Stack, in_task, task_origin};

/// How often a paused isolate looks whether its script is to end.
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Session {
    server: Option<Server>,
    client: Option<Arc<Client>>,
    /// A script's URL, from its name.
    url_of: Option<fn(&str) -> String>,
    /// The client has said that a program which waits for it may start.
    may_start: bool,
    /// A message is being served, or code is running for the debugger. Later messages wait their turn.
    is_busy: bool,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.client.iter().for_each(|client| client.close());
    }
}

fn session(vm: &mut Vm) -> &mut Session {
    vm.extension()
}

/// Gives the URL to connect to.
pub fn listen(vm: &mut Vm, address: impl ToSocketAddrs, title: &str, url_of: fn(&str) -> String) -> io::Result<String> {
    let listener = server::bind(address)?;
    close(vm);
    let server = Server::start(listener, title, vm.attach_debugger(hear)).inspect_err(|_| vm.detach_debugger())?;
    session(vm).url_of = Some(url_of);
    Ok(session(vm).server.insert(server).url.clone())
}

pub fn close(vm: &mut Vm) {
    if vm.has_debugger() {
        disconnect(vm);
        runtime::console::discard(vm);
        *session(vm) = Session::default();
        vm.detach_debugger();
    }
}

pub fn is_connected(vm: &mut Vm) -> bool {
    session(vm).client.is_some()
}

/// Whether a client has asked, since the last call, that the program start.
pub fn take_start_signal(vm: &mut Vm) -> bool {
    std::mem::take(&mut session(vm).may_start)
}

/// Blocks until a client has sent something, or for a short while. The isolate need not be entered.
pub fn wait(vm: &mut Vm) {
    inbox(vm).inspect(|inbox| inbox.wait(INTERRUPT_POLL_INTERVAL));
}

pub fn wake_on_arrival(vm: &mut Vm, waker: &Waker) {
    inbox(vm).inspect(|inbox| inbox.wake_on_arrival(waker));
}

pub fn pause_at_start(vm: &mut Vm) {
    debugger::stepping::pause_soon(vm, "Break on start", Json::Null);
}

fn inbox(vm: &mut Vm) -> Option<Arc<Inbox>> {
    session(vm).server.as_ref().map(|server| server.inbox.clone())
}

fn home_realm(vm: &Vm) -> Realm {
    Realm::unchecked(vm.roots.handles[vm.home_realm])
}

/// Tells this isolate from those of any process.
fn unique_id(vm: &Vm) -> String {
    format!("{}.{}", std::process::id(), vm.identity())
}

/// The protocol's `Timestamp` for now: milliseconds since the epoch.
fn timestamp() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1e3
}

fn send(vm: &mut Vm, message: Json) {
    session(vm).client.iter().for_each(|client| client.send(message.to_string()));
}

fn notify(vm: &mut Vm, method: &str, params: Json) {
    send(vm, json!({"method": method, "params": params}));
}

fn hear(vm: &mut Vm, event: Event) -> Js<()> {
    if effects::is_checking(vm) && !matches!(event, Event::Rung) {
        return effects::check(vm, event);
    }
    match event {
        Event::Rung => serve(vm),
        Event::Idle => {
            serve(vm)?;
            jobs::run(vm).and_then(|()| runtime::answer_settled(vm))
        }
        Event::Compiled(script) => scripts::note_compiled(vm, script),
        Event::Calling(..) => Ok(()),
        Event::Called(callee, args, result) => {
            stacks::note_call(vm, callee, args, result);
            Ok(())
        }
        _ => debugger::hear(vm, event),
    }
}

/// Runs `work` with messages held back, or with `is_busy` false lets them through again.
fn while_busy<T>(vm: &mut Vm, is_busy: bool, work: impl FnOnce(&mut Vm) -> T) -> T {
    let was_busy = std::mem::replace(&mut session(vm).is_busy, is_busy);
    let result = work(vm);
    session(vm).is_busy = was_busy;
    if !was_busy {
        inbox(vm).inspect(|inbox| inbox.ring_if_any());
    }
    result
}

/// Serves the next message, and says whether there was one. Only those that stop a script can come in the middle of another.
fn serve_one(vm: &mut Vm) -> Js<bool> {
    vm.silence_bell();
    let is_busy = session(vm).is_busy;
    let can_pause = !debugger::is_muted(vm) && !effects::is_checking(vm);
    let is_urgent = |method: &Json| (can_pause && method == "Debugger.pause") || method == "Runtime.terminateExecution";
    let is_due = |post: &Post| !is_busy || matches!(post, Post::Message(Ok(message)) if is_urgent(&message["method"]));
    let Some((sender, post)) = inbox(vm).and_then(|inbox| inbox.take(is_due)) else { return Ok(false) };
    let is_current = session(vm).client.as_ref().is_some_and(|client| Arc::ptr_eq(client, &sender));
    match post {
        Post::Connected => {
            disconnect(vm);
            session(vm).client = Some(sender);
        }
        Post::Closed if is_current => disconnect(vm),
        Post::Message(message) if is_current => {
            while_busy(vm, true, |vm| vm.in_realm(home_realm(vm), |vm| message::answer(vm, message, dispatch)))?;
        }
        _ => {}
    }
    Ok(true)
}

fn serve(vm: &mut Vm) -> Js<()> {
    while serve_one(vm)? {}
    heap_profiler::update_timeline_if_due(vm);
    Ok(())
}

/// Serves messages until `is_over`, while a script waits.
fn serve_until(vm: &mut Vm, is_over: fn(&mut Vm) -> bool) -> Js<()> {
    while_busy(vm, false, |vm| {
        while !is_over(vm) {
            if !serve_one(vm)? {
                wait(vm);
            }
            vm.poll()?;
        }
        Ok(())
    })
}

/// Undoes all that the client has set up, so that the program runs on.
fn disconnect(vm: &mut Vm) {
    session(vm).client.take().inspect(|client| client.close());
    debugger::disable(vm);
    runtime::disable(vm);
    heap_profiler::disable(vm);
    profiler::disable(vm);
    objects::release_all(vm);
}

fn dispatch(vm: &mut Vm, method: &str, params: &Params) -> Reply {
    match method.split_once('.').unwrap_or_default() {
        ("Runtime", name) => runtime::dispatch(vm, name, params),
        ("Debugger", name) => debugger::dispatch(vm, name, params),
        ("HeapProfiler", name) => heap_profiler::dispatch(vm, name, params),
        ("Profiler", name) => profiler::dispatch(vm, name, params),
        _ => Err(Failure::UnknownMethod),
    }
}

/// Whether a regular expression matches somewhere in `text`. It throws if the pattern is wrong.
fn matches(vm: &mut Vm, pattern: &str, flags: &str, text: &str) -> Js<bool> {
    let (source, flags) = (vm.string(pattern), vm.string(flags));
    let pattern = vm.parse_regexp_flags(flags).and_then(|flags| vm.pattern(source, flags))?;
    let units: Vec<u16> = text.encode_utf16().collect();
    vm.run_pattern(pattern, cutaway_layout::Units::Utf16(&units), 0, &mut [0; 2])
}

fn check_pattern(vm: &mut Vm, pattern: &str) -> Js<()> {
    matches(vm, pattern, "", "").map(drop)
}

/// The value that a handle of this isolate keeps.
fn held(vm: &Vm, handle: &cutaway_vm::Handle) -> Value {
    vm.handle_value(handle).expect("the session's handles are its isolate's")
}
