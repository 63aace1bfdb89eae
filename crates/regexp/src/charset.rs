//! Sets of characters.
//!
//! A set's ranges are sorted, and neither overlap nor touch, so equal sets compare equal.

use crate::text::LAST_CODE_POINT;
use smallvec::SmallVec;

/// The first and the last character of a range.
pub(crate) type CharRange = (u32, u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CharSet(SmallVec<[CharRange; 2]>);

impl FromIterator<CharRange> for CharSet {
    fn from_iter<I: IntoIterator<Item = CharRange>>(ranges: I) -> Self {
        let mut ranges: SmallVec<[CharRange; 2]> = ranges.into_iter().collect();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        CharSet(ranges)
    }
}

impl CharSet {
    pub fn range(first: u32, last: u32) -> Self {
        CharSet(SmallVec::from_slice(&[(first, last)]))
    }

    pub fn single(character: u32) -> Self {
        Self::range(character, character)
    }

    pub fn digits() -> Self {
        Self::range(0x30, 0x39)
    }

    pub fn word() -> Self {
        Self::from_iter([(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub fn line_terminators() -> Self {
        Self::from_iter([(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub fn white_space() -> Self {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|space| (space, space));
        singles.into_iter().chain([(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)]).collect()
    }

    pub fn ranges(&self) -> &[CharRange] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last(&self) -> Option<u32> {
        self.0.last().map(|range| range.1)
    }

    pub fn as_single(&self) -> Option<u32> {
        match *self.0 {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    /// `(value, mask)` such that the members are just those with `character | mask == value`, as for `[aA]`.
    pub fn as_masked(&self) -> Option<(u32, u32)> {
        let (low, high) = match *self.0 {
            [(low, high)] if high - low <= 1 => (low, high),
            [(low, low_end), (high, high_end)] if low == low_end && high == high_end => (low, high),
            _ => return None,
        };
        ((low ^ high).count_ones() <= 1).then_some((high, low ^ high))
    }

    pub fn contains(&self, character: u32) -> bool {
        self.overlaps(character, character)
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 < first)).is_some_and(|range| range.0 <= last)
    }

    /// The members from `first` to `last`.
    pub fn within(&self, first: u32, last: u32) -> Self {
        let clipped = self.0.iter().map(|range| (range.0.max(first), range.1.min(last)));
        CharSet(clipped.filter(|range| range.0 <= range.1).collect())
    }

    pub fn complement(&self) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.1 + 1));
        let ends = self.0.iter().map(|range| range.0).chain([LAST_CODE_POINT + 1]);
        CharSet(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)).collect())
    }

    pub fn complement_if(self, negated: bool) -> Self {
        if negated { self.complement() } else { self }
    }

    pub fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).copied().collect()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }
}
