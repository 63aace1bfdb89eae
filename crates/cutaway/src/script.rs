//! Source text that has been compiled.

use cutaway_vm::Goal;

use crate::convert::{checked_string, mismatch};
use crate::raw::builtins::module;
use crate::raw::{self, Js, Vm};
use crate::{Context, Engine, FromJs, Function, IntoJs, Object, Promise, Realm, Result, Value};

pub(crate) fn create(vm: &mut Vm, name: &str, source: impl IntoJs) -> Js<raw::Script> {
    let (name, source) = (checked_string(vm, name)?, source.write(vm)?);
    match source.cast() {
        Some(source) => Ok(vm.create_script(name, source)),
        None => mismatch(vm, "source text", source),
    }
}

/// A script that can run many times, in the realm that it was compiled in.
#[derive(Clone, Debug)]
pub struct Script(Function);

impl Script {
    /// `name` is the file name that errors and stack traces are to show. `source` is a string of either language.
    pub fn compile(cx: &mut Context, name: &str, source: impl IntoJs) -> Result<Script> {
        cx.run(|vm| {
            let script = create(vm, name, source)?;
            let shared = vm.compile(script, Goal::Script)?.0;
            let closure = vm.create_closure(shared, raw::Value::ZERO);
            Ok(Script(Function::wrap(vm, closure)))
        })
    }

    /// Gives the value of its last expression.
    pub fn run<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        self.0.call(cx, ())
    }
}

/// A module of one realm. [`Engine::eval_module`] and [`Engine::import`] take all its steps at once.
#[derive(Clone, Debug)]
pub struct Module {
    record: Value,
    realm: Realm,
}

impl Module {
    fn new(cx: &mut Context, find: impl FnOnce(&mut Vm) -> Js<module::Module>) -> Result<Module> {
        cx.run(|vm| find(vm).map(|record| Module { record: Value::wrap(vm, record), realm: Realm::current(vm) }))
    }

    /// The module of this name: the one that the current realm already has, or else a new one that imports will find.
    pub fn compile(cx: &mut Context, name: &str, source: impl IntoJs) -> Result<Module> {
        Module::new(cx, |vm| create(vm, name, source).and_then(|script| module::compile(vm, script)))
    }

    /// A new module that no import can name.
    pub fn compile_unlisted(cx: &mut Context, name: &str, source: impl IntoJs) -> Result<Module> {
        Module::new(cx, |vm| create(vm, name, source).and_then(|script| module::compile_unlisted(vm, script)))
    }

    /// The module that the [`ModuleLoader`](crate::ModuleLoader) gives for `specifier`, with an empty referrer.
    pub fn load(cx: &mut Context, specifier: &str) -> Result<Module> {
        Module::new(cx, |vm| module::import(vm, specifier))
    }

    /// Loads and links what it imports, and runs it up to its first `await`. The promise settles when it has finished.
    pub fn evaluate(&self, engine: &mut Engine) -> Result<Promise> {
        self.realm.run(engine, |vm| {
            let evaluation = self.record.require_as::<module::Module>(vm)?.run(vm)?;
            Ok(Promise::wrap(vm, evaluation))
        })
    }

    /// Its namespace object, once [`Module::evaluate`] has succeeded.
    pub fn exports(&self, cx: &mut Context) -> Result<Object> {
        self.realm.run(cx, |vm| {
            let namespace = self.record.require_as::<module::Module>(vm)?.exports(vm)?;
            Ok(Object::wrap(vm, namespace))
        })
    }
}
