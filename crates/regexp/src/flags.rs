//! The letters after a pattern.

use std::fmt::{self, Write};

bitflags::bitflags! {
    /// A regular expression's flags. The bits are in the order of the letters `dgimsuvy`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

const LETTERS: &[u8; 8] = b"dgimsuvy";

impl Flags {
    /// Reads bytes, code units or characters. Refuses an unknown or repeated letter, and `u` with `v`.
    pub fn parse(letters: impl IntoIterator<Item = impl Into<u32>>) -> Option<Flags> {
        let mut flags = Flags::empty();
        for letter in letters {
            let flag = Flags::from_letter(letter.into()).filter(|&flag| !flags.contains(flag))?;
            flags |= flag;
        }
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    pub(crate) fn from_letter(letter: u32) -> Option<Flags> {
        LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Flags::from_bits_retain(1 << bit))
    }

    /// Whether text is read as code points: `u` or `v`.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|flag| out.write_char(LETTERS[flag.bits().trailing_zeros() as usize].into()))
    }
}
