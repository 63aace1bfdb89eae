//! Making an engine and running scripts in it.

use cutaway_builtins::module;
use cutaway_builtins::promise::{jobs, rejections};
use cutaway_layout::{Attributes, Realm, Script};
use cutaway_vm::{Interrupter, Js, Options, PropertyDescriptor, Vm};

use crate::convert::checked_string;
use crate::error::take_error;
use crate::{Error, FromJs, HostFunction, IntoJs, ModuleLoader, function};

/// What an engine is to be like. See [`Engine::builder`].
#[derive(Clone, Debug, Default)]
pub struct Builder {
    options: Options,
}

impl Builder {
    /// Replaces every setting.
    pub fn options(mut self, options: Options) -> Builder {
        self.options = options;
        self
    }

    /// The bytes that the heap and the buffers may take.
    pub fn heap_limit(mut self, bytes: usize) -> Builder {
        self.options.heap_limit = bytes;
        self
    }

    /// The bytes of machine stack that scripts may use. The thread needs some hundreds of kilobytes more.
    pub fn stack_size(mut self, bytes: usize) -> Builder {
        self.options.stack_size = bytes;
        self
    }

    pub fn build(self) -> Result<Engine, Error> {
        let mut vm = Vm::new(self.options).map_err(Error::System)?;
        let realm = vm.enter(|vm| {
            let realm = cutaway_builtins::create_realm(vm);
            #[cfg(feature = "temporal")]
            vm.in_realm(realm, |vm| cutaway_builtins::library::add(vm, cutaway_temporal::announce));
            vm.roots.handles.insert(realm.value())
        });
        Ok(Engine { vm, realm })
    }
}

/// A heap with a global object, in which scripts run.
pub struct Engine {
    vm: Box<Vm>,
    /// An index into the isolate's handles.
    realm: usize,
}

impl Engine {
    pub fn new() -> Result<Engine, Error> {
        Engine::builder().build()
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs a script, and gives the value of its last expression. Its promise jobs wait for [`Engine::run_jobs`].
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T, Error> {
        self.eval_named("<eval>", source)
    }

    /// Like [`Engine::eval`], with the file name that errors and stack traces are to show.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T, Error> {
        self.with_vm(|vm| {
            let script = create_script(vm, name, source)?;
            let result = vm.run_script(script)?;
            T::read(vm, result)
        })
    }

    /// Runs a module and what it imports, then the jobs. An engine evaluates the module of one name only once.
    pub fn eval_module(&mut self, name: &str, source: &str) -> Result<(), Error> {
        self.with_vm(|vm| {
            let script = create_script(vm, name, source)?;
            let evaluation = module::compile(vm, script)?.run(vm)?;
            jobs::run(vm)?;
            rejections::throw_if_rejected(vm, evaluation)
        })
    }

    /// Runs promise jobs until none is left. A rejection that then has no handler is an error, once.
    pub fn run_jobs(&mut self) -> Result<(), Error> {
        self.with_vm(|vm| jobs::run(vm).and_then(|()| rejections::throw_unhandled(vm)))
    }

    /// Without a loader, every import fails.
    pub fn set_module_loader(&mut self, loader: impl ModuleLoader + 'static) {
        module::set_loader(&mut self.vm, Box::new(loader));
    }

    /// Makes a closure a global function.
    pub fn define<Parameters>(&mut self, name: &str, body: impl HostFunction<Parameters>) -> Result<(), Error> {
        self.with_vm(|vm| {
            let name = checked_string(vm, name)?;
            let (key, function) = (vm.string_key(name), function::create(vm, name, body));
            vm.define_or_throw(vm.realm().global(), key, &PropertyDescriptor::data(function, Attributes::HIDDEN))
        })
    }

    /// Assigns to a property of the global object.
    pub fn set(&mut self, name: &str, value: impl IntoJs) -> Result<(), Error> {
        self.with_vm(|vm| {
            let (key, value) = (vm.key(name), value.write(vm)?);
            vm.set(vm.realm().global(), key, value)
        })
    }

    /// A way for another thread to end whatever this engine is running.
    pub fn interrupter(&self) -> Interrupter {
        self.vm.interrupter()
    }

    /// Runs `work` in the engine's realm. Its result must hold no values.
    #[doc(hidden)]
    pub fn with_vm<T>(&mut self, work: impl FnOnce(&mut Vm) -> Js<T>) -> Result<T, Error> {
        self.vm.enter(|vm| {
            let realm = Realm::unchecked(vm.roots.handles[self.realm]);
            vm.in_realm(realm, |vm| work(vm).map_err(|throw| take_error(vm, throw)))
        })
    }
}

pub fn create_script(vm: &mut Vm, name: &str, source: &str) -> Js<Script> {
    let (name, source) = (checked_string(vm, name)?, checked_string(vm, source)?);
    Ok(vm.create_script(name, source))
}
