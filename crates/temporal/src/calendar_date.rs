//! `Temporal.PlainDate`, `Temporal.PlainYearMonth` and `Temporal.PlainMonthDay`.

use cutaway_builtins::library::{Members, Options};
use cutaway_layout::Value;
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::fields::CalendarFields;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::partial::{PartialDate, PartialYearMonth};
use temporal_rs::{Calendar, Duration, PlainDate, PlainMonthDay, PlainTime, PlainYearMonth, TemporalResult};

use crate::arguments::{self, OrThrow, calendar_identifier, difference_settings, integer, integer_or, overflow, word};
use crate::fields::{DATE, DAY, Fields, MONTH, Wanted, YEAR};
use crate::members::{Class, FromArgument, class, comparisons, date_getters, getters, methods, year_month_getters};
use crate::plain_time::shown_date_time;
use crate::value::Stored;
use crate::zones::Zones;

/// The first leap year from 1970 on, which has every month and day.
const REFERENCE_YEAR: f64 = 1972.0;

/// How one of the three types is made from text and from fields.
struct Sources<T> {
    parse: fn(&[u8]) -> TemporalResult<ParsedDate>,
    from_parsed: fn(ParsedDate) -> TemporalResult<T>,
    fields: Wanted,
    from_fields: fn(PartialDate, Option<Overflow>) -> TemporalResult<T>,
}

impl<T> Sources<T> {
    /// `known` is the item's value, if it needs no conversion.
    fn convert(self, vm: &mut Vm, known: Option<T>, item: Value, options: Value) -> Js<T> {
        let result = match (known, item.cast()) {
            (Some(known), _) => Ok(known),
            (None, None) => (self.from_parsed)(arguments::parse(vm, item, self.parse)?),
            (None, Some(object)) => {
                let (fields, calendar) = Fields::with_calendar(vm, object, self.fields)?;
                let partial = PartialDate { calendar_fields: fields.date, calendar };
                return (self.from_fields)(partial, Some(overflow(vm, options)?)).or_throw(vm);
            }
        };
        overflow(vm, options)?;
        result.or_throw(vm)
    }
}

impl FromArgument for PlainDate {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<Self> {
        let sources = Sources {
            parse: ParsedDate::from_utf8,
            from_parsed: Self::from_parsed,
            fields: DATE,
            from_fields: Self::from_partial,
        };
        sources.convert(vm, Self::load(item).or_else(|| shown_date_time(item).map(Self::from)), item, options)
    }
}

impl FromArgument for PlainYearMonth {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<Self> {
        let sources = Sources {
            parse: ParsedDate::year_month_from_utf8,
            from_parsed: Self::from_parsed,
            fields: YEAR | MONTH,
            from_fields: |PartialDate { calendar_fields, calendar }, overflow| {
                Self::from_partial(PartialYearMonth { calendar_fields: calendar_fields.into(), calendar }, overflow)
            },
        };
        sources.convert(vm, Self::load(item), item, options)
    }
}

impl FromArgument for PlainMonthDay {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<Self> {
        let sources = Sources {
            parse: ParsedDate::month_day_from_utf8,
            from_parsed: Self::from_parsed,
            fields: DATE,
            from_fields: Self::from_partial,
        };
        sources.convert(vm, Self::load(item), item, options)
    }
}

macro_rules! classes {
    ($($type:ty),*) => {$(
        impl Class for $type {
            fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
                Ok(self.to_ixdtf_string(word(vm, options, "calendarName")?.unwrap_or_default()))
            }
        }
    )*};
}

classes!(PlainDate, PlainYearMonth, PlainMonthDay);

fn construct_date(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    let (year, month, day) = (integer(vm, args.at(0))?, integer(vm, args.at(1))?, integer(vm, args.at(2))?);
    let calendar = calendar_identifier(vm, args.at(3))?;
    PlainDate::try_new(year as i32, month as u8, day as u8, calendar).or_throw(vm)?.construct(vm, args)
}

