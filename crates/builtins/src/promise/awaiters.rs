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

/// The promise that a generator or a capability will settle.
fn promise_of(settler: Value) -> Option<Promise> {
    settler.cast().map_or_else(|| Capability(settler).promise().cast(), generator::result_promise)
}

/// With several reactions, none is the caller.
fn sole_reaction(promise: Promise) -> Option<Reaction> {
    promise.outcome().is_none().then(|| promise.content().cast::<Reaction>())?.filter(|only| only.link().is_none())
}
