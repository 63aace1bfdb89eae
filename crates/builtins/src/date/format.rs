//! Valid time values as text.

use cutaway_vm::Vm;

use super::calendar::{self, MONTHS, WEEKDAYS};
use super::{DateParts, Zone, zone};

fn year_text(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn weekday(time: i64) -> &'static str {
    WEEKDAYS[calendar::weekday(time) as usize]
}

fn clock(time: i64) -> String {
    let [.., hour, minute, second, _] = calendar::split(time);
    format!("{hour:02}:{minute:02}:{second:02}")
}

pub(super) fn date(vm: &mut Vm, time: i64) -> String {
    let local = Zone::local(vm).to_local(time);
    let [year, month, day, ..] = calendar::split(local);
    format!("{} {} {day:02} {}", weekday(local), MONTHS[month as usize], year_text(year))
}

pub(super) fn time(vm: &mut Vm, time: i64) -> String {
    let offset = Zone::local(vm).offset_at(time);
    format!("{} {} ({})", clock(time + offset), zone::offset_text(offset, ""), zone::name_at(vm, time))
}

pub(super) fn date_and_time(vm: &mut Vm, instant: i64) -> String {
    format!("{} {}", date(vm, instant), time(vm, instant))
}

pub(super) fn utc(_: &mut Vm, time: i64) -> String {
    let [year, month, day, ..] = calendar::split(time);
    format!("{}, {day:02} {} {} {} GMT", weekday(time), MONTHS[month as usize], year_text(year), clock(time))
}

pub(super) fn iso(time: i64) -> String {
    let [year, month, day, hour, minute, second, milli] = calendar::split(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", month + 1)
}

/// In American English, for an engine without `Intl`.
pub(super) fn for_locale(vm: &mut Vm, time: i64, parts: DateParts) -> String {
    let [year, month, day, hour, minute, second, _] = calendar::split(Zone::local(vm).to_local(time));
    let date = format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year });
    let time = format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" });
    match parts {
        DateParts::Date => date,
        DateParts::Time => time,
        DateParts::All => format!("{date}, {time}"),
    }
}
