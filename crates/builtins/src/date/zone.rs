//! The host's time zone, which is read when it is first needed.

use std::cell::Cell;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, MS_PER_MINUTE};

const CYCLE: i64 = DAYS_PER_CYCLE * MS_PER_DAY;
/// The zone's rules are read as they are up to this far from 1970.
const RULES_LIMIT: i64 = 10 * CYCLE;

static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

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

/// The instants between two changes of offset, in milliseconds.
#[derive(Clone, Copy)]
struct Period {
    start: i64,
    end: i64,
    offset: i64,
}

thread_local! {
    /// Programs ask about the same instant, or near ones, over and over.
    static RECENT: Cell<Period> = const { Cell::new(Period { start: 0, end: 0, offset: 0 }) };
}

impl Period {
    #[inline]
    fn covers(self, time: i64, margin: i64) -> bool {
        (self.start + margin..self.end - margin).contains(&time)
    }

    fn around(time: i64) -> Period {
        let instant = equivalent_instant(time);
        let mut period =
            Period { start: time, end: time + 1, offset: i64::from(ZONE.to_offset(instant).seconds()) * 1000 };
        // Finding the ends costs several look-ups, so it waits until a second instant falls near the first.
        let is_near = RECENT.get().covers(time, -30 * MS_PER_DAY);
        if is_near && time.abs() < RULES_LIMIT {
            let just_after = instant + SignedDuration::from_secs(1);
            period.start =
                ZONE.preceding(just_after).next().map_or(-RULES_LIMIT, |change| change.timestamp().as_millisecond());
            period.end =
                ZONE.following(instant).next().map_or(RULES_LIMIT, |change| change.timestamp().as_millisecond());
        }
        RECENT.set(period);
        period
    }
}

/// Local time less UTC at an instant, in milliseconds.
#[inline]
pub(super) fn offset_at(time: i64) -> i64 {
    Some(RECENT.get()).filter(|period| period.covers(time, 0)).unwrap_or_else(|| Period::around(time)).offset
}

#[inline]
pub(super) fn to_local(time: i64) -> i64 {
    time + offset_at(time)
}

/// A local time that is skipped or repeated is read with the offset from before the change.
pub(super) fn to_utc(local: f64) -> f64 {
    use jiff::tz::AmbiguousOffset::{Fold, Gap, Unambiguous};
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    if RECENT.get().covers(local as i64, 2 * MS_PER_DAY) {
        return local - RECENT.get().offset as f64;
    }
    let clock = jiff::tz::Offset::UTC.to_datetime(equivalent_instant(local as i64));
    let (Unambiguous { offset } | Gap { before: offset, .. } | Fold { before: offset, .. }) =
        ZONE.to_ambiguous_timestamp(clock).offset();
    local - f64::from(offset.seconds()) * 1000.0
}

/// The offset at an instant as `GMT+hhmm`, with a separator between the hours and the minutes.
pub(super) fn offset_text(time: i64, separator: &str) -> String {
    let minutes = offset_at(time) / MS_PER_MINUTE;
    let sign = if minutes < 0 { '-' } else { '+' };
    format!("GMT{sign}{:02}{separator}{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

pub(super) fn name_at(time: i64) -> String {
    let info = ZONE.to_offset_info(equivalent_instant(time));
    let minutes = i64::from(info.offset().seconds() / 60);
    let known = NAMES.iter().find(|entry| entry.0 == info.abbreviation() && entry.1 == minutes);
    known.map_or_else(|| offset_text(time, ":"), |entry| entry.2.to_owned())
}
