//! Waking at a deadline. One thread serves every engine in the process, and starts on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};
use std::thread;
use std::time::{Duration, Instant};

use crate::raw::Vm;
use crate::{Error, Interrupter, Result};

/// A delay too long for the clock is cut to this.
const MAX_DELAY: Duration = Duration::from_secs(1 << 32);

struct Schedule {
    /// By deadline and number.
    alarms: BTreeMap<(Instant, u64), Waker>,
    last_number: u64,
    /// When the thread will look next, unless it waits to be told.
    next_look: Option<Instant>,
    has_thread: bool,
}

static SCHEDULE: Mutex<Schedule> =
    Mutex::new(Schedule { alarms: BTreeMap::new(), last_number: 0, next_look: None, has_thread: false });
static CHANGED: Condvar = Condvar::new();

fn schedule() -> MutexGuard<'static, Schedule> {
    SCHEDULE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve() {
    let mut schedule = schedule();
    loop {
        let now = Instant::now();
        if let Some(due) = schedule.alarms.first_entry().filter(|first| first.key().0 <= now) {
            // An executor may poll its task from here, which sets another alarm.
            let waker = due.remove();
            drop(schedule);
            waker.wake();
            schedule = self::schedule();
            continue;
        }
        schedule.next_look = schedule.alarms.first_key_value().map(|(&(deadline, _), _)| deadline);
        let delay = schedule.next_look.map_or(MAX_DELAY, |deadline| deadline - now);
        schedule = CHANGED.wait_timeout(schedule, delay).unwrap_or_else(PoisonError::into_inner).0;
    }
}

/// Dropping it cancels it, unless it is ringing already.
pub(crate) struct Alarm((Instant, u64));

impl Alarm {
    pub fn set(delay: Duration, waker: Waker) -> Result<Alarm> {
        let (deadline, mut schedule) = (Instant::now() + delay.min(MAX_DELAY), schedule());
        if !schedule.has_thread {
            thread::Builder::new().name("alarms".into()).spawn(serve).map_err(Error::NoTimer)?;
            schedule.has_thread = true;
        }
        schedule.last_number += 1;
        let key = (deadline, schedule.last_number);
        schedule.alarms.insert(key, waker);
        // A run of short calls with one limit leaves the thread asleep.
        if schedule.next_look.is_none_or(|look| deadline < look) {
            schedule.next_look = Some(deadline);
            CHANGED.notify_one();
        }
        Ok(Alarm(key))
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let _waker = schedule().alarms.remove(&self.0);
    }
}

/// Empty once its call has ended.
struct Target(Mutex<Option<Interrupter>>);

impl Wake for Target {
    fn wake(self: Arc<Self>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref().inspect(|running| running.time_out());
    }
}

/// Ends the script that runs while this lives, if that takes too long, and never a later one.
pub(crate) struct TimeLimit {
    target: Arc<Target>,
    _alarm: Alarm,
}

impl TimeLimit {
    #[inline(never)]
    pub fn start(vm: &Vm, limit: Duration) -> Result<TimeLimit> {
        let target = Arc::new(Target(Mutex::new(Some(vm.interrupter()))));
        Ok(TimeLimit { _alarm: Alarm::set(limit, target.clone().into())?, target })
    }
}

impl Drop for TimeLimit {
    fn drop(&mut self) {
        self.target.0.lock().unwrap_or_else(PoisonError::into_inner).take().inspect(Interrupter::forget_time_out);
    }
}
