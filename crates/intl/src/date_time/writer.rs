//! Writing a time by a pattern.

use std::cell::{OnceCell, RefCell};

use cutaway_builtins::library::{split_time, weekday};
use rustc_hash::FxHashMap;
use temporal_rs::{Calendar, PlainDate};

use super::pattern::{Field, Item, Pattern, Slot};
use super::zone_names::NamedZone;
use super::{WEEKDAYS, calendar_type};
use crate::data::{ROOT, Text, cells, look_up, placeholders};
use crate::locale::Resolved;
use crate::number::Numerals;
use crate::parts::{LITERAL, Parts};

/// A time, as a calendar and a clock show it.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    time: i64,
    /// CLDR's number for it.
    era: u16,
    /// Counted within the era.
    year: i32,
    month: u8,
    /// CLDR's number for the month's name.
    month_name: u8,
    /// Whether it has the leap variant of that name.
    is_leap_month: bool,
    day: u8,
    /// From Sunday.
    weekday: u8,
    hour: u8,
    minute: u8,
    second: u8,
    millisecond: u16,
}

impl Reading {
    /// The largest slot in which two differ, if the second has `fraction_digits`.
    pub fn difference(&self, other: &Reading, fraction_digits: u8) -> Option<Slot> {
        let slots = |own: &Reading| {
            let fraction = own.millisecond / 10u16.pow(3 - u32::from(fraction_digits));
            let month = i32::from(own.month) * 2 + i32::from(own.is_leap_month);
            let [day, period, hour, minute, second] =
                [own.day, own.hour / 12, own.hour, own.minute, own.second].map(i32::from);
            [own.era.into(), own.year, month, day, period, hour, minute, second, fraction.into()]
        };
        use Slot::*;
        let pairs = slots(self).into_iter().zip(slots(other));
        [Era, Year, Month, Day, DayPeriod, Hour, Minute, Second, Fraction]
            .into_iter()
            .zip(pairs)
            .find(|(_, pair)| pair.0 != pair.1)
            .map(|found| found.0)
    }
}

pub(super) struct Writer {
    pub locale: Resolved,
    pub numerals: Numerals,
    pub zone: NamedZone,
    /// CLDR's name for the calendar.
    pub calendar_type: Text,
    /// `None` if it is ISO's or the Gregorian.
    calendar: Option<Calendar>,
    /// By letter, width and number.
    names: RefCell<FxHashMap<(u8, u8, u16), Text>>,
    /// The name of each period of the day, its first hour, and the hour after its last.
    day_periods: OnceCell<Vec<(Text, u8, u8)>>,
}

fn part_name(field: Field) -> Text {
    match field.slot {
        Slot::Era => "era",
        Slot::Year if field.letter == b'r' => "relatedYear",
        Slot::Year if field.letter == b'U' => "yearName",
        Slot::Year => "year",
        Slot::Month => "month",
        Slot::Weekday => "weekday",
        Slot::Day => "day",
        Slot::DayPeriod => "dayPeriod",
        Slot::Hour => "hour",
        Slot::Minute => "minute",
        Slot::Second => "second",
        Slot::Fraction => "fractionalSecond",
        Slot::Zone => "timeZoneName",
    }
}

/// What follows the calendar and the table in the keys of a field's names.
fn context_and_width(field: Field) -> String {
    let context = if matches!(field.letter, b'L' | b'c') { "stand-alone" } else { "format" };
    match field.width {
        4 => format!("{context}/wide"),
        5 => format!("{context}/narrow"),
        6 => format!("{context}/short"),
        _ => format!("{context}/abbreviated"),
    }
}

impl Writer {
    /// Marks the numbers of the Gregorian eras that another calendar has inherited.
    const INHERITED_ERA: u16 = 1000;

    pub fn new(locale: Resolved, numerals: Numerals, calendar: Text, zone: NamedZone) -> Writer {
        Writer {
            calendar_type: calendar_type(calendar),
            calendar: Calendar::try_from_utf8(calendar.as_bytes())
                .ok()
                .filter(|_| !matches!(calendar, "gregory" | "iso8601")),
            names: RefCell::default(),
            day_periods: OnceCell::new(),
            locale,
            numerals,
            zone,
        }
    }

