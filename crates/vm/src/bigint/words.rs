//! Schoolbook arithmetic on integers of a few words, as cryptography uses, for which a library's allocations would cost
//! several times the work. A magnitude has its least word first, and no leading zero.

use std::cmp::Ordering;

use crate::Operator;

#[derive(Clone, Copy)]
pub(super) struct Signed<'a> {
    pub is_negative: bool,
    pub words: &'a [u64],
}

/// The words that [`binary`] needs for operands of up to this length.
pub(super) const fn scratch_length(longest: usize) -> usize {
    2 * longest + 2
}

#[inline]
pub(super) fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// `out` holds zeros. `None` if the operation throws, needs two's complement, or may not fit.
pub(super) fn binary<'a>(operator: Operator, a: Signed, b: Signed, out: &'a mut [u64]) -> Option<Signed<'a>> {
    let (signs_differ, is_unsigned) = (a.is_negative != b.is_negative, !a.is_negative && !b.is_negative);
    let count = || (b.words.len() <= 1).then(|| b.words.first().map_or(0, |&count| count as usize));
    let (is_negative, words): (bool, &[u64]) = match operator {
        Operator::Add => add(a, b, out),
        Operator::Sub => add(a, Signed { is_negative: !b.is_negative, ..b }, out),
        Operator::Mul => (signs_differ, multiply(a.words, b.words, out)),
        Operator::Div | Operator::Mod if b.words.is_empty() => return None,
        Operator::Div => (signs_differ, divide(a.words, b.words, out).0),
        Operator::Mod => (a.is_negative, divide(a.words, b.words, out).1),
        Operator::BitwiseAnd if is_unsigned => (false, combine(a.words, b.words, out, |a, b| a & b)),
        Operator::BitwiseOr if is_unsigned => (false, combine(a.words, b.words, out, |a, b| a | b)),
        Operator::BitwiseXor if is_unsigned => (false, combine(a.words, b.words, out, |a, b| a ^ b)),
        Operator::ShiftLeft if !b.is_negative => {
            let (skipped, bits) = (count()? / 64, count()? % 64);
            let out = out.get_mut(..=skipped + a.words.len())?;
            shift_left(a.words, bits as u32, &mut out[skipped..]);
            (a.is_negative, out)
        }
        Operator::ShiftRight if is_unsigned => {
            let kept = a.words.get(count()? / 64..).unwrap_or_default();
            let out = &mut out[..kept.len()];
            out.copy_from_slice(kept);
            shift_right(out, (count()? % 64) as u32);
            (false, out)
        }
        _ => return None,
    };
    Some(Signed { is_negative, words: &words[..words.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1)] })
}

#[inline]
fn word_at(words: &[u64], index: usize) -> u64 {
    words.get(index).copied().unwrap_or(0)
}

#[inline]
fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// Visits the words of both from the least up, and one more than the longer has.
#[inline]
fn combine<'a>(a: &[u64], b: &[u64], out: &'a mut [u64], mut step: impl FnMut(u64, u64) -> u64) -> &'a [u64] {
    let out = &mut out[..=a.len().max(b.len())];
    out.iter_mut().enumerate().for_each(|(index, word)| *word = step(word_at(a, index), word_at(b, index)));
    out
}

fn add<'a>(a: Signed, b: Signed, out: &'a mut [u64]) -> (bool, &'a [u64]) {
    let (larger, smaller) = if compare(a.words, b.words).is_lt() { (b, a) } else { (a, b) };
    let (subtracts, mut carry) = (a.is_negative != b.is_negative, false);
    let words = combine(larger.words, smaller.words, out, |a, b| {
        let word;
        (word, carry) = if subtracts { a.borrowing_sub(b, carry) } else { a.carrying_add(b, carry) };
        word
    });
    (larger.is_negative, words)
}

fn multiply<'a>(a: &[u64], b: &[u64], out: &'a mut [u64]) -> &'a [u64] {
    for (row, &factor) in a.iter().enumerate() {
        let mut carry = 0;
        for (sum, &word) in out[row..].iter_mut().zip(b) {
            (*sum, carry) = word.carrying_mul_add(factor, *sum, carry);
        }
        out[row + b.len()] = carry;
    }
    &out[..a.len() + b.len()]
}

/// Fills `out`, which may be a word longer. `bits` is below 64.
#[inline]
fn shift_left(words: &[u64], bits: u32, out: &mut [u64]) {
    let mut below = 0;
    for (index, shifted) in out.iter_mut().enumerate() {
        let word = word_at(words, index);
        (*shifted, below) = ((join(word, below) << (bits % 64) >> 64) as u64, word);
    }
}

