//! Time values and the proleptic Gregorian calendar, with no time zones.
//!
//! jiff's own calendar ends at the year 9999, and a time value reaches 275760.

use cutaway_vm::number::truncate;

pub const MS_PER_MINUTE: i64 = 60_000;
pub(super) const MS_PER_HOUR: i64 = 60 * MS_PER_MINUTE;
pub(super) const MS_PER_DAY: i64 = 24 * MS_PER_HOUR;
/// The calendar repeats after 400 years, weekdays included.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
pub const MAX_TIME: f64 = 8.64e15;

/// From 1 March of the year 0 to 1970. Years that start in March end with their leap day.
const DAYS_BEFORE_EPOCH: i64 = 719_468;
const MAX_YEAR: f64 = 1e6;

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
pub(super) const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// A part of a date. The first seven are in the order of the constructor's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Year,
    /// From zero.
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Weekday,
}

/// A number for each [`Part`] but the weekday. They may be out of their ranges.
pub(super) type Parts = [f64; 7];

/// In a year that starts in March, each five months have 153 days.
#[inline]
fn days_before_month(month: u32) -> u32 {
    (153 * month + 2) / 5
}

fn days_before(year_of_cycle: i64) -> i64 {
    year_of_cycle * 365 + year_of_cycle / 4 - year_of_cycle / 100
}

/// The first day of a month, which may be out of range, in days from 1970.
fn first_day(year: i64, month: i64) -> i64 {
    let months = year * 12 + month - 2;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    let days_before_year = year.div_euclid(400) * DAYS_PER_CYCLE + days_before(year.rem_euclid(400));
    days_before_year + i64::from(days_before_month(month as u32)) - DAYS_BEFORE_EPOCH
}

/// By Neri and Schneider's method, which needs only unsigned multiplications.
#[inline]
fn year_month_day(time: i64) -> [i64; 3] {
    /// Enough to bring the earliest time past the year 0.
    const CYCLES: i64 = 700;
    const DAYS_PER_FOUR_YEARS: u32 = 1461;
    let days = (time + (DAYS_BEFORE_EPOCH + CYCLES * DAYS_PER_CYCLE) * MS_PER_DAY) as u64 / MS_PER_DAY as u64;
    let quarters = 4 * days as u32 + 3;
    let (century, quarters) = (quarters / DAYS_PER_CYCLE as u32, (quarters % DAYS_PER_CYCLE as u32) | 3);
    let (year, day) = (century * 100 + quarters / DAYS_PER_FOUR_YEARS, quarters % DAYS_PER_FOUR_YEARS / 4);
    let month = (5 * day + 2) / 153;
    [
        i64::from(year + (month + 2) / 12) - CYCLES * 400,
        ((month + 2) % 12).into(),
        (day - days_before_month(month) + 1).into(),
    ]
}

#[inline]
pub(super) fn part(time: i64, part: Part) -> i64 {
    match part {
        Part::Year | Part::Month | Part::Day => year_month_day(time)[part as usize],
        Part::Hour => time.rem_euclid(MS_PER_DAY) / MS_PER_HOUR,
        Part::Minute => time.rem_euclid(MS_PER_HOUR) / MS_PER_MINUTE,
        Part::Second => time.rem_euclid(MS_PER_MINUTE) / 1000,
        Part::Millisecond => time.rem_euclid(1000),
        Part::Weekday => weekday(time),
    }
}

/// From Sunday. 1970 began on a Thursday.
#[inline]
pub fn weekday(time: i64) -> i64 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7)
}

/// The year, the month from zero, the day, the hour, the minute, the second and the millisecond.
pub fn split(time: i64) -> [i64; 7] {
    let [year, month, day] = year_month_day(time);
    let [hour, minute, second, milli] =
        [Part::Hour, Part::Minute, Part::Second, Part::Millisecond].map(|which| part(time, which));
    [year, month, day, hour, minute, second, milli]
}

/// The specification's MakeDate of MakeDay and MakeTime. The result is not clipped.
pub(super) fn join(parts: Parts) -> f64 {
    let [year, month, day, hour, minute, second, milli] = parts.map(truncate);
    if !(year.abs() <= MAX_YEAR && month.abs() <= MAX_YEAR * 10.0) {
        return f64::NAN;
    }
    let days = first_day(year as i64, month as i64) as f64 + day - 1.0;
    let time = hour * MS_PER_HOUR as f64 + minute * MS_PER_MINUTE as f64 + second * 1000.0 + milli;
    days * MS_PER_DAY as f64 + time
}

/// The specification's TimeClip.
pub(super) fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { truncate(time) + 0.0 } else { f64::NAN }
}

/// The specification's MakeFullYear.
pub(super) fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&truncate(year)) { 1900.0 + truncate(year) } else { year }
}
