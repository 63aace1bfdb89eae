//! Numbers as decimal digits, and the options that round them.

use cutaway_layout::{BigInt, JsString, Value};
use cutaway_vm::{Hint, Js, Vm, number};
use fixed_decimal::{Decimal, FloatPrecision, RoundingIncrement, Sign, SignedRoundingMode, UnsignedRoundingMode};

use crate::data::Text;
use crate::object::Record;
use crate::options::{OptionReader, Options, bounded, out_of_range};

/// A `Decimal` counts its digits in 16 bits, and rounding and scaling need some to spare.
const MAX_DIGITS: usize = 32_000;

/// The specification's Intl mathematical value.
#[derive(Clone, PartialEq)]
pub(crate) enum Amount {
    Finite(Decimal),
    Infinite(Sign),
    NotANumber,
}

impl From<f64> for Amount {
    #[inline]
    fn from(number: f64) -> Amount {
        if number != 0.0 && f64::from(number as i32) == number {
            return Amount::Finite((number as i32).into());
        }
        match Decimal::try_from_f64(number, FloatPrecision::RoundTrip) {
            Ok(decimal) => Amount::Finite(decimal),
            Err(_) if number.is_nan() => Amount::NotANumber,
            Err(_) => Amount::Infinite(if number < 0.0 { Sign::Negative } else { Sign::None }),
        }
    }
}

impl Amount {
    /// ToIntlMathematicalValue.
    #[inline]
    pub fn from_value(vm: &mut Vm, value: Value) -> Js<Amount> {
        let primitive = vm.to_primitive(value, Hint::Number)?;
        if primitive.is_string() || primitive.is::<BigInt>() {
            return Amount::exactly(vm, primitive);
        }
        vm.to_number(primitive).map(Amount::from)
    }

    /// A string or a BigInt keeps all its digits.
    fn exactly(vm: &mut Vm, mut primitive: Value) -> Js<Amount> {
        let mut nearest = None;
        if let Some(text) = primitive.cast::<JsString>() {
            let (number, text) = (vm.to_number(primitive)?, vm.flatten(text));
            if number == 0.0 || !number.is_finite() {
                return Ok(number.into());
            }
            nearest = Some(number.into());
            primitive = vm.bigint_parse(text.units())?.map_or(primitive, BigInt::value);
        }
        let text = vm.to_string(primitive)?;
        let text = vm.flatten(text);
        let trimmed = number::trim_end(number::trim_start(text.units()));
        let exact = (trimmed.len() <= MAX_DIGITS).then(|| number::with_bytes(trimmed, Decimal::try_from_utf8));
        let exact = exact.and_then(Result::ok).map(|mut decimal| {
            decimal.absolute.trim_start();
            decimal.absolute.trim_end();
            decimal.sign = if decimal.sign == Sign::Negative { Sign::Negative } else { Sign::None };
            Amount::Finite(decimal)
        });
        exact.or(nearest).map_or_else(|| vm.range_error("The number has too many digits to format"), Ok)
    }
}

/// The least and the most digits.
type Bounds = (u16, u16);

#[derive(Clone, PartialEq)]
pub(crate) struct Rounding {
    pub integer_digits: u16,
    pub fraction: Option<Bounds>,
    significant: Option<Bounds>,
    /// Which of the two wins, if there are both.
    priority: Text,
    increment: u16,
    mode_name: Text,
    mode: SignedRoundingMode,
    strips_if_integer: bool,
}

fn rounding_mode(name: &str) -> SignedRoundingMode {
    use SignedRoundingMode::*;
    match name {
        "ceil" => Ceil,
        "floor" => Floor,
        "halfCeil" => HalfCeil,
        "halfFloor" => HalfFloor,
        "expand" => Unsigned(UnsignedRoundingMode::Expand),
        "trunc" => Unsigned(UnsignedRoundingMode::Trunc),
        "halfTrunc" => Unsigned(UnsignedRoundingMode::HalfTrunc),
        "halfEven" => Unsigned(UnsignedRoundingMode::HalfEven),
        _ => Unsigned(UnsignedRoundingMode::HalfExpand),
    }
}

/// An increment as a multiple and a power of ten.
fn split_increment(increment: u16) -> Option<(RoundingIncrement, i16)> {
    let power = (0..4).rfind(|&power| increment.is_multiple_of(10u16.pow(power)))?;
    let multiple = match increment / 10u16.pow(power) {
        1 => RoundingIncrement::MultiplesOf1,
        2 => RoundingIncrement::MultiplesOf2,
        5 => RoundingIncrement::MultiplesOf5,
        25 => RoundingIncrement::MultiplesOf25,
        _ => return None,
    };
    Some((multiple, power as i16))
}

impl Rounding {
    pub fn to_fraction(fraction: Bounds, mode_name: Text) -> Rounding {
        Rounding {
            integer_digits: 1,
            fraction: Some(fraction),
            significant: None,
            priority: "auto",
            increment: 1,
            mode_name,
            mode: rounding_mode(mode_name),
            strips_if_integer: false,
        }
    }

