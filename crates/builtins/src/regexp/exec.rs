//! Running a regular expression, and keeping its `lastIndex`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::{Flags, flags};
use cutaway_vm::{Args, Js, Vm};

use super::{Captures, legacy, plain_last_index, pristine, this_object};
use crate::string::code_point_at;

/// The spans of this many captures are kept on the stack.
const FEW_CAPTURES: usize = 16;

/// Lends room for the spans of `count` captures.
#[inline(always)]
pub(super) fn with_spans<T>(count: i32, work: impl FnOnce(&mut [u32]) -> T) -> T {
    let (mut few, mut many, length) = ([0; FEW_CAPTURES * 2], Vec::new(), count as usize * 2);
    work(few.get_mut(..length).unwrap_or_else(|| {
        many.resize(length, 0);
        &mut many
    }))
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub(super) fn advance(text: Units, index: u64, flags: Flags) -> u64 {
    if flags.is_unicode() && index < text.len() as u64 {
        code_point_at(text, index as usize).1 as u64
    } else {
        index + 1
    }
}

/// One search, which the legacy properties remember if it succeeds.
#[inline(always)]
pub(super) fn search(
    vm: &mut Vm,
    realm: Realm,
    pattern: Pattern,
    subject: JsString,
    start: u32,
    spans: &mut [u32],
) -> Js<bool> {
    let flat = vm.flatten(subject);
    let is_match = vm.run_pattern(pattern, flat.units(), start, spans)?;
    if is_match {
        legacy::remember(realm, pattern, subject, spans[0]);
    }
    Ok(is_match)
}

/// Gives `visit` each match of a pristine global regular expression. `visit` runs no JavaScript.
#[inline]
pub(super) fn for_each_match(
    vm: &mut Vm,
    regexp: RegExp,
    subject: JsString,
    capture_count: i32,
    mut visit: impl FnMut(&mut Vm, &[u32]) -> Js<()>,
) -> Js<()> {
    let (pattern, flat) = (regexp.pattern(), vm.flatten(subject));
    regexp.set_slot(RegExp::LAST_INDEX, Value::ZERO);
    with_spans(capture_count, |spans| {
        let mut start = 0;
        while vm.run_pattern(pattern, flat.units(), start, spans)? {
            visit(vm, spans)?;
            let end = spans[1];
            start = if end == spans[0] { advance(flat.units(), end.into(), flags(pattern)) as u32 } else { end };
        }
        if start > 0 {
            legacy::remember(vm.realm(), pattern, subject, spans[0]);
        }
        Ok(())
    })
}

pub(super) fn last_index(vm: &mut Vm, object: Object) -> Js<u64> {
    match plain_last_index(vm.realm(), object) {
        Some(index) => Ok(index.into()),
        None => vm.get(object, names::LAST_INDEX).and_then(|index| vm.to_length(index)),
    }
}

pub(super) fn set_last_index(vm: &mut Vm, object: Object, index: u64) -> Js<()> {
    let index = vm.integer(index);
    if plain_last_index(vm.realm(), object).is_some() {
        object.set_slot(RegExp::LAST_INDEX, index);
        return Ok(());
    }
    vm.set(object, names::LAST_INDEX, index)
}

/// RegExpBuiltinExec, up to where it makes the result. `finish` gets a match with at most `wanted` captures.
#[inline(always)]
pub(super) fn builtin_search(
    vm: &mut Vm,
    regexp: RegExp,
    subject: JsString,
    wanted: i32,
    finish: impl FnOnce(&mut Vm, Captures) -> Js<Value>,
) -> Js<Option<Value>> {
    let realm = vm.realm();
    let plain_index = plain_last_index(realm, *regexp);
    let index =
        plain_index.map_or_else(|| last_index(vm, *regexp).map(|index| index.min(u32::MAX.into()) as u32), Ok)?;
    let pattern = regexp.pattern();
    let keeps_place = flags(pattern).intersects(Flags::GLOBAL | Flags::STICKY);
    with_spans(pattern.capture_count().min(wanted), |spans| {
        let is_match = search(vm, realm, pattern, subject, if keeps_place { index } else { 0 }, spans)?;
        let end = if is_match { spans[1] } else { 0 };
        match plain_index {
            _ if !keeps_place => {}
            Some(_) => regexp.set_slot(RegExp::LAST_INDEX, Value::smi(end as i32)),
            None => set_last_index(vm, *regexp, end.into())?,
        }
        is_match.then(|| finish(vm, Captures { subject, pattern: Some(pattern), spans })).transpose()
    })
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
fn builtin_exec(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Js<Value> {
    let result = builtin_search(vm, regexp, subject, i32::MAX, |vm, found| Ok(found.to_result(vm, vm.realm()).into()))?;
    Ok(result.unwrap_or(Value::NULL))
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
#[inline]
pub(super) fn regexp_exec(vm: &mut Vm, object: Object, subject: JsString) -> Js<Option<Object>> {
    let exec = if pristine(vm, object).is_some() { Value::UNDEFINED } else { vm.get(object, names::EXEC)? };
    vm.poll()?;
    let result = match object.cast::<RegExp>() {
        _ if exec.is_callable() => vm.call(exec, object.value(), &[subject.value()])?,
        Some(regexp) => builtin_exec(vm, regexp, subject)?,
        None => return vm.incompatible_receiver("RegExp.prototype.exec", object.value()),
    };
    if result.is_object() || result == Value::NULL {
        return Ok(result.cast());
    }
    let text = vm.describe(result);
    vm.type_error(format_args!("{text} is not an object or null"))
}

/// The text of a result from `exec`. If that is empty, `lastIndex` moves on so that the next search finds another.
pub(super) fn step_past(vm: &mut Vm, object: Object, result: Object, subject: JsString, flags: Flags) -> Js<JsString> {
    let matched = vm.get(result, 0).and_then(|matched| vm.to_string(matched))?;
    if matched == JsString::EMPTY {
        let index = last_index(vm, object)?;
        let next = advance(vm.flatten(subject).units(), index, flags);
        set_last_index(vm, object, next)?;
    }
    Ok(matched)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
#[builtin("RegExp.prototype.exec", length = 1)]
fn exec(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(regexp) = args.this().cast::<RegExp>() else {
        return vm.incompatible_receiver("RegExp.prototype.exec", args.this());
    };
    let subject = vm.to_string(args.at(0))?;
    builtin_exec(vm, regexp, subject)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
#[builtin("RegExp.prototype.test", length = 1)]
fn test(vm: &mut Vm, args: Args) -> Js<Value> {
    let (object, subject) = (this_object(vm, args, "RegExp.prototype.test")?, vm.to_string(args.at(0))?);
    match pristine(vm, object) {
        Some(regexp) => Ok(builtin_search(vm, regexp, subject, 1, |_, _| Ok(Value::TRUE))?.unwrap_or(Value::FALSE)),
        None => Ok(regexp_exec(vm, object, subject)?.is_some().into()),
    }
}
