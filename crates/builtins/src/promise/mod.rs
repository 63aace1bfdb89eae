//! Promises: their states and reactions, and the operations that other chapters use.
//!
//! A promise that the engine itself settles has no resolving functions, and `await` makes neither functions nor a
//! second promise. Programs cannot tell.

pub mod awaiters;
mod capability;
mod combinators;
pub mod jobs;
mod methods;
pub mod rejections;

pub(crate) use capability::Capability;
use cutaway_layout::*;
use cutaway_vm::{Form, Js, SourcePlace, Throw, Vm};
use jobs::Job;
use rejections::Origin;

use crate::install::define_tag;
use crate::record;

heap_objects! {
    pub struct Promise: PromiseFields = Promise {}

    /// What waits for a promise. A handler is a function, `undefined`, or a generator that awaits.
    struct Reaction: Sequence = FixedArray {
        on_fulfilled: Value,
        on_rejected: Value,
        /// A [`Capability`].
        target: Value,
        link: Option<Reaction>,
    }
}

const FULFILLED: i32 = PromiseFields::FULFILLED;
const REJECTED: i32 = PromiseFields::REJECTED;
const HANDLED: i32 = PromiseFields::HANDLED;

/// A value, or a reason.
pub type Outcome = Result<Value, Value>;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let realm = vm.realm();
    let (prototype, constructor) =
        (realm.object(RealmSlot::PromisePrototype), realm.object(RealmSlot::PromiseConstructor));
    define_tag(vm, prototype, "Promise");
    realm.set_intrinsic(RealmSlot::PromiseShape, vm.shape_for(Form::of::<Promise>(), prototype.value()));
    for (holder, name) in [
        (prototype, names::THEN),
        (prototype, names::CONSTRUCTOR),
        (constructor, names::RESOLVE),
        (constructor, names::SYMBOL_SPECIES),
    ] {
        vm.watch(holder, name, Protector::Promise);
    }
    Ok(())
}

impl Promise {
    /// A pending promise of the current realm.
    #[inline]
    pub fn new(vm: &mut Vm) -> Promise {
        vm.create_from_slots(vm.realm().shape_at(RealmSlot::PromiseShape), [Value::ZERO; 2])
    }

    /// A promise of the current realm whose `then`, `constructor` and species are the built-in ones.
    #[inline]
    fn plain(vm: &Vm, value: Value) -> Option<Promise> {
        let is_plain = |promise: &Promise| promise.shape() == vm.realm().shape_at(RealmSlot::PromiseShape);
        value.cast().filter(is_plain).filter(|_| vm.is_intact(Protector::Promise))
    }

    /// PromiseResolve(%Promise%, value).
    #[inline]
    pub fn from_value(vm: &mut Vm, value: Value) -> Js<Promise> {
        if let Some(promise) = Promise::plain(vm, value) {
            return Ok(promise);
        }
        if let Some(promise) = value.cast::<Promise>()
            && vm.get(**promise, names::CONSTRUCTOR)? == vm.realm().intrinsic(RealmSlot::PromiseConstructor)
        {
            return Ok(promise);
        }
        let promise = Promise::new(vm);
        promise.resolve(vm, value)?;
        Ok(promise)
    }

    /// Gives a new promise to `work`, and rejects it if that throws.
    pub fn attempt(vm: &mut Vm, work: impl FnOnce(&mut Vm, Promise) -> Js<()>) -> Js<Value> {
        let promise = Promise::new(vm);
        work(vm, promise).or_else(|throw| promise.reject_thrown(vm, throw))?;
        Ok(promise.value())
    }

    /// `None` while it is pending.
    #[inline]
    pub fn outcome(self) -> Option<Outcome> {
        match self.flags() & !HANDLED {
            FULFILLED => Some(Ok(self.content())),
            REJECTED => Some(Err(self.content())),
            _ => None,
        }
    }

    fn is_handled(self) -> bool {
        self.flags() & HANDLED != 0
    }

    /// Keeps a rejection from being reported.
    pub fn mark_handled(self) {
        self.set_flags(self.flags() | HANDLED);
    }

    /// What a promise's `resolve` function does. Call this, `fulfill` or `reject` once.
    #[inline]
    pub fn resolve(self, vm: &mut Vm, resolution: Value) -> Js<()> {
        let Some(object) = resolution.cast::<Object>() else {
            self.fulfill(vm, resolution);
            return Ok(());
        };
        let then = match Promise::plain(vm, resolution) {
            _ if resolution == self.value() => vm.type_error("Chaining cycle detected for promise #<Promise>"),
            Some(_) => Ok(vm.realm().intrinsic(RealmSlot::PromiseThen)),
            None => vm.get(object, names::THEN),
        };
        match then {
            Ok(then) if then.is_callable() => Job::Adopt.enqueue(vm, [self.value(), resolution, then]),
            Ok(_) => self.fulfill(vm, resolution),
            Err(throw) => self.reject_thrown(vm, throw)?,
        }
        Ok(())
    }

