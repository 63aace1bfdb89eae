//! What `match`, `search` and `split` do with a regular expression.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::{Flags, flags};
use cutaway_vm::{Args, Js, List, Vm};

use super::exec::*;
use super::{Captures, flags_in, flags_text, legacy, observed_flags, pristine, this_object};
use crate::array::packed_array;
use crate::string::replace::Match;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
#[builtin("RegExp.prototype[@@match]", length = 1)]
fn symbol_match(vm: &mut Vm, args: Args) -> Js<Value> {
    this_object(vm, args, "RegExp.prototype.@@match").and_then(|object| find_matches(vm, object, args.at(0)))
}

pub(crate) fn find_matches(vm: &mut Vm, object: Object, subject: Value) -> Js<Value> {
    let (subject, flags) = (vm.to_string(subject)?, observed_flags(vm, object)?);
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(vm, object, subject)?.map_or(Value::NULL, Value::from));
    }
    let mut texts = List::new();
    // Reading the flags of another object may have made it pristine, with other flags.
    if let Some(regexp) = pristine(vm, object).filter(|regexp| self::flags(regexp.pattern()) == flags) {
        for_each_match(vm, regexp, subject, 1, |vm, spans| {
            let text = vm.substring(subject, spans[0], spans[1]);
            texts.push(vm, text)
        })?;
    } else {
        set_last_index(vm, object, 0)?;
        while let Some(result) = regexp_exec(vm, object, subject)? {
            let text = step_past(vm, object, result, subject, flags)?;
            texts.push(vm, text)?;
        }
    }
    Ok(if texts.is_empty() { Value::NULL } else { packed_array(vm, texts) })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
#[builtin("RegExp.prototype[@@search]", length = 1)]
fn symbol_search(vm: &mut Vm, args: Args) -> Js<Value> {
    this_object(vm, args, "RegExp.prototype.@@search").and_then(|object| find_position(vm, object, args.at(0)))
}

