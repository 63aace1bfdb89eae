//! Objects that give a date or a time by its fields.

use cutaway_builtins::library::Options;
use cutaway_layout::{Object, Value};
use cutaway_vm::{Args, Hint, Js, Vm};
use icu_calendar::AnyCalendarKind;
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::PartialTime;
use temporal_rs::{Calendar, MonthCode, TimeZone, TinyAsciiStr, UtcOffset};

use crate::arguments::{self, integer};
use crate::value::Slots;

/// Which fields to read: a union of the constants below.
pub(crate) type Wanted = u8;

pub(crate) const YEAR: Wanted = 1;
pub(crate) const MONTH: Wanted = 2;
pub(crate) const DAY: Wanted = 4;
pub(crate) const TIME: Wanted = 8;
pub(crate) const OFFSET: Wanted = 16;
pub(crate) const ZONE: Wanted = 32;
/// With `ZONE`: its absence is an error.
pub(crate) const NEEDS_ZONE: Wanted = 64;
pub(crate) const DATE: Wanted = YEAR | MONTH | DAY;

#[derive(Default, PartialEq)]
pub(crate) struct Fields {
    pub date: CalendarFields,
    /// From the hour to the nanosecond. Whether one is in range depends on an option that is read later.
    pub clock: [Option<f64>; 6],
    pub offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
}

fn positive(vm: &mut Vm, value: Value) -> Js<u8> {
    match integer(vm, value)? {
        number @ 1.0.. => Ok(number as u8),
        _ => vm.range_error("Temporal error: Expected a positive integer."),
    }
}

fn year(vm: &mut Vm, value: Value) -> Js<i32> {
    Ok(integer(vm, value)? as i32)
}

fn era(vm: &mut Vm, value: Value) -> Js<TinyAsciiStr<19>> {
    // An unknown era is refused when the fields are resolved.
    let name = vm.to_string(value)?.to_string();
    Ok(TinyAsciiStr::try_from_str(&name).unwrap_or(TinyAsciiStr::EMPTY))
}

fn month_code(vm: &mut Vm, value: Value) -> Js<MonthCode> {
    let primitive = vm.to_primitive(value, Hint::String)?;
    match arguments::parse(vm, primitive, MonthCode::try_from_utf8)? {
        code if code.as_str() == "M00" => vm.range_error("Temporal error: There is no month M00."),
        code => Ok(code),
    }
}

fn offset(vm: &mut Vm, value: Value) -> Js<UtcOffset> {
    let primitive = vm.to_primitive(value, Hint::String)?;
    arguments::parse(vm, primitive, UtcOffset::from_utf8)
}

impl Fields {
    /// PrepareCalendarFields, which reads in alphabetical order.
    pub fn read(vm: &mut Vm, object: Object, calendar: &Calendar, wanted: Wanted) -> Js<Fields> {
        use AnyCalendarKind::{Chinese, Dangi, Iso};
        let source = |group: Wanted| Options(Some(object).filter(|_| wanted & group != 0));
        let eras = source(if matches!(calendar.kind(), Iso | Chinese | Dangi) { 0 } else { YEAR });
        let (mut fields, time) = (Fields::default(), source(TIME));
        let [hour, minute, second, millisecond, microsecond, nanosecond] = &mut fields.clock;
        fields.date.day = source(DAY).map(vm, "day", positive)?;
        fields.date.era = eras.map(vm, "era", era)?;
        fields.date.era_year = eras.map(vm, "eraYear", year)?;
        *hour = time.map(vm, "hour", integer)?;
        *microsecond = time.map(vm, "microsecond", integer)?;
        *millisecond = time.map(vm, "millisecond", integer)?;
        *minute = time.map(vm, "minute", integer)?;
        fields.date.month = source(MONTH).map(vm, "month", positive)?;
        fields.date.month_code = source(MONTH).map(vm, "monthCode", month_code)?;
        *nanosecond = time.map(vm, "nanosecond", integer)?;
        fields.offset = source(OFFSET).map(vm, "offset", offset)?;
        *second = time.map(vm, "second", integer)?;
        fields.zone = source(ZONE).map(vm, "timeZone", arguments::time_zone)?;
        if wanted & NEEDS_ZONE != 0 && fields.zone.is_none() {
            return vm.type_error("Temporal error: timeZone is required.");
        }
        fields.date.year = source(YEAR).map(vm, "year", year)?;
        Ok(fields)
    }

    /// The object's own calendar, and its fields in that.
    pub fn with_calendar(vm: &mut Vm, object: Object, wanted: Wanted) -> Js<(Fields, Calendar)> {
        let calendar = match Slots::of(object.value()).and_then(Slots::calendar) {
            Some(calendar) => calendar,
            None => Options(Some(object)).map(vm, "calendar", arguments::calendar)?.unwrap_or_default(),
        };
        Ok((Fields::read(vm, object, &calendar, wanted)?, calendar))
    }

    pub fn at_least_one(vm: &mut Vm, object: Object, calendar: &Calendar, wanted: Wanted) -> Js<Fields> {
        let fields = Fields::read(vm, object, calendar, wanted)?;
        if fields == Fields::default() {
            vm.type_error("Temporal error: Must specify at least one field.")
        } else {
            Ok(fields)
        }
    }

    /// The argument of `with`.
    pub fn changes(vm: &mut Vm, value: Value, calendar: &Calendar, wanted: Wanted) -> Js<Fields> {
        let plain = Options(value.cast().filter(|_| Slots::of(value).is_none()));
        match plain.0 {
            Some(object) if plain.get(vm, "calendar")?.is_undefined() && plain.get(vm, "timeZone")?.is_undefined() => {
                Fields::at_least_one(vm, object, calendar, wanted)
            }
            _ => vm.type_error("Temporal error: Expected an object of fields, with no calendar or timeZone."),
        }
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        // The fields are unsigned, so a negative one that must be refused becomes too large.
        let unsigned = |field: f64| if field < 0.0 && overflow == Overflow::Reject { f64::MAX } else { field };
        let narrow = |index: usize| self.clock[index].map(|field| unsigned(field) as u8);
        let wide = |index: usize| self.clock[index].map(|field| unsigned(field) as u16);
        PartialTime {
            hour: narrow(0),
            minute: narrow(1),
            second: narrow(2),
            millisecond: wide(3),
            microsecond: wide(4),
            nanosecond: wide(5),
        }
    }

    pub fn date_time(self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { time: self.time(overflow), calendar_fields: self.date }
    }

    pub fn zoned(self, overflow: Overflow) -> ZonedDateTimeFields {
        ZonedDateTimeFields { time: self.time(overflow), calendar_fields: self.date, offset: self.offset }
    }

    /// A constructor's six arguments from `first` on.
    pub fn clock_arguments(vm: &mut Vm, args: Args, first: usize) -> Js<Fields> {
        let mut fields = Fields::default();
        for (index, field) in (first..).zip(&mut fields.clock) {
            *field = Some(arguments::integer_or(vm, args.at(index), 0.0)?);
        }
        Ok(fields)
    }
}
