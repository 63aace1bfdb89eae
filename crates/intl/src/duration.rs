//! `Intl.DurationFormat`, and `toLocaleString` of a duration.

use std::cell::OnceCell;

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_temporal::{FromArgument, duration_components};
use cutaway_vm::{Args, Js, Vm};
use fixed_decimal::{Decimal, Sign};
use temporal_rs::Duration;

use crate::data::Text;
use crate::list::Joints;
use crate::locale::Resolved;
use crate::number::{self, Amount, NumberFormat, Numerals, Rounding, Style};
use crate::object::{Class, Record, Service, service};
use crate::options::{OptionReader, Options};
use crate::parts::{LITERAL, Parts};
use crate::recent::{self, Reusable};

const UNITS: Text = "year month week day hour minute second millisecond microsecond nanosecond";
const HOURS: usize = 4;
const MINUTES: usize = 5;
const SECONDS: usize = 6;
const NANOSECONDS: usize = 9;
const UNIT_COUNT: usize = NANOSECONDS + 1;

#[derive(Clone, Copy, Default, PartialEq)]
struct UnitOptions {
    unit: Text,
    /// A width, or `numeric`, `2-digit` or `fractional`.
    style: Text,
    is_always_shown: bool,
}

impl UnitOptions {
    fn is_on_clock(self) -> bool {
        matches!(self.style, "numeric" | "2-digit")
    }

    /// <https://tc39.es/ecma402/#sec-getdurationunitoptions>
    fn read(vm: &mut Vm, options: Options, (index, unit): (usize, Text), base: Text, previous: Self) -> Js<Self> {
        let styles = match index {
            ..HOURS => "long short narrow",
            HOURS..=SECONDS => "long short narrow numeric 2-digit",
            _ => "long short narrow numeric",
        };
        let follows_digits = previous.is_on_clock() || previous.style == "fractional";
        let (mut style, mut usually_shown) = match options.word(vm, &format!("{unit}s"), styles)? {
            Some(style) => (style, true),
            None if base == "digital" => (if index < HOURS { "short" } else { "numeric" }, index >= HOURS),
            None if follows_digits => ("numeric", true),
            None => (base, false),
        };
        if style == "numeric" && index > SECONDS {
            (style, usually_shown) = ("fractional", false);
        }
        let display = options.word(vm, &format!("{unit}sDisplay"), "auto always")?;
        let mut own =
            UnitOptions { unit, style, is_always_shown: display.map_or(usually_shown, |word| word == "always") };
        let is_valid = match style {
            "fractional" => !own.is_always_shown,
            _ => !follows_digits || (own.is_on_clock() && previous.is_on_clock()),
        };
        if !is_valid {
            return vm.range_error(format_args!("The options for {unit}s conflict with those before them"));
        }
        if previous.is_on_clock() && index <= SECONDS {
            own.style = "2-digit";
        }
        Ok(own)
    }
}

#[derive(PartialEq)]
struct Request {
    locale: Resolved,
    numbering_system: Option<Text>,
    style: Text,
    units: [UnitOptions; UNIT_COUNT],
    fraction_digits: Option<u16>,
}

struct DurationFormat {
    request: Request,
    joints: Joints,
    /// What comes before the minutes, and before the seconds.
    separators: [Text; 2],
    formats: [OnceCell<Box<NumberFormat>>; UNIT_COUNT],
}

impl Reusable for DurationFormat {
    type Request = Request;
    type Purpose = ();

    fn request(vm: &mut Vm, locales: Value, options: Value, (): ()) -> Js<Request> {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, Options::new)?;
        let numbering_system = locale.numbering_system(vm, options)?;
        let style = options.word_or_first(vm, "style", "short long narrow digital")?;
        let (mut units, mut previous) = ([UnitOptions::default(); UNIT_COUNT], UnitOptions::default());
        for unit in UNITS.split(' ').enumerate() {
            previous = UnitOptions::read(vm, options, unit, style, previous)?;
            units[unit.0] = previous;
        }
        Ok(Request {
            locale,
            numbering_system,
            style,
            units,
            fraction_digits: options.number(vm, "fractionalDigits", 0..=9)?,
        })
    }

    fn build(request: Request) -> DurationFormat {
        let joints =
            Joints::new(&request.locale, "unit", if request.style == "digital" { "short" } else { request.style });
        let clock = request.locale.data.get("units/hms/durationUnitPattern").unwrap_or_default();
        let mut separators = clock.split(['h', 'm', 's']).filter(|separator| !separator.is_empty());
        let separators = [(); 2].map(|()| separators.next().unwrap_or_default());
        DurationFormat { request, joints, separators, formats: Default::default() }
    }

    fn built_from(&self) -> &Request {
        &self.request
    }
}

