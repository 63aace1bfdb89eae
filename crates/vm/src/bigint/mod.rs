//! BigInt arithmetic and conversions.
//!
//! Operands that fit are worked on in 128 bits, and those of a few words on the stack. Others are copied to `dashu`'s
//! integers and back. A result's size is checked before it is computed, and long operations are split so that they poll
//! for interrupts.

mod long;
mod words;

use std::cmp::Ordering;

use cutaway_layout::{BigInt, JsString, Units, Value};
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use self::words::Signed;
use crate::{Hint, Js, Operator, Vm, number};

const MAX_BITS: u64 = 1 << 30;
/// Conversions of more characters than this are split in two.
const CONVERSION_CHUNK: usize = 1 << 18;

fn to_integer(big: BigInt) -> IBig {
    IBig::from_parts(big.is_negative().into(), big.with_tail(UBig::from_words))
}

#[inline(always)]
fn to_small(big: BigInt) -> Option<i128> {
    let magnitude = match big.length() {
        0 => 0,
        1 => big.digit(0).into(),
        2 => i128::try_from(u128::from(big.digit(1)) << 64 | u128::from(big.digit(0))).ok()?,
        _ => return None,
    };
    Some(if big.is_negative() { -magnitude } else { magnitude })
}

#[inline]
fn bit_length(big: BigInt) -> u64 {
    big.digits().next_back().map_or(0, |top| u64::from(big.length()) * 64 - u64::from(top.leading_zeros()))
}

/// The magnitude as a count of bits, or more than any BigInt has.
fn to_count(big: BigInt) -> u64 {
    to_small(big).map_or(u128::MAX, i128::unsigned_abs).min((MAX_BITS * 2).into()) as u64
}

/// The low 64 bits, in two's complement.
#[inline]
pub fn low_bits(big: BigInt) -> u64 {
    let low = big.digits().next().unwrap_or(0);
    if big.is_negative() { low.wrapping_neg() } else { low }
}

#[inline]
pub fn compare(a: BigInt, b: BigInt) -> Ordering {
    b.is_negative().cmp(&a.is_negative()).then_with(|| {
        let magnitudes = a.with_tail(|a| b.with_tail(|b| words::compare(a, b)));
        if a.is_negative() { magnitudes.reverse() } else { magnitudes }
    })
}

/// `None` if the number is NaN.
pub fn compare_number(big: BigInt, number: f64) -> Option<Ordering> {
    match to_f64(big).partial_cmp(&number)? {
        Ordering::Equal if number.is_infinite() => 0.0.partial_cmp(&number),
        Ordering::Equal => Some(to_integer(big).cmp(&integer_from_f64(number))),
        // Rounding keeps order.
        unequal => Some(unequal),
    }
}

/// The nearest double.
pub fn to_f64(big: BigInt) -> f64 {
    if let Some(small) = to_small(big).and_then(|small| i64::try_from(small).ok()) {
        return small as f64;
    }
    let mut digits = big.digits().rev();
    let high = digits.by_ref().take(2).fold(0, |high: u128, digit| high << 64 | u128::from(digit));
    let scale = libm::scalbn(1.0, digits.len() as i32 * 64);
    let magnitude = (high | u128::from(digits.any(|digit| digit != 0))) as f64 * scale;
    if big.is_negative() { -magnitude } else { magnitude }
}

/// The number is finite and whole.
fn integer_from_f64(number: f64) -> IBig {
    let shift = (libm::frexp(number).1 - 62).max(0);
    IBig::from(libm::scalbn(number, -shift) as i64) << shift as usize
}

/// The value, if it is positive and fits 64 bits.
#[inline(always)]
fn to_word(big: BigInt) -> Option<u64> {
    (big.length() == 1 && !big.is_negative()).then(|| big.digit(0))
}

/// What takes an instruction or two, where 128 bits would take a call. `None` if the result would be negative.
#[inline(always)]
fn word_binary(operator: Operator, a: u64, b: u64) -> Option<u128> {
    Some(match operator {
        Operator::Add => u128::from(a) + u128::from(b),
        Operator::Sub => a.checked_sub(b)?.into(),
        Operator::Mul => u128::from(a) * u128::from(b),
        Operator::Div => a.checked_div(b)?.into(),
        Operator::Mod => a.checked_rem(b)?.into(),
        Operator::BitwiseOr => (a | b).into(),
        Operator::BitwiseXor => (a ^ b).into(),
        Operator::BitwiseAnd => (a & b).into(),
        Operator::ShiftLeft if b < 64 => u128::from(a) << b,
        Operator::ShiftRight if b < 64 => (a >> b).into(),
        _ => return None,
    })
}

