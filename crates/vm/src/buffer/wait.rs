//! The agents that wait on a place in shared memory.

use std::collections::BTreeMap;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::SharedBytes;

/// One call of `Atomics.wait` or `Atomics.waitAsync`.
pub struct Waiter {
    place: Place,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// A byte offset, and a number that is larger for a waiter that came later.
type Place = (u64, u64);

#[derive(Default)]
pub(super) struct Queue {
    waiting: BTreeMap<Place, Arc<Waiter>>,
    arrivals: u64,
}

impl SharedBytes {
    fn waiters(&self) -> MutexGuard<'_, Queue> {
        self.0.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Joins the queue for a byte offset if `should_wait`, which runs while nobody can notify. The agent that
    /// notifies calls `wake`.
    pub fn add_waiter(
        &self,
        offset: u64,
        should_wait: impl FnOnce() -> bool,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Option<Arc<Waiter>> {
        let mut waiters = self.waiters();
        waiters.arrivals += 1;
        let place = (offset, waiters.arrivals);
        let waiter = should_wait().then(|| Arc::new(Waiter { place, wake: Box::new(wake) }))?;
        waiters.waiting.insert(place, waiter.clone());
        Some(waiter)
    }

    /// Leaves the queue. False if the waiter has been notified.
    pub fn remove_waiter(&self, waiter: &Arc<Waiter>) -> bool {
        self.waiters().waiting.remove(&waiter.place).is_some()
    }

    /// Wakes up to `limit` waiters, the oldest first, and says how many.
    pub fn notify(&self, offset: u64, limit: usize) -> usize {
        let mut waiters = self.waiters();
        let woken = waiters.waiting.extract_if((offset, 0)..(offset + 1, 0), |_, _| true).take(limit);
        woken.inspect(|(_, waiter)| (waiter.wake)()).count()
    }
}
