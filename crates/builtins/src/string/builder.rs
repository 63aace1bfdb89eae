//! Collecting the characters of a new string.

use cutaway_layout::{JsString, Units, Value};
use cutaway_vm::{Js, Vm};

/// Text outside the heap, which stays Latin-1 for as long as it can.
///
/// Appending checks nothing. A loop that a script can make long calls [`Builder::check`] on each turn.
#[derive(Default)]
pub(crate) struct Builder {
    narrow: Vec<u8>,
    /// Once this is not empty, it has all the text.
    wide: Vec<u16>,
}

impl Builder {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Builder {
        Builder { narrow: Vec::with_capacity(capacity), wide: Vec::new() }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    #[inline]
    pub fn push_byte(&mut self, byte: u8) {
        if self.wide.is_empty() { self.narrow.push(byte) } else { self.wide.push(byte.into()) }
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

    #[inline]
    pub fn push_latin1(&mut self, bytes: &[u8]) {
        if self.wide.is_empty() {
            self.narrow.extend_from_slice(bytes);
        } else {
            self.wide.extend(bytes.iter().map(|&byte| u16::from(byte)));
        }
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
            Units::Utf16(wide) if self.wide.is_empty() && units.fits_latin1() => {
                self.narrow.extend(wide.iter().map(|&unit| unit as u8));
            }
            Units::Utf16(wide) => self.push_wide(wide),
        }
    }

    fn push_wide(&mut self, units: &[u16]) {
        if self.wide.is_empty() {
            self.wide.reserve(self.narrow.capacity() + units.len());
            self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
        }
        self.wide.extend_from_slice(units);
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
        vm.check_string_length(self.len() as u64)?;
        vm.reserve(self.narrow.len() + self.wide.len() * 2)?;
        vm.poll()
    }

    #[inline]
    pub fn finish(&self, vm: &mut Vm) -> Js<JsString> {
        self.check(vm)?;
        Ok(vm.string_from_units(self.units()))
    }
}

/// Writing never fails.
impl std::fmt::Write for Builder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
