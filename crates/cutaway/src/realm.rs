//! More global objects in one engine.

use crate::raw::{self, Js, Vm, builtins};
use crate::{Context, Object, Result, Trace, Tracer, Value};

/// A global object with its own standard library and modules. It lives as long as anything of it is reachable.
///
/// An engine's realms share its heap and limits, and can use each other's objects, so they are no security boundary.
#[derive(Clone, Debug)]
pub struct Realm(Value);

impl Realm {
    /// A realm with only the language's own globals.
    pub fn new(cx: &mut Context) -> Result<Realm> {
        cx.run(|vm| {
            let realm = builtins::create_realm(vm);
            Ok(Realm(Value::wrap(vm, realm)))
        })
    }

    pub(crate) fn current(vm: &mut Vm) -> Realm {
        Realm(Value::wrap(vm, vm.realm()))
    }

    pub(crate) fn run<T>(&self, cx: &mut Context, work: impl FnOnce(&mut Vm) -> Js<T>) -> Result<T> {
        cx.run(|vm| self.0.require_as(vm).and_then(|realm| vm.in_realm(realm, work)))
    }

    /// Makes this the current realm while `work` runs: what that evaluates, defines or creates belongs here. All of it
    /// counts as one call toward the time limit.
    pub fn enter<T>(&self, cx: &mut Context, work: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        self.run(cx, |vm| Ok(work(Context::of(vm))))?
    }

    pub fn globals(&self, cx: &mut Context) -> Result<Object> {
        cx.vm().enter(|vm| {
            let realm = raw::Realm::unchecked(self.0.to_raw(vm).ok_or_else(|| self.0.misuse())?);
            Ok(Object::wrap(vm, realm.global()))
        })
    }

    pub fn is_same(&self, cx: &mut Context, other: &Realm) -> Result<bool> {
        cx.run(|vm| Ok(self.0.require_raw(vm)? == other.0.require_raw(vm)?))
    }
}

impl Trace for Realm {
    fn trace(&mut self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl Context {
    /// The current realm: the engine's first, the one that has been entered, or that of the running host function.
    pub fn realm(&mut self) -> Realm {
        match self.vm() {
            vm if vm.is_entered() => vm.enter(Realm::current),
            vm => vm.enter(|vm| Realm(Value::wrap(vm, vm.roots.handles[vm.home_realm]))),
        }
    }

    /// The realm of the script that led to the running host function, if one did.
    pub fn calling_realm(&mut self) -> Option<Realm> {
        self.vm().enter(|vm| vm.user_activation().map(|frame| Realm(Value::wrap(vm, frame.function.realm()))))
    }
}
