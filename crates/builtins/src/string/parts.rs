//! The methods that give a character or a piece of a string.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm, number};

use super::{this_string, to_position};

/// Gives `read` the text and the index, or gives `missing` if the index is out of range.
#[inline]
fn read_at(
    vm: &mut Vm,
    string: JsString,
    index: f64,
    missing: Value,
    read: fn(&mut Vm, Units, usize) -> Value,
) -> Value {
    if !(0.0..f64::from(string.length())).contains(&index) {
        return missing;
    }
    let flat = vm.flatten(string);
    read(vm, flat.units(), index as usize)
}

fn character(vm: &mut Vm, text: Units, index: usize) -> Value {
    vm.character_string(text.at(index)).into()
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
#[builtin("String.prototype.at", length = 1)]
fn at(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, index) = (this_string(vm, args)?, vm.to_integer(args.at(0))?);
    let index = if index < 0.0 { index + f64::from(string.length()) } else { index };
    Ok(read_at(vm, string, index, Value::UNDEFINED, character))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
#[builtin("String.prototype.charAt", length = 1, intrinsic = StringCharAt)]
fn char_at(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, index) = (this_string(vm, args)?, vm.to_integer(args.at(0))?);
    Ok(read_at(vm, string, index, Value::EMPTY_STRING, character))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
#[builtin("String.prototype.charCodeAt", length = 1, intrinsic = StringCharCodeAt)]
fn char_code_at(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, index) = (this_string(vm, args)?, vm.to_integer(args.at(0))?);
    Ok(read_at(vm, string, index, Value::NAN, |_, text, index| Value::smi(text.at(index).into())))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
#[builtin("String.prototype.codePointAt", length = 1, intrinsic = StringCodePointAt)]
fn code_point_at(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, index) = (this_string(vm, args)?, vm.to_integer(args.at(0))?);
    let read = |_: &mut Vm, text: Units, index| Value::smi(super::code_point_at(text, index).0 as i32);
    Ok(read_at(vm, string, index, Value::UNDEFINED, read))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
#[builtin("String.prototype.slice", length = 2, intrinsic = StringSlice)]
fn slice(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let length = string.length().into();
    let start = vm.to_relative_index(args.at(0), length, 0)?;
    let end = vm.to_relative_index(args.at(1), length, length)?.max(start);
    Ok(vm.substring(string, start as u32, end as u32).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
#[builtin("String.prototype.substring", length = 2, intrinsic = StringSubstring)]
fn substring(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let start = to_position(vm, args.at(0), string.length(), 0)?;
    let end = to_position(vm, args.at(1), string.length(), string.length())?;
    Ok(vm.substring(string, start.min(end), start.max(end)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
#[builtin("String.prototype.substr", length = 2)]
fn substr(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let start = vm.to_relative_index(args.at(0), string.length().into(), 0)? as u32;
    let rest = string.length() - start;
    let count = to_position(vm, args.at(1), rest, rest)?;
    Ok(vm.substring(string, start, start + count).into())
}

#[inline]
fn trimmed(vm: &mut Vm, args: Args, at_start: bool, at_end: bool) -> Js<Value> {
    let string = this_string(vm, args)?;
    let flat = vm.flatten(string);
    let head = if at_end { number::trim_end(flat.units()) } else { flat.units() };
    let kept = if at_start { number::trim_start(head) } else { head };
    Ok(vm.substring(string, (head.len() - kept.len()) as u32, head.len() as u32).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.trim>
#[builtin("String.prototype.trim")]
fn trim(vm: &mut Vm, args: Args) -> Js<Value> {
    trimmed(vm, args, true, true)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.trimstart>
#[builtin("String.prototype.trimStart")]
fn trim_start(vm: &mut Vm, args: Args) -> Js<Value> {
    trimmed(vm, args, true, false)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.trimend>
#[builtin("String.prototype.trimEnd")]
fn trim_end(vm: &mut Vm, args: Args) -> Js<Value> {
    trimmed(vm, args, false, true)
}
