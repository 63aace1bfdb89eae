//! Finding where a string's text stops being the same in JSON and in memory.

use cutaway_layout::{Units, bytes};

/// Each character that has a short escape, and the letter of the escape.
pub(super) const SHORT_ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'\n', b'n'), (b'\t', b't'), (b'\r', b'r'), (8, b'b'), (12, b'f')];

/// A code unit of either encoding.
pub(super) trait Unit: Copy + Into<u16> {
    fn units(text: &[Self]) -> Units<'_>;

    /// How many units come before the first quote, backslash, control character or surrogate.
    fn plain_length(text: &[Self]) -> usize;
}

#[inline]
fn is_plain(unit: u16) -> bool {
    !matches!(unit, 0..0x20 | 0x22 | 0x5c | 0xd800..=0xdfff)
}

impl Unit for u8 {
    #[inline]
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }

    #[inline(always)]
    fn plain_length(text: &[u8]) -> usize {
        match plain_in_word(text) {
            8 => match plain_in_word(&text[8..]) {
                8 => 16 + long_plain_length(&text[16..]),
                length => 8 + length,
            },
            length => length,
        }
    }
}

/// Counts up to eight. What is past the end reads as a control character.
#[inline(always)]
fn plain_in_word(text: &[u8]) -> usize {
    let word = bytes::first_word(text);
    bytes::first_marked(bytes::mark_below(word, 0x20) | bytes::mark_equal(word, b'"') | bytes::mark_equal(word, b'\\'))
}

fn long_plain_length(text: &[u8]) -> usize {
    // Whole chunks are tested without an early exit, so that the test is vectorized.
    let is_special = |byte: u8| (byte < 0x20) | (byte == b'"') | (byte == b'\\');
    let is_plain = |chunk: &&[u8; 32]| !chunk.iter().fold(false, |found, &byte| found | is_special(byte));
    let mut length = text.as_chunks().0.iter().take_while(is_plain).count() * 32;
    loop {
        match plain_in_word(&text[length..]) {
            8 => length += 8,
            rest => return length + rest,
        }
    }
}

impl Unit for u16 {
    #[inline]
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }

    #[inline]
    fn plain_length(text: &[u16]) -> usize {
        text.iter().take_while(|&&unit| is_plain(unit)).count()
    }
}
