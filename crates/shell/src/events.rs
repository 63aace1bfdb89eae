//! The event loop: jobs, timers and messages.
//!
//! A thread with nothing to do parks itself, and whoever gives it work or interrupts it unparks it.

use std::thread;
use std::time::{Duration, Instant};

use builtins::buffer::waiting;
use builtins::promise::{jobs, rejections};

use crate::globals::{timers, workers};
use crate::prelude::*;
use crate::run::{self, config};

/// How often to look whether an `Atomics.waitAsync` has ended.
const WAIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Runs the jobs, and then throws a rejection that has no handler.
pub fn checkpoint(vm: &mut Vm) -> Js<()> {
    jobs::run(vm)?;
    if !config().test262 {
        return rejections::throw_unhandled(vm);
    }
    while let Err(throw) = rejections::throw_unhandled(vm) {
        vm.catch(throw)?;
    }
    Ok(())
}

/// Runs tasks until `is_done` holds between two of them, which gives true, or nothing more can happen.
pub fn run_until(vm: &mut Vm, mut is_done: impl FnMut(&mut Vm) -> bool) -> Js<bool> {
    loop {
        // Asked first, since a thread may end a wait and then end itself.
        let can_be_notified = run::has_other_threads();
        checkpoint(vm)?;
        if is_done(vm) {
            return Ok(true);
        }
        let has_run_timer = timers::run_one(vm)?;
        if has_run_timer {
            checkpoint(vm)?;
        }
        if workers::deliver_one(vm)? || has_run_timer {
            continue;
        }
        let next_poll = waiting::has_pending(vm, !can_be_notified).then(|| Instant::now() + WAIT_POLL_INTERVAL);
        match timers::next_due(vm).into_iter().chain(next_poll).min() {
            Some(deadline) => thread::park_timeout(deadline.saturating_duration_since(Instant::now())),
            None if workers::may_send(vm) => thread::park(),
            None => return Ok(false),
        }
        vm.poll()?;
    }
}

pub fn run_all(vm: &mut Vm) -> Js<()> {
    run_until(vm, |_| false).map(drop)
}
