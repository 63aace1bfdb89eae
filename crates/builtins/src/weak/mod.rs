//! What refers to objects without keeping them alive: `WeakMap`, `WeakSet`, `WeakRef` and `FinalizationRegistry`.

mod collection;
mod finalization;
mod reference;
pub(crate) mod table;

use cutaway_layout::{RealmSlot, Symbol, Value};
use cutaway_vm::{Js, Vm};
pub(crate) use finalization::run_cleanup;
pub(crate) use reference::clear_kept_objects;

use crate::install::define_tag;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    for (slot, tag) in [
        (RealmSlot::WeakMapPrototype, "WeakMap"),
        (RealmSlot::WeakSetPrototype, "WeakSet"),
        (RealmSlot::WeakRefPrototype, "WeakRef"),
        (RealmSlot::FinalizationRegistryPrototype, "FinalizationRegistry"),
    ] {
        define_tag(vm, vm.realm().object(slot), tag);
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
#[inline]
fn can_be_held_weakly(value: Value) -> bool {
    value.is_object() || value.cast::<Symbol>().is_some_and(|symbol| symbol.flags() & Symbol::REGISTERED == 0)
}

/// `usage` ends the error's message.
fn require_weak(vm: &mut Vm, value: Value, usage: &str) -> Js<Value> {
    if can_be_held_weakly(value) { Ok(value) } else { vm.type_error(format_args!("Invalid value used {usage}")) }
}
