//! `setTimeout`, `setInterval` and `queueMicrotask`.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use builtins::promise::jobs;
use cutaway::Handle;

use super::define_functions;
use crate::prelude::*;

/// When a timer is due, then its number, so that of two that are due at once the older comes first.
type Appointment = (Instant, u64);

struct Timer {
    /// The callback, bound to its arguments.
    callback: Handle,
    due: Instant,
    period: Option<Duration>,
}

#[derive(Default)]
struct Timers {
    by_number: HashMap<u64, Timer>,
    by_time: BTreeSet<Appointment>,
    last_number: u64,
}

impl Timers {
    fn schedule(&mut self, number: u64, callback: Handle, delay: Duration, period: Option<Duration>) {
        let due = Instant::now() + delay;
        self.by_time.insert((due, number));
        self.by_number.insert(number, Timer { callback, due, period });
    }

    fn remove(&mut self, number: u64) -> Option<Timer> {
        self.by_number.remove(&number).inspect(|timer| _ = self.by_time.remove(&(timer.due, number)))
    }
}

pub fn install(vm: &mut Vm, global: Object) {
    define_functions(
        vm,
        global,
        &[
            ("setTimeout", 1, |vm, args| set(vm, args, false)),
            ("setInterval", 1, |vm, args| set(vm, args, true)),
            ("clearTimeout", 0, clear),
            ("clearInterval", 0, clear),
            ("queueMicrotask", 1, queue_microtask),
        ],
    );
}

fn set(vm: &mut Vm, args: Args, repeats: bool) -> Js<Value> {
    let callback = Object::unchecked(vm.require_callable(args.at(0))?);
    let delay = Duration::from_millis(vm.to_int32(args.at(1))?.max(0) as u64);
    let arguments = args.list_from(vm, 2).into_fixed_array(vm);
    let bound = vm.create_bound_function(callback, vm.realm().global().value(), arguments)?;
    let (callback, timers) = (Handle::new(vm, bound.value()), vm.extension::<Timers>());
    timers.last_number += 1;
    let number = timers.last_number;
    timers.schedule(number, callback, delay, repeats.then_some(delay));
    Ok(vm.integer(number))
}

fn clear(vm: &mut Vm, args: Args) -> Js<Value> {
    let number = vm.to_number(args.at(0))?;
    vm.extension::<Timers>().remove(number as u64);
    Ok(Value::UNDEFINED)
}

fn queue_microtask(vm: &mut Vm, args: Args) -> Js<Value> {
    let callback = vm.require_callable(args.at(0))?;
    jobs::enqueue_call(vm, callback);
    Ok(Value::UNDEFINED)
}

pub fn next_due(vm: &mut Vm) -> Option<Instant> {
    vm.extension::<Timers>().by_time.first().map(|&(due, _)| due)
}

/// Runs the earliest timer if its time has come, and says whether it did.
pub fn run_one(vm: &mut Vm) -> Js<bool> {
    let timers = vm.extension::<Timers>();
    let Some(&(_, number)) = timers.by_time.first().filter(|(due, _)| *due <= Instant::now()) else { return Ok(false) };
    let Timer { callback, period, .. } = timers.remove(number).expect("each appointment has its timer");
    if let Some(period) = period {
        timers.schedule(number, callback.clone(), period, Some(period));
    }
    let callback = callback.get(vm)?;
    vm.call(callback, Value::UNDEFINED, &[]).map(|_| true)
}
