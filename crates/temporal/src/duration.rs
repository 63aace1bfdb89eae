//! `Temporal.Duration`.

use cutaway_builtins::library::{Members, Options};
use cutaway_layout::{Object, Value};
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::options::{OffsetDisambiguation, RelativeTo};
use temporal_rs::partial::PartialDate;
use temporal_rs::{Duration, PlainDate, PlainDateTime, ZonedDateTime};

use crate::arguments::{self, OrThrow, word};
use crate::exact_time::Resolution;
use crate::fields::{DATE, Fields, OFFSET, TIME, ZONE};
use crate::members::{Class, FromArgument, class, getters, give, methods};
use crate::value::Stored;
use crate::zones::Zones;

/// From the years to the nanoseconds.
type Components = [i128; 10];

pub fn components(own: &Duration) -> Components {
    let narrow = [own.years(), own.months(), own.weeks(), own.days(), own.hours(), own.minutes(), own.seconds()];
    let [years, months, weeks, days, hours, minutes, seconds] = narrow.map(i128::from);
    [
        years,
        months,
        weeks,
        days,
        hours,
        minutes,
        seconds,
        own.milliseconds().into(),
        own.microseconds(),
        own.nanoseconds(),
    ]
}

fn from_components(vm: &mut Vm, all: Components) -> Js<Duration> {
    let at = |index: usize| all[index].clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64;
    Duration::new(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), all[8], all[9]).or_throw(vm)
}

/// ToIntegerIfIntegral. What is far too large for a duration is made just too large, so that sums do not overflow.
fn component(vm: &mut Vm, value: Value) -> Js<i128> {
    match vm.to_number(value)? {
        number if number.fract() == 0.0 => Ok(number.clamp(-1e26, 1e26) as i128),
        _ => vm.range_error("Temporal error: Expected an integer."),
    }
}

/// ToTemporalPartialDurationRecord, laid over `base`.
fn with_fields(vm: &mut Vm, object: Option<Object>, mut base: Components) -> Js<Duration> {
    /// The index of each name's component.
    const ALPHABETICAL: [usize; 10] = [3, 4, 8, 7, 5, 1, 9, 6, 2, 0];
    let names = "days hours microseconds milliseconds minutes months nanoseconds seconds weeks years";
    let mut has_field = false;
    for (name, index) in names.split(' ').zip(ALPHABETICAL) {
        if let Some(given) = Options(object).map(vm, name, component)? {
            (base[index], has_field) = (given, true);
        }
    }
    if has_field { from_components(vm, base) } else { vm.type_error("Temporal error: Expected a duration's fields.") }
}

impl FromArgument for Duration {
    fn with_options(vm: &mut Vm, item: Value, _: Value) -> Js<Duration> {
        match (Duration::load(item), item.cast()) {
            (Some(duration), _) => Ok(duration),
            (None, None) => arguments::parse(vm, item, Duration::from_utf8),
            (None, object) => with_fields(vm, object, Components::default()),
        }
    }
}

impl Class for Duration {
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String> {
        self.as_temporal_string(arguments::text_precision(vm, options)?).or_throw(vm)
    }
}

/// GetTemporalRelativeToOption.
fn relative_to(vm: &mut Vm, options: Options) -> Js<Option<RelativeTo>> {
    options.map(vm, "relativeTo", |vm, item| {
        let date = || PlainDate::load(item).or_else(|| PlainDateTime::load(item).map(PlainDate::from));
        if let Some(known) = ZonedDateTime::load(item).map(RelativeTo::from).or_else(|| date().map(RelativeTo::from)) {
            return Ok(known);
        }
        let Some(object) = item.cast() else {
            return RelativeTo::try_from_str_with_provider(&arguments::text(vm, item)?, &Zones).or_throw(vm);
        };
        let (fields, calendar) = Fields::with_calendar(vm, object, DATE | TIME | OFFSET | ZONE)?;
        if fields.zone.is_some() {
            let resolution = Resolution::read(vm, Value::UNDEFINED, OffsetDisambiguation::Reject)?;
            return Ok(resolution.resolve(vm, fields, calendar)?.into());
        }
        Ok(PlainDate::from_partial(PartialDate { calendar_fields: fields.date, calendar }, None).or_throw(vm)?.into())
    })
}

fn construct(vm: &mut Vm, args: Args) -> Js<Value> {
    arguments::require_new(vm, args)?;
    let mut all = Components::default();
    for (slot, argument) in all.iter_mut().zip(args.from(0)).filter(|(_, argument)| !argument.is_undefined()) {
        *slot = component(vm, argument)?;
    }
    from_components(vm, all)?.construct(vm, args)
}

fn compare(vm: &mut Vm, args: Args) -> Js<Value> {
    let (one, two) = (Duration::from_argument(vm, args.at(0))?, Duration::from_argument(vm, args.at(1))?);
    let options = Options::new(vm, args.at(2))?;
    give(one.compare_with_provider(&two, relative_to(vm, options)?, &Zones), vm)
}

pub(crate) fn install(vm: &mut Vm, namespace: Members) {
    let (constructor, prototype) = class::<Duration>(vm, namespace, 0, construct);
    constructor.method(vm, "compare", 2, compare);
    getters!(vm, prototype, Duration;
        years: years, months: months, weeks: weeks, days: days, hours: hours, minutes: minutes, seconds: seconds,
        milliseconds: milliseconds, microseconds: microseconds, nanoseconds: nanoseconds, sign: sign, blank: is_zero);
    methods! { vm, prototype, this: Duration, args;
        with(1) => with_fields(vm, args.at(0).cast(), components(&this))?;
        negated(0) => this.negated();
        abs(0) => this.abs();
        add(1) => this.add(&Duration::from_argument(vm, args.at(0))?);
        subtract(1) => this.subtract(&Duration::from_argument(vm, args.at(0))?);
        round(1) => {
            let options = arguments::options_or_shorthand(vm, args.at(0), "smallestUnit")?;
            let (largest_unit, start) = (word(vm, options, "largestUnit")?, relative_to(vm, options)?);
            let mut rounding = arguments::rounding_options(vm, options)?;
            rounding.largest_unit = largest_unit;
            this.round_with_provider(rounding, start, &Zones)
        };
        total(1) => {
            let options = arguments::options_or_shorthand(vm, args.at(0), "unit")?;
            let start = relative_to(vm, options)?;
            let Some(unit) = word(vm, options, "unit")? else {
                return vm.range_error("Temporal error: Must specify unit.");
            };
            this.total_with_provider(unit, start, &Zones).map(|total| total.as_inner())
        };
    }
}
