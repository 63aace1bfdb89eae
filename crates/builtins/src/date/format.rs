//! Valid time values as text.

use super::calendar::{self, MONTHS, Part, WEEKDAYS};
use super::zone;

fn year_text(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn weekday(time: i64) -> &'static str {
    WEEKDAYS[calendar::part(time, Part::Weekday) as usize]
}

fn clock(time: i64) -> String {
    let [.., hour, minute, second, _] = calendar::split(time);
    format!("{hour:02}:{minute:02}:{second:02}")
}

pub(super) fn date(time: i64) -> String {
    let local = zone::to_local(time);
    let [year, month, day, ..] = calendar::split(local);
    format!("{} {} {day:02} {}", weekday(local), MONTHS[month as usize], year_text(year))
}

pub(super) fn time(time: i64) -> String {
    format!("{} {} ({})", clock(zone::to_local(time)), zone::offset_text(time, ""), zone::name_at(time))
}

pub(super) fn date_and_time(instant: i64) -> String {
    format!("{} {}", date(instant), time(instant))
}

pub(super) fn utc(time: i64) -> String {
    let [year, month, day, ..] = calendar::split(time);
    format!("{}, {day:02} {} {} {} GMT", weekday(time), MONTHS[month as usize], year_text(year), clock(time))
}

pub(super) fn iso(time: i64) -> String {
    let [year, month, day, hour, minute, second, milli] = calendar::split(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", month + 1)
}

/// The locale is American English.
pub(super) fn locale_date(time: i64) -> String {
    let [year, month, day, ..] = calendar::split(zone::to_local(time));
    format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year })
}

pub(super) fn locale_time(time: i64) -> String {
    let [.., hour, minute, second, _] = calendar::split(zone::to_local(time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

pub(super) fn locale_date_and_time(time: i64) -> String {
    format!("{}, {}", locale_date(time), locale_time(time))
}
