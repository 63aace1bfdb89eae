//! The futures of async host functions. The engine owns them, and polls them whenever the host awaits it.

use std::collections::{HashMap, VecDeque};
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{self, Poll, Wake, Waker};
use std::time::Duration;

use crate::alarm::Alarm;
use crate::convert::writes;
use crate::raw::{self, Js, Vm};
use crate::{Engine, IntoJs, Promise, Realm, Resolver, Result};

/// How often to look whether an `Atomics.waitAsync` has ended.
const WAIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A future that converts to a promise of its output. Return one from a host function to make that async.
///
/// The future runs while the host awaits [`Promise::wait`] or [`Engine::run_until_idle`], on the host's executor.
///
/// ```
/// use cutaway::{Async, Engine, Promise};
///
/// async fn look_up(user: u32) -> Result<&'static str, &'static str> {
///     ["Ada", "Alan"].get(user as usize).copied().ok_or("no such user")
/// }
///
/// let mut engine = Engine::new()?;
/// engine.define("lookUp", |user: u32| Async(look_up(user)))?;
/// let names: Promise = engine.eval("Promise.all([lookUp(1), lookUp(9).catch(error => error.message)])")?;
/// let names: Vec<String> = pollster::block_on(names.wait(&mut engine))?;
/// assert_eq!(names, ["Alan", "no such user"]);
/// # Ok::<(), cutaway::Error>(())
/// ```
#[derive(Debug)]
pub struct Async<F>(pub F);

/// Converts a future's output.
type Output = Box<dyn FnOnce(&mut Vm) -> Js<raw::Value>>;

struct Task {
    future: Pin<Box<dyn Future<Output = Output> + Send>>,
    waker: Waker,
    resolver: Resolver,
    realm: Realm,
}

#[derive(Default)]
struct Tasks {
    by_number: HashMap<u64, Task>,
    last_number: u64,
    inbox: Arc<Inbox>,
    atomics_alarm: Option<Alarm>,
}

/// What wakers reach from any thread.
#[derive(Default)]
struct Inbox(Mutex<Woken>);

#[derive(Default)]
struct Woken {
    numbers: VecDeque<u64>,
    /// That of the host's task, if it has not been woken since it last polled the engine.
    host: Option<Waker>,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Woken> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct TaskWaker {
    number: u64,
    inbox: Arc<Inbox>,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        let mut woken = self.inbox.lock();
        woken.numbers.push_back(self.number);
        let host = woken.host.take();
        drop(woken);
        host.into_iter().for_each(Waker::wake);
    }
}

impl<F: Future<Output: IntoJs> + Send + 'static> IntoJs for Async<F> {
    writes!(|self, vm| {
        let future = async move {
            let output = self.0.await;
            Box::new(move |vm: &mut Vm| output.write(vm)) as Output
        };
        spawn(vm, Box::pin(future))
    });
}

fn spawn(vm: &mut Vm, future: Pin<Box<dyn Future<Output = Output> + Send>>) -> Js<raw::Value> {
    let ((promise, resolver), realm) = (Promise::pending(vm), Realm::current(vm));
    // The future lives as long as the promise is rooted, so this makes it count toward the heap limit.
    let value = promise.write(vm)?;
    vm.heap.attachments.add(value, (), size_of::<Task>() + size_of_val(&*future));
    let tasks = vm.extension::<Tasks>();
    tasks.last_number += 1;
    let waker = Waker::from(Arc::new(TaskWaker { number: tasks.last_number, inbox: tasks.inbox.clone() }));
    waker.wake_by_ref();
    tasks.by_number.insert(tasks.last_number, Task { future, waker, resolver, realm });
    Ok(value)
}

impl Engine {
    /// Runs jobs and the futures of [`Async`] functions until none is left, on any executor.
    pub fn run_until_idle(&mut self) -> impl Future<Output = Result<()>> + Send {
        poll_fn(|task| self.poll_tasks(task.waker(), None)?.map(Ok))
    }

    /// Drops the futures of [`Async`] functions. Their promises never settle.
    pub fn cancel_tasks(&mut self) {
        self.tasks().by_number.clear();
    }

    fn tasks(&mut self) -> &mut Tasks {
        self.vm().extension()
    }

    /// Ready once nothing is left to wait for. Tasks that are woken meanwhile wait their turn on the host's executor.
    pub(crate) fn poll_tasks(&mut self, host: &Waker, awaited: Option<&Promise>) -> Result<Poll<()>> {
        let inbox = self.tasks().inbox.clone();
        inbox.lock().host = Some(host.clone());
        #[cfg(feature = "inspector")]
        cutaway_inspector::protocol::wake_on_arrival(self.vm(), host);
        self.run_jobs_for(awaited)?;
        let count = inbox.lock().numbers.len();
        for number in std::iter::from_fn(|| inbox.lock().numbers.pop_front()).take(count) {
            self.poll_task(number)?;
            self.run_jobs_for(awaited)?;
        }
        let has_waits = self.has_atomic_waits();
        self.tasks().atomics_alarm = has_waits.then(|| Alarm::set(WAIT_POLL_INTERVAL, host.clone())).transpose()?;
        Ok(if has_waits || !self.tasks().by_number.is_empty() { Poll::Pending } else { Poll::Ready(()) })
    }

    fn poll_task(&mut self, number: u64) -> Result<()> {
        let Some(mut task) = self.tasks().by_number.remove(&number) else { return Ok(()) };
        let Poll::Ready(output) = task.future.as_mut().poll(&mut task::Context::from_waker(&task.waker)) else {
            self.tasks().by_number.insert(number, task);
            return Ok(());
        };
        task.realm.run(self, |vm| task.resolver.settle_with(vm, output))
    }
}