pub(crate) fn find_position(vm: &mut Vm, object: Object, subject: Value) -> Js<Value> {
    let (subject, mut spans) = (vm.to_string(subject)?, [0; 2]);
    if let Some(regexp) = pristine(vm, object) {
        let is_match = search(vm, vm.realm(), regexp.pattern(), subject, 0, &mut spans)?;
        return Ok(Value::smi(if is_match { spans[0] as i32 } else { -1 }));
    }
    let swap_last_index = |vm: &mut Vm, wanted: Value| {
        let old = vm.get(object, names::LAST_INDEX)?;
        if vm.same_value(old, wanted) { Ok(old) } else { vm.set(object, names::LAST_INDEX, wanted).map(|()| old) }
    };
    let previous = swap_last_index(vm, Value::ZERO)?;
    let result = regexp_exec(vm, object, subject)?;
    swap_last_index(vm, previous)?;
    result.map_or(Ok(Value::smi(-1)), |result| vm.get(result, names::INDEX))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
#[builtin("RegExp.prototype[@@split]", length = 2)]
fn symbol_split(vm: &mut Vm, args: Args) -> Js<Value> {
    this_object(vm, args, "RegExp.prototype.@@split").and_then(|object| split(vm, object, args.at(0), args.at(1)))
}

pub(crate) fn split_limit(vm: &mut Vm, limit: Value) -> Js<u32> {
    if limit.is_undefined() { Ok(u32::MAX) } else { vm.to_uint32(limit) }
}

pub(crate) fn split(vm: &mut Vm, object: Object, subject: Value, limit: Value) -> Js<Value> {
    let subject = vm.to_string(subject)?;
    let pieces = match pristine(vm, object).filter(|_| !limit.is_object()) {
        Some(regexp) => {
            split_limit(vm, limit).and_then(|limit| split_directly(vm, regexp.pattern(), subject, limit))?
        }
        None => split_observably(vm, object, subject, limit)?,
    };
    Ok(packed_array(vm, pieces))
}

/// One search that is not sticky stands for the specification's sticky search at each place.
fn split_directly(vm: &mut Vm, mut pattern: Pattern, subject: JsString, limit: u32) -> Js<List> {
    if flags(pattern).contains(Flags::STICKY) {
        pattern = vm.pattern(pattern.source(), flags(pattern) - Flags::STICKY)?;
    }
    let (flat, length, mut pieces) = (vm.flatten(subject), subject.length(), List::new());
    if limit == 0 || (length == 0 && search(vm, vm.realm(), pattern, subject, 0, &mut [0; 2])?) {
        return Ok(pieces);
    }
    let (mut start, mut from, mut last_match) = (0, 0, None);
    with_spans(pattern.capture_count(), |spans| {
        while from < length && pieces.len() < limit && vm.run_pattern(pattern, flat.units(), from, spans)? {
            if spans[0] == length {
                break;
            }
            last_match = Some(spans[0]);
            if spans[1] == start {
                from = advance(flat.units(), from.into(), flags(pattern)) as u32;
                continue;
            }
            let (found, piece) = (Captures { subject, pattern: None, spans }, vm.substring(subject, start, spans[0]));
            pieces.push(vm, piece)?;
            for index in (1..found.capture_count()).take((limit - pieces.len()) as usize) {
                let capture = found.capture(vm, index);
                pieces.push(vm, capture)?;
            }
            (start, from) = (spans[1], spans[1]);
        }
        Ok(())
    })?;
    last_match.inspect(|&start| legacy::remember(vm.realm(), pattern, subject, start));
    with_last_piece(vm, pieces, subject, start, limit)
}

fn with_last_piece(vm: &mut Vm, mut pieces: List, subject: JsString, start: u32, limit: u32) -> Js<List> {
    if pieces.len() < limit {
        let piece = vm.substring(subject, start, subject.length());
        pieces.push(vm, piece)?;
    }
    Ok(pieces)
}

/// A new regular expression of the object's species, with its flags and perhaps `y`, and the flags that it had.
pub(super) fn species_copy(vm: &mut Vm, object: Object, is_sticky: bool) -> Js<(Object, Flags)> {
    let constructor = vm.species_constructor(object, vm.realm().intrinsic(RealmSlot::RegExpConstructor))?;
    let mut letters = flags_text(vm, object)?;
    let flags = flags_in(vm, letters);
    if is_sticky && !flags.contains(Flags::STICKY) {
        letters = vm.concatenate(letters, statics::character(b'y'))?;
    }
    Ok((vm.construct(constructor, &[object.value(), letters.value()], constructor)?, flags))
}

fn split_observably(vm: &mut Vm, object: Object, subject: JsString, limit: Value) -> Js<List> {
    let ((splitter, flags), limit) = (species_copy(vm, object, true)?, split_limit(vm, limit)?);
    let (length, mut pieces) = (subject.length(), List::new());
    if limit == 0 || (length == 0 && regexp_exec(vm, splitter, subject)?.is_some()) {
        return Ok(pieces);
    }
    let (mut start, mut at) = (0, 0);
    while at < length && pieces.len() < limit {
        set_last_index(vm, splitter, at.into())?;
        let result = regexp_exec(vm, splitter, subject)?;
        let end = if result.is_some() { last_index(vm, splitter)?.min(length.into()) as u32 } else { start };
        let Some(result) = result.filter(|_| end != start) else {
            at = advance(vm.flatten(subject).units(), at.into(), flags) as u32;
            continue;
        };
        let piece = vm.substring(subject, start, at);
        pieces.push(vm, piece)?;
        let count = if pieces.len() < limit { vm.length_of_array_like(result)? } else { 0 };
        for index in (1..count).take((limit - pieces.len()) as usize) {
            let capture = vm.get(result, index as u32)?;
            pieces.push(vm, capture)?;
        }
        (start, at) = (end, end);
    }
    with_last_piece(vm, pieces, subject, start, limit)
}
