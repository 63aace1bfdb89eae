//! Strings and symbols.
//!
//! The only empty string is [`Value::EMPTY_STRING`]. A string's characters never change. Interned strings and symbols
//! never move, so their words serve as their hashes in property tables.

use crate::{HeapObject, Kind, Value, bytes, cage, heap_objects};

heap_objects! {
    /// Any string. A sequential, thin or interned one has its characters as its tail.
    pub struct JsString: HeapObject = Latin1 ..= InternedUtf16 {
        count: i32,
        /// Zero, or the hash above its flags. A thin string has its interned copy here instead.
        hash_field: u32,
    }

    /// The concatenation of two strings. Flattening turns it into a slice.
    pub struct Rope: JsString = RopeLatin1 ..= RopeUtf16 { left: JsString, right: JsString }

    /// Part of a string that has its characters as its tail.
    pub struct Slice: JsString = SliceLatin1 ..= SliceUtf16 { parent: JsString, start: i32 }

    /// A property's name: an interned string or a symbol.
    pub struct Name: HeapObject = InternedLatin1 ..= Symbol {}

    pub struct Symbol: Name = Symbol { description: Value, flags: i32 }
}

impl Symbol {
    /// A private name, or a key of the engine's own. No program can list it or hold it as a value.
    pub const PRIVATE: i32 = 1;
    /// Made by `Symbol.for`.
    pub const REGISTERED: i32 = 2;
}

impl Name {
    #[inline]
    pub fn is_private(self) -> bool {
        self.cast::<Symbol>().is_some_and(|symbol| symbol.flags() & Symbol::PRIVATE != 0)
    }

    #[inline]
    pub fn as_string(self) -> Option<JsString> {
        self.cast()
    }
}

/// A string's characters.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates `$body` with `$slice` bound to the characters in either encoding.
#[macro_export]
macro_rules! with_units {
    ($units:expr, $slice:ident => $body:expr) => {
        match $units {
            $crate::Units::Latin1($slice) => $body,
            $crate::Units::Utf16($slice) => $body,
        }
    };
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, units => units.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Units::Latin1(units) => units[index].into(),
            Units::Utf16(units) => units[index],
        }
    }

    #[inline(always)]
    pub fn slice(self, range: std::ops::Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => bytes::position(units, |unit| unit > 255).is_none(),
        }
    }

    /// Orders by code units.
    #[inline(always)]
    pub fn compare(self, other: Units) -> std::cmp::Ordering {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => bytes::compare(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialEq for Units<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => bytes::equal(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (a, b) => a.len() == b.len() && a.iter().eq(b.iter()),
        }
    }
}

/// Lone surrogates become U+FFFD.
impl std::fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Units::Latin1(bytes) if bytes.is_ascii() => f.write_str(str::from_utf8(bytes).unwrap_or_default()),
            _ => char::decode_utf16(self.iter())
                .try_for_each(|next| std::fmt::Write::write_char(f, next.unwrap_or(char::REPLACEMENT_CHARACTER))),
        }
    }
}

/// A string's characters in one piece. While this is on the stack it pins them, so they may be used across allocations.
pub struct Flat {
    owner: JsString,
    start: u32,
    length: u32,
}

impl Flat {
    #[inline(always)]
    pub fn units(&self) -> Units<'_> {
        let (characters, length) = (self.owner.offset() + JsString::SIZE, self.length as usize);
        // SAFETY: the range lies in the owner's tail, which never changes, and `drop` keeps the owner pinned.
        unsafe {
            if self.owner.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(cage::pointer(characters + self.start * 2), length))
            } else {
                Units::Latin1(std::slice::from_raw_parts(cage::pointer(characters + self.start), length))
            }
        }
    }

    /// The string whose tail holds the characters, and where they start in it.
    #[inline]
    pub fn source(&self) -> (JsString, u32) {
        (self.owner, self.start)
    }
}

impl Drop for Flat {
    #[inline(always)]
    fn drop(&mut self) {
        cage::keep_alive(self.owner.value());
    }
}

impl JsString {
    pub const EMPTY: JsString = JsString::unchecked(Value::EMPTY_STRING);
    pub const MAX_LENGTH: u32 = (1 << 29) - 24;
    /// Shorter concatenations and substrings are copied.
    pub const MIN_INDIRECT_LENGTH: u32 = 13;

    /// Bits of a string's shape word.
    pub const WIDE_BIT: u32 = crate::statics::SHAPE_STRIDE;
    pub const INDIRECT_BIT: u32 = crate::statics::SHAPE_STRIDE * 4;
    pub const INTERNED_BIT: u32 = crate::statics::SHAPE_STRIDE * 8;

