//! The calls that wait for a promise, found by following its reactions. They give a stack trace its `at async` lines,
//! and tell a debugger whether a rejection will be caught.
//!
//! See <https://v8.dev/docs/stack-trace-api#async-stack-traces>.

use cutaway_layout::*;
use cutaway_vm::{StackFrame, Vm};

use super::{Capability, Promise, Reaction, capability, combinators};
use crate::generator;

/// Promises can wait for each other in a ring, or in a chain so long that following it would make errors slow.
const MAX_STEPS: usize = 256;

/// Nearest first.
pub(crate) fn visit(vm: &Vm, visit: &mut dyn FnMut(StackFrame)) {
    let mut promise = promise_of(vm.roots.reacting);
    for _ in 0..MAX_STEPS {
        let Some(reaction) = promise.and_then(sole_reaction) else { return };
        let handler = reaction.on_fulfilled();
        promise = if let Some(generator) = handler.cast::<Generator>() {
            visit(generator::awaiting_frame(generator));
            promise_of(handler)
        } else if let Some((frame, whole)) = combinators::waiting_call(vm, [handler, reaction.on_rejected()]) {
            visit(frame);
            whole.cast()
        } else {
            capability::resolved_by(vm, handler).or_else(|| promise_of(reaction.target()))
        };
    }
}

/// Says whether a call that awaits is inside a `try`.
type Catches = fn(&mut Vm, StackFrame) -> bool;

/// Whether a handler waits for a rejection of the promise that a generator or a capability will settle.
pub fn will_catch(vm: &mut Vm, settler: Value, catches: Catches) -> bool {
    has_catcher(vm, promise_of(settler), catches, &mut 0)
}

fn has_catcher(vm: &mut Vm, promise: Option<Promise>, catches: Catches, steps: &mut usize) -> bool {
    let is_internal =
        |handler: Closure| handler.shared().has(FunctionFlags::NATIVE) && handler.shared().name().length() == 0;
    std::iter::successors(promise.and_then(latest_reaction), |reaction| reaction.link()).any(|reaction| {
        let handlers @ [on_fulfilled, on_rejected] = [reaction.on_fulfilled(), reaction.on_rejected()];
        let next = match on_rejected.cast::<Generator>() {
            Some(call) if catches(vm, generator::awaiting_frame(call)) => return true,
            Some(_) => promise_of(on_rejected),
            None if on_rejected.is_callable() && !on_rejected.cast().is_some_and(is_internal) => return true,
            // `allSettled` and `any` keep the reason.
            None if combinators::waiting_call(vm, [on_rejected; 2]).is_some() => return true,
            None => match combinators::waiting_call(vm, handlers) {
                Some((_, whole)) => whole.cast(),
                None => capability::resolved_by(vm, on_fulfilled).or_else(|| promise_of(reaction.target())),
            },
        };
        *steps += 1;
        *steps < MAX_STEPS && !vm.stack_limit().is_exceeded() && has_catcher(vm, next, catches, steps)
    })
}

/// The promise that a generator or a capability will settle.
fn promise_of(settler: Value) -> Option<Promise> {
    settler.cast().map_or_else(|| Capability(settler).promise().cast(), generator::result_promise)
}

/// The head of a pending promise's list.
fn latest_reaction(promise: Promise) -> Option<Reaction> {
    if promise.outcome().is_none() { promise.content().cast() } else { None }
}

/// With several reactions, none is the caller.
fn sole_reaction(promise: Promise) -> Option<Reaction> {
    latest_reaction(promise).filter(|only| only.link().is_none())
}
