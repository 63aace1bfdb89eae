//! The embedding API, as a host uses it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use cutaway::{Engine, Error, Exception, Handle, ModuleLoader};

fn engine() -> Engine {
    Engine::new().unwrap()
}

fn exception(result: Result<(), Error>) -> Exception {
    match result {
        Err(Error::Exception(exception)) => *exception,
        other => panic!("expected an exception, found {other:?}"),
    }
}

#[test]
fn results_convert_to_rust_types() {
    let mut engine = thread::spawn(engine).join().unwrap();
    assert_eq!(engine.eval::<i32>("6 * 7").unwrap(), 42);
    assert_eq!(engine.eval::<Vec<Option<String>>>("['é', null]").unwrap(), [Some("é".to_owned()), None]);
    assert_eq!(engine.eval::<String>("typeof print").unwrap(), "undefined");
}

#[test]
fn host_functions_take_typed_arguments_and_throw_their_errors() {
    let (mut engine, calls) = (engine(), Arc::new(AtomicU32::new(0)));
    let counter = calls.clone();
    let repeat = move |text: String, times: u32| {
        counter.fetch_add(1, SeqCst);
        if times > 3 { Err("too many") } else { Ok(text.repeat(times as usize)) }
    };
    engine.define("repeat", repeat).unwrap();
    assert_eq!(engine.eval::<String>("repeat('ab', 2) + repeat.length").unwrap(), "abab2");
    assert_eq!(engine.eval::<String>("try { repeat('ab', 9) } catch (error) { error.message }").unwrap(), "too many");
    assert_eq!(calls.load(SeqCst), 2);
}

#[test]
fn an_error_keeps_its_value_place_and_stack() {
    let mut engine = engine();
    let thrown = exception(engine.eval_named("job.js", "function f() {\n  throw new RangeError('far');\n}\nf();"));
    assert_eq!(thrown.to_string(), "job.js:2: RangeError: far");
    assert_eq!(thrown.place.unwrap().text_after, "throw new RangeError('far');");
    assert!(thrown.stack.unwrap().contains("at f (job.js:2:9)"));
    engine.set("caught", thrown.value).unwrap();
    assert!(engine.eval::<bool>("caught instanceof RangeError").unwrap());
}

#[test]
fn a_handle_belongs_to_one_engine() {
    let (mut first, mut second) = (engine(), engine());
    let object: Handle = first.eval("({ answer: 42 })").unwrap();
    assert_eq!(
        exception(second.set("stolen", object.clone())).message,
        "TypeError: The handle belongs to another engine"
    );
    first.set("kept", object).unwrap();
    assert_eq!(first.eval::<i32>("kept.answer").unwrap(), 42);
}

#[test]
fn an_engine_outlives_an_interrupt_and_a_full_heap() {
    let mut engine = Engine::builder().heap_limit(32 << 20).build().unwrap();
    let interrupter = engine.interrupter();
    engine.define("stop", move || thread::scope(|scope| _ = scope.spawn(|| interrupter.terminate()))).unwrap();
    assert!(matches!(engine.eval::<()>("stop(); for (;;) try {} catch {}"), Err(Error::Interrupted)));
    assert!(matches!(
        engine.eval::<()>("{ let list; for (;;) Object.keys(list = { list }) }"),
        Err(Error::OutOfMemory)
    ));
    assert_eq!(engine.eval::<i32>("1 + 1").unwrap(), 2);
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
fn modules_come_from_the_loader() {
    struct Echo;
    impl ModuleLoader for Echo {
        fn resolve(&self, specifier: &str, _: &str) -> Result<String, String> {
            Ok(specifier.to_uppercase())
        }

        fn load(&self, name: &str) -> Result<String, String> {
            Ok(format!("export default await '{name}'"))
        }
    }
    let (mut engine, source) = (engine(), "import word from 'hello'; globalThis.word = word");
    assert!(exception(engine.eval_module("first", source)).message.contains("no module loader"));
    engine.set_module_loader(Echo);
    engine.eval_module("second", source).unwrap();
    assert_eq!(engine.eval::<String>("word").unwrap(), "HELLO");
}