    /// Bits of the hash field. The lowest is clear, so that the field reads as a Smi.
    pub const HAS_HASH: u32 = 2;
    /// The string starts as a number does, so it may be an array index or a typed array's numeric key.
    pub const MAY_BE_NUMERIC: u32 = 4;
    pub const HASH_SHIFT: u32 = 3;

    #[inline(always)]
    pub fn length(self) -> u32 {
        self.count() as u32
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.shape().word() & Self::WIDE_BIT != 0
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.shape().word() & Self::INTERNED_BIT != 0
    }

    #[inline(always)]
    pub fn is_thin(self) -> bool {
        self.shape().is_between(Kind::ThinLatin1, Kind::ThinUtf16)
    }

    /// The interned string equal to this one, if it is known without a search.
    #[inline]
    pub fn known_name(self) -> Option<Name> {
        if self.is_interned() {
            return Some(Name::unchecked(self.value()));
        }
        if self.is_thin() {
            return Some(Name::unchecked(self.slot(Self::HASH_FIELD)));
        }
        let parent = self.cast::<Slice>()?.parent();
        (parent.is_interned() && parent.length() == self.length()).then(|| Name::unchecked(parent.value()))
    }

    /// `None` for a rope.
    #[inline(always)]
    pub fn as_flat(self) -> Option<Flat> {
        if self.shape().word() & Self::INDIRECT_BIT == 0 {
            return Some(Flat { owner: self, start: 0, length: self.length() });
        }
        let slice = self.cast::<Slice>()?;
        Some(Flat { owner: slice.parent(), start: slice.start() as u32, length: self.length() })
    }

    /// Gives `visit` each flat piece in order, without changing a rope. `visit` must not allocate in the heap.
    pub fn for_each_piece(self, mut visit: impl FnMut(Units)) {
        let (mut pending, mut next) = (Vec::<u32>::new(), self);
        loop {
            match next.as_flat() {
                Some(flat) => visit(flat.units()),
                None => {
                    let rope = Rope::unchecked(next.value());
                    pending.push(rope.right().word());
                    next = rope.left();
                    continue;
                }
            }
            let Some(word) = pending.pop() else { return };
            next = JsString::unchecked(Value::from_word(word));
        }
    }

    /// Fills a new Latin-1 string with what `change` makes of each of as many bytes.
    #[inline(always)]
    pub fn initialize_mapped(self, source: &[u8], change: impl Fn(&u8) -> u8) {
        assert!(!self.is_wide() && source.len() == self.length() as usize);
        // SAFETY: the tail has this length, as just checked, and nothing has read it yet.
        let own = unsafe { std::slice::from_raw_parts_mut(cage::pointer(self.offset() + Self::SIZE), source.len()) };
        own.iter_mut().zip(source).for_each(|(to, from)| *to = change(from));
    }

    /// Writes characters into a new sequential string. They fit its encoding.
    #[inline(always)]
    pub fn initialize(self, at: u32, units: Units) {
        assert!(at as usize + units.len() <= self.length() as usize);
        let (characters, count) = (self.offset() + Self::SIZE, units.len());
        // SAFETY: the range lies in the tail, as just checked, and nothing has read it yet.
        unsafe {
            let narrow = || std::slice::from_raw_parts_mut(cage::pointer::<u8>(characters + at), count);
            let wide = || std::slice::from_raw_parts_mut(cage::pointer::<u16>(characters + at * 2), count);
            match (units, self.is_wide()) {
                (Units::Latin1(units), false) => bytes::copy(narrow(), units),
                (Units::Utf16(units), true) => wide().copy_from_slice(units),
                (Units::Latin1(units), true) => wide().iter_mut().zip(units).for_each(|(to, &from)| *to = from.into()),
                (Units::Utf16(units), false) => narrow().iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8),
            }
        }
    }
}

impl std::fmt::Display for JsString {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(flat) = self.as_flat() {
            return flat.units().fmt(f);
        }
        let mut all = Vec::with_capacity(self.length() as usize);
        self.for_each_piece(|units| all.extend(units.iter()));
        Units::Utf16(&all).fmt(f)
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Some(symbol) = self.cast::<Symbol>() else { return JsString::unchecked(self.value()).fmt(f) };
        let description = symbol.description().cast().unwrap_or(JsString::EMPTY);
        if self.is_private() { description.fmt(f) } else { write!(f, "Symbol({description})") }
    }
}
