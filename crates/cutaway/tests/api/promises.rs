//! Promises, jobs and futures.

use std::future::{pending, poll_fn};
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::thread;
use std::time::Duration;

use cutaway::{Async, Coerced, Error, Module, Promise};
use pollster::block_on;

use crate::{engine, exception, json, small_engine, stressed_engine};

/// Another thread makes it ready, and wakes it.
fn delayed<T: Clone + Send + Sync + 'static>(milliseconds: u64, value: T) -> impl Future<Output = T> {
    let (slot, mut value) = (Arc::new(OnceLock::new()), Some(value));
    poll_fn(move |task| {
        if let Some(value) = value.take() {
            let (slot, waker) = (slot.clone(), task.waker().clone());
            thread::spawn(move || {
                thread::sleep(Duration::from_millis(milliseconds));
                slot.get_or_init(|| value);
                waker.wake();
            });
        }
        slot.get().cloned().map_or(Poll::Pending, Poll::Ready)
    })
}

#[test]
fn jobs_run_on_request_and_report_a_rejection_once() {
    let mut engine = engine();
    engine.eval::<()>("var done = false; Promise.resolve().then(() => { done = true; throw 7 })").unwrap();
    assert!(!engine.eval::<bool>("done").unwrap());
    assert_eq!(exception(engine.run_jobs()).message, "7");
    engine.run_jobs().unwrap();
    assert!(engine.eval::<bool>("done").unwrap());
}

#[test]
fn the_host_settles_its_own_promises() {
    let engine = &mut engine();
    let [(good, resolve), (bad, reject)] = [(); 2].map(|()| Promise::new(engine).unwrap());
    assert_eq!(good.outcome::<i32>(engine).unwrap(), None);
    assert!(matches!(block_on(good.wait::<i32>(engine)), Err(Error::Stalled)));
    resolve.settle(engine, 5).unwrap();
    reject.settle(engine, Err::<(), _>(Error::type_error("no"))).unwrap();
    assert_eq!(good.outcome(engine).unwrap(), Some(5));
    assert_eq!(exception(bad.outcome::<()>(engine)).message, "TypeError: no");
    engine.run_jobs().unwrap();
}

#[test]
fn async_host_functions_run_side_by_side_and_may_be_awaited_on_another_thread() {
    let mut engine = stressed_engine();
    engine.define("after", |milliseconds: u64, word: String| Async(delayed(milliseconds, word))).unwrap();
    engine.define("never", || Async(pending::<()>())).unwrap();
    engine.define("refuse", || Async(delayed(1, Err::<(), _>("refused")))).unwrap();
    let script = "(async () => await Promise.race([never(), after(5, 'a')]) + await after(1, 'b') +
                               await refuse().catch(error => error.message))()";
    let (promise, refusal): (Promise, _) = (engine.eval(script).unwrap(), "refuse()");
    let waiting = promise.wait::<String>(&mut engine);
    assert_eq!(thread::scope(|scope| scope.spawn(|| block_on(waiting)).join()).unwrap().unwrap(), "abrefused");
    let Coerced::<Promise>(promise) = engine.eval(refusal).unwrap();
    assert_eq!(exception(block_on(promise.wait::<()>(&mut engine))).message, "Error: refused");
    engine.cancel_tasks();
    block_on(engine.run_until_idle()).unwrap();
}

#[test]
fn a_module_can_await_the_host_and_a_timed_atomic_wait() {
    let engine = &mut engine();
    engine.define("answer", || Async(delayed(1, 42))).unwrap();
    let source = "export const both = [await answer(),
                  await Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5).value]";
    assert!(matches!(engine.eval_module("slow", source), Err(Error::Stalled)));
    let module = Module::compile(engine, "slow", source).unwrap();
    block_on(module.evaluate(engine).unwrap().wait::<()>(engine)).unwrap();
    let exports = module.exports(engine).unwrap();
    engine.set("exports", exports).unwrap();
    assert_eq!(json(engine, "exports.both"), r#"[42,"timed-out"]"#);
}

#[test]
fn futures_count_toward_the_heap_limit() {
    let engine = &mut small_engine();
    engine.define("hoard", || Async(pending::<()>())).unwrap();
    assert!(matches!(engine.eval::<()>("for (;;) hoard()"), Err(Error::OutOfMemory)));
    engine.cancel_tasks();
    assert_eq!(engine.eval::<u32>("Array(1e6).fill(0).length").unwrap(), 1_000_000);
}
