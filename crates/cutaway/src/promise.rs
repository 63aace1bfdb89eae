//! Promises, as Rust settles them and waits for them.

use std::future::poll_fn;
use std::task::Poll;

use crate::raw::builtins::promise::{Promise as RawPromise, rejections};
use crate::raw::{self, Js, Vm};
use crate::value::handle;
use crate::{Context, Engine, Error, FromJs, IntoJs, Object, Result, Trace, Tracer};

/// A promise. `Coerced<Promise>` takes any value, as `await` does.
pub struct Promise(Object);

handle!([] Promise: Object; "a promise", |_, value| value.is::<RawPromise>());

/// Settles the promise that was made with it.
#[derive(Debug)]
pub struct Resolver(Promise);

impl Promise {
    /// A pending promise.
    pub fn new(cx: &mut Context) -> Result<(Promise, Resolver)> {
        cx.run(|vm| Ok(Promise::pending(vm)))
    }

    pub(crate) fn pending(vm: &mut Vm) -> (Promise, Resolver) {
        let promise = RawPromise::new(vm);
        let promise = Promise::wrap(vm, promise);
        (promise.clone(), Resolver(promise))
    }

    /// Its value, or `None` while it is pending. If it was rejected, the reason is the error, and counts as handled.
    pub fn outcome<T: FromJs>(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.run(|vm| {
            let promise: RawPromise = self.require_as(vm)?;
            rejections::throw_if_rejected(vm, promise)?;
            promise.outcome().and_then(Result::ok).map(|value| T::read(vm, value)).transpose()
        })
    }

    /// Keeps [`Engine::run_jobs`] from reporting its rejection.
    pub fn mark_handled(&self, cx: &mut Context) -> Result<()> {
        cx.run(|vm| self.require_as(vm).map(RawPromise::mark_handled))
    }

    /// Runs jobs and the futures of [`Async`](crate::Async) functions until the promise settles, on any executor.
    ///
    /// It fails with [`Error::Stalled`] if nothing is left that could settle the promise. The time limit applies to each
    /// stretch of JavaScript and not to the waits between; to stop waiting, drop the future.
    pub fn wait<T: FromJs>(&self, engine: &mut Engine) -> impl Future<Output = Result<T>> + Send {
        poll_fn(move |task| {
            let is_idle = engine.poll_tasks(task.waker(), Some(self))?.is_ready();
            match self.outcome(engine)? {
                Some(value) => Poll::Ready(Ok(value)),
                None if is_idle => Poll::Ready(Err(Error::Stalled)),
                None => Poll::Pending,
            }
        })
    }
}

impl Resolver {
    /// Resolves the promise with the value, or rejects it with an `Err`. Its handlers run with the next jobs.
    pub fn settle(self, cx: &mut Context, outcome: impl IntoJs) -> Result<()> {
        cx.run(|vm| self.settle_with(vm, |vm| outcome.write(vm)))
    }

    pub(crate) fn settle_with(self, vm: &mut Vm, outcome: impl FnOnce(&mut Vm) -> Js<raw::Value>) -> Js<()> {
        let promise: RawPromise = self.0.require_as(vm)?;
        match outcome(vm) {
            Ok(value) => promise.resolve(vm, value),
            Err(throw) => promise.reject_thrown(vm, throw),
        }
    }
}

impl Trace for Resolver {
    fn trace(&mut self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}
