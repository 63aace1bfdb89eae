//! Scripts, modules, realms and their errors.

use cutaway::{Context, Function, Module, ModuleLoader, Realm, Script, Value};

use crate::{engine, exception, json, stressed_engine};

#[test]
fn a_script_has_only_the_languages_globals() {
    let kinds = json(&mut engine(), "[typeof print, typeof read, typeof console, typeof setTimeout, typeof Cutaway]");
    assert_eq!(kinds.matches("undefined").count(), 5);
}

#[test]
fn a_compiled_script_runs_many_times() {
    let cx = &mut stressed_engine();
    let script =
        Script::compile(cx, "count.js", "var runs = (runs ?? 0) + 1; function f() { return runs } f()").unwrap();
    assert!((1..2000).all(|turn| script.run::<i32>(cx).unwrap() == turn));
    assert_eq!(
        exception(Script::compile(cx, "bad.js", "\n1 +* 2")).to_string(),
        "bad.js:2: SyntaxError: Unexpected token '*'"
    );
}

#[test]
fn an_error_keeps_its_value_place_and_stack() {
    let mut engine = engine();
    let thrown =
        exception(engine.eval_named::<()>("job.js", "function f() {\n  throw new RangeError('far');\n}\nf();"));
    assert_eq!(thrown.to_string(), "job.js:2: RangeError: far");
    assert_eq!(thrown.place.unwrap().text_after, "throw new RangeError('far');");
    assert!(thrown.stack.unwrap().contains("at f (job.js:2:9)"));
    engine.set("caught", thrown.value).unwrap();
    assert!(engine.eval::<bool>("caught instanceof RangeError").unwrap());
}

#[test]
fn modules_come_from_the_loader_and_give_their_exports() {
    struct Echo;
    impl ModuleLoader for Echo {
        fn resolve(&self, specifier: &str, _: &str) -> Result<String, String> {
            Ok(specifier.to_uppercase())
        }

        fn load(&self, name: &str) -> Result<String, String> {
            Ok(format!("export default await '{name}'"))
        }
    }
    let engine = &mut stressed_engine();
    let source = "import word from 'hello'; export let text = word; export const add = more => { text += more }";
    assert!(exception(engine.eval_module("first", source)).message.contains("no module loader"));
    engine.set_module_loader(Echo);
    let exports = engine.eval_module("second", source).unwrap();
    exports.call_method::<()>(engine, "add", ("!",)).unwrap();
    assert_eq!(exports.get::<String>(engine, "text").unwrap(), "HELLO!");
    assert_eq!(engine.import("bye").unwrap().get::<String>(engine, "default").unwrap(), "BYE");
    assert_eq!(exception(engine.eval_module("third", "\nthrow 3")).to_string(), "third:2: 3");
    assert_eq!(exception(engine.eval_module("late", "await 0;\nthrow Error(4)")).to_string(), "late:2: Error: 4");
    let unlinked = Module::compile(engine, "fourth", "export * from 'hello'").unwrap();
    assert_eq!(exception(unlinked.exports(engine)).message, "TypeError: The module has not been evaluated");
}

#[test]
fn a_realm_has_its_own_globals_and_modules() {
    let engine = &mut engine();
    let realm = Realm::new(engine).unwrap();
    engine.set("name", "first").unwrap();
    let fill = |cx: &mut Context| {
        cx.set("name", "second")?;
        cx.define("ask", |cx: &mut Context| cx.eval::<Value>("name"))?;
        Ok((cx.get::<Function>("ask")?, Module::compile(cx, "same", "export default name")?))
    };
    let (ask, module) = realm.enter(engine, fill).unwrap();
    assert_eq!(ask.call::<String>(engine, ()).unwrap(), "second");
    module.evaluate(engine).unwrap();
    let exports = [module.exports(engine), engine.eval_module("same", "export default name")];
    assert_eq!(exports.map(|exports| exports.unwrap().get::<String>(engine, "default").unwrap()), ["second", "first"]);
    assert_eq!(realm.globals(engine).unwrap().get::<String>(engine, "name").unwrap(), "second");
}
