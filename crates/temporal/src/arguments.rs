//! Numbers, identifiers and options, as Temporal reads them.

use std::str::FromStr;

use cutaway_builtins::library::Options;
use cutaway_layout::{JsString, Value};
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::error::ErrorKind;
use temporal_rs::options::{
    DifferenceSettings, Overflow, RoundingIncrement, RoundingOptions, ToStringRoundingOptions, Unit,
};
use temporal_rs::parsers::Precision;
use temporal_rs::{Calendar, TemporalResult, TimeZone};

use crate::value::Slots;
use crate::zones::Zones;

pub(crate) trait OrThrow<T> {
    fn or_throw(self, vm: &mut Vm) -> Js<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    #[inline]
    fn or_throw(self, vm: &mut Vm) -> Js<T> {
        self.or_else(|error| match error.kind() {
            ErrorKind::Type => vm.type_error(format_args!("Temporal error: {}", error.into_message())),
            _ => vm.range_error(format_args!("Temporal error: {}", error.into_message())),
        })
    }
}

/// ToIntegerWithTruncation.
pub(crate) fn integer(vm: &mut Vm, value: Value) -> Js<f64> {
    let number = vm.to_number(value)?;
    if number.is_finite() { Ok(number.trunc()) } else { vm.range_error("Temporal error: Expected a finite number.") }
}

/// [`integer`], or `default` for `undefined`.
pub(crate) fn integer_or(vm: &mut Vm, value: Value, default: f64) -> Js<f64> {
    if value.is_undefined() { Ok(default) } else { integer(vm, value) }
}

/// The text of a value that must already be a string.
pub(crate) fn text(vm: &mut Vm, value: Value) -> Js<String> {
    let Some(string) = value.cast::<JsString>() else {
        let found = vm.describe(value);
        return vm.type_error(format_args!("Temporal error: Expected a string, but found {found}."));
    };
    Ok(string.to_string())
}

pub(crate) fn parse<T>(vm: &mut Vm, value: Value, parser: impl FnOnce(&[u8]) -> TemporalResult<T>) -> Js<T> {
    parser(text(vm, value)?.as_bytes()).or_throw(vm)
}

pub(crate) fn require_new(vm: &mut Vm, args: Args) -> Js<()> {
    if args.new_target().is_undefined() {
        let name = args.callee().shared().name();
        return vm.type_error(format_args!("Constructor Temporal.{name} requires 'new'"));
    }
    Ok(())
}

/// `temporal_rs` reads a calendar that ECMA-402 no longer has as another.
fn supported_calendar(vm: &mut Vm, name: &str, found: TemporalResult<Calendar>) -> Js<Calendar> {
    if name.eq_ignore_ascii_case("islamic") {
        return vm.range_error("Temporal error: unknown calendar");
    }
    found.or_throw(vm)
}

/// A constructor's calendar, which is only ever an identifier.
pub(crate) fn calendar_identifier(vm: &mut Vm, value: Value) -> Js<Calendar> {
    if value.is_undefined() {
        return Ok(Calendar::ISO);
    }
    let name = text(vm, value)?;
    supported_calendar(vm, &name, Calendar::try_from_utf8(name.as_bytes()))
}

/// ToTemporalCalendarIdentifier.
pub(crate) fn calendar(vm: &mut Vm, value: Value) -> Js<Calendar> {
    if let Some(calendar) = Slots::of(value).and_then(Slots::calendar) {
        return Ok(calendar);
    }
    let name = text(vm, value)?;
    supported_calendar(vm, &name, name.parse())
}

/// ToTemporalTimeZoneIdentifier.
pub(crate) fn time_zone(vm: &mut Vm, value: Value) -> Js<TimeZone> {
    match Slots::of(value) {
        Some(Slots::ZonedDateTime(_, zone, _)) => Ok(zone),
        _ => TimeZone::try_from_str_with_provider(&text(vm, value)?, &Zones).or_throw(vm),
    }
}

/// An option that is one of the words that `T` parses.
pub(crate) fn word<T: FromStr>(vm: &mut Vm, options: Options, name: &str) -> Js<Option<T>> {
    options.parsed(vm, name, |text| text.parse().ok())
}

pub(crate) fn overflow(vm: &mut Vm, options: Value) -> Js<Overflow> {
    let options = Options::new(vm, options)?;
    Ok(word(vm, options, "overflow")?.unwrap_or_default())
}

pub(crate) fn increment(vm: &mut Vm, options: Options) -> Js<Option<RoundingIncrement>> {
    options.map(vm, "roundingIncrement", |vm, value| RoundingIncrement::try_from(integer(vm, value)?).or_throw(vm))
}

/// GetDifferenceSettings.
pub(crate) fn difference_settings(vm: &mut Vm, options: Value) -> Js<DifferenceSettings> {
    let (options, mut settings) = (Options::new(vm, options)?, DifferenceSettings::default());
    settings.largest_unit = word(vm, options, "largestUnit")?;
    settings.increment = increment(vm, options)?;
    settings.rounding_mode = word(vm, options, "roundingMode")?;
    settings.smallest_unit = word(vm, options, "smallestUnit")?;
    Ok(settings)
}

/// Options that must be given, and for which a string stands as the option `name`.
pub(crate) fn options_or_shorthand(vm: &mut Vm, value: Value, name: &str) -> Js<Options> {
    if value.is_undefined() {
        return vm.type_error(format_args!("Temporal error: Must specify {name}."));
    }
    if !value.is_string() {
        return Options::new(vm, value);
    }
    let (object, name) = (vm.create_object_with_prototype(Value::NULL), vm.name(name));
    vm.create_data_property(object, name, value)?;
    Ok(Options(Some(object)))
}

/// The options of `round`, from the increment on.
pub(crate) fn rounding_options(vm: &mut Vm, options: Options) -> Js<RoundingOptions> {
    let mut rounding = RoundingOptions::default();
    rounding.increment = increment(vm, options)?;
    rounding.rounding_mode = word(vm, options, "roundingMode")?;
    rounding.smallest_unit = word(vm, options, "smallestUnit")?;
    Ok(rounding)
}

pub(crate) fn round_to(vm: &mut Vm, value: Value) -> Js<RoundingOptions> {
    let options = options_or_shorthand(vm, value, "smallestUnit")?;
    rounding_options(vm, options)
}

/// GetTemporalFractionalSecondDigitsOption.
pub(crate) fn second_digits(vm: &mut Vm, options: Options) -> Js<Precision> {
    let digits = options.map(vm, "fractionalSecondDigits", |vm, value| match value.as_number().map(f64::floor) {
        Some(digits @ 0.0..=9.0) => Ok(Precision::Digit(digits as u8)),
        None if vm.to_string(value)?.to_string() == "auto" => Ok(Precision::Auto),
        _ => vm.range_error("Temporal error: fractionalSecondDigits must be \"auto\" or 0 to 9."),
    });
    Ok(digits?.unwrap_or_default())
}

/// The options of `toString` that follow the digits.
pub(crate) fn text_rounding(vm: &mut Vm, options: Options, precision: Precision) -> Js<ToStringRoundingOptions> {
    let rounding_mode = word(vm, options, "roundingMode")?;
    let smallest_unit: Option<Unit> = word(vm, options, "smallestUnit")?;
    Ok(ToStringRoundingOptions { precision, smallest_unit, rounding_mode })
}

pub(crate) fn text_precision(vm: &mut Vm, options: Options) -> Js<ToStringRoundingOptions> {
    let precision = second_digits(vm, options)?;
    text_rounding(vm, options, precision)
}
