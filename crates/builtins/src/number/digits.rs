//! Finite numbers as text with a chosen precision or radix. Rounding is of the exact binary value, and halves go up.

use smallvec::SmallVec;

/// No double has more significant decimal digits.
const EXACT_DIGITS: usize = 767;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// A double is its significand, as an integer, times two to the power of its exponent's field less this.
const EXPONENT_BIAS: u64 = 1075;
const TWO_TO_53: f64 = (1u64 << 53) as f64;
const LETTERS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The significant digits of a magnitude, and the power of ten of the first.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    /// Reads a magnitude written in either notation.
    fn read(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let point = mantissa.find('.').unwrap_or(mantissa.len());
        let mut digits = mantissa.replace('.', "");
        let zeros = digits.find(|digit| digit != '0').unwrap_or(0);
        digits.drain(..zeros);
        Decimal { digits, exponent: exponent.parse().unwrap_or(0) + point as i32 - 1 - zeros as i32 }
    }

    fn shortest(magnitude: f64) -> Decimal {
        let mut decimal = Decimal::read(ryu_js::Buffer::new().format(magnitude));
        decimal.digits.truncate(decimal.digits.trim_end_matches('0').len().max(1));
        decimal
    }

    fn rounded(magnitude: f64, count: usize) -> Decimal {
        // The logarithm may be off by one, which the number of digits shows unless they are a power of ten.
        // That of zero is infinite, so it is bounded by one that no double has.
        let exponent = libm::log10(magnitude).floor().max(-400.0) as i32;
        let digits = u32::try_from(count as i32 - 1 - exponent).ok().and_then(|places| scaled(magnitude, places));
        if let Some(digits) =
            digits.filter(|&digits| digits > 1 && [digits - 1, digits].map(u64::ilog10) == [count as u32 - 1; 2])
        {
            return Decimal { digits: itoa::Buffer::new().format(digits).into(), exponent };
        }
        let mut decimal = Decimal::read(&format!("{magnitude:.count$e}"));
        // That last digit was itself rounded, so a 5 does not tell which side of the half the number is on.
        if decimal.digits.ends_with('5') {
            decimal = Decimal::read(&format!("{magnitude:.EXACT_DIGITS$e}"));
        }
        let mut digits = decimal.digits.into_bytes();
        let rounds_up = digits[count] >= b'5';
        digits.truncate(count);
        if rounds_up {
            let raised = digits.iter().rposition(|&digit| digit != b'9');
            digits[raised.map_or(0, |at| at + 1)..].fill(b'0');
            digits[raised.unwrap_or(0)] += 1;
            decimal.exponent += i32::from(raised.is_none());
        }
        Decimal { digits: digits.into_iter().map(char::from).collect(), exponent: decimal.exponent }
    }

    fn scientific(&self) -> String {
        format!("{}e{:+}", self.with_point_after(1), self.exponent)
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        if fraction.is_empty() { whole.to_owned() } else { format!("{whole}.{fraction}") }
    }
}

fn signed(number: f64, mut magnitude: String) -> String {
    if number < 0.0 {
        magnitude.insert(0, '-');
    }
    magnitude
}

/// Room for a sign, a point, and the digits of a `u64` in any radix.
pub(super) type ShortText = [u8; 66];

/// Writes an integer at the end of `buffer`, with a point before its last `fraction_digits` digits if there are some.
#[inline(always)]
fn write_backward(
    buffer: &mut ShortText,
    mut integer: u64,
    radix: u64,
    fraction_digits: usize,
    is_negative: bool,
) -> &[u8] {
    let (mut start, mut written) = (buffer.len(), 0);
    let mut put = |byte| {
        start -= 1;
        buffer[start] = byte;
    };
    while integer > 0 || written <= fraction_digits {
        if written == fraction_digits && written > 0 {
            put(b'.');
        }
        put(LETTERS[(integer % radix) as usize]);
        (integer, written) = (integer / radix, written + 1);
    }
    if is_negative {
        put(b'-');
    }
    &buffer[start..]
}

/// The magnitude times ten to the power `count`, rounded, if 128 bits are enough to find that exactly.
fn scaled(number: f64, count: u32) -> Option<u64> {
    let bits = number.abs().to_bits();
    let shift = EXPONENT_BIAS.checked_sub(bits >> FRACTION_BITS).filter(|shift| (1..128).contains(shift))?;
    let significand = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let product = u128::from(significand) * u128::from(10u64.checked_pow(count)?);
    ((product + (1 << (shift - 1))) >> shift).try_into().ok()
}

/// The text of `toFixed`, unless the number is very large or small, or the digits are many.
pub(super) fn short_fixed(buffer: &mut ShortText, number: f64, count: u8) -> Option<&[u8]> {
    Some(write_backward(buffer, scaled(number, count.into())?, 10, count.into(), number < 0.0))
}

