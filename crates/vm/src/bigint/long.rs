//! Products, quotients and powers of magnitudes, in steps that are short enough to poll between.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem};

use crate::{Js, Vm};

/// The longest factor or quotient of one step.
const STEP_BITS: usize = 1 << 23;

impl Vm {
    pub(super) fn long_multiply(&mut self, a: &UBig, b: &UBig) -> Js<UBig> {
        let (long, short) = if a.bit_len() < b.bit_len() { (b, a) } else { (a, b) };
        self.poll()?;
        if long.bit_len() <= STEP_BITS {
            return Ok(a * b);
        }
        let half = long.bit_len() / 2;
        let (low, high) = long.clone().split_bits(half);
        if short.bit_len() <= half {
            return Ok((self.long_multiply(&high, short)? << half) + self.long_multiply(&low, short)?);
        }
        // Karatsuba's three products, since four would make the time quadratic.
        let (short_low, short_high) = short.clone().split_bits(half);
        let (lows, highs) = (self.long_multiply(&low, &short_low)?, self.long_multiply(&high, &short_high)?);
        let middle = self.long_multiply(&(low + high), &(short_low + short_high))? - &lows - &highs;
        Ok((((highs << half) + middle) << half) + lows)
    }

    /// The quotient and the remainder. The divisor is not zero.
    pub(super) fn long_divide(&mut self, dividend: UBig, divisor: &UBig) -> Js<(UBig, UBig)> {
        self.poll()?;
        let quotient_bits = dividend.bit_len().saturating_sub(divisor.bit_len());
        if quotient_bits > STEP_BITS {
            let half = quotient_bits / 2;
            let (low, high) = dividend.split_bits(half);
            let (upper, carried) = self.long_divide(high, divisor)?;
            let (lower, remainder) = self.long_divide((carried << half) | low, divisor)?;
            return Ok(((upper << half) | lower, remainder));
        }
        let ignored = divisor.bit_len().saturating_sub(STEP_BITS + 64);
        if ignored == 0 {
            return Ok(dividend.div_rem(divisor));
        }
        // The divisor's top is longer than the quotient, so this is right or one too large.
        let estimate = (&dividend >> ignored) / (divisor >> ignored);
        let product = self.long_multiply(&estimate, divisor)?;
        Ok(if product > dividend {
            (estimate - 1u8, dividend + divisor - product)
        } else {
            (estimate, dividend - product)
        })
    }

    pub(super) fn long_power(&mut self, base: UBig, exponent: usize) -> Js<UBig> {
        let twos = base.trailing_zeros().unwrap_or(0);
        let (odd, mut power) = (base >> twos, UBig::ONE);
        for bit in (0..exponent.bit_len()).rev() {
            power = self.long_multiply(&power, &power)?;
            if exponent.bit(bit) {
                power = self.long_multiply(&power, &odd)?;
            }
        }
        Ok(power << (twos * exponent))
    }
}
