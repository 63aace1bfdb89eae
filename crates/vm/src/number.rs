//! Numbers to and from text.

use std::num::NonZeroU32;

use cutaway_layout::{JsString, Units, Value};
use smallvec::SmallVec;

use crate::Vm;

/// Any decimal integer of this many digits is exactly a double.
const EXACT_DECIMAL_DIGITS: usize = 15;

/// Numbers' bits, each with the word of its text. The words are not roots, so every collection clears them.
pub(crate) type Cache = crate::shape::Cache<(u64, NonZeroU32), 1024>;

impl Vm {
    /// The specification's Number::toString, in decimal.
    pub fn number_to_string(&mut self, number: f64) -> JsString {
        let bits = number.to_bits();
        let (low, high) = (bits as u32, (bits >> 32) as u32);
        if let Some((known, word)) = *self.number_texts.entry(low, high)
            && known == bits
        {
            return JsString::unchecked(Value::from_word(word.get()));
        }
        let text = with_text(number, |text| self.string_from_units(Units::Latin1(text.as_bytes())));
        *self.number_texts.entry(low, high) = NonZeroU32::new(text.word()).map(|word| (bits, word));
        text
    }
}

/// Lends a number's shortest decimal form.
#[inline]
pub fn with_text<T>(number: f64, use_text: impl FnOnce(&str) -> T) -> T {
    let integer = number as i32;
    if f64::from(integer) == number {
        use_text(itoa::Buffer::new().format(integer))
    } else if (1e-4..1e15).contains(&number.abs()) {
        // In this range the faster library writes no exponent either.
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(number);
        use_text(text.strip_suffix(".0").unwrap_or(text))
    } else {
        use_text(ryu_js::Buffer::new().format(number))
    }
}

/// `f64::trunc`, which is a call on the oldest x86-64.
#[inline]
pub fn truncate(number: f64) -> f64 {
    if number.abs() < 1e18 { (number as i64 as f64).copysign(number) } else { number }
}

pub fn format(number: f64) -> String {
    with_text(number, str::to_owned)
}

/// Whether a code unit is white space or ends a line.
#[inline]
pub fn is_whitespace(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

#[inline]
pub fn trim_start(text: Units) -> Units {
    text.slice(text.iter().take_while(|&unit| is_whitespace(unit)).count()..text.len())
}

#[inline]
pub fn trim_end(text: Units) -> Units {
    text.slice(0..text.len() - text.iter().rev().take_while(|&unit| is_whitespace(unit)).count())
}

/// Lends the text as bytes, in which whatever is not ASCII is still not ASCII.
#[inline]
pub fn with_bytes<T>(text: Units, use_bytes: impl FnOnce(&[u8]) -> T) -> T {
    match text {
        Units::Latin1(bytes) => use_bytes(bytes),
        Units::Utf16(units) => {
            use_bytes(&units.iter().map(|&unit| unit.min(255) as u8).collect::<SmallVec<[u8; 64]>>())
        }
    }
}

/// Takes off `+` or `-`, and says whether it was `-`.
#[inline]
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Takes off `0x`, `0o` or `0b`, and gives the radix that it names.
#[inline]
pub fn split_radix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => Some((16, digits)),
        [b'0', b'o' | b'O', digits @ ..] => Some((8, digits)),
        [b'0', b'b' | b'B', digits @ ..] => Some((2, digits)),
        _ => None,
    }
}

/// The digits that the text starts with.
#[inline]
pub fn leading_digits(text: &[u8], radix: u32) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()]
}

/// The specification's StringToNumber.
#[inline]
pub fn parse(text: Units) -> f64 {
    short_integer(text).unwrap_or_else(|| parse_any(text))
}

/// The value of a text that is just a few decimal digits, as most are.
#[inline]
pub fn short_integer(text: Units) -> Option<f64> {
    let Units::Latin1(digits) = text else { return None };
    if !(1..=EXACT_DECIMAL_DIGITS).contains(&digits.len()) {
        return None;
    }
    let step = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    digits.iter().try_fold(0, step).map(|sum| sum as f64)
}

fn parse_any(text: Units) -> f64 {
    with_bytes(trim_end(trim_start(text)), |text| match split_radix(text) {
        Some((radix, digits)) if !digits.is_empty() && leading_digits(digits, radix).len() == digits.len() => {
            from_digits(digits, radix)
        }
        None if text.is_empty() => 0.0,
        _ => parse_prefix(text).filter(|&(_, length)| length == text.len()).map_or(f64::NAN, |(number, _)| number),
    })
}

/// The value and length of the longest StrDecimalLiteral that the text starts with.
#[inline]
pub fn parse_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let (is_negative, rest) = split_sign(text);
    match rest {
        [b'0'..=b'9' | b'.', ..] => fast_float2::parse_partial(text).ok(),
        _ if rest.starts_with(b"Infinity") => {
            let length = text.len() - rest.len() + "Infinity".len();
            Some((if is_negative { f64::NEG_INFINITY } else { f64::INFINITY }, length))
        }
        _ => None,
    }
}

/// The integer that valid digits spell: correctly rounded in decimal and where the radix is a power of two.
pub fn from_digits(digits: &[u8], radix: u32) -> f64 {
    if radix == 10 && digits.len() > EXACT_DECIMAL_DIGITS {
        return fast_float2::parse(digits).unwrap_or(f64::NAN);
    }
    let value_of = |digit: u8| char::from(digit).to_digit(radix).unwrap_or(0);
    let (mut high, mut rest) = (0u64, digits);
    while let [digit, tail @ ..] = rest
        && let Some(next) = high.checked_mul(radix.into()).and_then(|high| high.checked_add(value_of(*digit).into()))
    {
        (high, rest) = (next, tail);
    }
    if radix.is_power_of_two() {
        // The lowest bit is far below a double's last, and stands for all that did not fit.
        let sticky = u64::from(rest.iter().any(|&digit| digit != b'0'));
        return rest.iter().fold((high | sticky) as f64, |number, _| number * f64::from(radix));
    }
    rest.iter().fold(high as f64, |number, &digit| number * f64::from(radix) + f64::from(value_of(digit)))
}