    /// <https://tc39.es/ecma402/#sec-setnfdigitoptions>
    pub fn read(vm: &mut Vm, options: Options, mut usual: Bounds, is_compact: bool) -> Js<Rounding> {
        const MODES: Text = "halfExpand ceil floor expand trunc halfCeil halfFloor halfTrunc halfEven";
        let integer_digits = options.number(vm, "minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let fraction = [options.get(vm, "minimumFractionDigits")?, options.get(vm, "maximumFractionDigits")?];
        let significant = [options.get(vm, "minimumSignificantDigits")?, options.get(vm, "maximumSignificantDigits")?];
        let increment = options.number(vm, "roundingIncrement", 1..=5000)?.unwrap_or(1);
        if split_increment(increment).is_none() {
            return out_of_range(vm, "roundingIncrement");
        }
        let mode = options.word_or_first(vm, "roundingMode", MODES)?;
        let priority = options.word_or_first(vm, "roundingPriority", "auto morePrecision lessPrecision")?;
        let strips_if_integer = options.word_or_first(vm, "trailingZeroDisplay", "auto stripIfInteger")? != "auto";
        let mut own =
            Rounding { integer_digits, priority, increment, strips_if_integer, ..Rounding::to_fraction(usual, mode) };
        if increment != 1 {
            usual.1 = usual.0;
        }
        let [has_fraction, has_significant] = [fraction, significant].map(|given| given != [Value::UNDEFINED; 2]);
        if has_significant || priority != "auto" {
            let least = bounded(vm, significant[0], "minimumSignificantDigits", 1..=21)?.unwrap_or(1);
            let most = bounded(vm, significant[1], "maximumSignificantDigits", least..=21)?.unwrap_or(21);
            own.significant = Some((least, most));
        }
        own.fraction = match priority {
            "auto" if has_significant => None,
            "auto" if is_compact && !has_fraction => {
                (own.significant, own.priority) = (Some((1, 2)), "morePrecision");
                Some((0, 0))
            }
            _ => Some(fraction_bounds(vm, fraction, usual)?),
        };
        match (own.fraction, own.significant) {
            (_, Some(_)) if increment != 1 => vm.type_error("roundingIncrement needs fraction digits alone"),
            (Some((least, most)), _) if increment != 1 && least != most => out_of_range(vm, "maximumFractionDigits"),
            _ => Ok(own),
        }
    }

    /// FormatNumericToString.
    pub fn apply(&self, decimal: &mut Decimal) {
        let last_of = |decimal: &Decimal, digits: u16| decimal.absolute.nonzero_magnitude_start() + 1 - digits as i16;
        let significant = self.significant.filter(|&(_, most)| {
            self.fraction.is_none_or(|fraction| {
                let rounded = decimal.clone().rounded_with_mode(last_of(decimal, most), self.mode);
                (last_of(&rounded, most) <= -(fraction.1 as i16)) == (self.priority == "morePrecision")
            })
        });
        let (least, most) = self.fraction.unwrap_or_default();
        match (significant, self.increment) {
            (Some((_, most)), _) => decimal.round_with_mode(last_of(decimal, most), self.mode),
            (None, 1) if decimal.absolute.nonzero_magnitude_end() >= -(most as i16) => {}
            (None, increment) => {
                let (multiple, power) = split_increment(increment).unwrap_or_default();
                decimal.round_with_mode_and_increment(power - most as i16, self.mode, multiple);
            }
        }
        let last = significant.map_or(-(least as i16), |(least, _)| last_of(decimal, least));
        let digits = &mut decimal.absolute;
        digits.trim_end();
        if !self.strips_if_integer || digits.nonzero_magnitude_end() < 0 {
            digits.pad_end(last.min(0));
        }
        digits.trim_start();
        digits.pad_start(self.integer_digits as i16);
    }

    pub fn resolved_digits(&self, record: &mut Record) {
        record
            .add("minimumIntegerDigits", self.integer_digits)
            .add("minimumFractionDigits", self.fraction.map(|bounds| bounds.0))
            .add("maximumFractionDigits", self.fraction.map(|bounds| bounds.1))
            .add("minimumSignificantDigits", self.significant.map(|bounds| bounds.0))
            .add("maximumSignificantDigits", self.significant.map(|bounds| bounds.1));
    }

    pub fn resolved_rounding(&self, record: &mut Record) {
        record
            .add("roundingIncrement", self.increment)
            .add("roundingMode", self.mode_name)
            .add("roundingPriority", self.priority)
            .add("trailingZeroDisplay", if self.strips_if_integer { "stripIfInteger" } else { "auto" });
    }
}

fn fraction_bounds(vm: &mut Vm, given: [Value; 2], usual: Bounds) -> Js<Bounds> {
    let least = bounded(vm, given[0], "minimumFractionDigits", 0..=100)?;
    let most = bounded(vm, given[1], "maximumFractionDigits", least.unwrap_or(0)..=100)?;
    Ok((least.unwrap_or(usual.0.min(most.unwrap_or(usual.0))), most.unwrap_or(usual.1.max(least.unwrap_or(0)))))
}
