//! `Temporal.PlainTime` and `Temporal.PlainDateTime`.

use cutaway_builtins::library::{Members, Options};
use cutaway_layout::Value;
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;
use temporal_rs::{Calendar, Duration, PlainDate, PlainDateTime, PlainTime, ZonedDateTime};

use crate::arguments::{self, OrThrow, difference_settings, integer, overflow, round_to, text_precision, word};
use crate::fields::{DATE, Fields, TIME};
use crate::members::{Class, FromArgument, class, comparisons, date_getters, methods, time_getters};
use crate::value::Stored;
use crate::zones::Zones;

/// The date and time that a `PlainDateTime` or a `ZonedDateTime` shows.
pub(crate) fn shown_date_time(item: Value) -> Option<PlainDateTime> {
    PlainDateTime::load(item).or_else(|| Some(ZonedDateTime::load(item)?.to_plain_date_time()))
}

impl FromArgument for PlainTime {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<PlainTime> {
        let time = match (PlainTime::load(item).or_else(|| shown_date_time(item).map(PlainTime::from)), item.cast()) {
            (Some(time), _) => time,
            (None, None) => arguments::parse(vm, item, PlainTime::from_utf8)?,
            (None, Some(object)) => {
                let (fields, overflow) =
                    (Fields::at_least_one(vm, object, &Calendar::ISO, TIME)?, overflow(vm, options)?);
                return PlainTime::from_partial(fields.time(overflow), Some(overflow)).or_throw(vm);
            }
        };
        overflow(vm, options).and(Ok(time))
    }
}

impl Class for PlainTime {
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
        self.to_ixdtf_string(text_precision(vm, options)?).or_throw(vm)
    }
}

impl FromArgument for PlainDateTime {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<PlainDateTime> {
        let known = shown_date_time(item).map(Ok).or_else(|| Some(PlainDate::load(item)?.to_plain_date_time(None)));
        let date_time = match (known, item.cast()) {
            (Some(date_time), _) => date_time,
            (None, None) => PlainDateTime::from_parsed(arguments::parse(vm, item, ParsedDateTime::from_utf8)?),
            (None, Some(object)) => {
                let ((fields, calendar), overflow) =
                    (Fields::with_calendar(vm, object, DATE | TIME)?, overflow(vm, options)?);
                let partial = PartialDateTime { fields: fields.date_time(overflow), calendar };
                return PlainDateTime::from_partial(partial, Some(overflow)).or_throw(vm);
            }
        };
        overflow(vm, options)?;
        date_time.or_throw(vm)
    }
}

impl Class for PlainDateTime {
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
        let calendar = word(vm, options, "calendarName")?.unwrap_or_default();
        self.to_ixdtf_string(text_precision(vm, options)?, calendar).or_throw(vm)
    }
}

fn checked_time(vm: &mut Vm, clock: Fields) -> Js<PlainTime> {
    PlainTime::from_partial(clock.time(Overflow::Reject), Some(Overflow::Reject)).or_throw(vm)
}

fn construct_time(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    let clock = Fields::clock_arguments(vm, args, 0)?;
    checked_time(vm, clock)?.construct(vm, args)
}

fn construct_date_time(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    let (year, month, day) = (integer(vm, args.at(0))?, integer(vm, args.at(1))?, integer(vm, args.at(2))?);
    let (clock, calendar) = (Fields::clock_arguments(vm, args, 3)?, arguments::calendar_identifier(vm, args.at(9))?);
    let date = PlainDate::try_new(year as i32, month as u8, day as u8, calendar).or_throw(vm)?;
    PlainDateTime::from_date_and_time(date, checked_time(vm, clock)?).or_throw(vm)?.construct(vm, args)
}

pub(crate) fn install(vm: &mut Vm, namespace: Members) {
    let (constructor, prototype) = class::<PlainTime>(vm, namespace, 0, construct_time);
    time_getters!(vm, prototype, PlainTime);
    comparisons!(vm, constructor, prototype, PlainTime, PlainTime::cmp);
    methods! { vm, prototype, this: PlainTime, args;
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?);
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?);
        round(1) => this.round(round_to(vm, args.at(0))?);
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), &Calendar::ISO, TIME)?;
            let overflow = overflow(vm, args.at(1))?;
            this.with(fields.time(overflow), Some(overflow))
        };
    }

    let (constructor, prototype) = class::<PlainDateTime>(vm, namespace, 3, construct_date_time);
    date_getters!(vm, prototype, PlainDateTime);
    time_getters!(vm, prototype, PlainDateTime);
    comparisons!(vm, constructor, prototype, PlainDateTime, PlainDateTime::compare_iso);
    methods! { vm, prototype, this: PlainDateTime, args;
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?, Some(overflow(vm, args.at(1))?));
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?, Some(overflow(vm, args.at(1))?));
        round(1) => this.round(round_to(vm, args.at(0))?);
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), this.calendar(), DATE | TIME)?;
            let overflow = overflow(vm, args.at(1))?;
            this.with(fields.date_time(overflow), Some(overflow))
        };
        withPlainTime(0) => this.with_time(PlainTime::if_given(vm, args.at(0))?);
        withCalendar(1) => this.with_calendar(arguments::calendar(vm, args.at(0))?);
        toPlainDate(0) => this.to_plain_date();
        toPlainTime(0) => this.to_plain_time();
        toZonedDateTime(1) => {
            let (zone, options) = (arguments::time_zone(vm, args.at(0))?, Options::new(vm, args.at(1))?);
            let disambiguation = word(vm, options, "disambiguation")?.unwrap_or_default();
            this.to_zoned_date_time_with_provider(zone, disambiguation, &Zones)
        };
    }
}
