//! `Temporal`: the reading of arguments and the heap objects, around the arithmetic of `temporal_rs`.
//!
//! The functions follow <https://tc39.es/proposal-temporal/> in the order in which they read properties, which a
//! program can observe.

mod arguments;
mod calendar_date;
mod duration;
mod exact_time;
mod fields;
mod members;
mod now;
mod plain_time;
mod value;
pub mod zones;

use cutaway_builtins::Date;
use cutaway_builtins::library::Members;
use cutaway_layout::{Object, RealmSlot, Value};
use cutaway_vm::{Args, Js, NativeFn, Vm};
use temporal_rs::Instant;

pub use crate::duration::components as duration_components;
pub use crate::members::FromArgument;
pub use crate::value::{Slots, Stored};

/// The body of every `toLocaleString`, if the isolate has `Intl`. It is kept as an extension.
#[derive(Default)]
pub struct LocaleFormatter(pub Option<NativeFn>);

/// Gives the current realm `Temporal`. See [`cutaway_builtins::library::add`].
pub fn announce(vm: &mut Vm) {
    vm.defer_global("Temporal", install);
    let (dates, name) = (vm.realm().object(RealmSlot::DatePrototype), vm.name("toTemporalInstant"));
    // A realm from a user's snapshot has it already.
    if vm.ordinary_get_own_property(dates, name.into()).is_none() {
        Members(dates).method(vm, "toTemporalInstant", 0, to_temporal_instant);
    }
}

/// The current realm's namespace, which this makes if there is none yet.
fn install(vm: &mut Vm) -> Object {
    let realm = vm.realm();
    if !realm.intrinsic(RealmSlot::Temporal).is_object() {
        let namespace = Members::new(vm, RealmSlot::ObjectPrototype, Some("Temporal"));
        realm.set_intrinsic(RealmSlot::Temporal, namespace.0);
        now::install(vm, namespace);
        calendar_date::install(vm, namespace);
        plain_time::install(vm, namespace);
        exact_time::install(vm, namespace);
        duration::install(vm, namespace);
    }
    realm.object(RealmSlot::Temporal)
}

/// <https://tc39.es/proposal-temporal/#sec-date.prototype.totemporalinstant>
fn to_temporal_instant(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(date) = args.this().cast::<Date>() else { return vm.type_error("this is not a Date object.") };
    if date.time().is_nan() {
        return vm.range_error("Invalid time value");
    }
    vm.building(install);
    members::give(Instant::from_epoch_milliseconds(date.time() as i64), vm)
}
