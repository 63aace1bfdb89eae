//! `Atomics.waitAsync`. The job queue settles the waits that have ended, and the host blocks in [`await_next`].

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::{SharedBytes, Waiter};
use cutaway_vm::{Args, Js, Vm};

use super::atomics::{POLL_INTERVAL, Wait};
use crate::promise::Promise;

struct Pending {
    /// The promise's handle.
    promise: usize,
    bytes: SharedBytes,
    waiter: Arc<Waiter>,
    deadline: Option<Instant>,
}

/// An isolate that ends must not use up a notification.
impl Drop for Pending {
    fn drop(&mut self) {
        self.bytes.remove_waiter(&self.waiter);
    }
}

struct Waits {
    pending: Vec<Pending>,
    /// Any thread sends the handle of a wait's promise to wake it.
    sender: mpsc::Sender<usize>,
    woken: mpsc::Receiver<usize>,
}

impl Default for Waits {
    fn default() -> Waits {
        let (sender, woken) = mpsc::channel();
        Waits { pending: Vec::new(), sender, woken }
    }
}

impl Waits {
    /// Takes a wait that has ended, or does so within `patience`. Gives its promise's handle and its result.
    fn take_ended(&mut self, patience: Duration) -> Option<(usize, &'static str)> {
        let (now, next_deadline) = (Instant::now(), self.pending.iter().filter_map(|wait| wait.deadline).min());
        let patience = next_deadline.map_or(patience, |deadline| patience.min(deadline.saturating_duration_since(now)));
        let woken = self.woken.recv_timeout(patience).ok();
        let has_ended = |wait: &Pending| match woken {
            Some(promise) => wait.promise == promise,
            None => wait.deadline == next_deadline && wait.is_due() && wait.bytes.remove_waiter(&wait.waiter),
        };
        let wait = self.pending.remove(self.pending.iter().position(has_ended)?);
        Some((wait.promise, if woken.is_some() { "ok" } else { "timed-out" }))
    }
}

impl Pending {
    fn is_due(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }
}

/// Fulfills the promise of one wait that ends within `patience`. False if none does.
pub(crate) fn settle_one(vm: &mut Vm, patience: Duration) -> bool {
    let waits = Some(vm.extension::<Waits>()).filter(|waits| !waits.pending.is_empty());
    let Some((handle, result)) = waits.and_then(|waits| waits.take_ended(patience)) else { return false };
    let (promise, result) = (Promise::unchecked(vm.roots.handles.remove(handle)), vm.string(result));
    promise.fulfill(vm, result.value());
    true
}

/// Whether some wait has not ended. With `needs_timeout`, only one that will end by itself counts.
pub fn has_pending(vm: &mut Vm, needs_timeout: bool) -> bool {
    vm.extension::<Waits>().pending.iter().any(|wait| !needs_timeout || wait.deadline.is_some())
}

/// Blocks for a moment, or until a wait ends. Run the jobs afterwards.
pub fn await_next(vm: &mut Vm) -> Js<()> {
    settle_one(vm, POLL_INTERVAL);
    vm.poll()
}

/// A promise, or the result if that is known at once.
fn begin(vm: &mut Vm, wait: Wait) -> Value {
    let promise = Promise::new(vm).value();
    let (handle, sender) = (vm.roots.handles.insert(promise), vm.extension::<Waits>().sender.clone());
    let (is_equal, is_instant) = (wait.is_equal(vm), wait.timeout == Some(Duration::ZERO));
    let waiter = if is_instant { None } else { wait.begin(vm, move || _ = sender.send(handle)) };
    let Some(waiter) = waiter else {
        vm.roots.handles.remove(handle);
        return vm.string(if is_instant && is_equal { "timed-out" } else { "not-equal" }).value();
    };
    let pending = Pending { promise: handle, deadline: wait.deadline(), bytes: wait.bytes, waiter };
    vm.extension::<Waits>().pending.push(pending);
    promise
}

/// <https://tc39.es/ecma262/#sec-atomics.waitasync>
#[builtin("Atomics.waitAsync", length = 4)]
fn wait_async(vm: &mut Vm, args: Args) -> Js<Value> {
    let wait = Wait::new(vm, args)?;
    let (value, result, name) = (begin(vm, wait), vm.create_object(), vm.name("async"));
    vm.add_property(result, name, value.is_object(), Attributes::DEFAULT);
    vm.add_property(result, names::VALUE, value, Attributes::DEFAULT);
    Ok(result.value())
}