    /// A plain time is read as it is, in no zone.
    #[inline]
    pub fn read(&self, time: i64, is_plain: bool) -> Reading {
        let local = if is_plain { time } else { self.zone.rules.to_local(time) };
        let [year, month, day, hour, minute, second, millisecond] = split_time(local);
        let (year, month) = (year as i32, month as u8 + 1);
        let gregorian = Reading {
            time,
            era: u16::from(year > 0),
            year: year.max(1 - year),
            month,
            month_name: month,
            is_leap_month: false,
            day: day as u8,
            weekday: weekday(local) as u8,
            hour: hour as u8,
            minute: minute as u8,
            second: second as u8,
            millisecond: millisecond as u16,
        };
        let date = self.calendar.clone().and_then(|calendar| PlainDate::try_new(year, month, day as u8, calendar).ok());
        date.map_or(gregorian, |date| self.in_calendar(&date, gregorian))
    }

    fn in_calendar(&self, date: &PlainDate, gregorian: Reading) -> Reading {
        let code = date.month_code();
        let era = match date.era() {
            Some(name) => look_up!(ROOT, "general/era/{}/{name}", self.calendar_type)
                .and_then(|number| number.parse().ok())
                .unwrap_or(Self::INHERITED_ERA + gregorian.era),
            None => Self::INHERITED_ERA + 1,
        };
        let mut reading = Reading {
            era,
            year: date.era_year().unwrap_or_else(|| date.year()),
            month: code.to_month_integer(),
            month_name: code.to_month_integer(),
            is_leap_month: code.is_leap_month(),
            day: date.day(),
            ..gregorian
        };
        if self.calendar_type == "hebrew" {
            // CLDR's sixth month is the leap month, and its seventh has another name in a leap year.
            reading.month_name += u8::from(code.is_leap_month() || reading.month > 5);
            (reading.month, reading.is_leap_month) = (date.month(), reading.month_name == 7 && date.in_leap_year());
        }
        reading
    }

    fn name(&self, field: Field, number: u16, find: impl FnOnce() -> Option<Text>) -> Text {
        self.names.borrow_mut().entry((field.letter, field.width, number)).or_insert_with(|| find().unwrap_or_default())
    }

    fn item(&self, table: &str, field: Field, key: impl std::fmt::Display) -> Option<Text> {
        look_up!(self.locale.data, "{}/{table}/{}/{key}", self.calendar_type, context_and_width(field))
    }

    fn era_name(&self, field: Field, era: u16) -> Option<Text> {
        let table = match field.width {
            4 => "eraNames",
            5 => "eraNarrow",
            _ => "eraAbbr",
        };
        let inherited = era.checked_sub(Self::INHERITED_ERA).map(|era| ("gregorian", era));
        let (calendar, era) = inherited.unwrap_or((self.calendar_type, era));
        look_up!(self.locale.data, "{calendar}/eras/{table}/{era}")
    }

    fn write_month(&self, field: Field, at: &Reading, text: &mut String) {
        let write_plain = |text: &mut String| match field.is_numeric() {
            true => self.numerals.push_integer(at.month.into(), field.width.into(), text),
            false => {
                text.push_str(self.name(field, at.month_name.into(), || self.item("months", field, at.month_name)))
            }
        };
        if !at.is_leap_month {
            return write_plain(text);
        }
        let leap_form = match field.is_numeric() {
            true => look_up!(self.locale.data, "{}/monthPatterns/numeric/all/leap", self.calendar_type),
            false => self
                .item("months", field, format_args!("{}-leap", at.month_name))
                .or_else(|| self.item("monthPatterns", field, "leap")),
        };
        for (literal, placeholder) in placeholders(leap_form.unwrap_or("{0}")) {
            text.push_str(literal);
            placeholder.inspect(|_| write_plain(text));
        }
    }

    /// Such as "in the evening". It is noon for as long as the pattern shows twelve sharp.
    fn day_period(&self, field: Field, at: &Reading, pattern: &Pattern) -> Option<Text> {
        let periods = self.day_periods.get_or_init(|| {
            let language = self.locale.data.tag().split('-').take(1);
            let mut tags = self.locale.data.chain().filter(|&tag| tag != "root").chain(language);
            let rows = tags.find_map(|tag| look_up!(ROOT, "general/dayPeriods/{tag}")).unwrap_or_default();
            let period = |[name, from, before]: [Text; 3]| Some((name, from.parse().ok()?, before.parse().ok()?));
            rows.split_whitespace().map(cells).filter_map(period).collect()
        });
        let shows = |slot| pattern.fields().any(|field| field.slot == slot);
        let is_noon =
            at.hour == 12 && (at.minute == 0 || !shows(Slot::Minute)) && (at.second == 0 || !shows(Slot::Second));
        // The names of AM and PM have the first two numbers.
        let mut current = (2..).zip(periods).filter(|&(_, &(name, from, before))| match name {
            "noon" => is_noon,
            _ if from <= before => (from..before).contains(&at.hour),
            _ => !(before..from).contains(&at.hour),
        });
        current.find_map(|(number, period)| {
            Some(self.name(field, number, || self.item("dayPeriods", field, period.0))).filter(|name| !name.is_empty())
        })
    }

