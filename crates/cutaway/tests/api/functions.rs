//! Calls in both directions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use cutaway::{Context, Error, Function, Object, Rest, Result, This, Value};

use crate::{engine, exception, json, stressed_engine, thrown};

#[test]
fn rust_calls_and_constructs() {
    let cx = &mut stressed_engine();
    let show: Function = cx.eval("'use strict'; (function (...all) { return this + ':' + all })").unwrap();
    assert_eq!(
        show.call::<String>(cx, (1, "b", vec![2.5], 1u64 << 60)).unwrap(),
        "undefined:1,b,2.5,1152921504606846976"
    );
    assert_eq!(show.call_on::<String>(cx, "me", Rest(vec!["a", "b"])).unwrap(), "me:a,b");
    let set: Object = cx.get::<Function>("Set").unwrap().construct(cx, ([1, 1, 2],)).unwrap();
    assert_eq!(set.get::<u32>(cx, "size").unwrap(), 2);
}

#[test]
fn host_functions_take_optional_and_rest_arguments_and_this() {
    let cx = &mut stressed_engine();
    let join = |cx: &mut Context, This(this): This<Object>, first: String, glue: Option<String>, rest: Rest<String>| {
        let words = [vec![this.get(cx, "title")?, first], rest.0].concat();
        Ok::<_, Error>(words.join(glue.as_deref().unwrap_or(" ")))
    };
    let join = Function::new(cx, "names.join", join).unwrap();
    cx.set("join", join).unwrap();
    cx.eval::<()>("var doctor = { title: 'Dr', join }").unwrap();
    assert_eq!(
        json(cx, "[doctor.join('A'), doctor.join('A', '-', 'B', 'C'), join.name, join.length]"),
        r#"["Dr A","Dr-A-B-C","join",1]"#
    );
    assert_eq!(thrown(cx, "doctor.join()"), "TypeError: Expected a string, but got undefined");
    assert_eq!(thrown(cx, "new join"), "TypeError: join is not a constructor");
}

#[test]
fn a_host_functions_error_is_thrown() {
    let cx = &mut engine();
    cx.define("parse", |text: String| text.parse::<u8>()).unwrap();
    cx.define("range", || Err::<(), _>(Error::range_error("far"))).unwrap();
    cx.define("abort", || Err::<(), _>(Error::named("AbortError", "gone"))).unwrap();
    cx.define("raise", |value: Value| Err::<(), _>(Error::thrown(value))).unwrap();
    assert_eq!(thrown(cx, "parse('x')"), "Error: invalid digit found in string");
    assert_eq!(thrown(cx, "abort()"), "AbortError: gone");
    assert!(cx.eval::<bool>("try { range() } catch (error) { error instanceof RangeError }").unwrap());
    assert!(cx.eval::<bool>("try { raise(Math) } catch (error) { error === Math }").unwrap());
}

#[test]
fn an_exception_passes_through_a_host_function_untouched() {
    let cx = &mut stressed_engine();
    cx.define("relay", |cx: &mut Context, callback: Function| callback.call::<()>(cx, ())).unwrap();
    let script = "let looks = 0; const spy = { toString() { looks++ }, get stack() { looks++ } };
                  try { relay(() => { throw spy }) } catch (error) { error === spy && looks === 0 }";
    assert!(cx.eval::<bool>(script).unwrap());
    let error = exception(cx.eval_named::<()>("job.js", "relay(() => {\n  throw 5 })"));
    assert_eq!(error.to_string(), "job.js:2: 5");
}

#[test]
fn a_panic_ends_the_script_and_reaches_the_host() {
    let cx = &mut engine();
    cx.define("fail", || -> () { panic!("on purpose") }).unwrap();
    cx.define("relay", |cx: &mut Context, callback: Function| _ = callback.call::<()>(cx, ())).unwrap();
    cx.set("caught", false).unwrap();
    for call in ["fail()", "relay(fail)", "[1].map(() => relay(() => JSON.stringify({ toJSON: fail })))"] {
        let script = format!("try {{ {call} }} finally {{ caught = true }}");
        let payload = catch_unwind(AssertUnwindSafe(|| cx.eval::<()>(&script))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"on purpose"));
        assert!(!cx.get::<bool>("caught").unwrap());
    }
}

#[test]
fn a_host_function_can_use_another_engine() {
    let (mut outer, inner) = (stressed_engine(), Mutex::new(stressed_engine()));
    let ask = move |cx: &mut Context, source: String| -> Result<String> {
        let answer: String = inner.lock().unwrap().eval(&source)?;
        cx.eval(&format!("'{answer}' + suffix"))
    };
    outer.define("ask", ask).unwrap();
    assert_eq!(outer.eval::<String>("var suffix = '!'; ask('typeof suffix')").unwrap(), "undefined!");
    assert_eq!(thrown(&mut outer, "ask('throw new TypeError(1)')"), "Error: TypeError: 1");
}

#[test]
fn a_closure_is_dropped_with_its_function() {
    let (cx, witness) = (&mut engine(), Arc::new(()));
    for _ in 0..100 {
        let held = witness.clone();
        Function::new(cx, "count", move || Arc::strong_count(&held)).unwrap();
    }
    cx.collect_garbage();
    // The collector may take a stale word on the stack for a reference.
    assert!(Arc::strong_count(&witness) < 10);
}

#[test]
fn host_functions_share_the_engines_data_and_see_their_callers() {
    let cx = &mut engine();
    cx.define("note", |cx: &mut Context| cx.stack_trace(1).map(|calls| cx.data::<Vec<String>>().extend(calls)))
        .unwrap();
    cx.eval_named::<()>("a.js", "function f() { note() }\nf(); note()").unwrap();
    assert_eq!(*cx.data::<Vec<String>>(), ["f (a.js:1:16)", "a.js:2:6"]);
}
