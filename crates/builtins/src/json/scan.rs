//! Finding where a string's text stops being the same in JSON and in memory.

use cutaway_layout::{Units, bytes};

pub(super) const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Each character that has a short escape, and the letter of the escape.
pub(super) const SHORT_ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'\n', b'n'), (b'\t', b't'), (b'\r', b'r'), (8, b'b'), (12, b'f')];

/// A code unit of either encoding.
pub(super) trait Unit: Copy + Into<u16> {
    fn units(text: &[Self]) -> Units<'_>;

    /// How many units come before the first quote, backslash, control character or surrogate.
    fn plain_length(text: &[Self]) -> usize;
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
    bytes::position(text, |byte| (byte < 0x20) | (byte == b'"') | (byte == b'\\')).unwrap_or(text.len())
}

impl Unit for u16 {
    #[inline]
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }

    #[inline]
    fn plain_length(text: &[u16]) -> usize {
        let is_surrogate = |unit: u16| unit & 0xf800 == 0xd800;
        let is_special = |unit: u16| (unit < 0x20) | (unit == QUOTE) | (unit == BACKSLASH) | is_surrogate(unit);
        bytes::position(text, is_special).unwrap_or(text.len())
    }
}