/// `None` if the result does not fit or the operation throws.
#[inline(always)]
fn small_binary(operator: Operator, a: i128, b: i128) -> Option<i128> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mul => a.checked_mul(b),
        Operator::Div => a.checked_div(b),
        Operator::Mod => a.checked_rem(b),
        Operator::Exp => a.checked_pow(b.try_into().ok()?),
        Operator::BitwiseOr => Some(a | b),
        Operator::BitwiseXor => Some(a ^ b),
        Operator::BitwiseAnd => Some(a & b),
        Operator::ShiftLeft => (0..a.unsigned_abs().leading_zeros().into()).contains(&b).then(|| a << b),
        Operator::ShiftRight => (b >= 0).then(|| a >> b.min(127)),
        Operator::ShiftRightLogical => None,
    }
}

impl Vm {
    /// The digits have no leading zero.
    pub fn bigint_from_digits(&mut self, is_negative: bool, digits: &[u64]) -> Js<BigInt> {
        self.check_bigint_size(digits.len() as u64 * 64)?;
        self.reserve(digits.len() * 8)?;
        Ok(self.allocate_bigint(is_negative, digits))
    }

    #[inline(always)]
    fn allocate_bigint(&mut self, is_negative: bool, digits: &[u64]) -> BigInt {
        let big = self.allocate_sequence::<BigInt>(digits.len() as u32);
        big.initialize(digits);
        if is_negative && !digits.is_empty() {
            big.set_is_negative(true);
        }
        big
    }

    fn bigint_from_integer(&mut self, integer: &IBig) -> Js<BigInt> {
        let (sign, digits) = integer.as_sign_words();
        self.bigint_from_digits(sign == Sign::Negative, digits)
    }

    #[inline(always)]
    pub fn bigint_from_i128(&mut self, integer: i128) -> BigInt {
        self.small_bigint(integer < 0, integer.unsigned_abs())
    }

    fn small_bigint(&mut self, is_negative: bool, magnitude: u128) -> BigInt {
        match (magnitude as u64, (magnitude >> 64) as u64) {
            (0, 0) => self.allocate_bigint(false, &[]),
            (low, 0) => self.allocate_bigint(is_negative, &[low]),
            (low, high) => self.allocate_bigint(is_negative, &[low, high]),
        }
    }

    #[inline]
    pub fn bigint_from_i64(&mut self, integer: i64) -> BigInt {
        self.bigint_from_i128(integer.into())
    }

    #[inline]
    pub fn bigint_from_u64(&mut self, integer: u64) -> BigInt {
        self.bigint_from_i128(integer.into())
    }

    /// The specification's NumberToBigInt.
    pub fn bigint_from_f64(&mut self, number: f64) -> Js<BigInt> {
        if number as i64 as f64 == number && number.abs() < 9e18 {
            return Ok(self.bigint_from_i64(number as i64));
        }
        if number.fract() != 0.0 {
            let text = number::format(number);
            return self.range_error(format!(
                "The number {text} cannot be converted to a BigInt because it is not an integer"
            ));
        }
        self.bigint_from_integer(&integer_from_f64(number))
    }

    #[inline]
    fn check_bigint_size(&mut self, bits: u64) -> Js<()> {
        if bits > MAX_BITS {
            return self.range_error("Maximum BigInt size exceeded");
        }
        // The work is done on copies.
        self.reserve(bits as usize / 8 * 2)
    }

    #[inline(always)]
    pub fn bigint_binary(&mut self, operator: Operator, a: BigInt, b: BigInt) -> Js<Value> {
        match to_word(a).zip(to_word(b)).and_then(|(a, b)| word_binary(operator, a, b)) {
            Some(magnitude) => Ok(self.small_bigint(false, magnitude).into()),
            None => self.wider_binary(operator, a, b),
        }
    }