/// The two numbers, the calendar and the reference that make a year and month, or a month and day.
fn partial_date_arguments(vm: &mut Vm, args: Args, reference: f64) -> Js<(f64, f64, Calendar, f64)> {
    arguments::require_new(vm, args)?;
    let (first, second) = (integer(vm, args.at(0))?, integer(vm, args.at(1))?);
    Ok((first, second, calendar_identifier(vm, args.at(2))?, integer_or(vm, args.at(3), reference)?))
}

fn construct_year_month(vm: &mut Vm, args: Args) -> Js<Value> {
    let (year, month, calendar, day) = partial_date_arguments(vm, args, 1.0)?;
    PlainYearMonth::try_new(year as i32, month as u8, Some(day as u8), calendar).or_throw(vm)?.construct(vm, args)
}

fn construct_month_day(vm: &mut Vm, args: Args) -> Js<Value> {
    let (month, day, calendar, year) = partial_date_arguments(vm, args, REFERENCE_YEAR)?;
    let month_day =
        PlainMonthDay::new_with_overflow(month as u8, day as u8, calendar, Overflow::Reject, Some(year as i32));
    month_day.or_throw(vm)?.construct(vm, args)
}

/// The argument of `toPlainDate`.
fn missing_fields(vm: &mut Vm, item: Value, calendar: &Calendar, wanted: Wanted) -> Js<Option<CalendarFields>> {
    item.cast().map(|object| Ok(Fields::read(vm, object, calendar, wanted)?.date)).transpose()
}

pub(crate) fn install(vm: &mut Vm, namespace: Members) {
    let (constructor, prototype) = class::<PlainDate>(vm, namespace, 3, construct_date);
    date_getters!(vm, prototype, PlainDate);
    comparisons!(vm, constructor, prototype, PlainDate, PlainDate::compare_iso);
    methods! { vm, prototype, this: PlainDate, args;
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?, Some(overflow(vm, args.at(1))?));
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?, Some(overflow(vm, args.at(1))?));
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), this.calendar(), DATE)?;
            this.with(fields.date, Some(overflow(vm, args.at(1))?))
        };
        withCalendar(1) => this.with_calendar(arguments::calendar(vm, args.at(0))?);
        toPlainYearMonth(0) => this.to_plain_year_month();
        toPlainMonthDay(0) => this.to_plain_month_day();
        toPlainDateTime(0) => this.to_plain_date_time(PlainTime::if_given(vm, args.at(0))?);
        toZonedDateTime(1) => {
            let item = Options(args.at(0).cast());
            let (zone, time) = match item.map(vm, "timeZone", arguments::time_zone)? {
                Some(zone) => (zone, item.map(vm, "plainTime", PlainTime::from_argument)?),
                None => (arguments::time_zone(vm, args.at(0))?, None),
            };
            this.to_zoned_date_time_with_provider(zone, time, &Zones)
        };
    }

    let (constructor, prototype) = class::<PlainYearMonth>(vm, namespace, 2, construct_year_month);
    year_month_getters!(vm, prototype, PlainYearMonth);
    comparisons!(vm, constructor, prototype, PlainYearMonth, PlainYearMonth::compare_iso);
    methods! { vm, prototype, this: PlainYearMonth, args;
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?, overflow(vm, args.at(1))?);
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?, overflow(vm, args.at(1))?);
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), this.calendar(), YEAR | MONTH)?;
            this.with(fields.date.into(), Some(overflow(vm, args.at(1))?))
        };
        toPlainDate(1) => this.to_plain_date(missing_fields(vm, args.at(0), this.calendar(), DAY)?);
    }

    let (_, prototype) = class::<PlainMonthDay>(vm, namespace, 2, construct_month_day);
    getters!(vm, prototype, PlainMonthDay; calendarId: calendar_id, monthCode: month_code, day: day);
    methods! { vm, prototype, this: PlainMonthDay, args;
        equals(1) => this == PlainMonthDay::from_argument(vm, args.at(0))?;
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), this.calendar(), DATE)?;
            this.with(fields.date, Some(overflow(vm, args.at(1))?))
        };
        toPlainDate(1) => this.to_plain_date(missing_fields(vm, args.at(0), this.calendar(), YEAR)?);
    }
}
