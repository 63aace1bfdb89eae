//! `FinalizationRegistry`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, Vm};

use super::require_weak;
use super::table::WeakCollection;
use crate::collection::receiver;
use crate::function::require_new;

heap_objects! {
    struct Registry: Object = FinalizationRegistry {
        callback: Value,
        newest: Option<WeakPairs>,
        /// For each token, the newest record that has it.
        tokens: WeakCollection,
    }
}

// A record is four pairs, of which only the first uses its weak slot. These are its slots.
const TARGET: u32 = 0;
/// The hole, once the record has been unregistered or reported.
const HELD_VALUE: u32 = 3;
const OLDER: u32 = 5;
const OLDER_WITH_TOKEN: u32 = 7;

#[derive(Default)]
struct Registries {
    /// The number of full collections when they were last all searched.
    searched_at: u64,
}

/// Gives the held value, unless that has been done.
fn retire(record: WeakPairs) -> Option<Value> {
    let held = record.get(HELD_VALUE);
    record.set(HELD_VALUE, Value::HOLE);
    Some(held).filter(|held| !held.is_hole())
}

/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
fn clean_up(vm: &mut Vm, registry: Registry) -> Js<()> {
    let older = |record: &WeakPairs| record.get(OLDER).cast::<WeakPairs>();
    let records = || std::iter::successors(registry.newest(), older);
    for held in records().filter(|record| record.get(TARGET).is_smi()).filter_map(retire) {
        vm.call(registry.callback(), Value::UNDEFINED, &[held])?;
    }
    let mut pending = records().filter(|record| !record.get(HELD_VALUE).is_hole());
    let mut last = pending.next();
    registry.set_newest(last);
    while let Some(record) = last {
        last = pending.next();
        record.set(OLDER, last.map_or(Value::ZERO, WeakPairs::value));
    }
    Ok(())
}

/// Calls back for the targets that have been collected. If a callback throws, the next call goes on with the rest.
pub(crate) fn run_cleanup(vm: &mut Vm) -> Js<()> {
    let collections = vm.heap.full_collections();
    if vm.extension::<Registries>().searched_at != collections {
        for (registry, _) in vm.roots.finalizers.cast().into_iter().flat_map(WeakPairs::live) {
            clean_up(vm, Registry::unchecked(registry))?;
        }
        vm.extension::<Registries>().searched_at = collections;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-finalization-registry-cleanup-callback>
#[builtin("FinalizationRegistry", length = 1, prototype = FinalizationRegistryPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, callback) = (require_new(vm, args)?, vm.require_callable(args.at(0))?);
    let registry: Registry =
        vm.create_from_constructor(Form::of::<Registry>(), new_target, RealmSlot::FinalizationRegistryPrototype)?;
    registry.set_callback(callback);
    registry.set_tokens(vm.create_builtin(Form::of::<WeakCollection>(), RealmSlot::WeakMapPrototype));
    vm.roots.finalizers = vm.add_weak_pair(vm.roots.finalizers.cast(), registry.value(), Value::ZERO).value();
    Ok(registry.value())
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
#[builtin("FinalizationRegistry.prototype.register", length = 2)]
fn register(vm: &mut Vm, args: Args) -> Js<Value> {
    let (registry, [target, held, token]): (Registry, _) =
        (receiver(vm, args, Kind::FinalizationRegistry)?, args.take());
    if require_weak(vm, target, "as target of a FinalizationRegistry")? == held {
        return vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same");
    }
    let record = vm.allocate_sequence::<WeakPairs>(4);
    if !token.is_undefined() {
        require_weak(vm, token, "as unregister token")?;
        record.set(OLDER_WITH_TOKEN, registry.tokens().get(vm, token).unwrap_or(Value::ZERO));
        registry.tokens().insert(vm, token, record.value())?;
    }
    record.set(TARGET, target);
    record.set(HELD_VALUE, held);
    record.set(OLDER, registry.newest().map_or(Value::ZERO, WeakPairs::value));
    registry.set_newest(Some(record));
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
#[builtin("FinalizationRegistry.prototype.unregister", length = 1)]
fn unregister(vm: &mut Vm, args: Args) -> Js<Value> {
    let registry: Registry = receiver(vm, args, Kind::FinalizationRegistry)?;
    let token = require_weak(vm, args.at(0), "as unregister token")?;
    let newest = registry.tokens().remove(vm, token).map(WeakPairs::unchecked);
    let records = std::iter::successors(newest, |record| record.get(OLDER_WITH_TOKEN).cast());
    Ok((records.filter_map(retire).count() > 0).into())
}