    #[inline]
    fn write_field(&self, field: Field, at: &Reading, pattern: &Pattern, text: &mut String) {
        // A Chinese cycle of sixty years began in the year 4.
        let year_of_cycle = || (at.year - 4).rem_euclid(60) as u16 + 1;
        let number = match field.letter {
            b'G' => return text.push_str(self.name(field, at.era, || self.era_name(field, at.era))),
            b'U' => {
                return text.push_str(
                    self.name(field, year_of_cycle(), || self.item("cyclicNameSets/years", field, year_of_cycle())),
                );
            }
            b'M' | b'L' => return self.write_month(field, at, text),
            b'E' | b'c' | b'e' => {
                let find = || self.item("days", field, WEEKDAYS.split(' ').nth(at.weekday.into())?);
                return text.push_str(self.name(field, at.weekday.into(), find));
            }
            b'a' | b'b' | b'B' => {
                let flexible = (field.letter == b'B').then(|| self.day_period(field, at, pattern)).flatten();
                let find = || self.item("dayPeriods", field, if at.hour < 12 { "am" } else { "pm" });
                return text.push_str(flexible.unwrap_or_else(|| self.name(field, (at.hour / 12).into(), find)));
            }
            b'z' | b'v' | b'O' => return self.zone.write_name(field, at.time, &self.locale, self.numerals, text),
            b'd' => at.day.into(),
            b'h' => i32::from(at.hour + 11) % 12 + 1,
            b'K' => i32::from(at.hour) % 12,
            b'H' => at.hour.into(),
            b'k' => i32::from(at.hour + 23) % 24 + 1,
            b'm' => at.minute.into(),
            b's' => at.second.into(),
            b'S' => i32::from(at.millisecond) / 10i32.pow(3 - u32::from(field.width)),
            b'r' => at.year,
            _ if matches!(self.calendar_type, "chinese" | "dangi") => year_of_cycle().into(),
            _ if field.width == 2 => at.year % 100,
            _ => at.year,
        };
        if number < 0 {
            text.push_str(self.numerals.item(&self.locale.data, "symbols", "minusSign").unwrap_or_default());
        }
        self.numerals.push_integer(number.unsigned_abs(), field.width.into(), text);
    }

    #[inline]
    fn write_item(&self, item: &Item, at: &Reading, pattern: &Pattern, parts: &mut Parts) {
        match item {
            Item::Literal(literal) => parts.push(LITERAL, literal),
            Item::Field(field) => {
                self.write_field(*field, at, pattern, &mut parts.text);
                parts.close(part_name(*field));
            }
            Item::Switch { .. } => {}
        }
    }

    pub fn write(&self, pattern: &Pattern, at: &Reading, parts: &mut Parts) {
        pattern.0.iter().for_each(|item| self.write_item(item, at, pattern, parts));
    }

    /// An end's own parts run from its first field that the other end has too, to its last such.
    pub fn write_range(&self, pattern: &Pattern, ends: [Reading; 2], parts: &mut Parts) {
        let sides = pattern.0.iter().scan(0, |side, item| {
            if let Item::Switch { to_end } = item {
                *side = usize::from(*to_end);
            }
            Some((*side, if let Item::Field(field) = item { field.slot.bit() } else { 0 }))
        });
        let sides: Vec<_> = sides.collect();
        let slots_of = |side| sides.iter().filter(|item| item.0 == side).fold(0, |slots, item| slots | item.1);
        let repeated = slots_of(0) & slots_of(1);
        for (index, (item, &(side, _))) in pattern.0.iter().zip(&sides).enumerate() {
            let has_own = |items: &[(usize, u16)]| items.iter().any(|item| item.0 == side && item.1 & repeated != 0);
            let is_own = has_own(&sides[..=index]) && has_own(&sides[index..]);
            parts.note = if is_own { ["startRange", "endRange"][side] } else { "shared" };
            self.write_item(item, &ends[side], pattern, parts);
        }
    }
}
