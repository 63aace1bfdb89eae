//! Finding where a string's text stops being the same in JSON and in memory.

use cutaway_layout::Units;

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

    #[inline]
    fn plain_length(text: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 255;
        // Sets the top bit of the first byte below `bound`, and perhaps of later ones.
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES * 0x80);
        let (words, rest) = text.as_chunks::<8>();
        for (index, word) in words.iter().map(|&bytes| u64::from_le_bytes(bytes)).enumerate() {
            let stops = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
            if stops != 0 {
                return index * 8 + stops.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + rest.iter().take_while(|&&byte| is_plain(byte.into())).count()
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
