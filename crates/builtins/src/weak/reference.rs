//! `WeakRef`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, Vm};

use super::require_weak;
use crate::collection::receiver;
use crate::function::require_new;

heap_objects! {
    struct WeakRef: Object = WeakRef {
        /// One pair, whose weak slot is the target.
        cell: WeakPairs,
        /// The target, while it must be kept until the running jobs end. Otherwise zero.
        kept: Value,
        /// The reference that was kept before this one.
        earlier: Option<WeakRef>,
    }
}

/// The handle of the last reference whose target is being kept.
#[derive(Default)]
struct LastKept(Option<usize>);

fn take_last_kept(vm: &mut Vm) -> Option<WeakRef> {
    vm.extension::<LastKept>().0.take().map(|handle| WeakRef::unchecked(vm.roots.handles.remove(handle)))
}

/// <https://tc39.es/ecma262/#sec-addtokeptobjects>
fn keep(vm: &mut Vm, reference: WeakRef, target: Value) {
    if reference.kept().is_smi() {
        reference.set_kept(target);
        reference.set_earlier(take_last_kept(vm));
        vm.extension::<LastKept>().0 = Some(vm.roots.handles.insert(reference.value()));
    }
}

/// <https://tc39.es/ecma262/#sec-clear-kept-objects>
pub(crate) fn clear_kept_objects(vm: &mut Vm) {
    let mut next = take_last_kept(vm);
    while let Some(reference) = next {
        next = reference.earlier();
        reference.set_kept(Value::ZERO);
        reference.set_earlier(None);
    }
}

/// <https://tc39.es/ecma262/#sec-weak-ref-target>
#[builtin("WeakRef", length = 1, prototype = WeakRefPrototype)]
fn weak_ref(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, target) = (require_new(vm, args)?, require_weak(vm, args.at(0), "as target of a WeakRef")?);
    let reference: WeakRef =
        vm.create_from_constructor(Form::of::<WeakRef>(), new_target, RealmSlot::WeakRefPrototype)?;
    reference.set_cell(vm.add_weak_pair(None, target, Value::ZERO));
    keep(vm, reference, target);
    Ok(reference.value())
}

/// <https://tc39.es/ecma262/#sec-weak-ref.prototype.deref>
#[builtin("WeakRef.prototype.deref")]
fn deref(vm: &mut Vm, args: Args) -> Js<Value> {
    let reference: WeakRef = receiver(vm, args, Kind::WeakRef)?;
    let Some((target, _)) = reference.cell().live().next() else { return Ok(Value::UNDEFINED) };
    keep(vm, reference, target);
    Ok(target)
}