/// `bits` is below 64.
#[inline]
fn shift_right(words: &mut [u64], bits: u32) {
    let mut above = 0;
    for word in words.iter_mut().rev() {
        (*word, above) = ((join(above, *word) >> (bits % 64)) as u64, *word);
    }
}

/// The quotient and the remainder, by Knuth's algorithm D. The divisor is not zero.
fn divide<'a>(dividend: &[u64], divisor: &[u64], out: &'a mut [u64]) -> (&'a [u64], &'a [u64]) {
    let length = divisor.len();
    if dividend.len() < length {
        out[..dividend.len()].copy_from_slice(dividend);
        return (&[], &out[..dividend.len()]);
    }
    let (rest, out) = out.split_at_mut(dividend.len() + 1);
    let (normal, quotient) = out[..=dividend.len()].split_at_mut(length);
    let bits = divisor[length - 1].leading_zeros();
    shift_left(dividend, bits, rest);
    shift_left(divisor, bits, normal);
    for (place, digit) in quotient.iter_mut().enumerate().rev() {
        *digit = take_multiple(&mut rest[place..=place + length], normal);
    }
    shift_right(&mut rest[..length], bits);
    (quotient, &rest[..length])
}

/// Subtracts the largest multiple of the divisor, whose top bit is set, and gives the factor, which fits a word.
/// `part` is a word longer than the divisor.
#[inline]
fn take_multiple(part: &mut [u64], divisor: &[u64]) -> u64 {
    let (top, lower) = part.split_last_mut().expect("the part is longer than the divisor");
    let (leading, next) = (divisor[divisor.len() - 1], lower[lower.len() - 1]);
    // This is at most two too large.
    let mut factor = if *top >= leading { u64::MAX } else { (join(*top, next) / u128::from(leading)) as u64 };
    let mut owed = 0;
    for (word, &divisor_word) in lower.iter_mut().zip(divisor) {
        let (low, high) = divisor_word.carrying_mul(factor, owed);
        let (difference, borrow) = word.overflowing_sub(low);
        (*word, owed) = (difference, high + u64::from(borrow));
    }
    *top = top.wrapping_sub(owed);
    while *top != 0 {
        let mut carry = false;
        for (word, &divisor_word) in lower.iter_mut().zip(divisor) {
            (*word, carry) = word.carrying_add(divisor_word, carry);
        }
        (*top, factor) = (top.wrapping_add(carry.into()), factor - 1);
    }
    factor
}

#[cfg(test)]
mod tests {
    use dashu_int::{IBig, Sign, UBig};

    use super::*;

    /// Every integer of up to three words that are apt to carry, borrow and mislead a quotient's estimate.
    fn awkward_integers() -> Vec<IBig> {
        const WORDS: [u64; 5] = [0, 1, 1 << 63, u64::MAX - 1, u64::MAX];
        let magnitudes = (0..125).map(|n| UBig::from_words(&[n % 5, n / 5 % 5, n / 25].map(|digit| WORDS[digit])));
        magnitudes.flat_map(|magnitude| [-IBig::from(magnitude.clone()), magnitude.into()]).collect()
    }

    fn apply(operator: Operator, a: &IBig, b: &IBig) -> Option<IBig> {
        let [a, b] =
            [a, b].map(IBig::as_sign_words).map(|(sign, words)| Signed { is_negative: sign == Sign::Negative, words });
        let mut scratch = [0; scratch_length(3)];
        let result = binary(operator, a, b, &mut scratch)?;
        assert_ne!(result.words.last(), Some(&0));
        Some(IBig::from_parts(result.is_negative.into(), UBig::from_words(result.words)))
    }

    #[test]
    fn results_are_those_of_the_library() {
        let integers = awkward_integers();
        for (a, b) in integers.iter().flat_map(|a| integers.iter().map(move |b| (a, b))) {
            assert_eq!(apply(Operator::Add, a, b), Some(a + b));
            assert_eq!(apply(Operator::Sub, a, b), Some(a - b));
            assert_eq!(apply(Operator::Mul, a, b), Some(a * b));
            assert_eq!(apply(Operator::Div, a, b), (!b.is_zero()).then(|| a / b));
            assert_eq!(apply(Operator::Mod, a, b), (!b.is_zero()).then(|| a % b));
            assert!(apply(Operator::BitwiseXor, a, b).is_none_or(|result| result == a ^ b));
        }
        for (a, count) in integers.iter().flat_map(|a| [0, 1, 63, 64, 65, 200].map(|count: usize| (a, count))) {
            assert_eq!(apply(Operator::ShiftLeft, a, &count.into()), Some(a << count));
            assert_eq!(apply(Operator::ShiftRight, a, &count.into()), (a.sign() == Sign::Positive).then(|| a >> count));
        }
    }
}
