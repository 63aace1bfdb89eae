//! Making, joining, cutting and flattening strings.

mod intern;

use std::cmp::Ordering;

use cutaway_layout::*;
pub(crate) use intern::Interner;
use smallvec::SmallVec;

use crate::{Js, Vm};

/// In the hash field of a flattened rope's buffer, which no program holds: the rest is how much of it is in use.
const HAS_ROOM: u32 = 1;
/// A shorter string is cheap to copy again.
const MIN_APPENDED_LENGTH: u32 = 256;

pub(crate) fn with_str_units<T>(text: &str, use_units: impl FnOnce(Units) -> T) -> T {
    if text.is_ascii() {
        return use_units(Units::Latin1(text.as_bytes()));
    }
    let mut units = vec![0; text.len()];
    let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
    use_units(Units::Utf16(&units[..length]))
}

#[inline]
fn become_slice(string: JsString, parent: JsString, start: u32) {
    string.set_shape(Shape::of(if parent.is_wide() { Kind::SliceUtf16 } else { Kind::SliceLatin1 }));
    let slice = Slice::unchecked(string.value());
    slice.set_parent(parent);
    slice.set_start(start as i32);
}

/// Writes the characters of any string into a new one from `at` on, and gives their number.
#[inline(always)]
pub fn write_string(buffer: JsString, at: u32, string: JsString) -> u32 {
    match string.as_flat() {
        Some(flat) => buffer.initialize(at, flat.units()),
        None => write_rope(buffer, at, string, 0),
    }
    string.length()
}

/// Writes the characters of `string` from `skip` on into `buffer`, where the string starts at `base`.
fn write_rope(buffer: JsString, base: u32, string: JsString, skip: u32) {
    // Going right first keeps the list short for ropes built by appending. Nothing allocates, so words stay valid.
    let mut pending = SmallVec::<[u32; 32]>::new();
    let (mut next, mut end) = (string, string.length());
    while end > skip {
        let rope = Rope::unchecked(next.value());
        let (piece, rest) = if next.is::<Rope>() { (rope.right(), Some(rope.left())) } else { (next, None) };
        let Some(flat) = piece.as_flat() else {
            pending.push(rope.left().word());
            next = piece;
            continue;
        };
        end -= piece.length();
        buffer.initialize(base + end, flat.units());
        let Some(rest) = rest.or_else(|| pending.pop().map(|word| JsString::unchecked(Value::from_word(word)))) else {
            return;
        };
        next = rest;
    }
}

impl Vm {
    /// A sequential string to fill with `initialize`. `length` is from 1 to the maximum.
    #[inline(always)]
    pub fn allocate_string(&mut self, length: u32, is_wide: bool) -> JsString {
        debug_assert!((1..=JsString::MAX_LENGTH).contains(&length));
        let start = self.allocate_bytes((JsString::SIZE + (length << u32::from(is_wide))).next_multiple_of(4));
        cage::store_unrecorded(start, Shape::of(if is_wide { Kind::Utf16 } else { Kind::Latin1 }).value());
        cage::store_unrecorded(start + JsString::COUNT, Value::smi(length as i32));
        cage::store_unrecorded(start + JsString::HASH_FIELD, Value::ZERO);
        JsString::unchecked(Value::at(start))
    }

    /// Throws unless a string of this length may be made.
    #[inline]
    pub fn check_string_length(&mut self, length: u64) -> Js<u32> {
        if length > JsString::MAX_LENGTH.into() {
            return self.range_error("Invalid string length");
        }
        Ok(length as u32)
    }

    /// For text whose length no script chose.
    pub fn string(&mut self, text: &str) -> JsString {
        with_str_units(text, |units| self.string_from_units(units))
    }

    /// The text is not longer than the maximum.
    #[inline(always)]
    pub fn string_from_units(&mut self, units: Units) -> JsString {
        match units.len() {
            0 => JsString::EMPTY,
            1 if units.at(0) < 256 => statics::character(units.at(0) as u8),
            length => {
                let string = self.allocate_string(length as u32, !units.fits_latin1());
                string.initialize(0, units);
                string
            }
        }
    }

    #[inline]
    pub fn character_string(&mut self, unit: u16) -> JsString {
        self.string_from_units(Units::Utf16(&[unit]))
    }

