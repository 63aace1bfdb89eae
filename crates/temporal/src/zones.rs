//! The time zones of `Date`, as `temporal_rs` asks for them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use cutaway_builtins::library::{MS_PER_MINUTE, Zone, current_time};
use cutaway_vm::Vm;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{TimeZone, UtcOffset};
use timezone_provider::provider::{
    CandidateEpochNanoseconds, EpochNanosecondsAndOffset, GapEntryOffsets, IsoDateTime, NormalizedId, ResolvedId,
    TimeZoneId, TimeZoneNormalizer, TimeZoneProvider, TransitionDirection, UtcOffsetSeconds,
};
use timezone_provider::{CompiledNormalizer, SINGLETON_IANA_NORMALIZER, TimeZoneProviderError};

type Answer<T> = Result<T, TimeZoneProviderError>;

pub(crate) const NS_PER_MS: i128 = 1_000_000;

/// A zone's id is the place of its name in a list that is compiled in, so it means the same in every isolate.
pub struct Zones;

thread_local! {
    static LOADED: RefCell<BTreeMap<NormalizedId, Zone>> = const { RefCell::new(BTreeMap::new()) };
}

fn zone_id(normalized: NormalizedId) -> TimeZoneId {
    TimeZoneId { normalized, resolved: ResolvedId(normalized.0) }
}

fn with_zone<T>(id: TimeZoneId, read: impl FnOnce(&Zone) -> T) -> Answer<T> {
    LOADED.with_borrow_mut(|loaded| match loaded.entry(id.normalized) {
        Entry::Occupied(entry) => Ok(read(entry.get())),
        Entry::Vacant(entry) => {
            // Some systems give a link a history of its own, but equal zones must have equal rules.
            let zone = Zone::named(CompiledNormalizer.identifier(CompiledNormalizer.canonicalized(id.normalized)?)?);
            Ok(read(entry.insert(zone.ok_or(TimeZoneProviderError::Range("Unknown time zone identifier"))?)))
        }
    })
}

fn milliseconds(nanoseconds: i128) -> i64 {
    nanoseconds.div_euclid(NS_PER_MS) as i64
}

fn seconds(offset: i64) -> UtcOffsetSeconds {
    UtcOffsetSeconds(offset / 1000)
}

fn instant(time: i64) -> EpochNanoseconds {
    EpochNanoseconds(i128::from(time) * NS_PER_MS)
}

impl TimeZoneProvider for Zones {
    fn get(&self, name: &[u8]) -> Answer<TimeZoneId> {
        CompiledNormalizer.normalized(name).map(zone_id)
    }

    fn identifier(&self, id: TimeZoneId) -> Answer<Cow<'_, str>> {
        CompiledNormalizer.identifier(id.normalized).map(Cow::Borrowed)
    }

    fn canonicalized(&self, id: TimeZoneId) -> Answer<TimeZoneId> {
        CompiledNormalizer.canonicalized(id.normalized).map(zone_id)
    }

    fn candidate_nanoseconds_for_local_epoch_nanoseconds(
        &self,
        id: TimeZoneId,
        clock: IsoDateTime,
    ) -> Answer<CandidateEpochNanoseconds> {
        let local = clock.as_nanoseconds().0;
        let with_offset = |offset: i64| EpochNanosecondsAndOffset {
            ns: EpochNanoseconds(local - i128::from(offset) * NS_PER_MS),
            offset: seconds(offset),
        };
        with_zone(id, |zone| match zone.offsets_of_local(milliseconds(local)) {
            (before, after) if before == after => CandidateEpochNanoseconds::One(with_offset(before)),
            (before, after) if before > after => CandidateEpochNanoseconds::Two([before, after].map(with_offset)),
            (before, after) => {
                let earlier = milliseconds(local) - after;
                CandidateEpochNanoseconds::Zero(GapEntryOffsets {
                    offset_before: seconds(before),
                    offset_after: seconds(after),
                    transition_epoch: instant(zone.change(earlier, true).unwrap_or(earlier)),
                })
            }
        })
    }

    fn transition_nanoseconds_for_utc_epoch_nanoseconds(&self, id: TimeZoneId, time: i128) -> Answer<UtcOffsetSeconds> {
        with_zone(id, |zone| seconds(zone.offset_at(milliseconds(time))))
    }

    fn get_time_zone_transition(
        &self,
        id: TimeZoneId,
        time: i128,
        direction: TransitionDirection,
    ) -> Answer<Option<EpochNanoseconds>> {
        let is_forward = direction == TransitionDirection::Next;
        with_zone(id, |zone| {
            zone.change(milliseconds(if is_forward { time } else { time - 1 }), is_forward).map(instant)
        })
    }
}

/// The isolate's zone. One that has no name, as from a POSIX rule in `TZ`, is its present offset.
pub fn local(vm: &mut Vm) -> TimeZone {
    let zone = Zone::local(vm);
    let named = zone.name().and_then(|name| Zones.get(name.as_bytes()).and_then(|id| Zones.canonicalized(id)).ok());
    if let Some(id) = named {
        return TimeZone::IanaIdentifier(id);
    }
    match zone.offset_at(current_time()) / MS_PER_MINUTE {
        0 => TimeZone::utc_with_provider(&Zones),
        minutes => UtcOffset::from_minutes(minutes as i16).into(),
    }
}

pub fn rules(zone: TimeZone) -> Option<Zone> {
    match zone {
        TimeZone::IanaIdentifier(id) => with_zone(id, Zone::clone).ok(),
        TimeZone::UtcOffset(offset) => {
            jiff::tz::Offset::from_seconds(offset.seconds() as i32).ok().map(|offset| offset.to_time_zone().into())
        }
    }
}

/// The names that are not links to others. Two of the list are no zones in the usual build of the database.
pub fn primary_names() -> impl Iterator<Item = &'static str> {
    let names = SINGLETON_IANA_NORMALIZER.normalized_identifiers.iter().enumerate();
    let is_primary = |id| CompiledNormalizer.canonicalized(id) == Ok(id);
    names
        .filter(move |&(index, name)| is_primary(NormalizedId(index)) && !matches!(name, "Factory" | "Asia/Hanoi"))
        .map(|(_, name)| name)
}
