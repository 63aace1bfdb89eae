//! Numbers as the bits of a typed array's elements.

use cutaway_layout::{ElementsKind, Value};

use crate::{Js, Vm, bigint, to_int32};

const HALF_INFINITY: u16 = 0x7c00;
/// The least number that rounds to a half-precision infinity.
const HALF_OVERFLOW: f64 = 65520.0;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Rounds once, where going through single precision would round twice.
fn to_half(number: f64) -> u16 {
    let (sign, magnitude) = (u16::from(number.is_sign_negative()) << 15, number.abs());
    if number.is_nan() || magnitude >= HALF_OVERFLOW {
        return if number.is_nan() { HALF_INFINITY | 0x200 } else { sign | HALF_INFINITY };
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    let significand = (magnitude * power_of_two(10 - exponent)).round_ties_even() as u16;
    sign | ((((exponent + 14) as u16) << 10) + significand)
}

fn from_half(bits: u16) -> f64 {
    let magnitude = match (i32::from(bits >> 10 & 31), f64::from(bits & 1023)) {
        (31, 0.0) => f64::INFINITY,
        (31, _) => return f64::NAN,
        (0, fraction) => fraction * power_of_two(-24),
        (exponent, fraction) => (1024.0 + fraction) * power_of_two(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

#[inline]
pub fn holds_bigints(kind: ElementsKind) -> bool {
    kind >= ElementsKind::BigInt64
}

#[inline]
pub fn holds_floats(kind: ElementsKind) -> bool {
    (ElementsKind::Float16..=ElementsKind::Float64).contains(&kind)
}

/// For a kind that holds numbers. Bits beyond the element's width mean nothing.
#[inline(always)]
pub fn encode(kind: ElementsKind, number: f64) -> u64 {
    match kind {
        ElementsKind::Float64 => number.to_bits(),
        ElementsKind::Float32 => (number as f32).to_bits().into(),
        ElementsKind::Float16 => to_half(number).into(),
        ElementsKind::Uint8Clamped => (number.round_ties_even() as u8).into(),
        _ => to_int32(number) as u64,
    }
}

/// For a kind that holds numbers.
#[inline(always)]
pub fn decode(kind: ElementsKind, bits: u64) -> f64 {
    match kind {
        ElementsKind::Int8 => (bits as i8).into(),
        ElementsKind::Uint8 | ElementsKind::Uint8Clamped => (bits as u8).into(),
        ElementsKind::Int16 => (bits as i16).into(),
        ElementsKind::Uint16 => (bits as u16).into(),
        ElementsKind::Int32 => (bits as i32).into(),
        ElementsKind::Uint32 => (bits as u32).into(),
        ElementsKind::Float16 => from_half(bits as u16),
        ElementsKind::Float32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

impl Vm {
    /// ToBigInt or ToNumber, then [`encode`].
    #[inline]
    pub fn to_element_bits(&mut self, kind: ElementsKind, value: Value) -> Js<u64> {
        if holds_bigints(kind) {
            return self.to_bigint(value).map(bigint::low_bits);
        }
        self.to_number(value).map(|number| encode(kind, number))
    }

    #[inline]
    pub fn element_from_bits(&mut self, kind: ElementsKind, bits: u64) -> Value {
        match kind {
            ElementsKind::BigInt64 => self.bigint_from_i64(bits as i64).value(),
            ElementsKind::BigUint64 => self.bigint_from_u64(bits).value(),
            _ => self.number(decode(kind, bits)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=u16::MAX).filter(|&bits| !from_half(bits).is_nan()) {
            assert_eq!(to_half(from_half(bits)), bits);
        }
    }

    #[test]
    fn halves_round_once_and_ties_go_to_even() {
        let tie = 1.0 + power_of_two(-11);
        assert_eq!([tie, tie.next_up()].map(to_half), [0x3c00, 0x3c01]);
        assert_eq!([HALF_OVERFLOW.next_down(), HALF_OVERFLOW].map(to_half), [0x7bff, HALF_INFINITY]);
    }
}