    #[inline]
    pub fn concatenate(&mut self, left: JsString, right: JsString) -> Js<JsString> {
        if left == JsString::EMPTY || right == JsString::EMPTY {
            return Ok(if left == JsString::EMPTY { right } else { left });
        }
        let length = self.check_string_length(u64::from(left.length()) + u64::from(right.length()))?;
        let is_wide = left.is_wide() || right.is_wide();
        if length < JsString::MIN_INDIRECT_LENGTH {
            let string = self.allocate_string(length, is_wide);
            string.initialize(0, self.flatten(left).units());
            string.initialize(left.length(), self.flatten(right).units());
            return Ok(string);
        }
        // Whatever reads a rope cannot throw, so one that could never be flattened is refused now.
        let bytes = (length as usize) << usize::from(is_wide);
        if bytes > self.heap.limit() {
            self.reserve(bytes)?;
        }
        let rope = self.allocate::<Rope>();
        rope.set_shape(Shape::of(if is_wide { Kind::RopeUtf16 } else { Kind::RopeLatin1 }));
        rope.set_count(length as i32);
        rope.set_left(left);
        rope.set_right(right);
        Ok(*rope)
    }

    pub(crate) fn limit_ropes(&mut self) {
        let length = (self.heap.limit() / size_of::<u16>()).min(JsString::MAX_LENGTH as usize);
        isolate::set(isolate::MAX_QUICK_ROPE_LENGTH, Value::smi(length as i32).word());
    }

    /// `middle` between two texts whose length no script chose.
    pub fn enclose(&mut self, before: &str, middle: JsString, after: &str) -> Js<JsString> {
        let (before, after) = (self.string(before), self.string(after));
        let start = self.concatenate(before, middle)?;
        self.concatenate(start, after)
    }

    /// The code units from `start` up to `end`, which are in order and in range.
    pub fn substring(&mut self, string: JsString, start: u32, end: u32) -> JsString {
        if end - start == string.length() {
            return string;
        }
        let flat = self.flatten(string);
        self.part_of(&flat, start, end)
    }

    /// [`Vm::substring`], for a loop that cuts many from one text.
    #[inline(always)]
    pub fn part_of(&mut self, flat: &Flat, start: u32, end: u32) -> JsString {
        let units = flat.units().slice(start as usize..end as usize);
        if end - start < JsString::MIN_INDIRECT_LENGTH {
            return self.string_from_units(units);
        }
        let slice = *self.allocate::<Slice>();
        slice.set_count((end - start) as i32);
        become_slice(slice, flat.source().0, flat.source().1 + start);
        slice
    }

    #[inline(always)]
    pub fn flatten(&mut self, string: JsString) -> Flat {
        string.as_flat().unwrap_or_else(|| self.flatten_rope(string))
    }

    #[inline(never)]
    fn flatten_rope(&mut self, rope: JsString) -> Flat {
        let first = std::iter::successors(Some(rope), |string| string.cast::<Rope>().map(Rope::left)).last();
        let (length, grown) = (rope.length(), first.and_then(|first| first.cast::<Slice>()));
        if let Some(first) = grown {
            let (buffer, start) = (first.parent(), first.start() as u32);
            let has_room = !buffer.is_thin() && buffer.hash_field() == (start + first.length()) << 1 | HAS_ROOM;
            if has_room && start + length <= buffer.length() && buffer.is_wide() == rope.is_wide() {
                return Self::fill_buffer(buffer, start, rope, first.length());
            }
        }
        let is_appending = grown.is_some_and(|first| first.length() >= (length / 2).max(MIN_APPENDED_LENGTH));
        let room = length.min(JsString::MAX_LENGTH - length).min((self.heap.limit() / 16) as u32);
        let capacity = if is_appending { length + room } else { length };
        let buffer = self.allocate_string(capacity, rope.is_wide());
        Self::fill_buffer(buffer, 0, rope, 0)
    }

    fn fill_buffer(buffer: JsString, start: u32, rope: JsString, already_there: u32) -> Flat {
        write_rope(buffer, start, rope, already_there);
        buffer.set_hash_field((start + rope.length()) << 1 | HAS_ROOM);
        become_slice(rope, buffer, start);
        rope.as_flat().expect("a slice is flat")
    }

    #[inline(always)]
    pub fn strings_equal(&mut self, a: JsString, b: JsString) -> bool {
        if a == b || a.length() != b.length() || (a.is_interned() && b.is_interned()) {
            return a == b;
        }
        self.flatten(a).units() == self.flatten(b).units()
    }

    #[inline]
    pub fn compare_strings(&mut self, a: JsString, b: JsString) -> Ordering {
        self.flatten(a).units().compare(self.flatten(b).units())
    }

    /// `description` is a string or `undefined`.
    pub fn create_symbol(&mut self, description: Value, flags: i32) -> Symbol {
        let symbol: Symbol = self.allocate_fixed(Kind::Symbol, 0);
        symbol.set_description(description);
        symbol.set_flags(flags);
        symbol
    }
}
