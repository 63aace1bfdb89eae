//! `setTimeout`, `setInterval` and `queueMicrotask`.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use cutaway::{Array, TaskOrigin};

use super::Holder;
use crate::prelude::*;

/// When a timer is due, then its number, so that of two that are due at once the older comes first.
type Appointment = (Instant, u64);

#[derive(Clone)]
struct Timer {
    callback: Function,
    /// Its `this`, then its arguments. They are in the heap, so that timers count toward its limit.
    operands: Array,
    due: Instant,
    period: Option<Duration>,
    origin: TaskOrigin,
}

#[derive(Default)]
struct Timers {
    by_number: HashMap<u64, Timer>,
    by_time: BTreeSet<Appointment>,
    last_number: u64,
}

impl Timers {
    fn schedule(&mut self, number: u64, timer: Timer) {
        self.by_time.insert((timer.due, number));
        self.by_number.insert(number, timer);
    }

    fn remove(&mut self, number: u64) -> Option<Timer> {
        self.by_number.remove(&number).inspect(|timer| _ = self.by_time.remove(&(timer.due, number)))
    }
}

pub(super) fn install(global: &mut Holder) -> Result<()> {
    global.function("setTimeout", set::<false>)?;
    global.function("setInterval", set::<true>)?;
    global.function("clearTimeout", clear)?;
    global.function("clearInterval", clear)?;
    global.function("queueMicrotask", |cx: &mut Context, callback: Function| cx.queue_job(&callback))
}

fn set<const REPEATS: bool>(
    cx: &mut Context,
    callback: Function,
    delay: Option<Coerced<i32>>,
    Rest(mut operands): Rest<Value>,
) -> Result<u64> {
    let delay = Duration::from_millis(delay.unwrap_or_default().0.max(0) as u64);
    operands.insert(0, cx.globals().into());
    let origin = TaskOrigin::here(cx, if REPEATS { "setInterval" } else { "setTimeout" })?;
    let (operands, timers) = (cx.convert(operands)?, cx.data::<Timers>());
    timers.last_number += 1;
    let timer = Timer { callback, operands, due: Instant::now() + delay, period: REPEATS.then_some(delay), origin };
    timers.schedule(timers.last_number, timer);
    Ok(timers.last_number)
}

fn clear(cx: &mut Context, number: Option<Coerced<f64>>) {
    cx.data::<Timers>().remove(number.unwrap_or_default().0 as u64);
}

pub fn next_due(cx: &mut Context) -> Option<Instant> {
    cx.data::<Timers>().by_time.first().map(|&(due, _)| due)
}

/// Runs the earliest timer if its time has come, and says whether it did.
pub fn run_one(cx: &mut Context) -> Result<bool> {
    let timers = cx.data::<Timers>();
    let Some(&(_, number)) = timers.by_time.first().filter(|(due, _)| *due <= Instant::now()) else { return Ok(false) };
    let timer = timers.remove(number).expect("each appointment has its timer");
    if let Some(period) = timer.period {
        timers.schedule(number, Timer { due: Instant::now() + period, ..timer.clone() });
    }
    let mut arguments: Vec<Value> = timer.operands.to(cx)?;
    timer.origin.run(cx, |cx| timer.callback.call_on(cx, arguments.remove(0), Rest(arguments))).map(|()| true)
}
