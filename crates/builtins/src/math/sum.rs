//! A sum of doubles that is rounded only once, at the end.

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const DIGIT_BITS: u32 = 32;
const DIGIT_MASK: i128 = (1 << DIGIT_BITS) - 1;
/// Every double is a whole multiple of two to this power.
const LEAST_EXPONENT: i32 = -1074;
/// Enough for the 2098 bits that doubles span, and for the carries of 2^53 of them.
const DIGIT_COUNT: usize = 69;

pub(super) struct ExactSum {
    /// The finite terms, in units of the least double, lowest digit first. Carries wait in the spare bits.
    digits: [i128; DIGIT_COUNT],
    /// The terms that are not finite. It is -0 for as long as all terms are.
    special: f64,
}

impl ExactSum {
    pub fn new() -> ExactSum {
        ExactSum { digits: [0; DIGIT_COUNT], special: -0.0 }
    }

    pub fn add(&mut self, term: f64) {
        if term == 0.0 || !term.is_finite() {
            self.special += term;
            return;
        }
        // This turns -0 into zero.
        self.special += 0.0;
        let bits = term.abs().to_bits();
        let shift = (bits >> FRACTION_BITS).saturating_sub(1);
        let significand = i128::from(bits - (shift << FRACTION_BITS)) * term.signum() as i128;
        let (index, aligned) = (shift as usize / DIGIT_BITS as usize, significand << (shift as u32 % DIGIT_BITS));
        self.digits[index] += aligned & DIGIT_MASK;
        self.digits[index + 1] += aligned >> DIGIT_BITS;
    }

    pub fn round(self) -> f64 {
        if !self.special.is_finite() {
            return self.special;
        }
        let magnitude = carried(self.digits).map(to_double);
        let negative = || carried(self.digits.map(|digit| -digit)).map(|digits| -to_double(digits));
        magnitude.or_else(negative).filter(|&sum| sum != 0.0).unwrap_or(self.special)
    }
}

/// The same number with every carry made, unless it is negative.
fn carried(digits: [i128; DIGIT_COUNT]) -> Option<[u32; DIGIT_COUNT]> {
    let mut carry = 0;
    let digits = digits.map(|digit| {
        let total = digit + carry;
        carry = total >> DIGIT_BITS;
        total as u32
    });
    (carry == 0).then_some(digits)
}

fn to_double(digits: [u32; DIGIT_COUNT]) -> f64 {
    let top = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0);
    // Three digits hold more bits than a double, so the rest can only break a tie.
    let (low, high) = digits[..=top].split_at(top.saturating_sub(2));
    let leading = high.iter().rfold(0, |number, &digit| number << DIGIT_BITS | u128::from(digit));
    let has_rest = low.iter().any(|&digit| digit != 0);
    libm::scalbn((leading | u128::from(has_rest)) as f64, low.len() as i32 * DIGIT_BITS as i32 + LEAST_EXPONENT)
}
