//! Source text that has been compiled.

use std::path::Path;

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
pub struct Script {
    top_level: Function,
    is_from_cache: bool,
}

impl Script {
    /// `name` is the file name that errors and stack traces are to show. `source` is a string of either language.
    pub fn compile(cx: &mut Context, name: &str, source: impl IntoJs) -> Result<Script> {
        Script::with_cache(cx, name, source, &[])
    }

    /// Like [`Script::compile`], but takes the bytecode from `cache`, if that is the [`Script::code_cache`] that this
    /// executable made of this source. Anything else is passed over. Trust a cache's file as you would the executable's.
    pub fn with_cache(cx: &mut Context, name: &str, source: impl IntoJs, cache: &[u8]) -> Result<Script> {
        cx.run(|vm| {
            let script = create(vm, name, source)?;
            let cached = vm.compile_from_cache(script, cache)?;
            let shared = cached.map_or_else(|| vm.compile(script, Goal::Script).map(|compiled| compiled.0), Ok)?;
            let closure = vm.create_closure(shared, raw::Value::ZERO);
            Ok(Script { top_level: Function::wrap(vm, closure), is_from_cache: cached.is_some() })
        })
    }

    /// If not, the cache is worth making again.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// The bytecode of the script and of its functions that have been called so far. So take it after a typical run.
    pub fn code_cache(&self, cx: &mut Context) -> Result<Vec<u8>> {
        cx.run(|vm| {
            let top_level = raw::Closure::unchecked(self.top_level.require_raw(vm)?);
            vm.code_cache(top_level.shared())
        })
    }

    /// Replaces the file with [`Script::code_cache`], whole or not at all.
    pub fn write_cache(&self, cx: &mut Context, path: impl AsRef<Path>) -> Result<()> {
        crate::snapshot::write_whole(path.as_ref(), &self.code_cache(cx)?)
    }

    /// Gives the value of its last expression.
    pub fn run<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        self.top_level.call(cx, ())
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
