//! The one way into an engine.

use std::any::Any;
use std::marker::PhantomData;
use std::time::Duration;

use cutaway_vm::{Collection, StackFrame};

use crate::alarm::TimeLimit;
use crate::error::stop_if_ended;
use crate::raw::{self, Js, Vm, builtins};
use crate::{Attributes, Error, FromJs, Function, HostFunction, Interrupter, IntoJs, Object, Result};

/// Access to an engine. An [`Engine`](crate::Engine) dereferences to one, and a host function may take one.
///
/// Whatever can run JavaScript or collect garbage needs `&mut Context`, so a borrow from it excludes both.
///
/// A running script's frames are on its thread's stack, so a context cannot leave that thread:
///
/// ```compile_fail,E0277
/// fn host(cx: &mut cutaway::Context) {
///     std::thread::scope(|scope| _ = scope.spawn(|| cx.collect_garbage()));
/// }
/// ```
///
/// Nor can the engine be taken from under them:
///
/// ```compile_fail,E0277
/// fn host(cx: &mut cutaway::Context, other: &mut cutaway::Engine) {
///     std::mem::swap(cx, other);
/// }
/// ```
#[repr(transparent)]
pub struct Context {
    stays_on_thread: PhantomData<*const ()>,
    /// Always one. A slice has no size, which rules out swapping.
    vm: [Vm],
}

/// What an engine takes, in bytes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// Objects, with the dead ones that no collection has found.
    pub heap_used: usize,
    /// What the heap has taken from the system.
    pub heap_total: usize,
    /// Buffers and other Rust data that objects own. It counts toward the heap limit.
    pub external: usize,
    /// Machine code.
    pub code: usize,
}

/// Keeps the host's types apart from the engine's own.
#[derive(Default)]
struct Data<T>(T);

#[allow(unsafe_code, reason = "no safe cast gives a wrapper that has no size")]
impl Context {
    #[inline]
    pub(crate) fn of(vm: &mut Vm) -> &mut Context {
        // SAFETY: a context is transparent over the slice.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(vm)) as *mut Context) }
    }

    #[inline]
    pub(crate) fn of_shared(vm: &Vm) -> &Context {
        // SAFETY: as in `of`.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(vm)) as *const Context) }
    }
}

impl Context {
    /// The isolate, which may not have been entered.
    #[inline]
    pub(crate) fn vm(&mut self) -> &mut Vm {
        &mut self.vm[0]
    }

    /// Runs `work` in the current realm, within the limits. Its result must hold no raw values.
    #[inline]
    pub(crate) fn run<T>(&mut self, work: impl FnOnce(&mut Vm) -> Js<T>) -> Result<T> {
        let is_outermost = !self.vm().is_entered();
        self.vm().enter(|vm| {
            let time_limit = vm.options.time_limit.filter(|_| is_outermost);
            let _time_limit = time_limit.map(|limit| TimeLimit::start(vm, limit)).transpose()?;
            let realm = if is_outermost { raw::Realm::unchecked(vm.roots.handles[vm.home_realm]) } else { vm.realm() };
            vm.in_realm(realm, |vm| {
                let result = stop_if_ended(vm).and_then(|()| work(vm));
                let result = result.and_then(|value| stop_if_ended(vm).map(|()| value));
                result.map_err(|throw| Error::catch(vm, throw, is_outermost))
            })
        })
    }

    /// Runs a script, and gives the value of its last expression. Its promise jobs wait for
    /// [`Engine::run_jobs`](crate::Engine::run_jobs).
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.eval_named("<eval>", source)
    }

    /// Like [`Context::eval`], with the file name that errors and stack traces are to show.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        self.run(|vm| {
            let script = crate::script::create(vm, name, source)?;
            let result = vm.run_script(script)?;
            T::read(vm, result)
        })
    }

    /// The global object of the current realm.
    pub fn globals(&mut self) -> Object {
        self.realm().globals(self).expect("the realm is this engine's")
    }

    /// Reads a property of the global object. A script's `let`, `const` and `class` make none; use [`Context::eval`].
    pub fn get<T: FromJs>(&mut self, name: &str) -> Result<T> {
        self.globals().get(self, name)
    }

    /// Assigns to a property of the global object.
    pub fn set(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.globals().set(self, name, value)
    }

    /// Makes a closure a global function. See [`HostFunction`].
    pub fn define<Form>(&mut self, name: &str, body: impl HostFunction<Form>) -> Result<()> {
        let function = Function::new(self, name, body)?;
        self.globals().define(self, name, function, Attributes::HIDDEN)
    }

    /// Passes a value through JavaScript, as in `cx.convert::<Value>("text")`.
    pub fn convert<T: FromJs>(&mut self, value: impl IntoJs) -> Result<T> {
        self.run(|vm| value.write(vm).and_then(|value| T::read(vm, value)))
    }

    /// The engine's one `T`, for state that host functions share.
    pub fn data<T: Any + Default + Send>(&mut self) -> &mut T {
        &mut self.vm().extension::<Data<T>>().0
    }

    /// Has `function` called with the promise jobs, as `queueMicrotask` does.
    pub fn queue_job(&mut self, function: &Function) -> Result<()> {
        self.run(|vm| function.write(vm).map(|function| builtins::promise::jobs::enqueue_call(vm, function)))
    }

    /// A way for another thread to end whatever this engine is running.
    pub fn interrupter(&self) -> Interrupter {
        self.vm[0].interrupter()
    }

    /// Replaces [`Builder::time_limit`](crate::Builder::time_limit), from the host's next call on.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.vm().options.time_limit = limit;
    }

    /// Fails if a limit or an interrupt is to end the script. A host function that takes long should ask now and then.
    pub fn check_interrupt(&mut self) -> Result<()> {
        self.run(Vm::poll)
    }

    /// Frees all that is dead, now.
    pub fn collect_garbage(&mut self) {
        match self.vm().is_entered() {
            true => self.vm().enter(|vm| vm.collect_garbage(Collection::Full)),
            false => self.vm().enter(Vm::collect_all_garbage),
        }
    }

    pub fn memory_usage(&self) -> MemoryUsage {
        let vm = &self.vm[0];
        let external = vm.heap.attachments.young_bytes() + vm.heap.attachments.old_bytes();
        let (heap_used, heap_total) = (vm.heap.used_bytes() - external, vm.heap.committed_bytes());
        MemoryUsage { heap_used, heap_total, external, code: vm.code_bytes() }
    }

    /// Up to `limit` of the calls that led to the running host function, innermost first, as `f (file.js:2:9)`.
    pub fn stack_trace(&mut self, limit: u32) -> Result<Vec<String>> {
        self.run(|vm| {
            let host_function = vm.innermost_activation().map_or(raw::Value::UNDEFINED, |frame| frame.closure);
            let frames = StackFrame::all_in(vm.capture_stack(limit, host_function));
            Ok(frames.map(|frame| builtins::describe_frame(vm, frame)).collect())
        })
    }
}
