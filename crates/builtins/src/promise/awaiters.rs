//! The `at async` lines of a stack trace: the calls that wait for the running job, found by following its promise.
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
            visit(StackFrame::awaiting(generator.function(), generator::suspension_offset(generator)));
            promise_of(handler)
        } else if let Some((frame, whole)) = combinators::waiting_call(vm, [handler, reaction.on_rejected()]) {
            visit(frame);
            whole.cast()
        } else {
            capability::resolved_by(vm, handler).or_else(|| promise_of(reaction.target()))
        };
    }
}

/// Whether a handler waits for a rejection of the promise that a generator or a capability will settle. `catches` says
/// whether a call that awaits is inside a `try`.
pub fn will_catch(vm: &mut Vm, settler: Value, catches: fn(&mut Vm, StackFrame) -> bool) -> bool {
    fn search(
        vm: &mut Vm,
        promise: Option<Promise>,
        catches: fn(&mut Vm, StackFrame) -> bool,
        steps: &mut usize,
    ) -> bool {
        let latest = promise.filter(|promise| promise.outcome().is_none()).and_then(|promise| promise.content().cast());
        std::iter::successors(latest, |reaction: &Reaction| reaction.link()).any(|reaction| {
            let handlers @ [on_fulfilled, on_rejected] = [reaction.on_fulfilled(), reaction.on_rejected()];
            let is_internal =
                |handler: Closure| handler.shared().has(FunctionFlags::NATIVE) && handler.shared().name().length() == 0;
            let next = match on_rejected.cast::<Generator>() {
                Some(call)
                    if catches(vm, StackFrame::awaiting(call.function(), generator::suspension_offset(call))) =>
                {
                    return true;
                }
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
            *steps < MAX_STEPS && !vm.stack_limit().is_exceeded() && search(vm, next, catches, steps)
        })
    }
    search(vm, promise_of(settler), catches, &mut 0)
}

/// The promise that a generator or a capability will settle.
fn promise_of(settler: Value) -> Option<Promise> {
    settler.cast().map_or_else(|| Capability(settler).promise().cast(), generator::result_promise)
}

/// With several reactions, none is the caller.
fn sole_reaction(promise: Promise) -> Option<Reaction> {
    promise.outcome().is_none().then(|| promise.content().cast::<Reaction>())?.filter(|only| only.link().is_none())
}