    #[inline(never)]
    fn wider_binary(&mut self, operator: Operator, a: BigInt, b: BigInt) -> Js<Value> {
        if let (Some(a), Some(b)) = (to_small(a), to_small(b))
            && let Some(result) = small_binary(operator, a, b)
        {
            return Ok(self.bigint_from_i128(result).into());
        }
        let result = match words::scratch_length(a.length().max(b.length()) as usize) {
            ..=24 => self.binary_in(&mut [0; 24], operator, a, b),
            25..=72 => self.binary_in(&mut [0; 72], operator, a, b),
            _ => None,
        };
        result.map_or_else(|| self.long_binary(operator, a, b), Ok)
    }

    fn binary_in(&mut self, scratch: &mut [u64], operator: Operator, a: BigInt, b: BigInt) -> Option<Value> {
        let result = a.with_tail(|left| {
            b.with_tail(|right| {
                let left = Signed { is_negative: a.is_negative(), words: left };
                words::binary(operator, left, Signed { is_negative: b.is_negative(), words: right }, scratch)
            })
        })?;
        Some(self.allocate_bigint(result.is_negative, result.words).value())
    }

    #[inline(never)]
    fn long_binary(&mut self, operator: Operator, a: BigInt, b: BigInt) -> Js<Value> {
        let (left, right) = (to_integer(a), to_integer(b));
        let result = match operator {
            Operator::Add => left + right,
            Operator::Sub => left - right,
            Operator::Mul => {
                self.check_bigint_size(bit_length(a) + bit_length(b))?;
                left.sign() * right.sign() * self.long_multiply(&left.unsigned_abs(), &right.unsigned_abs())?
            }
            Operator::Div | Operator::Mod if right.is_zero() => return self.range_error("Division by zero"),
            Operator::Div => {
                left.sign() * right.sign() * self.long_divide(left.unsigned_abs(), &right.unsigned_abs())?.0
            }
            Operator::Mod => left.sign() * self.long_divide(left.unsigned_abs(), &right.unsigned_abs())?.1,
            Operator::Exp => self.bigint_power(a, b)?,
            Operator::BitwiseOr => left | right,
            Operator::BitwiseXor => left ^ right,
            Operator::BitwiseAnd => left & right,
            Operator::ShiftRightLogical => {
                return self.type_error("BigInts have no unsigned right shift, use >> instead");
            }
            Operator::ShiftLeft | Operator::ShiftRight => {
                if left.is_zero() || matches!(operator, Operator::ShiftLeft) == b.is_negative() {
                    left >> to_count(b).min(bit_length(a)) as usize
                } else {
                    self.check_bigint_size(bit_length(a) + to_count(b))?;
                    left << to_count(b) as usize
                }
            }
        };
        self.bigint_from_integer(&result).map(Value::from)
    }

    fn bigint_power(&mut self, base: BigInt, exponent: BigInt) -> Js<IBig> {
        if exponent.is_negative() {
            return self.range_error("Exponent must be positive");
        }
        let (factor, count) = (to_integer(base), to_count(exponent));
        if bit_length(base) <= 1 {
            return Ok(factor.pow(if count == 0 { 0 } else { 2 - (low_bits(exponent) & 1) as usize }));
        }
        let bits_each = libm::log2(to_f64(base).abs()).min(bit_length(base) as f64).max((bit_length(base) - 1) as f64);
        self.check_bigint_size((bits_each * count as f64) as u64)?;
        let sign = Sign::from(base.is_negative() && count % 2 == 1);
        Ok(sign * self.long_power(factor.unsigned_abs(), count as usize)?)
    }

    /// The value modulo two to the power `bits`, read as signed or as unsigned.
    #[inline]
    pub fn bigint_wrap(&mut self, big: BigInt, bits: u64, is_signed: bool) -> Js<BigInt> {
        if bits == 64 && !is_signed {
            return Ok(if to_word(big).is_some() { big } else { self.bigint_from_u64(low_bits(big)) });
        }
        if bits > bit_length(big) && (is_signed || !big.is_negative()) {
            return Ok(big);
        }
        if (1..=64).contains(&bits) {
            let (top, unused) = (low_bits(big) << (64 - bits), 64 - bits);
            return Ok(self.bigint_from_i128(if is_signed { i128::from(top as i64) } else { top.into() } >> unused));
        }
        self.check_bigint_size(bits)?;
        let bits = bits as usize;
        let mut low = to_integer(big) & IBig::from(UBig::ones(bits));
        if is_signed && bits > 0 && low.bit(bits - 1) {
            low -= IBig::ONE << bits;
        }
        self.bigint_from_integer(&low)
    }

