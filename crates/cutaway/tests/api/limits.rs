//! Ending scripts, and moving engines between threads.

use std::thread;
use std::time::Duration;

use cutaway::{Context, Engine, Error, Function, Options};

use crate::{engine, small_engine, thrown};

fn timed_engine() -> Engine {
    Engine::builder().time_limit(Duration::from_millis(20)).build().unwrap()
}

#[track_caller]
fn assert_works(engine: &mut Engine) {
    engine.set_time_limit(None);
    engine.run_jobs().unwrap();
    assert_eq!(engine.eval::<i32>("[1, 2].reduce((a, b) => a + b)").unwrap(), 3);
}

#[test]
fn an_engine_outlives_an_interrupt_and_a_full_heap() {
    let mut engine = small_engine();
    let interrupter = engine.interrupter();
    engine.define("stop", move || thread::scope(|scope| _ = scope.spawn(|| interrupter.terminate()))).unwrap();
    assert!(matches!(engine.eval::<()>("stop(); for (;;) try {} catch {}"), Err(Error::Interrupted)));
    let result = engine.eval::<()>("{ let list; for (;;) Object.keys(list = { list }) }");
    assert!(matches!(result, Err(Error::OutOfMemory)));
    assert_works(&mut engine);
}

#[test]
fn the_time_limit_ends_whatever_runs_a_script() {
    let mut engine = timed_engine();
    for script in [
        "for (;;) try { for (;;); } finally { continue }",
        "/(a*)*b/.test('a'.repeat(99))",
        "throw { toString() { for (;;); } }",
    ] {
        assert!(matches!(engine.eval::<()>(script), Err(Error::TimedOut)), "{script}");
    }
    let jobs =
        engine.eval::<()>("(function again() { Promise.resolve().then(again); Promise.resolve().then(again) })()");
    assert!(matches!(jobs.and_then(|()| engine.run_jobs()), Err(Error::TimedOut)));
    assert!(matches!(engine.eval_module("endless", "for (;;);"), Err(Error::TimedOut)));
    assert_works(&mut engine);
}

#[test]
fn a_time_out_that_comes_too_late_ends_no_later_script() {
    let mut engine = engine();
    engine.define("nap", || thread::sleep(Duration::from_millis(50))).unwrap();
    let nap: Function = engine.get("nap").unwrap();
    engine.set_time_limit(Some(Duration::from_millis(10)));
    assert!(matches!(nap.call::<()>(&mut engine, ()), Ok(()) | Err(Error::TimedOut)));
    assert_works(&mut engine);
}

#[test]
fn a_host_function_cannot_swallow_the_end_of_its_script() {
    let mut engine = engine();
    let swallow = |cx: &mut Context, callback: Function| {
        let outcomes = [callback.call(cx, ()), cx.eval::<()>("goesOn = true")];
        *cx.data() = outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Interrupted)));
    };
    engine.define("swallow", swallow).unwrap();
    engine.define("stop", |cx: &mut Context| cx.interrupter().terminate()).unwrap();
    let result = engine.eval::<()>("var goesOn = false; swallow(() => { stop(); for (;;); }); goesOn = true");
    assert!(matches!(result, Err(Error::Interrupted)));
    assert!(*engine.data::<bool>() && !engine.get::<bool>("goesOn").unwrap());
}

/// Each recurses in another part of the engine.
const BOTTOMLESS: [&str; 8] = [
    "(function down() { down() })()",
    "(function down() { relay(down) })()",
    "(function down() { [1, 2].sort(down) })()",
    "eval('('.repeat(1e5))",
    "{ let list = []; for (let i = 0; i < 1e5; i++) list = [list]; String(list) }",
    "{ let list = []; for (let i = 0; i < 1e5; i++) list = [list]; list.flat(Infinity) }",
    "{ let proxy = {}; for (let i = 0; i < 1e5; i++) proxy = new Proxy(proxy, {}); proxy.x }",
    "Math.max(...Array(2e5))",
];

/// Does what takes the most stack without checking it, at each depth from the deepest on until that works.
const WORK_AT_THE_BOTTOM: &str = "
    function inlined(depth) { return depth ? inlined(depth - 1) + [depth].map(x => x).length : 0 }
    function work() {
        for (let i = 0; i < 50; i++) inlined(9);
        collect();
        return /(?<a>\\p{L}+|[^b]{2,9})+$/iv.test('é'.repeat(5000)) && (7n ** 50000n / 3n ** 20000n).toString().length;
    }
    (function down() { try { return down() } catch { return work() } })()";

#[test]
fn a_small_thread_gets_range_errors() {
    let run = |options: Options| {
        let cx = &mut Engine::builder().options(options).build().unwrap();
        cx.define("relay", |cx: &mut Context, callback: Function| callback.call::<()>(cx, ())).unwrap();
        cx.define("collect", Context::collect_garbage).unwrap();
        for script in BOTTOMLESS {
            assert_eq!(thrown(cx, script), "RangeError: Maximum call stack size exceeded", "{script}");
        }
        assert_eq!(cx.eval::<u32>(WORK_AT_THE_BOTTOM).unwrap(), 32713);
    };
    for options in [Options::default(), Options { jit_fuzzing: true, ..Options::default() }] {
        thread::Builder::new().stack_size(256 << 10).spawn(move || run(options)).unwrap().join().unwrap();
    }
}

#[test]
fn an_engine_moves_between_threads_with_its_handles_and_its_code() {
    for options in [Options::default(), Options { explain: true, ..Options::default() }] {
        let mut engine = Engine::builder().options(options).build().unwrap();
        let source = "let total = 0; count => { try { (function down() { down() })() } catch {}
                      for (let i = 0; i < count; i++) total += /a+/.exec('baa' + i)[0].length; return total }";
        let step: Function = engine.eval(source).unwrap();
        for (turn, stack_size) in (1..).zip([8 << 20, 256 << 10, 2 << 20, 256 << 10]) {
            let step = step.clone();
            let work = move || (step.call::<u32>(&mut engine, (50_000,)).unwrap(), engine);
            let total;
            (total, engine) = thread::Builder::new().stack_size(stack_size).spawn(work).unwrap().join().unwrap();
            assert_eq!(total, turn * 100_000);
        }
    }
}
