//! Runs of bytes, most of which are so short that a call, or a loop whose end is mispredicted, costs more than the work.

use std::cmp::Ordering;

/// A word whose every byte is one.
const ONES: u64 = u64::MAX / 255;
const LONG: usize = 2048;

#[inline(always)]
fn chunk_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the caller knows the length")
}

/// The first eight bytes, lowest first, and zeros for any that are missing.
#[inline(always)]
pub fn first_word(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    let quarter = |at: usize| u64::from(u32::from_le_bytes(chunk_at(bytes, at))) << (at * 8);
    let single = |at: usize| u64::from(bytes[at]) << (at * 8);
    match length {
        4.. => quarter(0) | quarter(length.min(8) - 4),
        1.. => single(0) | single(length / 2) | single(length - 1),
        0 => 0,
    }
}

/// Sets the top bit of the first byte below `bound`, and perhaps of later ones. `bound` is at most 128.
#[inline(always)]
pub fn mark_below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES * 0x80)
}

/// Sets the top bit of the first byte that is `wanted`, and perhaps of later ones.
#[inline(always)]
pub fn mark_equal(word: u64, wanted: u8) -> u64 {
    mark_below(word ^ (ONES * u64::from(wanted)), 1)
}

/// The index of the first marked byte, or eight.
#[inline(always)]
pub fn first_marked(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

/// The two are of one length.
#[inline(always)]
pub fn copy(to: &mut [u8], from: &[u8]) {
    let length = from.len();
    let to = &mut to[..length];
    match length {
        LONG.. => copy_long(to, from),
        17.. => to.copy_from_slice(from),
        4.. => {
            let (last, inset) = (length - 4, length / 8 * 4);
            for at in [0, inset, last - inset, last] {
                to[at..at + 4].copy_from_slice(&from[at..at + 4]);
            }
        }
        1.. => {
            for at in [0, length / 2, length - 1] {
                to[at] = from[at];
            }
        }
        0 => {}
    }
}

/// The C library would use one string instruction, which on some processors is many times slower when the two
/// addresses differ by just over a multiple of the page size, as those of large buffers and large strings do.
fn copy_long(to: &mut [u8], from: &[u8]) {
    to.chunks_mut(LONG).zip(from.chunks(LONG)).for_each(|(to, from)| to.copy_from_slice(from));
}

#[inline(always)]
pub fn equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && first_word(a) == first_word(b) && (a.len() <= 8 || a[8..] == b[8..])
}

#[inline(always)]
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    first_word(a).swap_bytes().cmp(&first_word(b).swap_bytes()).then_with(|| a.cmp(b))
}

/// The index of the first item that passes a simple test. Whole chunks are tested without an early exit, so that the
/// test is vectorized.
#[inline(always)]
pub fn position<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    let has_one = |chunk: &[T; 16]| chunk.iter().fold(false, |found, &item| found | test(item));
    let skipped = items.as_chunks().0.iter().take_while(|chunk| !has_one(chunk)).count() * 16;
    items[skipped..].iter().position(|&item| test(item)).map(|at| skipped + at)
}

/// The memory of 16-bit units.
pub fn of_units(units: &[u16]) -> &[u8] {
    // SAFETY: bytes need no alignment, and every value is one.
    unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_is_copied_and_compared_whole() {
        for length in 0..40 {
            let (from, mut to) = (Vec::from_iter(1..=length), vec![0; length.into()]);
            copy(&mut to, &from);
            assert!(to == from && equal(&to, &from));
            for at in 0..from.len() {
                let mut other = from.clone();
                other[at] = 0;
                assert!(!equal(&other, &from) && compare(&other, &from).is_lt());
                assert!(compare(&other[..at], &other[..=at]).is_lt());
            }
        }
    }
}
