//! Putting a template or a function's result in place of matches.

use std::ops::Range;

use cutaway_layout::*;
use cutaway_vm::{Js, List, Vm};

use super::search::find;
use super::{Builder, join};
use crate::regexp::Captures;

/// A function that takes no more arguments than this gets them without a list in the heap.
const FEW_ARGUMENTS: usize = 12;
const DOLLAR: Units = Units::Latin1(b"$");

#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    Text(JsString),
    /// Text with a `$` in it.
    Template(JsString),
    Function(Value),
}

/// A match, as a replacement sees it.
pub(crate) trait Match {
    fn subject(&self) -> JsString;

    /// It starts within the subject, and may end beyond it.
    fn range(&self) -> Range<usize>;

    /// The whole match counts as the first.
    fn capture_count(&self) -> usize;

    /// A string or `undefined`.
    fn capture(&self, vm: &mut Vm, index: usize) -> Value;

    fn has_groups(&self) -> bool;

    /// The last argument of a replacing function.
    fn groups(&self, vm: &mut Vm) -> Value;

    fn push_capture(&self, vm: &mut Vm, out: &mut Builder, index: usize);

    fn push_group(&self, vm: &mut Vm, out: &mut Builder, name: Units) -> Js<()>;
}

impl Replacement {
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> Js<Replacement> {
        if value.is_callable() {
            return Ok(Replacement::Function(value));
        }
        let text = vm.to_string(value)?;
        let is_template = text != JsString::EMPTY && find(vm.flatten(text).units(), DOLLAR, 0).is_some();
        Ok(if is_template { Replacement::Template(text) } else { Replacement::Text(text) })
    }

    /// Appends what takes the place of a match.
    #[inline]
    pub fn push(self, vm: &mut Vm, out: &mut Builder, found: &impl Match) -> Js<()> {
        match self {
            Replacement::Text(text) => out.push_string(vm, text),
            Replacement::Template(template) => substitute(vm, out, template, found),
            Replacement::Function(function) => call(vm, function, found).and_then(|text| out.push_string(vm, text)),
        }
    }

    /// The subject with one match replaced. Long parts are not copied.
    pub fn apply_once(self, vm: &mut Vm, found: Captures) -> Js<JsString> {
        let middle = match self {
            Replacement::Text(text) => text,
            Replacement::Function(function) => call(vm, function, &found)?,
            Replacement::Template(template) => {
                let mut out = Builder::with_capacity(64);
                substitute(vm, &mut out, template, &found)?;
                out.finish(vm)?
            }
        };
        let (subject, range) = (found.subject, found.range());
        let before = vm.substring(subject, 0, range.start as u32);
        let after = vm.substring(subject, range.end as u32, subject.length());
        join(vm, [before, middle, after])
    }

    /// The subject with many matches replaced. `all` has their spans one after another, `stride` numbers for each,
    /// which is two for plain text.
    pub fn apply_to_all(self, vm: &mut Vm, all: Captures, stride: usize) -> Js<JsString> {
        if all.spans.len() <= stride {
            return if all.spans.is_empty() { Ok(all.subject) } else { self.apply_once(vm, all) };
        }
        if let Replacement::Text(filler) = self {
            return fill_spans(vm, all, filler);
        }
        let flat = vm.flatten(all.subject);
        let (text, mut copied) = (flat.units(), 0);
        let mut out = Builder::with_capacity(text.len() + 64);
        for spans in all.spans.chunks_exact(stride) {
            out.push_units(text.slice(copied..spans[0] as usize));
            self.push(vm, &mut out, &Captures { spans, ..all })?;
            copied = spans[1] as usize;
        }
        out.push_units(text.slice(copied..text.len()));
        out.finish(vm)
    }
}

