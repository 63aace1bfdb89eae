//! Time zones, for `Date`, `Temporal` and `Intl` alike. Times are milliseconds from 1970.

use std::cell::Cell;

use cutaway_vm::Vm;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, MS_PER_MINUTE};
use crate::library::locale_methods;

const CYCLE: i64 = DAYS_PER_CYCLE * MS_PER_DAY;
/// The zone's rules are read as they are up to this far from 1970.
const RULES_LIMIT: i64 = 10 * CYCLE;

/// English names for the database's abbreviations, each with its offset in minutes since some are ambiguous.
const NAMES: &[(&str, i64, &str)] = &[
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("BST", 60, "British Summer Time"),
    ("WET", 0, "Western European Standard Time"),
    ("WEST", 60, "Western European Summer Time"),
    ("CET", 60, "Central European Standard Time"),
    ("CEST", 120, "Central European Summer Time"),
    ("EET", 120, "Eastern European Standard Time"),
    ("EEST", 180, "Eastern European Summer Time"),
    ("MSK", 180, "Moscow Standard Time"),
    ("IST", 330, "India Standard Time"),
    ("CST", 480, "China Standard Time"),
    ("JST", 540, "Japan Standard Time"),
    ("KST", 540, "Korean Standard Time"),
    ("AEST", 600, "Australian Eastern Standard Time"),
    ("AEDT", 660, "Australian Eastern Daylight Time"),
    ("NZST", 720, "New Zealand Standard Time"),
    ("NZDT", 780, "New Zealand Daylight Time"),
    ("EST", -300, "Eastern Standard Time"),
    ("EDT", -240, "Eastern Daylight Time"),
    ("CST", -360, "Central Standard Time"),
    ("CDT", -300, "Central Daylight Time"),
    ("MST", -420, "Mountain Standard Time"),
    ("MDT", -360, "Mountain Daylight Time"),
    ("PST", -480, "Pacific Standard Time"),
    ("PDT", -420, "Pacific Daylight Time"),
];

/// An instant in jiff's range that the zone's rules treat as they treat `time`.
fn equivalent_instant(time: i64) -> Timestamp {
    let time = if time > RULES_LIMIT { RULES_LIMIT + time % CYCLE } else { time.max(-RULES_LIMIT) };
    Timestamp::from_second(time.div_euclid(1000)).unwrap_or_default()
}

fn milliseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * 1000
}

/// The instants between two changes of offset.
#[derive(Clone, Copy, Default)]
struct Period {
    start: i64,
    end: i64,
    offset: i64,
}

impl Period {
    #[inline]
    fn covers(self, time: i64, margin: i64) -> bool {
        (self.start + margin..self.end - margin).contains(&time)
    }
}

#[derive(Clone)]
pub struct Zone {
    rules: TimeZone,
    /// Programs ask about the same instant, or near ones, over and over.
    recent: Cell<Period>,
}

/// An isolate's zone. The system's is read when it is first needed.
#[derive(Default)]
struct LocalZone(Option<Zone>);

impl From<TimeZone> for Zone {
    fn from(rules: TimeZone) -> Zone {
        Zone { rules, recent: Cell::default() }
    }
}

impl Zone {
    /// From the system's database, or else from the one that `Temporal` brings.
    pub fn named(name: &str) -> Option<Zone> {
        let rules = TimeZone::get(name).or_else(|_| jiff::tz::TimeZoneDatabase::bundled().get(name));
        rules.ok().map(Zone::from)
    }

    #[inline]
    pub fn local(vm: &mut Vm) -> &Zone {
        vm.extension::<LocalZone>().0.get_or_insert_with(|| TimeZone::system().into())
    }

    pub fn make_local(self, vm: &mut Vm) {
        vm.extension::<LocalZone>().0 = Some(self);
    }

    pub fn name(&self) -> Option<&str> {
        self.rules.iana_name()
    }

    fn period_around(&self, time: i64) -> Period {
        let instant = equivalent_instant(time);
        let mut period = Period { start: time, end: time + 1, offset: milliseconds(self.rules.to_offset(instant)) };
        // Finding the ends costs several look-ups, so it waits until a second instant falls near the first.
        let is_near = self.recent.get().covers(time, -30 * MS_PER_DAY);
        if is_near && time.abs() < RULES_LIMIT {
            let mut before = self.rules.preceding(instant + SignedDuration::from_secs(1));
            period.start = before.next().map_or(-RULES_LIMIT, |change| change.timestamp().as_millisecond());
            let mut after = self.rules.following(instant);
            period.end = after.next().map_or(RULES_LIMIT, |change| change.timestamp().as_millisecond());
        }
        self.recent.set(period);
        period
    }

    /// Local time less UTC at an instant.
    #[inline]
    pub fn offset_at(&self, time: i64) -> i64 {
        let recent = self.recent.get();
        if recent.covers(time, 0) { recent.offset } else { self.period_around(time).offset }
    }

    pub fn is_summer_time(&self, time: i64) -> bool {
        self.rules.to_offset_info(equivalent_instant(time)).dst().is_dst()
    }

    #[inline]
    pub fn to_local(&self, time: i64) -> i64 {
        time + self.offset_at(time)
    }

    /// The offsets before and after the change that skips or repeats a local time. Else its one offset, twice.
    pub fn offsets_of_local(&self, local: i64) -> (i64, i64) {
        let recent = self.recent.get();
        if recent.covers(local, 2 * MS_PER_DAY) {
            return (recent.offset, recent.offset);
        }
        match self.rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(equivalent_instant(local))).offset() {
            AmbiguousOffset::Unambiguous { offset } => (milliseconds(offset), milliseconds(offset)),
            AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                (milliseconds(before), milliseconds(after))
            }
        }
    }

    /// A local time that is skipped or repeated is read with the offset from before the change.
    pub(super) fn to_utc(&self, local: f64) -> f64 {
        if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
            return f64::NAN;
        }
        local - self.offsets_of_local(local as i64).0 as f64
    }

    /// The first change of offset after `time`, or the last one at or before it.
    pub fn change(&self, time: i64, is_forward: bool) -> Option<i64> {
        let instant = equivalent_instant(time);
        let changes_offset = |&change: &i64| self.offset_at(change - 1) != self.offset_at(change);
        let when = |change: jiff::tz::TimeZoneTransition| change.timestamp().as_millisecond();
        let change = match is_forward {
            true => self.rules.following(instant).map(when).find(changes_offset),
            false => self.rules.preceding(instant + SignedDuration::from_secs(1)).map(when).find(changes_offset),
        }?;
        // Only a rule that recurs has changes that far off.
        let recurs = time > RULES_LIMIT && change > RULES_LIMIT - CYCLE;
        Some(if recurs { change + (time - RULES_LIMIT) / CYCLE * CYCLE } else { change })
    }
}

/// `GMT+hhmm`, with a separator between the hours and the minutes.
pub(super) fn offset_text(offset: i64, separator: &str) -> String {
    let minutes = offset / MS_PER_MINUTE;
    let sign = if minutes < 0 { '-' } else { '+' };
    format!("GMT{sign}{:02}{separator}{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

pub(super) fn name_at(vm: &mut Vm, time: i64) -> String {
    let info = Zone::local(vm).rules.to_offset_info(equivalent_instant(time));
    let offset = milliseconds(info.offset());
    let known = NAMES.iter().find(|entry| entry.0 == info.abbreviation() && entry.1 == offset / MS_PER_MINUTE);
    let name = known.map(|entry| entry.2.to_owned()).or_else(|| (locale_methods(vm)?.zone_name)(vm, time));
    name.unwrap_or_else(|| offset_text(offset, ":"))
}
