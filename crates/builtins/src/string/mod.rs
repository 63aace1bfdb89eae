//! `String`: the constructor, its functions, and what the methods share.

mod builder;
pub(crate) mod collation;
mod compose;
mod html;
mod iterator;
mod matching;
mod parts;
pub(crate) mod replace;
mod search;
mod unicode;

pub(crate) use builder::Builder;
use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};
pub(crate) use iterator::prepare;
pub(crate) use unicode::{code_point_at, code_points};

use crate::install::define_alias;
use crate::object::this_primitive;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let prototype = vm.realm().object(RealmSlot::StringPrototype);
    for names in [["trimLeft", "trimStart"], ["trimRight", "trimEnd"]] {
        let [alias, original] = names.map(|name| vm.name(name));
        define_alias(vm, prototype, alias, original);
    }
    iterator::finish(vm);
    Ok(())
}

/// RequireObjectCoercible of a method's `this`.
#[inline]
fn this_coercible(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.this().is_nullish() { refuse_nullish(vm, args) } else { Ok(args.this()) }
}

#[cold]
fn refuse_nullish(vm: &mut Vm, args: Args) -> Js<Value> {
    let name = args.callee().shared().name().to_string();
    let dot = if name.starts_with('[') { "" } else { "." };
    vm.type_error(format_args!("String.prototype{dot}{name} called on null or undefined"))
}

#[inline(always)]
fn this_string(vm: &mut Vm, args: Args) -> Js<JsString> {
    args.this().cast().map_or_else(|| this_coercible(vm, args).and_then(|this| vm.to_string(this)), Ok)
}

/// An argument clamped between zero and `length`, or `default` if it is `undefined`.
#[inline(always)]
fn to_position(vm: &mut Vm, value: Value, length: u32, default: u32) -> Js<u32> {
    if value.is_undefined() { Ok(default) } else { Ok(vm.to_length(value)?.min(length.into()) as u32) }
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
#[builtin("String", length = 1, prototype = StringPrototype, intrinsic = StringConstructor)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    let (value, new_target) = (args.get(0).unwrap_or(Value::EMPTY_STRING), args.new_target());
    if let Some(symbol) = value.cast::<Symbol>().filter(|_| new_target.is_undefined()) {
        return crate::symbol::descriptive_string(vm, symbol).map(Value::from);
    }
    let string = vm.to_string(value)?.value();
    if new_target.is_undefined() {
        return Ok(string);
    }
    let prototype = vm.prototype_from_constructor(new_target, RealmSlot::StringPrototype)?;
    Ok(vm.create_wrapper(string, prototype).into())
}

/// Concatenates without copying long parts.
#[inline]
pub(crate) fn join<const N: usize>(vm: &mut Vm, parts: [JsString; N]) -> Js<JsString> {
    parts.into_iter().try_fold(JsString::EMPTY, |whole, part| vm.concatenate(whole, part))
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
#[builtin("String.fromCharCode", length = 1, intrinsic = StringFromCharCode)]
fn from_char_code(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.len() == 1 {
        let unit = vm.to_int32(args.at(0))? as u16;
        return Ok(vm.character_string(unit).into());
    }
    let mut out = Builder::with_capacity(args.len());
    for code in args.from(0) {
        out.push_unit(vm.to_int32(code)? as u16);
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
#[builtin("String.fromCodePoint", length = 1)]
fn from_code_point(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut out = Builder::with_capacity(args.len());
    for code in args.from(0) {
        let number = vm.to_number(code)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            let text = vm.describe(code);
            return vm.range_error(format_args!("Invalid code point {text}"));
        }
        if args.len() == 1 && number <= u16::MAX.into() {
            return Ok(vm.character_string(number as u16).into());
        }
        out.push_code_point(number as u32);
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
#[builtin("String.raw", length = 1)]
fn raw(vm: &mut Vm, args: Args) -> Js<Value> {
    let cooked = vm.to_object(args.at(0))?;
    let literals = vm.get(cooked, names::RAW).and_then(|raw| vm.to_object(raw))?;
    let mut out = Builder::default();
    for index in 0..vm.length_of_array_like(literals)? {
        if let Some(substitution) = args.get(index as usize).filter(|_| index > 0) {
            out.push_value(vm, substitution)?;
        }
        let key = vm.index_key(index);
        let literal = vm.get(literals, key)?;
        out.push_value(vm, literal)?;
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tostring>
#[builtin("String.prototype.toString")]
/// <https://tc39.es/ecma262/#sec-string.prototype.valueof>
#[builtin("String.prototype.valueOf")]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    this_primitive(vm, args, "String", Value::cast::<JsString>).map(Value::from)
}
