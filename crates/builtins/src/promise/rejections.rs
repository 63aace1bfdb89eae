//! The promises that were rejected with no handler.

use std::collections::VecDeque;

use cutaway_layout::*;
use cutaway_vm::{Js, SourcePlace, StackFrame, Vm};

use super::Promise;

/// A shorter list is not searched for the promises that have since been handled.
const MIN_SWEPT_LENGTH: usize = 64;

/// Where a rejection comes from, for a reason that has no stack of its own.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// The innermost function that is not built in.
    Caller,
    /// Where the last exception was thrown.
    Throw,
    Place(Option<SourcePlace>),
}

/// Each entry is a handle to a promise, and perhaps a handle to a script and a position in it.
#[derive(Default)]
struct Rejections {
    entries: VecDeque<(usize, Option<(usize, u32)>)>,
    length_after_sweep: usize,
}

pub(super) fn track(vm: &mut Vm, promise: Promise, origin: Origin) {
    let place = match origin {
        Origin::Place(place) => place,
        _ if promise.content().kind() == Kind::Error => None,
        Origin::Caller => vm.user_activation().and_then(|frame| vm.source_place(frame.function, frame.offset)),
        Origin::Throw => vm.thrown_place(),
    };
    let mut own = std::mem::take(vm.extension::<Rejections>());
    let handles = &mut vm.roots.handles;
    if own.entries.len() >= MIN_SWEPT_LENGTH.max(own.length_after_sweep * 2) {
        own.entries.retain(|&(promise, place)| {
            let is_handled = Promise::unchecked(handles[promise]).is_handled();
            if is_handled {
                handles.remove(promise);
                place.map(|(script, _)| handles.remove(script));
            }
            !is_handled
        });
        own.length_after_sweep = own.entries.len();
    }
    let place = place.map(|place| (handles.insert(place.script.value()), place.position));
    own.entries.push_back((handles.insert(promise.value()), place));
    *vm.extension() = own;
}

/// Where an error was made.
pub(crate) fn birthplace(vm: &mut Vm, error: Value) -> Option<SourcePlace> {
    let captured = vm.get_private(error.cast()?, names::CAPTURED_STACK)?.cast()?;
    StackFrame::all_in(captured).find_map(|frame| vm.source_place(frame.function, frame.offset))
}

/// Throws the reason of the earliest rejection that still has no handler, if there is one, and forgets it.
pub fn throw_unhandled(vm: &mut Vm) -> Js<()> {
    vm.extension::<Rejections>().length_after_sweep = 0;
    while let Some((promise, place)) = vm.extension::<Rejections>().entries.pop_front() {
        let promise = Promise::unchecked(vm.roots.handles.remove(promise));
        let place = place.map(|(script, position)| SourcePlace {
            script: Script::unchecked(vm.roots.handles.remove(script)),
            position,
        });
        if !promise.is_handled() {
            let place = place.or_else(|| birthplace(vm, promise.content()));
            return vm.throw_at(promise.content(), place);
        }
    }
    Ok(())
}

/// Throws the reason of a promise that has been rejected, which counts as handling it.
pub fn throw_if_rejected(vm: &mut Vm, promise: Promise) -> Js<()> {
    let Some(Err(reason)) = promise.outcome() else { return Ok(()) };
    promise.mark_handled();
    let entries = std::mem::take(&mut vm.extension::<Rejections>().entries);
    let handles = &vm.roots.handles;
    let place = entries.iter().find(|entry| handles[entry.0] == promise.value()).and_then(|entry| entry.1);
    let place = place.map(|(script, position)| SourcePlace { script: Script::unchecked(handles[script]), position });
    vm.extension::<Rejections>().entries = entries;
    let place = place.or_else(|| birthplace(vm, reason));
    vm.throw_at(reason, place)
}