    /// The specification's StringToBigInt.
    pub fn bigint_parse(&mut self, text: Units) -> Js<Option<BigInt>> {
        number::with_bytes(number::trim_end(number::trim_start(text)), |text| {
            let (is_negative, unsigned) = number::split_sign(text);
            let (radix, digits) = number::split_radix(text).unwrap_or((10, unsigned));
            if number::leading_digits(digits, radix).len() != digits.len() || digits.is_empty() != text.is_empty() {
                return Ok(None);
            }
            let digits = str::from_utf8(digits).unwrap_or_default().trim_start_matches('0');
            self.check_bigint_size((digits.len() as f64 * libm::log2(radix.into())) as u64)?;
            let magnitude = self.read_magnitude(digits, radix)?;
            self.bigint_from_digits(is_negative, magnitude.as_words()).map(Some)
        })
    }

    fn read_magnitude(&mut self, digits: &str, radix: u32) -> Js<UBig> {
        if digits.len() <= CONVERSION_CHUNK || radix.is_power_of_two() {
            return Ok(UBig::from_str_radix(digits, radix).unwrap_or_default());
        }
        let (high, low) = digits.split_at(digits.len() / 2);
        let (high_part, low_part) = (self.read_magnitude(high, radix)?, self.read_magnitude(low, radix)?);
        let scale = self.long_power(radix.into(), low.len())?;
        Ok(self.long_multiply(&high_part, &scale)? + low_part)
    }

    pub fn bigint_to_string(&mut self, big: BigInt, radix: u32) -> Js<JsString> {
        if let (Some(small), 10) = (to_small(big), radix) {
            return Ok(self.string(itoa::Buffer::new().format(small)));
        }
        self.reserve((bit_length(big) / u64::from(radix.ilog2())) as usize)?;
        let mut text = String::from(if big.is_negative() { "-" } else { "" });
        self.write_magnitude(&mut text, to_integer(big).unsigned_abs(), radix, 0)?;
        self.check_string_length(text.len() as u64)?;
        Ok(self.string_from_units(Units::Latin1(text.as_bytes())))
    }

    /// Appends the digits, with zeros before them to fill `width`.
    fn write_magnitude(&mut self, text: &mut String, magnitude: UBig, radix: u32, width: usize) -> Js<()> {
        let length = (magnitude.bit_len() as f64 / libm::log2(radix.into())) as usize;
        if length <= CONVERSION_CHUNK || radix.is_power_of_two() {
            let digits = magnitude.in_radix(radix as u8).to_string();
            text.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
            text.push_str(&digits);
            return Ok(());
        }
        let scale = self.long_power(radix.into(), length / 2)?;
        let (high, low) = self.long_divide(magnitude, &scale)?;
        self.write_magnitude(text, high, radix, width.saturating_sub(length / 2))?;
        self.write_magnitude(text, low, radix, length / 2)
    }

    /// The specification's ToBigInt.
    #[inline]
    pub fn to_bigint(&mut self, value: Value) -> Js<BigInt> {
        value.cast().map_or_else(|| self.other_to_bigint(value), Ok)
    }

    fn other_to_bigint(&mut self, value: Value) -> Js<BigInt> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        if let Some(big) = primitive.cast() {
            return Ok(big);
        }
        if let Some(boolean) = primitive.as_boolean() {
            return Ok(self.bigint_from_u64(boolean.into()));
        }
        let Some(string) = primitive.cast::<JsString>() else {
            let text = self.describe(primitive);
            return self.type_error(format!("Cannot convert {text} to a BigInt"));
        };
        let flat = self.flatten(string);
        match self.bigint_parse(flat.units())? {
            Some(big) => Ok(big),
            None => self.syntax_error(format_args!("Cannot convert {string} to a BigInt")),
        }
    }
}
