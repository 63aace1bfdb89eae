//! The job queue. Each entry is the kind of a job and its three operands.

use cutaway_layout::*;
use cutaway_vm::{Js, Vm};

use super::{Capability, Outcome, Promise, capability};

#[derive(Clone, Copy)]
pub(super) enum Job {
    /// `(handler, capability, value)`.
    Fulfilled,
    /// `(handler, capability, reason)`.
    Rejected,
    /// `(promise, thenable, then)`.
    Adopt,
    /// `(function, _, _)`.
    Call,
}

impl Job {
    const ALL: [Job; 4] = [Job::Fulfilled, Job::Rejected, Job::Adopt, Job::Call];

    #[inline]
    pub(super) fn enqueue(self, vm: &mut Vm, [first, second, third]: [Value; 3]) {
        if vm.roots.jobs.len() == vm.roots.jobs.capacity() {
            vm.check_roots();
        }
        vm.roots.jobs.push_back([Value::smi(self as i32), first, second, third]);
    }
}

/// Has `function` called with no arguments, as `queueMicrotask` does. What it throws comes out of [`run`].
pub fn enqueue_call(vm: &mut Vm, function: Value) {
    Job::Call.enqueue(vm, [function, Value::ZERO, Value::ZERO]);
}

/// Drops the jobs that have not run.
pub fn discard(vm: &mut Vm) {
    vm.roots.jobs.clear();
}

/// Runs jobs until none is left, or one throws. The rest then stay in the queue.
pub fn run(vm: &mut Vm) -> Js<()> {
    loop {
        run_queued(vm)?;
        crate::weak::clear_kept_objects(vm);
        crate::weak::run_cleanup(vm)?;
        if vm.roots.jobs.is_empty() && !crate::buffer::waiting::settle_one(vm, std::time::Duration::ZERO) {
            return Ok(());
        }
    }
}

fn run_queued(vm: &mut Vm) -> Js<()> {
    while let Some([job, first, second, third]) = vm.roots.jobs.pop_front() {
        let result = match Job::ALL[job.untagged() as usize] {
            Job::Fulfilled => react(vm, first, Capability(second), Ok(third)),
            Job::Rejected => react(vm, first, Capability(second), Err(third)),
            Job::Adopt => adopt(vm, Promise::unchecked(first), second, third),
            Job::Call => vm.call(first, Value::UNDEFINED, &[]).map(drop),
        };
        vm.roots.reacting = Value::UNDEFINED;
        result?;
        vm.poll()?;
    }
    Ok(())
}

/// NewPromiseReactionJob.
#[inline]
fn react(vm: &mut Vm, handler: Value, target: Capability, outcome: Outcome) -> Js<()> {
    if handler.is_undefined() {
        return target.settle(vm, outcome);
    }
    if let Some(generator) = handler.cast::<Generator>() {
        vm.roots.reacting = handler;
        return crate::generator::resume_after_await(vm, generator, outcome);
    }
    vm.roots.reacting = target.0;
    let result = vm.call(handler, Value::UNDEFINED, &[outcome.unwrap_or_else(|reason| reason)]);
    target.complete(vm, result)
}

/// NewPromiseResolveThenableJob.
fn adopt(vm: &mut Vm, promise: Promise, thenable: Value, then: Value) -> Js<()> {
    let realm = then.cast::<Closure>().map_or_else(|| vm.realm(), |then| then.shared().realm());
    vm.in_realm(realm, |vm| match Promise::plain(vm, thenable) {
        Some(source) if then == realm.intrinsic(RealmSlot::PromiseThen) => {
            source.react(vm, Value::UNDEFINED, Value::UNDEFINED, promise.into());
            Ok(())
        }
        _ => capability::execute(vm, promise, then, thenable),
    })
}
