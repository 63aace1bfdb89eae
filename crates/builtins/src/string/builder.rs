//! Collecting the characters of a new string.

use std::cell::Cell;

use cutaway_layout::{JsString, Units, Value, bytes};
use cutaway_vm::{Js, Vm};

/// The most room that is cleared ahead of the text, so that spare pages are not touched.
const MAX_ROOM: usize = 1 << 14;

const MAX_SPARE_BYTES: usize = 1 << 20;

thread_local! {
    /// The last builder's buffer, so that the next need not allocate, clear and grow one.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Text outside the heap, which stays Latin-1 for as long as it can.
///
/// Appending checks nothing. A loop that a script can make long calls [`Builder::check`] on each turn.
#[derive(Default)]
pub(crate) struct Builder {
    /// The text and then room for more. It is empty while the text is wide, so one comparison tests for both.
    narrow: Vec<u8>,
    /// Once this is not empty, it has all the text.
    wide: Vec<u16>,
    length: usize,
}

impl Builder {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Builder {
        let mut narrow = SPARE.take();
        narrow.reserve(capacity.saturating_sub(narrow.len()));
        Builder { narrow, wide: Vec::new(), length: 0 }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow[..self.length]) } else { Units::Utf16(&self.wide) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn clear(&mut self) {
        self.length = 0;
        self.wide.clear();
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        self.push_latin1(&[byte]);
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_byte(byte),
            Err(_) => self.push_wide(&[unit]),
        }
    }

    /// A surrogate counts as a code point.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point).filter(|_| code_point > 0xffff) {
            Some(astral) => self.push_wide(astral.encode_utf16(&mut [0; 2])),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline(always)]
    pub fn push_latin1(&mut self, text: &[u8]) {
        let end = self.length + text.len();
        match self.narrow.get_mut(self.length..end) {
            Some(room) => bytes::copy(room, text),
            None => self.push_without_room(text),
        }
        self.length = end;
    }

    /// Appends Latin-1 text between two quotes.
    #[inline(always)]
    pub fn push_quoted(&mut self, text: &[u8]) {
        let end = self.length + text.len() + 2;
        let Some([open, room @ .., close]) = self.narrow.get_mut(self.length..end) else {
            return [b"\"", text, b"\""].into_iter().for_each(|part| self.push_latin1(part));
        };
        (*open, *close) = (b'"', b'"');
        bytes::copy(room, text);
        self.length = end;
    }

    #[inline(never)]
    fn push_without_room(&mut self, text: &[u8]) {
        if !self.wide.is_empty() {
            return self.wide.extend(text.iter().map(|&byte| u16::from(byte)));
        }
        self.narrow.truncate(self.length);
        self.narrow.extend_from_slice(text);
        self.narrow.resize(self.narrow.len() + self.narrow.len().clamp(64, MAX_ROOM), 0);
    }

    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            return self.push_latin1(text.as_bytes());
        }
        text.encode_utf16().for_each(|unit| self.push_unit(unit));
    }

    #[inline(always)]
    pub fn push_units(&mut self, units: Units) {
        match units {
            Units::Latin1(bytes) => self.push_latin1(bytes),
            Units::Utf16(wide) => self.push_wide(wide),
        }
    }

    fn push_wide(&mut self, units: &[u16]) {
        if self.wide.is_empty() {
            if Units::Utf16(units).fits_latin1() {
                return units.iter().for_each(|&unit| self.push_byte(unit as u8));
            }
            self.wide.reserve((self.length * 2).max(64) + units.len());
            self.wide.extend(self.narrow[..self.length].iter().map(|&byte| u16::from(byte)));
            self.give_up_narrow();
        }
        self.wide.extend_from_slice(units);
        self.length = self.wide.len();
    }

    #[inline]
    fn give_up_narrow(&mut self) {
        let narrow = std::mem::take(&mut self.narrow);
        if (1..=MAX_SPARE_BYTES).contains(&narrow.capacity()) {
            // This fails only while the thread ends.
            _ = SPARE.try_with(|spare| spare.set(narrow));
        }
    }

    /// Appends and checks.
    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: JsString) -> Js<()> {
        self.push_units(vm.flatten(string).units());
        self.check(vm)
    }

    /// Appends the result of ToString, and checks.
    #[inline]
    pub fn push_value(&mut self, vm: &mut Vm, value: Value) -> Js<()> {
        vm.to_string(value).and_then(|string| self.push_string(vm, string))
    }

    /// Throws if the text is too long for a string or for the heap. It also polls.
    #[inline(always)]
    pub fn check(&self, vm: &mut Vm) -> Js<()> {
        if self.length > MAX_ROOM {
            vm.check_string_length(self.length as u64)?;
            vm.reserve(self.length + self.wide.len())?;
        }
        vm.poll()
    }

    #[inline]
    pub fn finish(&self, vm: &mut Vm) -> Js<JsString> {
        self.check(vm)?;
        Ok(vm.string_from_units(self.units()))
    }
}

impl Drop for Builder {
    #[inline]
    fn drop(&mut self) {
        self.give_up_narrow();
    }
}

/// Writing never fails.
impl std::fmt::Write for Builder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
