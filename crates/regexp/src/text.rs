//! Patterns and subjects in their two encodings.

/// A borrowed string. UTF-16 may hold lone surrogates.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> From<&'a [u8]> for Text<'a> {
    #[inline]
    fn from(units: &'a [u8]) -> Self {
        Text::Latin1(units)
    }
}

impl<'a> From<&'a [u16]> for Text<'a> {
    #[inline]
    fn from(units: &'a [u16]) -> Self {
        Text::Utf16(units)
    }
}

impl Text<'_> {
    pub(crate) fn to_utf16(self) -> Box<[u16]> {
        match self {
            Text::Latin1(units) => units.iter().map(|&unit| unit.into()).collect(),
            Text::Utf16(units) => units.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Latin1,
    Utf16,
}

impl Encoding {
    pub fn unit_bytes(self) -> u32 {
        self as u32 + 1
    }

    pub fn max_unit(self) -> u32 {
        (1 << (8 * self.unit_bytes())) - 1
    }
}

/// A code unit of either encoding.
pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const ENCODING: Encoding;

    fn find(units: &[Self], wanted: u32) -> Option<usize>;
}

impl Unit for u8 {
    const ENCODING: Encoding = Encoding::Latin1;

    fn find(units: &[u8], wanted: u32) -> Option<usize> {
        memchr::memchr(wanted as u8, units)
    }
}

impl Unit for u16 {
    const ENCODING: Encoding = Encoding::Utf16;

    fn find(units: &[u16], wanted: u32) -> Option<usize> {
        units.iter().position(|&unit| u32::from(unit) == wanted)
    }
}

pub(crate) const FIRST_LEAD: u32 = 0xD800;
pub(crate) const FIRST_TRAIL: u32 = 0xDC00;
pub(crate) const LAST_TRAIL: u32 = 0xDFFF;
pub(crate) const FIRST_ASTRAL: u32 = 0x10000;
pub(crate) const LAST_CODE_POINT: u32 = 0x10FFFF;

/// The code point of two units, if they are a surrogate pair.
pub(crate) fn join_pair(lead: u32, trail: u32) -> Option<u32> {
    ((FIRST_LEAD..FIRST_TRAIL).contains(&lead) && (FIRST_TRAIL..=LAST_TRAIL).contains(&trail))
        .then(|| FIRST_ASTRAL + ((lead - FIRST_LEAD) << 10) + (trail - FIRST_TRAIL))
}

pub(crate) fn split_pair(astral: u32) -> [u32; 2] {
    [FIRST_LEAD + ((astral - FIRST_ASTRAL) >> 10), FIRST_TRAIL + (astral & 0x3FF)]
}

fn pair_at<U: Unit>(units: &[U], index: usize) -> Option<u32> {
    join_pair((*units.get(index)?).into(), (*units.get(index + 1)?).into())
}

pub(crate) fn is_inside_pair<U: Unit>(units: &[U], index: usize) -> bool {
    index > 0 && pair_at(units, index - 1).is_some()
}

/// The character that starts at `index`, and the index after it.
pub(crate) fn read_forward<U: Unit>(units: &[U], index: usize, unicode: bool) -> Option<(u32, usize)> {
    match pair_at(units, index) {
        Some(astral) if unicode => Some((astral, index + 2)),
        _ => Some(((*units.get(index)?).into(), index + 1)),
    }
}

/// The code point that ends at `index`, and the index where it starts.
pub(crate) fn read_backward<U: Unit>(units: &[U], index: usize) -> Option<(u32, usize)> {
    let last = index.checked_sub(1)?;
    let start = last - usize::from(is_inside_pair(units, last));
    Some((read_forward(&units[..index], start, true)?.0, start))
}