/// With the same text for every match the length is known, so the characters are copied only once.
fn fill_spans(vm: &mut Vm, all: Captures, filler: JsString) -> Js<JsString> {
    let (spans, is_wide) = (all.spans.as_chunks::<2>().0, all.subject.is_wide() || filler.is_wide());
    let kept = all.subject.length() - spans.iter().map(|[start, end]| end - start).sum::<u32>();
    let length = vm.check_string_length(u64::from(kept) + spans.len() as u64 * u64::from(filler.length()))?;
    if length == 0 {
        return Ok(JsString::EMPTY);
    }
    vm.reserve((length as usize) << usize::from(is_wide))?;
    let (text, filler) = (vm.flatten(all.subject), vm.flatten(filler));
    let (text, filler, result) = (text.units(), filler.units(), vm.allocate_string(length, is_wide));
    let (mut copied, mut at) = (0, 0);
    for &[start, end] in vm.until_interrupted(spans.iter()) {
        for piece in [text.slice(copied..start as usize), filler] {
            result.initialize(at, piece);
            at += piece.len() as u32;
        }
        copied = end as usize;
    }
    vm.poll()?;
    result.initialize(at, text.slice(copied..text.len()));
    Ok(result)
}

fn call(vm: &mut Vm, function: Value, found: &impl Match) -> Js<JsString> {
    let captures = found.capture_count();
    let count = captures + 2 + usize::from(found.has_groups());
    let argument = |vm: &mut Vm, index: usize| match index.checked_sub(captures) {
        None => found.capture(vm, index),
        Some(0) => Value::smi(found.range().start as i32),
        Some(1) => found.subject().value(),
        Some(_) => found.groups(vm),
    };
    let result = if count <= FEW_ARGUMENTS {
        let mut arguments = [Value::ZERO; FEW_ARGUMENTS];
        (0..count).for_each(|index| arguments[index] = argument(vm, index));
        vm.call(function, Value::UNDEFINED, &arguments[..count])?
    } else {
        let arguments = vm.fixed_array(count as u32, Value::ZERO);
        (0..count).for_each(|index| arguments.set(index as u32, argument(vm, index)));
        vm.call_with_list(function, Value::UNDEFINED, List::from(arguments))?
    };
    vm.to_string(result)
}

/// <https://tc39.es/ecma262/#sec-getsubstitution>
fn substitute(vm: &mut Vm, out: &mut Builder, template: JsString, found: &impl Match) -> Js<()> {
    let (template, subject) = (vm.flatten(template), vm.flatten(found.subject()));
    let (template, subject, range) = (template.units(), subject.units(), found.range());
    let byte_at = |index: usize| if index < template.len() { template.at(index).min(255) as u8 } else { 0 };
    let digit_at = |index: usize| byte_at(index).is_ascii_digit().then(|| usize::from(byte_at(index) - b'0'));
    let (mut at, mut may_name) = (0, found.has_groups());
    while at < template.len() && !vm.is_interrupted() {
        let unit = template.at(at);
        at += 1;
        if unit != b'$'.into() {
            out.push_unit(unit);
            continue;
        }
        match byte_at(at) {
            b'$' => out.push_byte(b'$'),
            b'&' => found.push_capture(vm, out, 0),
            b'`' => out.push_units(subject.slice(0..range.start)),
            b'\'' => out.push_units(subject.slice(range.end.min(subject.len())..subject.len())),
            b'<' if may_name && let Some(end) = find(template, Units::Latin1(b">"), at) => {
                found.push_group(vm, out, template.slice(at + 1..end))?;
                at = end;
            }
            other => {
                may_name &= other != b'<';
                let two_digits = digit_at(at).zip(digit_at(at + 1)).map(|(tens, ones)| tens * 10 + ones);
                let two_digits = two_digits.filter(|&index| index < found.capture_count());
                let Some(index) =
                    two_digits.or(digit_at(at)).filter(|index| (1..found.capture_count()).contains(index))
                else {
                    out.push_byte(b'$');
                    continue;
                };
                found.push_capture(vm, out, index);
                at += usize::from(two_digits.is_some());
            }
        }
        at += 1;
        out.check(vm)?;
    }
    out.check(vm)
}
