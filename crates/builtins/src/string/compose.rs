//! The methods that make a string longer.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{join, this_string};

/// A longer repetition is a rope, which costs nothing until it is read.
const MAX_FLAT_REPETITION: u32 = 1024;
/// This many copies of one character are made on the stack.
const SHORT_FILL: usize = 64;

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
#[builtin("String.prototype.concat", length = 1)]
fn concat(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut whole = this_string(vm, args)?;
    for part in args.from(0) {
        whole = vm.to_string(part).and_then(|part| vm.concatenate(whole, part))?;
    }
    Ok(whole.into())
}

/// The first `length` code units of `piece` written over and over. `piece` is not empty.
fn cycle(vm: &mut Vm, piece: JsString, length: u32) -> Js<JsString> {
    if length <= piece.length() {
        return Ok(vm.substring(piece, 0, length));
    }
    if let Some(flat) = piece.as_flat().filter(|_| length <= SHORT_FILL as u32)
        && let Units::Latin1(&[byte]) = flat.units()
    {
        return Ok(vm.string_from_units(Units::Latin1(&[byte; SHORT_FILL][..length as usize])));
    }
    // Whatever reads a rope cannot throw, so the room for its characters is checked now.
    vm.reserve((length as usize) << usize::from(piece.is_wide()))?;
    let half_count = length / piece.length() / 2;
    if length > MAX_FLAT_REPETITION && half_count > 0 {
        let half = cycle(vm, piece, half_count * piece.length())?;
        let rest = cycle(vm, piece, length - half.length() * 2)?;
        return join(vm, [half, half, rest]);
    }
    let (source, whole) = (vm.flatten(piece), vm.allocate_string(length, piece.is_wide()));
    whole.initialize(0, source.units());
    let (own, mut filled) = (vm.flatten(whole), piece.length());
    while filled < length {
        let count = filled.min(length - filled);
        whole.initialize(filled, own.units().slice(0..count as usize));
        filled += count;
    }
    Ok(whole)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
#[builtin("String.prototype.repeat", length = 1)]
fn repeat(vm: &mut Vm, args: Args) -> Js<Value> {
    let (string, count) = (this_string(vm, args)?, vm.to_integer(args.at(0))?);
    if count < 0.0 || count.is_infinite() {
        let text = vm.describe(args.at(0));
        return vm.range_error(format_args!("Invalid count value: {text}"));
    }
    let length = vm.check_string_length((count * f64::from(string.length())) as u64)?;
    Ok(cycle(vm, string, length)?.into())
}

/// The string and its padding.
fn padded(vm: &mut Vm, args: Args) -> Js<[JsString; 2]> {
    let (string, length) = (this_string(vm, args)?, vm.to_length(args.at(0))?);
    if length <= string.length().into() {
        return Ok([string, JsString::EMPTY]);
    }
    let filler = if args.at(1).is_undefined() { statics::character(b' ') } else { vm.to_string(args.at(1))? };
    if filler == JsString::EMPTY {
        return Ok([string, filler]);
    }
    let missing = vm.check_string_length(length)? - string.length();
    Ok([string, cycle(vm, filler, missing)?])
}

/// <https://tc39.es/ecma262/#sec-string.prototype.padstart>
#[builtin("String.prototype.padStart", length = 1)]
fn pad_start(vm: &mut Vm, args: Args) -> Js<Value> {
    let [string, padding] = padded(vm, args)?;
    Ok(vm.concatenate(padding, string)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.padend>
#[builtin("String.prototype.padEnd", length = 1)]
fn pad_end(vm: &mut Vm, args: Args) -> Js<Value> {
    let [string, padding] = padded(vm, args)?;
    Ok(vm.concatenate(string, padding)?.into())
}
