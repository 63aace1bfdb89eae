//! The agents that wait on a place in shared memory.

use std::sync::{Arc, MutexGuard, PoisonError};

use super::SharedBytes;

/// One call of `Atomics.wait` or `Atomics.waitAsync`.
pub struct Waiter {
    offset: u64,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl SharedBytes {
    fn waiters(&self) -> MutexGuard<'_, Vec<Arc<Waiter>>> {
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
        let waiter = should_wait().then(|| Arc::new(Waiter { offset, wake: Box::new(wake) }))?;
        waiters.push(waiter.clone());
        Some(waiter)
    }

    /// Leaves the queue. False if the waiter has been notified.
    pub fn remove_waiter(&self, waiter: &Arc<Waiter>) -> bool {
        self.waiters().extract_if(.., |other| Arc::ptr_eq(other, waiter)).count() > 0
    }

    /// Wakes up to `limit` waiters, the oldest first, and says how many.
    pub fn notify(&self, offset: u64, limit: usize) -> usize {
        let mut waiters = self.waiters();
        waiters.extract_if(.., |waiter| waiter.offset == offset).take(limit).inspect(|waiter| (waiter.wake)()).count()
    }
}