/// The text of `toPrecision`, if that is the same as `toFixed` with some count.
pub(super) fn short_with_precision(buffer: &mut ShortText, number: f64, precision: u8) -> Option<&[u8]> {
    let count = u32::from(precision).checked_sub((number.abs() as u64).checked_ilog10()? + 1)?;
    let digits = scaled(number, count).filter(|digits| digits.ilog10() < precision.into())?;
    Some(write_backward(buffer, digits, 10, count as usize, number < 0.0))
}

/// The text of a safe integer.
pub(super) fn short_in_radix(buffer: &mut ShortText, number: f64, radix: u32) -> Option<&[u8]> {
    let integer = Some(number as i64).filter(|&integer| integer as f64 == number && number.abs() < TWO_TO_53)?;
    // A constant radix turns the divisions into shifts.
    Some(match radix {
        2 => write_backward(buffer, integer.unsigned_abs(), 2, 0, integer < 0),
        16 => write_backward(buffer, integer.unsigned_abs(), 16, 0, integer < 0),
        _ => write_backward(buffer, integer.unsigned_abs(), radix.into(), 0, integer < 0),
    })
}

/// With no count of fraction digits, as many as tell the number from its neighbours.
pub(super) fn exponential(number: f64, fraction_digits: Option<usize>) -> String {
    let decimal = match fraction_digits {
        Some(count) => Decimal::rounded(number.abs(), count + 1),
        None => Decimal::shortest(number.abs()),
    };
    signed(number, decimal.scientific())
}

pub(super) fn with_precision(number: f64, precision: usize) -> String {
    let decimal = Decimal::rounded(number.abs(), precision);
    let magnitude = match decimal.exponent {
        exponent if exponent < -6 || exponent >= precision as i32 => decimal.scientific(),
        exponent @ 0.. => decimal.with_point_after(exponent as usize + 1),
        exponent => format!("0.{}{}", "0".repeat((-exponent - 1) as usize), decimal.digits),
    };
    signed(number, magnitude)
}

/// The fraction's digits, up to where they tell `magnitude` from its neighbours, and whether they round up to one.
fn fraction_in_radix(magnitude: f64, radix: u32) -> (Vec<u32>, bool) {
    let mut digits = Vec::new();
    let mut rest = magnitude.fract();
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    while rest >= tolerance {
        tolerance *= f64::from(radix);
        rest *= f64::from(radix);
        let digit = rest as u32;
        digits.push(digit);
        rest -= f64::from(digit);
        if (rest > 0.5 || rest == 0.5 && digit % 2 == 1) && rest + tolerance > 1.0 {
            let Some(raised) = digits.iter().rposition(|&digit| digit + 1 < radix) else { return (Vec::new(), true) };
            digits.truncate(raised + 1);
            digits[raised] += 1;
            break;
        }
    }
    (digits, false)
}

pub(super) fn in_radix(number: f64, radix: u32) -> SmallVec<[u8; 64]> {
    let letter = |digit: u32| LETTERS[digit as usize];
    let (fraction, carries) = fraction_in_radix(number.abs(), radix);
    let mut whole = number.abs().trunc() + f64::from(carries);
    let mut text = SmallVec::new();
    while whole / f64::from(radix) >= TWO_TO_53 {
        whole /= f64::from(radix);
        text.push(b'0');
    }
    if whole >= TWO_TO_53 {
        let digit = whole % f64::from(radix);
        text.push(letter(digit as u32));
        whole = (whole - digit) / f64::from(radix);
    }
    let quotients = std::iter::successors(Some(whole as u64), |rest| Some(rest / u64::from(radix)).filter(|&n| n > 0));
    quotients.for_each(|rest| text.push(letter((rest % u64::from(radix)) as u32)));
    if number < 0.0 {
        text.push(b'-');
    }
    text.reverse();
    if !fraction.is_empty() {
        text.push(b'.');
        text.extend(fraction.into_iter().map(letter));
    }
    text
}

/// Puts a comma between each three digits of an integer, which may have a sign.
pub(crate) fn with_separators(integer: &str) -> String {
    let digits = integer.trim_start_matches('-');
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", &integer[..integer.len() - digits.len()], groups.join(","))
}

/// As American English writes it, with up to three fraction digits.
pub(super) fn for_locale(number: f64) -> String {
    if !number.is_finite() {
        return signed(number, if number.is_nan() { "NaN" } else { "∞" }.into());
    }
    // Moving the point in the text rounds the shortest digits, not the binary value that they stand for.
    let Decimal { digits, exponent } = Decimal::shortest(number.abs());
    let thousandths: f64 = format!("0.{digits}e{}", exponent + 4).parse().unwrap_or(0.0);
    let text = if thousandths < 1e15 { thousandths.round() / 1e3 } else { number.abs() }.to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    signed(number.signum(), with_separators(whole) + fraction)
}
