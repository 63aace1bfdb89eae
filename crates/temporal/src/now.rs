//! `Temporal.Now`.

use cutaway_builtins::library::{Members, current_nanoseconds};
use cutaway_layout::RealmSlot;
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::{Instant, ZonedDateTime};

use crate::arguments::{OrThrow, time_zone};
use crate::members::give;
use crate::zones::{self, Zones};

/// The present, in the zone that the argument gives or else the local one.
fn zoned(vm: &mut Vm, args: Args) -> Js<ZonedDateTime> {
    let zone = if args.at(0).is_undefined() { zones::local(vm) } else { time_zone(vm, args.at(0))? };
    ZonedDateTime::try_new_iso_with_provider(current_nanoseconds().into(), zone, &Zones).or_throw(vm)
}

pub(crate) fn install(vm: &mut Vm, namespace: Members) {
    let now = Members::new(vm, RealmSlot::ObjectPrototype, Some("Temporal.Now"));
    namespace.value(vm, "Now", now.0.value());
    now.method(vm, "instant", 0, |vm, _| give(Instant::try_new(current_nanoseconds().into()), vm));
    now.method(vm, "timeZoneId", 0, |vm, _| give(zones::local(vm).identifier_with_provider(&Zones), vm));
    now.method(vm, "zonedDateTimeISO", 0, |vm, args| give(zoned(vm, args)?, vm));
    now.method(vm, "plainDateTimeISO", 0, |vm, args| give(zoned(vm, args)?.to_plain_date_time(), vm));
    now.method(vm, "plainDateISO", 0, |vm, args| give(zoned(vm, args)?.to_plain_date(), vm));
    now.method(vm, "plainTimeISO", 0, |vm, args| give(zoned(vm, args)?.to_plain_time(), vm));
}
