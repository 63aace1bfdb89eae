//! `Temporal.Instant` and `Temporal.ZonedDateTime`.

use cutaway_builtins::library::{Members, Options};
use cutaway_layout::Value;
use cutaway_vm::{Args, Hint, Js, Vm, bigint};
use temporal_rs::options::{Disambiguation, OffsetDisambiguation, Overflow};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::partial::PartialZonedDateTime;
use temporal_rs::{Calendar, Duration, Instant, PlainTime, TimeZone, ZonedDateTime};

use crate::arguments::{self, OrThrow, difference_settings, overflow, round_to, text_precision, time_zone, word};
use crate::fields::{DATE, Fields, NEEDS_ZONE, OFFSET, TIME, ZONE};
use crate::members::{
    Class, FromArgument, class, compare, comparisons, date_getters, getters, give, methods, time_getters,
};
use crate::value::Stored;
use crate::zones::Zones;

impl FromArgument for Instant {
    fn with_options(vm: &mut Vm, item: Value, _: Value) -> Js<Instant> {
        if let Some(instant) = Instant::load(item).or_else(|| Some(ZonedDateTime::load(item)?.to_instant())) {
            return Ok(instant);
        }
        let primitive = vm.to_primitive(item, Hint::String)?;
        arguments::parse(vm, primitive, Instant::from_utf8)
    }
}

impl Class for Instant {
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
        let (rounding, zone) = (text_precision(vm, options)?, options.map(vm, "timeZone", time_zone)?);
        self.to_ixdtf_string_with_provider(zone, rounding, &Zones).or_throw(vm)
    }
}

/// How fields become an instant when they do not name exactly one.
pub(crate) struct Resolution {
    disambiguation: Disambiguation,
    offset: OffsetDisambiguation,
    overflow: Overflow,
}

impl Resolution {
    pub fn read(vm: &mut Vm, options: Value, default_offset: OffsetDisambiguation) -> Js<Resolution> {
        let options = Options::new(vm, options)?;
        Ok(Resolution {
            disambiguation: word(vm, options, "disambiguation")?.unwrap_or_default(),
            offset: word(vm, options, "offset")?.unwrap_or(default_offset),
            overflow: word(vm, options, "overflow")?.unwrap_or_default(),
        })
    }

    pub fn resolve(self, vm: &mut Vm, fields: Fields, calendar: Calendar) -> Js<ZonedDateTime> {
        let Resolution { disambiguation, offset, overflow } = self;
        let partial = PartialZonedDateTime { timezone: fields.zone, fields: fields.zoned(overflow), calendar };
        ZonedDateTime::from_partial_with_provider(partial, Some(overflow), Some(disambiguation), Some(offset), &Zones)
            .or_throw(vm)
    }
}

impl FromArgument for ZonedDateTime {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<ZonedDateTime> {
        let resolution = |vm: &mut Vm| Resolution::read(vm, options, OffsetDisambiguation::Reject);
        if let Some(zoned) = ZonedDateTime::load(item) {
            return resolution(vm).and(Ok(zoned));
        }
        if let Some(object) = item.cast() {
            let (fields, calendar) = Fields::with_calendar(vm, object, DATE | TIME | OFFSET | ZONE | NEEDS_ZONE)?;
            return resolution(vm)?.resolve(vm, fields, calendar);
        }
        let parsed = arguments::parse(vm, item, |text| ParsedZonedDateTime::from_utf8_with_provider(text, &Zones))?;
        let Resolution { disambiguation, offset, .. } = resolution(vm)?;
        ZonedDateTime::from_parsed_with_provider(parsed, disambiguation, offset, &Zones).or_throw(vm)
    }
}

impl Class for ZonedDateTime {
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
        let calendar = word(vm, options, "calendarName")?.unwrap_or_default();
        let digits = arguments::second_digits(vm, options)?;
        let offset = word(vm, options, "offset")?.unwrap_or_default();
        let rounding = arguments::text_rounding(vm, options, digits)?;
        let zone = word(vm, options, "timeZoneName")?.unwrap_or_default();
        self.to_ixdtf_string_with_provider(offset, zone, calendar, rounding, &Zones).or_throw(vm)
    }
}

fn epoch_nanoseconds(vm: &mut Vm, value: Value) -> Js<Instant> {
    let big = vm.to_bigint(value)?;
    // What would not fit 128 bits is far out of range.
    let magnitude = match bigint::to_f64(big).abs() {
        ..1e30 => (0..big.length()).rev().fold(0, |high, index| high << 64 | i128::from(big.digit(index))),
        _ => i128::MAX,
    };
    Instant::try_new(if big.is_negative() { -magnitude } else { magnitude }).or_throw(vm)
}

fn from_epoch_milliseconds(vm: &mut Vm, args: Args) -> Js<Value> {
    match vm.to_number(args.at(0))? {
        time if time.fract() == 0.0 => give(Instant::from_epoch_milliseconds(time as i64), vm),
        _ => vm.range_error("Temporal error: Expected an integer."),
    }
}

fn construct_instant(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    epoch_nanoseconds(vm, args.at(0))?.construct(vm, args)
}