impl DurationFormat {
    fn takes_fraction(&self, index: usize) -> bool {
        self.request.units.get(index + 1).is_some_and(|next| next.style == "fractional")
    }

    fn number_format(&self, index: usize) -> Box<NumberFormat> {
        let Request { locale, numbering_system, units, fraction_digits, .. } = &self.request;
        let (own, mut request) = (units[index], number::Request::plain(locale.clone(), *numbering_system));
        if self.takes_fraction(index) {
            request.rounding =
                Rounding::to_fraction((fraction_digits.unwrap_or(0), fraction_digits.unwrap_or(9)), "trunc");
        }
        request.rounding.integer_digits = if own.style == "2-digit" { 2 } else { 1 };
        match own.is_on_clock() {
            true => request.grouping = None,
            false => request.style = Style::Unit { unit: own.unit.into(), display: own.style },
        }
        Box::new(request.into())
    }

    /// <https://tc39.es/ecma402/#sec-partitiondurationformatpattern>
    fn format(&self, duration: &Duration, wants_parts: bool) -> Parts {
        let (counts, units) = (duration_components(duration), &self.request.units);
        let last = (0..NANOSECONDS).find(|&index| self.takes_fraction(index)).unwrap_or(NANOSECONDS);
        // The last unit that is shown takes the smaller ones as its fraction, so it is counted in nanoseconds.
        let fraction = counts[last..].iter().fold(0, |sum, count| sum * 1000 + count);
        let count_at = |index: usize| if index == last { fraction } else { counts[index] };
        let is_shown = |index: usize| units[index].is_always_shown || count_at(index) != 0;
        let (mut elements, mut is_in_clock) = (Vec::<Parts>::new(), false);
        for (index, own) in units[..=last].iter().enumerate() {
            let is_between_others = index == MINUTES && is_in_clock && is_shown(SECONDS);
            if !is_shown(index) && !is_between_others {
                continue;
            }
            let mut count = Decimal::from(count_at(index));
            count.absolute.multiply_pow10(if index == last { -3 * (NANOSECONDS - last) as i16 } else { 0 });
            let has_sign = elements.is_empty() && counts.iter().any(|&count| count < 0);
            count.sign = if has_sign { Sign::Negative } else { Sign::None };
            let mut parts = if is_in_clock { elements.pop() } else { None }.unwrap_or_else(|| Parts::new(wants_parts));
            parts.push(LITERAL, if is_in_clock { self.separators[usize::from(index == SECONDS)] } else { "" });
            parts.note = own.unit;
            self.formats[index].get_or_init(|| self.number_format(index)).write(Amount::Finite(count), &mut parts);
            parts.note = "";
            elements.push(parts);
            is_in_clock = own.is_on_clock();
        }
        let mut whole = Parts::new(wants_parts);
        for (index, element) in elements.iter().enumerate() {
            whole.push(LITERAL, self.joints.before(index, elements.len(), || element.text.clone()));
            whole.append(element);
        }
        whole.push(LITERAL, self.joints.before(elements.len(), elements.len(), String::new));
        whole
    }
}

impl Class for DurationFormat {
    const TAG: Text = "Intl.DurationFormat";
    const PROTOTYPE: RealmSlot = RealmSlot::DurationFormatPrototype;
}

impl Service for DurationFormat {
    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Self> {
        Self::request(vm, locales, options, ()).map(Self::build)
    }

    fn resolved_options(&self, record: &mut Record) {
        let Request { locale, numbering_system, style, units, fraction_digits } = &self.request;
        let system = Numerals::new(&locale.data, *numbering_system).system;
        record.add("locale", locale.tag()).add("numberingSystem", system).add("style", *style);
        for UnitOptions { unit, style, is_always_shown } in *units {
            record.add(format!("{unit}s"), if style == "fractional" { "numeric" } else { style });
            record.add(format!("{unit}sDisplay"), if is_always_shown { "always" } else { "auto" });
        }
        record.add("fractionalDigits", *fraction_digits);
    }
}

fn format(vm: &mut Vm, args: Args, wants_parts: bool) -> Js<Value> {
    let (this, duration) = (DurationFormat::receiver(vm, args.this())?, Duration::from_argument(vm, args.at(0))?);
    DurationFormat::read(vm, this).format(&duration, wants_parts).into_value(vm, "unit")
}

pub(crate) fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let duration = Duration::from_argument(vm, args.this())?;
    recent::with(vm, args.take(), (), |own: &DurationFormat| own.format(&duration, false))?.into_value(vm, "")
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<DurationFormat>(vm, intl);
    prototype.method(vm, "format", 1, |vm, args| format(vm, args, false));
    prototype.method(vm, "formatToParts", 1, |vm, args| format(vm, args, true));
}
