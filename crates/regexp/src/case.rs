//! Which characters are the same but for case.
//!
//! The tables are built on first use, and never for patterns that are all ASCII.

use crate::{Flags, charset::CharSet};
use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};
use std::sync::LazyLock;

const LONG_S: u32 = 0x17F;
const KELVIN_SIGN: u32 = 0x212A;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folding {
    /// Case matters.
    Exact,
    /// `i` alone compares upper case.
    Legacy,
    /// `i` with `u` or `v` uses simple case folding.
    Unicode,
}

impl Folding {
    pub fn of(flags: Flags) -> Self {
        match (flags.contains(Flags::IGNORE_CASE), flags.is_unicode()) {
            (false, _) => Self::Exact,
            (true, false) => Self::Legacy,
            (true, true) => Self::Unicode,
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
    pub fn canonicalize(self, code: u32) -> u32 {
        let Some(character) = char::from_u32(code) else { return code };
        match self {
            Self::Exact => code,
            Self::Unicode => CaseMapper::new().simple_fold(character).into(),
            Self::Legacy => {
                let mut upper = character.to_uppercase();
                match (upper.next(), upper.next()) {
                    (Some(upper), None) if character.is_ascii() || !upper.is_ascii() => upper.into(),
                    _ => code,
                }
            }
        }
    }

    /// Adds every character that is the same as a member.
    pub fn close(self, set: CharSet) -> CharSet {
        static LEGACY: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Legacy.equal_pairs());
        static UNICODE: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Unicode.equal_pairs());
        let pairs = match self {
            Self::Exact => return set,
            _ if set.last() < Some(0x80) => return self.close_ascii(&set),
            Self::Legacy => &*LEGACY,
            Self::Unicode => &*UNICODE,
        };
        let partners = set.ranges().iter().flat_map(|&(first, last)| {
            let from_first = &pairs[pairs.partition_point(|pair| pair.0 < first)..];
            from_first.iter().take_while(move |pair| pair.0 <= last).map(|pair| pair.1)
        });
        let missing = partners.filter(|&partner| !set.contains(partner)).map(|partner| (partner, partner));
        set.ranges().iter().copied().chain(missing).collect()
    }

    fn close_ascii(self, set: &CharSet) -> CharSet {
        let letters = [set.within(0x41, 0x5A), set.within(0x61, 0x7A)];
        let swapped = letters.iter().flat_map(CharSet::ranges).map(|range| (range.0 ^ 0x20, range.1 ^ 0x20));
        let exotic = [(0x73, LONG_S), (0x6B, KELVIN_SIGN)]
            .into_iter()
            .filter(|&(lower, _)| self == Self::Unicode && (set.contains(lower) || set.contains(lower ^ 0x20)))
            .map(|(_, exotic)| (exotic, exotic));
        set.ranges().iter().copied().chain(swapped).chain(exotic).collect()
    }

    /// Every ordered pair of distinct characters that are the same, sorted.
    fn equal_pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut by_class: Vec<_> = cased.map(|code| (self.canonicalize(code), code)).collect();
        by_class.sort_unstable();
        let mut pairs = Vec::new();
        for class in by_class.chunk_by(|a, b| a.0 == b.0) {
            let all = class.iter().flat_map(|a| class.iter().map(|b| (a.1, b.1)));
            pairs.extend(all.filter(|(a, b)| a != b));
        }
        pairs.sort_unstable();
        pairs
    }
}
