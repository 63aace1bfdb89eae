//! The methods that look for other text, or pass the work to a regular expression.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::Flags;
use cutaway_vm::{Args, Js, List, Vm};

use super::replace::Replacement;
use super::search::{find, find_last};
use super::{this_coercible, this_string, to_position};
use crate::array::packed_array;
use crate::regexp::{self, Captures, Spans};

fn position_value(position: Option<usize>) -> Value {
    Value::smi(position.map_or(-1, |position| position as i32))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
#[builtin("String.prototype.indexOf", length = 1)]
fn index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, wanted) = (this_string(vm, args)?, vm.to_string(args.at(0))?);
    let from = to_position(vm, args.at(1), string.length(), 0)?;
    Ok(position_value(find(vm.flatten(string).units(), vm.flatten(wanted).units(), from as usize)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
#[builtin("String.prototype.lastIndexOf", length = 1)]
fn last_index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, wanted) = (this_string(vm, args)?, vm.to_string(args.at(0))?);
    // `min` takes the length in place of NaN.
    let from = if args.at(1).is_undefined() { f64::NAN } else { vm.to_number(args.at(1))? }.min(string.length().into());
    Ok(position_value(find_last(vm.flatten(string).units(), vm.flatten(wanted).units(), from as usize)))
}

/// The text of `this`, and that of a first argument which must not be a regular expression.
#[inline(always)]
fn text_and_wanted(vm: &mut Vm, args: Args) -> Js<(Flat, Flat)> {
    let string = this_string(vm, args)?;
    if args.at(0).is_object() && regexp::is_regexp(vm, args.at(0))? {
        let name = args.callee().shared().name();
        return vm
            .type_error(format_args!("First argument to String.prototype.{name} must not be a regular expression"));
    }
    let wanted = vm.to_string(args.at(0))?;
    Ok((vm.flatten(string), vm.flatten(wanted)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
#[builtin("String.prototype.includes", length = 1)]
fn includes(vm: &mut Vm, args: Args) -> Js<Value> {
    let (text, wanted) = text_and_wanted(vm, args)?;
    let from = to_position(vm, args.at(1), text.units().len() as u32, 0)?;
    Ok(find(text.units(), wanted.units(), from as usize).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
#[builtin("String.prototype.startsWith", length = 1)]
fn starts_with(vm: &mut Vm, args: Args) -> Js<Value> {
    let (text, wanted) = text_and_wanted(vm, args)?;
    let (text, wanted) = (text.units(), wanted.units());
    let start = to_position(vm, args.at(1), text.len() as u32, 0)? as usize;
    Ok((text.slice(start..text.len().min(start + wanted.len())) == wanted).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
#[builtin("String.prototype.endsWith", length = 1)]
fn ends_with(vm: &mut Vm, args: Args) -> Js<Value> {
    let (text, wanted) = text_and_wanted(vm, args)?;
    let (text, wanted) = (text.units(), wanted.units());
    let end = to_position(vm, args.at(1), text.len() as u32, text.len() as u32)? as usize;
    Ok((text.slice(end.saturating_sub(wanted.len())..end) == wanted).into())
}

/// The body of a method of `RegExp.prototype`: the regular expression, the subject, and any second argument.
type Method = fn(&mut Vm, Object, Value, Value) -> Js<Value>;

/// Calls the first argument's method `symbol`, if it has one. `builtin` is that method of a pristine `RegExp`.
#[inline(always)]
fn delegate(vm: &mut Vm, args: Args, symbol: Name, builtin: Method) -> Js<Option<Value>> {
    let arguments = [this_coercible(vm, args)?, args.at(1)];
    let Some(object) = args.at(0).cast::<Object>() else { return Ok(None) };
    if regexp::pristine(vm, object).is_some() {
        return builtin(vm, object, arguments[0], arguments[1]).map(Some);
    }
    let count = if matches!(symbol, names::SYMBOL_REPLACE | names::SYMBOL_SPLIT) { 2 } else { 1 };
    vm.get_method(object.value(), symbol)?
        .map(|method| vm.call(method, object.value(), &arguments[..count]))
        .transpose()
}

/// Like [`delegate`], but any other argument is the source of a new regular expression.
#[inline]
fn delegate_or_create(vm: &mut Vm, args: Args, symbol: Name, builtin: Method, flags: Flags) -> Js<Value> {
    if let Some(result) = delegate(vm, args, symbol, builtin)? {
        return Ok(result);
    }
    let string = vm.to_string(args.this())?;
    let created = regexp::create(vm, args.at(0), flags)?;
    vm.invoke(created.value(), symbol, &[string.value()])
}

fn require_global(vm: &mut Vm, args: Args) -> Js<()> {
    this_coercible(vm, args)?;
    if !regexp::is_regexp(vm, args.at(0))? {
        return Ok(());
    }
    let name = args.callee().shared().name();
    match regexp::observed_flags(vm, Object::unchecked(args.at(0)))?.contains(Flags::GLOBAL) {
        true => Ok(()),
        false => vm.type_error(format_args!("String.prototype.{name} called with a non-global RegExp argument")),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
#[builtin("String.prototype.match", length = 1)]
fn string_match(vm: &mut Vm, args: Args) -> Js<Value> {
    let builtin: Method = |vm, object, subject, _| regexp::find_matches(vm, object, subject);
    delegate_or_create(vm, args, names::SYMBOL_MATCH, builtin, Flags::empty())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
#[builtin("String.prototype.matchAll", length = 1)]
fn match_all(vm: &mut Vm, args: Args) -> Js<Value> {
    require_global(vm, args)?;
    let builtin: Method = |vm, object, subject, _| regexp::iterate_matches(vm, object, subject);
    delegate_or_create(vm, args, names::SYMBOL_MATCH_ALL, builtin, Flags::GLOBAL)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
#[builtin("String.prototype.search", length = 1)]
fn search(vm: &mut Vm, args: Args) -> Js<Value> {
    let builtin: Method = |vm, object, subject, _| regexp::find_position(vm, object, subject);
    delegate_or_create(vm, args, names::SYMBOL_SEARCH, builtin, Flags::empty())
}

fn replace_up_to(vm: &mut Vm, args: Args, limit: usize) -> Js<Value> {
    if let Some(result) = delegate(vm, args, names::SYMBOL_REPLACE, regexp::replace)? {
        return Ok(result);
    }
    let (subject, wanted) = (vm.to_string(args.this())?, vm.to_string(args.at(0))?);
    let replacement = Replacement::new(vm, args.at(1))?;
    let (text, wanted) = (vm.flatten(subject), vm.flatten(wanted));
    let (text, wanted) = (text.units(), wanted.units());
    let (mut spans, mut from) = (Spans::default(), 0);
    while spans.len() / 2 < limit
        && from <= text.len()
        && let Some(start) = find(text, wanted, from)
    {
        spans.push(vm, &[start as u32, (start + wanted.len()) as u32])?;
        from = start + wanted.len().max(1);
    }
    Ok(replacement.apply_to_all(vm, Captures { subject, pattern: None, spans: &spans }, 2)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>
#[builtin("String.prototype.replace", length = 2)]
fn replace(vm: &mut Vm, args: Args) -> Js<Value> {
    replace_up_to(vm, args, 1)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>
#[builtin("String.prototype.replaceAll", length = 2)]
fn replace_all(vm: &mut Vm, args: Args) -> Js<Value> {
    require_global(vm, args)?;
    replace_up_to(vm, args, usize::MAX)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
#[builtin("String.prototype.split", length = 2)]
fn split(vm: &mut Vm, args: Args) -> Js<Value> {
    if let Some(result) = delegate(vm, args, names::SYMBOL_SPLIT, regexp::split)? {
        return Ok(result);
    }
    let (string, limit) = (vm.to_string(args.this())?, regexp::split_limit(vm, args.at(1))?);
    let separator = vm.to_string(args.at(0))?;
    if args.at(0).is_undefined() {
        return Ok(vm.array_of(&[string.value()][..limit.min(1) as usize]).into());
    }
    let (flat, separator) = (vm.flatten(string), vm.flatten(separator));
    let (text, separator) = (flat.units(), separator.units());
    if separator.is_empty() {
        let count = limit.min(string.length());
        let mut characters = List::with_capacity(vm, count.into())?;
        for unit in text.iter().take(count as usize) {
            let character = vm.character_string(unit);
            characters.push(vm, character)?;
            vm.poll()?;
        }
        return Ok(packed_array(vm, characters));
    }
    let (mut pieces, mut start) = (List::with_capacity(vm, 8)?, 0);
    while pieces.len() < limit && start <= text.len() {
        let end = find(text, separator, start).unwrap_or(text.len());
        let piece = if end - start == text.len() { string } else { vm.part_of(&flat, start as u32, end as u32) };
        pieces.push(vm, piece)?;
        vm.poll()?;
        start = end + separator.len();
    }
    Ok(packed_array(vm, pieces))
}
