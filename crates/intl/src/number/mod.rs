//! `Intl.NumberFormat`, and `toLocaleString` of numbers.

mod digits;
mod patterns;
mod writer;

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_vm::{Args, Js, Vm};

pub(crate) use self::digits::{Amount, Rounding};
pub(crate) use self::patterns::{Numerals, PluralForms};
pub(crate) use self::writer::NumberFormat;
use crate::data::{ROOT, Text, look_up};
use crate::locale::Resolved;
use crate::object::{Calling, Class, IntlObject, Record, Service, bound, bound_receiver, service};
use crate::options::{self, OptionReader, Options, among};
use crate::parts::{Parts, range_arguments};
use crate::recent::{self, Reusable};

#[derive(Clone, PartialEq)]
pub(crate) enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: Text, sign: Text },
    Unit { unit: String, display: Text },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notation {
    Standard,
    Scientific,
    Engineering,
    /// With the length of its names.
    Compact(Text),
}

impl Notation {
    pub fn read(vm: &mut Vm, options: Options) -> Js<Notation> {
        Ok(match options.word(vm, "notation", "standard scientific engineering compact")? {
            Some("scientific") => Notation::Scientific,
            Some("engineering") => Notation::Engineering,
            Some("compact") => Notation::Compact("short"),
            _ => Notation::Standard,
        })
    }

    pub fn read_display(self, vm: &mut Vm, options: Options) -> Js<Notation> {
        let display = options.word_or_first(vm, "compactDisplay", "short long")?;
        Ok(if self.is_compact() { Notation::Compact(display) } else { self })
    }

    pub fn is_compact(self) -> bool {
        matches!(self, Notation::Compact(_))
    }

    pub fn resolved_options(self, record: &mut Record) {
        match self {
            Notation::Standard => record.add("notation", "standard"),
            Notation::Scientific => record.add("notation", "scientific"),
            Notation::Engineering => record.add("notation", "engineering"),
            Notation::Compact(display) => record.add("notation", "compact").add("compactDisplay", display),
        };
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Request {
    pub locale: Resolved,
    pub numbering_system: Option<Text>,
    pub style: Style,
    pub notation: Notation,
    pub rounding: Rounding,
    pub grouping: Option<Text>,
    pub sign_display: Text,
}

impl Request {
    /// What no options ask for.
    pub fn plain(locale: Resolved, numbering_system: Option<Text>) -> Request {
        Request {
            locale,
            numbering_system,
            style: Style::Decimal,
            notation: Notation::Standard,
            rounding: Rounding::to_fraction((0, 3), "halfExpand"),
            grouping: Some("auto"),
            sign_display: "auto",
        }
    }
}

/// IsWellFormedCurrencyCode, in upper case.
pub(crate) fn currency_code(text: &str) -> Option<String> {
    (text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| text.to_ascii_uppercase())
}

fn unit_identifier(text: &str) -> Option<String> {
    let units = ROOT.get("general/units")?;
    text.splitn(2, "-per-").all(|unit| among(units, unit).is_some()).then(|| text.into())
}

/// <https://tc39.es/ecma402/#sec-setnumberformatunitoptions>
fn read_style(vm: &mut Vm, options: Options) -> Js<Style> {
    let style = options.word_or_first(vm, "style", "decimal percent currency unit")?;
    let code = options.parsed(vm, "currency", currency_code)?;
    if style == "currency" && code.is_none() {
        return vm.type_error("Currency code is required with currency style.");
    }
    let currency_display = options.word_or_first(vm, "currencyDisplay", "symbol code narrowSymbol name")?;
    let sign = options.word_or_first(vm, "currencySign", "standard accounting")?;
    let unit = options.parsed(vm, "unit", unit_identifier)?;
    if style == "unit" && unit.is_none() {
        return vm.type_error("Unit is required with unit style.");
    }
    let display = options.word_or_first(vm, "unitDisplay", "short narrow long")?;
    Ok(match (style, code, unit) {
        ("currency", Some(code), _) => Style::Currency { code, display: currency_display, sign },
        ("unit", _, Some(unit)) => Style::Unit { unit, display },
        ("percent", ..) => Style::Percent,
        _ => Style::Decimal,
    })
}

fn read_grouping(vm: &mut Vm, options: Options, usual: Text) -> Js<Option<Text>> {
    match options.get(vm, "useGrouping")? {
        Value::UNDEFINED => Ok(Some(usual)),
        Value::TRUE => Ok(Some("always")),
        value if !value.is_truthy() => Ok(None),
        value => match among("min2 auto always true false", &vm.to_string(value)?.to_string()) {
            Some("true" | "false") => Ok(Some(usual)),
            None => options::out_of_range(vm, "useGrouping"),
            grouping => Ok(grouping),
        },
    }
}

impl Reusable for NumberFormat {
    type Request = Request;
    type Purpose = ();

    fn request(vm: &mut Vm, locales: Value, options: Value, (): ()) -> Js<Request> {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, options::coerce)?;
        let numbering_system = locale.numbering_system(vm, options)?;
        let (style, notation) = (read_style(vm, options)?, Notation::read(vm, options)?);
        let usual_digits = match &style {
            Style::Currency { code, .. } if notation == Notation::Standard => {
                let digits = look_up!(ROOT, "general/currencyDigits/{code}").and_then(|digits| digits.parse().ok());
                (digits.unwrap_or(2), digits.unwrap_or(2))
            }
            Style::Percent => (0, 0),
            _ => (0, 3),
        };
        let rounding = Rounding::read(vm, options, usual_digits, notation.is_compact())?;
        let notation = notation.read_display(vm, options)?;
        let grouping = read_grouping(vm, options, if notation.is_compact() { "min2" } else { "auto" })?;
        let sign_display = options.word_or_first(vm, "signDisplay", "auto never always exceptZero negative")?;
        Ok(Request { locale, numbering_system, style, notation, rounding, grouping, sign_display })
    }

    fn build(request: Request) -> NumberFormat {
        NumberFormat::from(request)
    }

    fn built_from(&self) -> &Request {
        &self.request
    }
}

impl Class for NumberFormat {
    const TAG: Text = "Intl.NumberFormat";
    const PROTOTYPE: RealmSlot = RealmSlot::NumberFormatPrototype;
}

impl Service for NumberFormat {
    const CALLING: Calling = Calling::Legacy;

    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<NumberFormat> {
        NumberFormat::request(vm, locales, options, ()).map(NumberFormat::from)
    }

