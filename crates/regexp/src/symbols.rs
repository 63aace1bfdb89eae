//! A cheap stand-in for "what may come next in the subject".
//!
//! There is a symbol for each Latin-1 unit, one for all wider units, and one for the end of the subject.

use crate::charset::CharSet;
use std::{
    array,
    ops::{BitAnd, BitOr, Sub},
};

pub(crate) const WIDE: u32 = 256;
pub(crate) const END: u32 = 257;

/// A bit for each symbol. The last word holds just [`WIDE`] and [`END`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Symbols([u64; 5]);

impl Symbols {
    pub const NONE: Self = Symbols([0; 5]);
    pub const ALL: Self = Symbols([!0, !0, !0, !0, 0b11]);
    pub const END: Self = Symbols([0, 0, 0, 0, 0b10]);

    /// The symbols with which a member of `set` may start.
    pub fn of(set: &CharSet) -> Self {
        let mut symbols = Self::NONE;
        for &(first, last) in set.ranges() {
            let (first, last) = (first.min(WIDE), last.min(WIDE));
            for word in first / 64..=last / 64 {
                let (low, high) = (first.saturating_sub(word * 64), (last - word * 64).min(63));
                symbols.0[word as usize] |= (!0 << low) & (!0 >> (63 - high));
            }
            if last == WIDE {
                break;
            }
        }
        symbols
    }

    pub fn contains(&self, symbol: u32) -> bool {
        self.0[symbol as usize / 64] >> (symbol % 64) & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().zip((0..).step_by(64)).flat_map(|(mut word, base)| {
            std::iter::from_fn(move || {
                let bit = word.trailing_zeros();
                word &= word.checked_sub(1)?;
                Some(base + bit)
            })
        })
    }

    /// The code units that these symbols stand for.
    pub fn units(self) -> CharSet {
        let members = self - Self::END;
        // A range starts or ends wherever a bit differs from the one before it.
        let carry = |word: usize| word.checked_sub(1).map_or(0, |lower| members.0[lower] >> 63);
        let mut changes = Symbols(array::from_fn(|word| members.0[word] ^ (members.0[word] << 1 | carry(word)))).iter();
        let range = |first, after| (first, if after == END { 0xFFFF } else { after - 1 });
        std::iter::from_fn(|| Some(range(changes.next()?, changes.next()?))).collect()
    }
}

impl BitOr for Symbols {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Symbols(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Symbols {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Symbols(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Symbols {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Symbols(array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
