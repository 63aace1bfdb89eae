//! What `replace` does with a regular expression.

use std::ops::Range;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::{Flags, flags};
use cutaway_vm::{Args, Js, List, Vm};

use super::exec::{builtin_search, for_each_match, regexp_exec, set_last_index, step_past};
use super::{Captures, Spans, observed_flags, pristine, this_object};
use crate::string::Builder;
use crate::string::replace::{Match, Replacement};

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
#[builtin("RegExp.prototype[@@replace]", length = 2)]
fn symbol_replace(vm: &mut Vm, args: Args) -> Js<Value> {
    this_object(vm, args, "RegExp.prototype.@@replace").and_then(|object| replace(vm, object, args.at(0), args.at(1)))
}

pub(crate) fn replace(vm: &mut Vm, object: Object, subject: Value, replacement: Value) -> Js<Value> {
    let (subject, replacement) = (vm.to_string(subject)?, Replacement::new(vm, replacement)?);
    let Some(regexp) = pristine(vm, object) else { return replace_observably(vm, object, subject, replacement) };
    let pattern = regexp.pattern();
    let wanted = if matches!(replacement, Replacement::Text(_)) { 1 } else { pattern.capture_count() };
    if !flags(pattern).contains(Flags::GLOBAL) {
        let replaced =
            builtin_search(vm, regexp, subject, wanted, |vm, found| Ok(replacement.apply_once(vm, found)?.into()))?;
        return Ok(replaced.unwrap_or(subject.into()));
    }
    let mut spans = Spans::default();
    for_each_match(vm, regexp, subject, wanted, |vm, found| spans.push(vm, found))?;
    let all = Captures { subject, pattern: Some(pattern), spans: &spans };
    Ok(replacement.apply_to_all(vm, all, wanted as usize * 2)?.into())
}

#[inline(never)]
fn replace_observably(vm: &mut Vm, object: Object, subject: JsString, replacement: Replacement) -> Js<Value> {
    let (flags, mut results) = (observed_flags(vm, object)?, List::new());
    if flags.contains(Flags::GLOBAL) {
        set_last_index(vm, object, 0)?;
    }
    while let Some(result) = regexp_exec(vm, object, subject)? {
        results.push(vm, result)?;
        if !flags.contains(Flags::GLOBAL) {
            break;
        }
        step_past(vm, object, result, subject, flags)?;
    }
    let flat = vm.flatten(subject);
    let (text, mut out, mut copied) = (flat.units(), Builder::default(), 0);
    for result in results.iter() {
        let mut found = Observed::read(vm, Object::unchecked(result), subject)?;
        if found.has_groups() && !matches!(replacement, Replacement::Function(_)) {
            found.groups = vm.to_object(found.groups)?.value();
        }
        if found.start < copied {
            replacement.push(vm, &mut Builder::default(), &found)?;
            continue;
        }
        out.push_units(text.slice(copied..found.start));
        replacement.push(vm, &mut out, &found)?;
        copied = found.range().end;
    }
    out.push_units(text.slice(copied.min(text.len())..text.len()));
    Ok(out.finish(vm)?.into())
}

/// What has been read from the result of any `exec`.
struct Observed {
    subject: JsString,
    start: usize,
    captures: List,
    groups: Value,
}

impl Observed {
    fn read(vm: &mut Vm, result: Object, subject: JsString) -> Js<Observed> {
        let (count, mut captures) = (vm.length_of_array_like(result)?, List::new());
        let matched = vm.get(result, 0).and_then(|matched| vm.to_string(matched))?;
        captures.push(vm, matched)?;
        let start = vm.get(result, names::INDEX).and_then(|index| vm.to_length(index))?.min(subject.length().into());
        for index in 1..count {
            let capture = vm.get(result, index as u32)?;
            let capture = if capture.is_undefined() { capture } else { vm.to_string(capture)?.value() };
            captures.push(vm, capture)?;
        }
        Ok(Observed { subject, start: start as usize, captures, groups: vm.get(result, names::GROUPS)? })
    }
}

impl Match for Observed {
    fn subject(&self) -> JsString {
        self.subject
    }

    fn range(&self) -> Range<usize> {
        self.start..self.start + JsString::unchecked(self.captures.get(0)).length() as usize
    }

    fn capture_count(&self) -> usize {
        self.captures.len() as usize
    }

    fn capture(&self, _: &mut Vm, index: usize) -> Value {
        self.captures.get(index as u32)
    }

    fn has_groups(&self) -> bool {
        !self.groups.is_undefined()
    }

    fn groups(&self, _: &mut Vm) -> Value {
        self.groups
    }

    fn push_capture(&self, vm: &mut Vm, out: &mut Builder, index: usize) {
        self.capture(vm, index).cast().inspect(|&text| out.push_units(vm.flatten(text).units()));
    }

    fn push_group(&self, vm: &mut Vm, out: &mut Builder, name: Units) -> Js<()> {
        let key = vm.units_key(name);
        let capture = vm.get_value(self.groups, key)?;
        if capture.is_undefined() { Ok(()) } else { out.push_value(vm, capture) }
    }
}