    fn resolved_options(&self, record: &mut Record) {
        let request = &self.request;
        record.add("locale", request.locale.tag()).add("numberingSystem", self.numerals.system);
        match &request.style {
            Style::Decimal => record.add("style", "decimal"),
            Style::Percent => record.add("style", "percent"),
            Style::Currency { code, display, sign } => {
                record.add("style", "currency").add("currency", &**code);
                record.add("currencyDisplay", *display).add("currencySign", *sign)
            }
            Style::Unit { unit, display } => {
                record.add("style", "unit").add("unit", &**unit).add("unitDisplay", *display)
            }
        };
        request.rounding.resolved_digits(record);
        match request.grouping {
            Some(grouping) => record.add("useGrouping", grouping),
            None => record.add("useGrouping", false),
        };
        request.notation.resolved_options(record);
        record.add("signDisplay", request.sign_display);
        request.rounding.resolved_rounding(record);
    }
}

#[inline]
fn format(vm: &mut Vm, this: IntlObject, value: Value, wants_parts: bool) -> Js<Value> {
    let (amount, mut parts) = (Amount::from_value(vm, value)?, Parts::new(wants_parts));
    NumberFormat::read(vm, this).write(amount, &mut parts);
    parts.into_value(vm, "")
}

/// The ends of a range of numbers.
pub(crate) fn range_amounts(vm: &mut Vm, args: Args) -> Js<[Amount; 2]> {
    let [start, end] = range_arguments(vm, args)?;
    let ends = [Amount::from_value(vm, start)?, Amount::from_value(vm, end)?];
    if ends.contains(&Amount::NotANumber) { vm.range_error("A range cannot start or end at NaN") } else { Ok(ends) }
}

fn format_range(vm: &mut Vm, args: Args, wants_parts: bool) -> Js<Value> {
    let (this, ends) = (NumberFormat::receiver(vm, args.this())?, range_amounts(vm, args)?);
    let mut parts = Parts::new(wants_parts);
    NumberFormat::read(vm, this).write_range(ends, &mut parts);
    parts.into_value(vm, "source")
}

pub(crate) fn to_locale_string(vm: &mut Vm, number: Value, args: Args) -> Js<Value> {
    let (amount, mut parts) = (Amount::from_value(vm, number)?, Parts::new(false));
    recent::with(vm, args.take(), (), |format: &NumberFormat| format.write(amount, &mut parts))?;
    parts.into_value(vm, "")
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<NumberFormat>(vm, intl);
    prototype.getter(vm, "format", |vm, args| {
        bound::<NumberFormat>(vm, args, 1, |vm, args| format(vm, bound_receiver(args), args.at(0), false))
    });
    prototype.method(vm, "formatToParts", 1, |vm, args| {
        NumberFormat::receiver(vm, args.this()).and_then(|this| format(vm, this, args.at(0), true))
    });
    prototype.method(vm, "formatRange", 2, |vm, args| format_range(vm, args, false));
    prototype.method(vm, "formatRangeToParts", 2, |vm, args| format_range(vm, args, true));
}
