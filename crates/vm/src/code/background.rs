//! The thread that turns graphs into machine code while the program goes on. It starts on first use.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SendError, Sender, TryRecvError, channel};
use std::time::Instant;

use cutaway_layout::{Dependency, SharedFunction, Value};
use cutaway_optimizer::{Effort, Job, Optimized, Terms};

use super::Registry;

/// What some code is being made for.
pub(crate) struct Order {
    pub function: SharedFunction,
    pub loop_header: Option<u32>,
    pub effort: Effort,
    pub terms: Terms,
    pub started: Instant,
    pub built_at: u64,
}

#[derive(Default)]
pub(super) struct Background {
    thread: Option<(Sender<Job>, Receiver<Optimized>)>,
    /// In the order in which they will finish, each with whether its terms still hold.
    orders: VecDeque<(Order, bool)>,
}

/// The thread ends when the isolate drops its sender.
fn spawn() -> Option<(Sender<Job>, Receiver<Optimized>)> {
    let ((jobs, queue), (results, finished)) = (channel::<Job>(), channel());
    let work = move || queue.into_iter().try_for_each(|job| results.send(job.finish()).ok());
    std::thread::Builder::new().name("optimizer".into()).spawn(work).ok().map(|_| (jobs, finished))
}

impl Registry {
    pub(super) fn is_compiling(&self, function: SharedFunction) -> bool {
        self.background.orders.iter().any(|order| order.0.function == function)
    }

    /// Where the system allows no thread, it does the work itself and gives the result.
    pub(super) fn submit(&mut self, order: Order, job: Job) -> Option<(Order, Optimized)> {
        let Background { thread, orders } = &mut self.background;
        *thread = thread.take().or_else(spawn);
        let sent = match thread {
            Some((jobs, _)) => jobs.send(job),
            None => Err(SendError(job)),
        };
        match sent {
            Ok(()) => {
                orders.push_back((order, true));
                None
            }
            Err(SendError(job)) => Some((order, job.finish())),
        }
    }

    /// The next finished code whose terms still hold.
    pub(super) fn take_finished(&mut self) -> Option<(Order, Optimized)> {
        let Background { thread, orders } = &mut self.background;
        while !orders.is_empty() {
            let optimized = match thread.as_ref()?.1.try_recv() {
                Err(TryRecvError::Empty) => return None,
                result => result.expect("the optimizer's thread has panicked"),
            };
            if let (order, true) = orders.pop_front()? {
                return Some((order, optimized));
            }
        }
        None
    }

    pub(super) fn cancel_orders(&mut self, broken: Dependency) {
        for (order, holds) in &mut self.background.orders {
            *holds &= !order.terms.dependencies.contains(&broken);
        }
    }

    pub(super) fn cancel_all_orders(&mut self) {
        self.background.orders.iter_mut().for_each(|(_, holds)| *holds = false);
    }

    /// What the unfinished code refers to.
    pub(super) fn pin_orders(&self, pin: &mut dyn FnMut(Value)) {
        for (order, _) in &self.background.orders {
            order.terms.constants.iter().copied().chain([order.function.value()]).for_each(&mut *pin);
        }
    }
}
