//! Making an engine, and what only its owner may do.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use cutaway_builtins::module;
use cutaway_builtins::promise::{jobs, rejections};
use cutaway_vm::{Options, Vm};

use crate::locale::Defaults;
use crate::{Context, Error, Module, ModuleLoader, Object, Promise, Result, Snapshot, snapshot};

/// What an engine is to be like. See [`Engine::builder`].
#[derive(Clone, Debug, Default)]
pub struct Builder {
    options: Options,
    snapshot: Option<Snapshot>,
    defaults: Defaults,
}

impl Builder {
    /// Replaces every setting.
    pub fn options(mut self, options: Options) -> Builder {
        self.options = options;
        self
    }

    /// The default locale, such as `de-CH`, in place of the system's. Building fails if there is no data for it.
    #[cfg(feature = "intl")]
    pub fn locale(mut self, tag: &str) -> Builder {
        self.defaults.locale = Some(tag.into());
        self
    }

    /// The local time zone, such as `Europe/Zurich`, in place of the system's. Building fails if it is unknown.
    pub fn time_zone(mut self, name: &str) -> Builder {
        self.defaults.time_zone = Some(name.into());
        self
    }

    /// The bytes that the heap and the buffers may take. A script that needs more ends with [`Error::OutOfMemory`].
    pub fn heap_limit(mut self, bytes: usize) -> Builder {
        self.options.heap_limit = Some(bytes);
        self
    }

    /// The bytes of machine stack that scripts may use before they get a `RangeError`. On a thread that has fewer to
    /// spare, they get it sooner.
    pub fn stack_size(mut self, bytes: usize) -> Builder {
        self.options.stack_size = bytes;
        self
    }

    /// How long each of the host's calls into the engine may take before it ends with [`Error::TimedOut`].
    pub fn time_limit(mut self, limit: Duration) -> Builder {
        self.options.time_limit = Some(limit);
        self
    }

    /// Starts with the heap of [`Engine::into_snapshot`]. The settings are this builder's, not that engine's.
    pub fn snapshot(mut self, snapshot: &Snapshot) -> Builder {
        self.snapshot = Some(snapshot.clone());
        self
    }

    pub fn build(self) -> Result<Engine> {
        let started = match self.snapshot {
            Some(snapshot) => snapshot.start(self.options),
            None => snapshot::start_new(self.options),
        };
        let (mut vm, realm) = started.map_err(Error::System)?;
        vm.home_realm = realm;
        self.defaults.apply(&mut vm)?;
        Ok(Engine { vm })
    }
}

/// A heap with a global object, in which scripts run. It may move between threads, and dereferences to a [`Context`].
///
/// The methods here start work from the job queue, so no host function can call them in the middle of a script.
pub struct Engine {
    vm: Box<Vm>,
}

#[derive(Default)]
struct IgnoresRejections(bool);

impl Engine {
    pub fn new() -> Result<Engine> {
        Engine::builder().build()
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs the waiting jobs, and saves all that the global scope and the modules reach.
    ///
    /// A host function is saved as its name, and calls whichever function is next made with that name. An instance of a
    /// [`Class`](crate::Class), a `SharedArrayBuffer` or an `Intl` object cannot be saved.
    pub fn into_snapshot(mut self) -> Result<Snapshot> {
        self.run_jobs()?;
        #[cfg(feature = "inspector")]
        self.close_inspector();
        Snapshot::of(self.vm)
    }

    /// Without a loader, every import fails.
    pub fn set_module_loader(&mut self, loader: impl ModuleLoader + 'static) {
        module::set_loader(&mut self.vm, Box::new(loader));
    }

    /// Runs a module and what it imports, then the jobs, and gives its exports. A realm evaluates the module of one
    /// name only once. For a module that awaits an [`Async`](crate::Async) function, see [`Module::evaluate`].
    pub fn eval_module(&mut self, name: &str, source: &str) -> Result<Object> {
        let module = Module::compile(self, name, source)?;
        self.finish_module(&module)
    }

    /// Like [`Engine::eval_module`], for the module that [`Module::load`] finds.
    pub fn import(&mut self, specifier: &str) -> Result<Object> {
        let module = Module::load(self, specifier)?;
        self.finish_module(&module)
    }

    fn finish_module(&mut self, module: &Module) -> Result<Object> {
        let evaluation = module.evaluate(self)?;
        self.run_jobs_for(Some(&evaluation))?;
        evaluation.outcome::<()>(self)?.ok_or(Error::Stalled)?;
        module.exports(self)
    }

    /// Runs promise jobs until none is left. A rejection that then has no handler is an error, once.
    pub fn run_jobs(&mut self) -> Result<()> {
        self.run_jobs_for(None)
    }

    /// The rejection of `awaited` comes before any other, and is an error whether it has a handler or not.
    pub(crate) fn run_jobs_for(&mut self, awaited: Option<&Promise>) -> Result<()> {
        self.run(|vm| {
            jobs::run(vm)?;
            vm.tell_debugger(cutaway_vm::debug::Event::Idle)?;
            if let Some(promise) = awaited.map(|promise| promise.require_as(vm)).transpose()? {
                rejections::throw_if_rejected(vm, promise)?;
            }
            while let Err(throw) = rejections::throw_unhandled(vm) {
                if !vm.extension::<IgnoresRejections>().0 {
                    return Err(throw);
                }
                vm.catch(throw)?;
            }
            Ok(())
        })
    }

    /// From now on, a rejection that has no handler is no error.
    pub fn ignore_unhandled_rejections(&mut self) {
        self.vm.extension::<IgnoresRejections>().0 = true;
    }

    /// Whether an `Atomics.waitAsync` is pending. [`Engine::run_jobs`] settles those that have ended.
    pub fn has_atomic_waits(&mut self) -> bool {
        cutaway_builtins::buffer::waiting::has_pending(&mut self.vm, false)
    }

    /// Whether such a wait has a timeout, and so will end even if no other thread notifies it.
    pub fn has_timed_atomic_waits(&mut self) -> bool {
        cutaway_builtins::buffer::waiting::has_pending(&mut self.vm, true)
    }
}

impl Deref for Engine {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        Context::of_shared(&self.vm)
    }
}

impl DerefMut for Engine {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.vm)
    }
}
