//! The event loop: jobs, timers and messages.
//!
//! A thread with nothing to do parks itself, and whoever gives it work or interrupts it unparks it.

use std::thread;
use std::time::{Duration, Instant};

use crate::globals::{timers, workers};
use crate::prelude::*;
use crate::run;

/// How often to look whether an `Atomics.waitAsync` has ended.
const WAIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Runs tasks until `is_done` holds between two of them, which gives true, or nothing more can happen.
pub fn run_until(engine: &mut Engine, mut is_done: impl FnMut(&mut Engine) -> Result<bool>) -> Result<bool> {
    loop {
        // Asked first, since a thread may end a wait and then end itself.
        let can_be_notified = run::has_other_threads();
        engine.run_jobs()?;
        if is_done(engine)? {
            return Ok(true);
        }
        let has_run_timer = timers::run_one(engine)?;
        if has_run_timer {
            engine.run_jobs()?;
        }
        if workers::deliver_one(engine)? || has_run_timer {
            continue;
        }
        let is_waiting = if can_be_notified { engine.has_atomic_waits() } else { engine.has_timed_atomic_waits() };
        let next_poll = is_waiting.then(|| Instant::now() + WAIT_POLL_INTERVAL);
        match timers::next_due(engine).into_iter().chain(next_poll).min() {
            Some(deadline) => thread::park_timeout(deadline.saturating_duration_since(Instant::now())),
            None if workers::may_send(engine)? => thread::park(),
            None => return Ok(false),
        }
        engine.check_interrupt()?;
    }
}

pub fn run_all(engine: &mut Engine) -> Result<()> {
    run_until(engine, |_| Ok(false)).map(drop)
}