fn construct_zoned(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    let (instant, zone) = (epoch_nanoseconds(vm, args.at(0))?, arguments::text(vm, args.at(1))?);
    let zone = TimeZone::try_from_identifier_str_with_provider(&zone, &Zones).or_throw(vm)?;
    let calendar = arguments::calendar_identifier(vm, args.at(2))?;
    ZonedDateTime::try_new_from_instant_with_provider(instant, zone, calendar, &Zones).or_throw(vm)?.construct(vm, args)
}

fn get_time_zone_transition(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ZonedDateTime::receiver(vm, args)?;
    let options = arguments::options_or_shorthand(vm, args.at(0), "direction")?;
    let Some(direction) = word(vm, options, "direction")? else {
        return vm.range_error("Temporal error: Must specify direction.");
    };
    let transition = this.get_time_zone_transition_with_provider(direction, &Zones).or_throw(vm)?;
    transition.map_or(Ok(Value::NULL), |transition| give(transition, vm))
}

pub(crate) fn install(vm: &mut Vm, namespace: Members) {
    let (constructor, prototype) = class::<Instant>(vm, namespace, 1, construct_instant);
    constructor.method(vm, "fromEpochMilliseconds", 1, from_epoch_milliseconds);
    constructor.method(vm, "fromEpochNanoseconds", 1, |vm, args| give(epoch_nanoseconds(vm, args.at(0))?, vm));
    getters!(vm, prototype, Instant; epochMilliseconds: epoch_milliseconds, epochNanoseconds: epoch_nanoseconds);
    comparisons!(vm, constructor, prototype, Instant, Instant::cmp);
    methods! { vm, prototype, this: Instant, args;
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?);
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?);
        round(1) => this.round(round_to(vm, args.at(0))?);
        toZonedDateTimeISO(1) => this.to_zoned_date_time_iso_with_provider(time_zone(vm, args.at(0))?, &Zones);
    }

    let (constructor, prototype) = class::<ZonedDateTime>(vm, namespace, 2, construct_zoned);
    constructor.method(vm, "compare", 2, |vm, args| compare(vm, args, ZonedDateTime::compare_instant));
    date_getters!(vm, prototype, ZonedDateTime);
    time_getters!(vm, prototype, ZonedDateTime);
    getters!(vm, prototype, ZonedDateTime;
        epochMilliseconds: epoch_milliseconds, epochNanoseconds: epoch_nanoseconds, offset: offset,
        offsetNanoseconds: offset_nanoseconds);
    prototype.getter(vm, "timeZoneId", |vm, args| {
        give(ZonedDateTime::receiver(vm, args)?.time_zone().identifier_with_provider(&Zones), vm)
    });
    prototype.getter(vm, "hoursInDay", |vm, args| {
        give(ZonedDateTime::receiver(vm, args)?.hours_in_day_with_provider(&Zones), vm)
    });
    prototype.method(vm, "getTimeZoneTransition", 1, get_time_zone_transition);
    methods! { vm, prototype, this: ZonedDateTime, args;
        add(1) => {
            let duration = Duration::from_argument(vm, args.at(0))?;
            this.add_with_provider(&duration, Some(overflow(vm, args.at(1))?), &Zones)
        };
        subtract(1) => {
            let duration = Duration::from_argument(vm, args.at(0))?;
            this.subtract_with_provider(&duration, Some(overflow(vm, args.at(1))?), &Zones)
        };
        until(1) => {
            let other = ZonedDateTime::from_argument(vm, args.at(0))?;
            this.until_with_provider(&other, difference_settings(vm, args.at(1))?, &Zones)
        };
        since(1) => {
            let other = ZonedDateTime::from_argument(vm, args.at(0))?;
            this.since_with_provider(&other, difference_settings(vm, args.at(1))?, &Zones)
        };
        equals(1) => this.equals_with_provider(&ZonedDateTime::from_argument(vm, args.at(0))?, &Zones);
        round(1) => this.round_with_provider(round_to(vm, args.at(0))?, &Zones);
        with(1) => {
            let fields = Fields::changes(vm, args.at(0), this.calendar(), DATE | TIME | OFFSET)?;
            let Resolution { disambiguation, offset, overflow } =
                Resolution::read(vm, args.at(1), OffsetDisambiguation::Prefer)?;
            this.with_with_provider(fields.zoned(overflow), Some(disambiguation), Some(offset), Some(overflow), &Zones)
        };
        withPlainTime(0) => this.with_plain_time_and_provider(PlainTime::if_given(vm, args.at(0))?, &Zones);
        withTimeZone(1) => this.with_time_zone_with_provider(time_zone(vm, args.at(0))?, &Zones);
        withCalendar(1) => this.with_calendar(arguments::calendar(vm, args.at(0))?);
        startOfDay(0) => this.start_of_day_with_provider(&Zones);
        toInstant(0) => this.to_instant();
        toPlainDate(0) => this.to_plain_date();
        toPlainTime(0) => this.to_plain_time();
        toPlainDateTime(0) => this.to_plain_date_time();
    }
}