    #[inline]
    pub fn fulfill(self, vm: &mut Vm, value: Value) {
        self.settle(vm, Ok(value));
    }

    pub fn reject(self, vm: &mut Vm, reason: Value) {
        self.reject_from(vm, reason, Origin::Caller);
    }

    /// Rejects with the exception.
    pub fn reject_thrown(self, vm: &mut Vm, throw: Throw) -> Js<()> {
        let reason = vm.catch(throw)?;
        self.reject_with_caught(vm, reason);
        Ok(())
    }

    /// Rejects with what was last thrown, and has been caught.
    pub(crate) fn reject_with_caught(self, vm: &mut Vm, reason: Value) {
        self.reject_from(vm, reason, Origin::Throw);
    }

    /// Rejects with an error that belongs to `place`.
    pub(crate) fn reject_at(self, vm: &mut Vm, reason: Value, place: Option<SourcePlace>) {
        self.reject_from(vm, reason, Origin::Place(place));
    }

    fn reject_from(self, vm: &mut Vm, reason: Value, origin: Origin) {
        self.settle(vm, Err(reason));
        if !self.is_handled() {
            rejections::track(vm, self, origin);
            if matches!(origin, Origin::Caller) {
                // If the debugger ends the script, the next poll finds that.
                _ = vm.tell_debugger(cutaway_vm::debug::Event::Rejection { reason });
            }
        }
    }

    #[inline]
    fn settle(self, vm: &mut Vm, outcome: Outcome) {
        debug_assert!(self.outcome().is_none());
        let (mut later, mut first) = (self.content().cast::<Reaction>(), None);
        self.set_content(outcome.unwrap_or_else(|reason| reason));
        self.set_flags(self.flags() | if outcome.is_ok() { FULFILLED } else { REJECTED });
        // The list has the latest reaction first, so it is reversed.
        while let Some(reaction) = later {
            later = reaction.link();
            reaction.set_link(first);
            first = Some(reaction);
        }
        for reaction in std::iter::successors(first, |reaction| reaction.link()) {
            enqueue_reaction(vm, outcome, [reaction.on_fulfilled(), reaction.on_rejected()], reaction.target());
        }
    }

    /// PerformPromiseThen. A handler is as in [`Reaction`].
    #[inline]
    pub(crate) fn react(self, vm: &mut Vm, on_fulfilled: Value, on_rejected: Value, target: Capability) {
        self.mark_handled();
        if let Some(outcome) = self.outcome() {
            return enqueue_reaction(vm, outcome, [on_fulfilled, on_rejected], target.0);
        }
        let reaction: Reaction = record::create(vm);
        reaction.set_on_fulfilled(on_fulfilled);
        reaction.set_on_rejected(on_rejected);
        reaction.set_target(target.0);
        reaction.set_link(self.content().cast());
        self.set_content(reaction.value());
    }

    /// Calls one of two Rust functions, which capture `state`, when the promise settles.
    pub(crate) fn react_natively(self, vm: &mut Vm, handlers: [cutaway_vm::NativeFn; 2], state: Value) {
        let [on_fulfilled, on_rejected] = handlers.map(|body| vm.create_native_closure(body, 1, state).value());
        self.react(vm, on_fulfilled, on_rejected, Capability::NONE);
    }
}

#[inline]
fn enqueue_reaction(vm: &mut Vm, outcome: Outcome, [on_fulfilled, on_rejected]: [Value; 2], target: Value) {
    match outcome {
        Ok(value) => Job::Fulfilled.enqueue(vm, [on_fulfilled, target, value]),
        Err(reason) => Job::Rejected.enqueue(vm, [on_rejected, target, reason]),
    }
}

/// The specification's Await, up to the suspension.
#[inline]
pub(crate) fn await_value(vm: &mut Vm, generator: Generator, value: Value) -> Js<()> {
    if value.is_object() {
        Promise::from_value(vm, value)?.react(vm, generator.value(), generator.value(), Capability::NONE);
    } else {
        Job::Fulfilled.enqueue(vm, [generator.value(), Capability::NONE.0, value]);
    }
    Ok(())
}
