//! ECMA-402's ways of reading an option.

use std::ops::RangeInclusive;

pub(crate) use cutaway_builtins::library::Options;
use cutaway_layout::Value;
use cutaway_vm::{Js, Vm};

use crate::data::Text;

/// CoerceOptionsToObject, which the older classes use.
pub(crate) fn coerce(vm: &mut Vm, argument: Value) -> Js<Options> {
    (!argument.is_undefined()).then(|| vm.to_object(argument)).transpose().map(Options)
}

/// The word of `words`, which spaces separate, that `text` is.
pub(crate) fn among(words: Text, text: &str) -> Option<Text> {
    words.split(' ').find(|&word| word == text)
}

pub(crate) fn out_of_range<T>(vm: &mut Vm, name: &str) -> Js<T> {
    vm.range_error(format_args!("{name} value is out of range."))
}

/// DefaultNumberOption.
pub(crate) fn bounded(vm: &mut Vm, value: Value, name: &str, range: RangeInclusive<u16>) -> Js<Option<u16>> {
    if value.is_undefined() {
        return Ok(None);
    }
    let number = vm.to_number(value)?;
    let is_within = f64::from(*range.start()) <= number && number <= f64::from(*range.end());
    if is_within { Ok(Some(number as u16)) } else { out_of_range(vm, name) }
}

/// The value of a Unicode extension's keyword, in lower case.
pub(crate) fn keyword_value(text: &str) -> Option<String> {
    let is_subtag = |part: &str| (3..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split('-').all(is_subtag).then(|| text.to_ascii_lowercase())
}

/// ECMA-402's methods for [`Options`], which another crate defines.
pub(crate) trait OptionReader: Into<Options> + Copy {
    fn word(self, vm: &mut Vm, name: &str, words: Text) -> Js<Option<Text>> {
        self.into().parsed(vm, name, |text| among(words, text))
    }

    /// The first word is the default.
    fn word_or_first(self, vm: &mut Vm, name: &str, words: Text) -> Js<Text> {
        Ok(self.word(vm, name, words)?.or_else(|| words.split(' ').next()).unwrap_or_default())
    }

    fn flag(self, vm: &mut Vm, name: &str) -> Js<Option<bool>> {
        self.into().map(vm, name, |_, value| Ok(value.is_truthy()))
    }

    fn number(self, vm: &mut Vm, name: &str, range: RangeInclusive<u16>) -> Js<Option<u16>> {
        let value = self.into().get(vm, name)?;
        bounded(vm, value, name, range)
    }

    fn keyword(self, vm: &mut Vm, name: &str) -> Js<Option<String>> {
        self.into().parsed(vm, name, keyword_value)
    }

    /// Each choice has one algorithm, so its option is only checked.
    fn matcher(self, vm: &mut Vm, name: &str, basic: &str) -> Js<()> {
        self.into().parsed(vm, name, |text| (text == basic || text == "best fit").then_some(())).map(drop)
    }

    fn locale_matcher(self, vm: &mut Vm) -> Js<()> {
        self.matcher(vm, "localeMatcher", "lookup")
    }
}

impl OptionReader for Options {}
