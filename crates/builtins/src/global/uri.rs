//! The global functions that write and read percent escapes.

use cutaway_layout::{Units, Value, with_units};
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use crate::string::{Builder, code_point_at};

/// What has a meaning in a whole URI.
const RESERVED: &[u8] = b";/?:@&=+$,#";
const MARKS: &[u8] = b"-_.!~*'()";

/// Which Latin-1 characters a rewriting leaves as they are.
type Unchanged = [bool; 256];

const fn alphanumerics_and(groups: &[&[u8]]) -> Unchanged {
    let (mut table, mut byte, mut rest) = ([false; 256], 0u8, groups);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let [group, later @ ..] = rest {
        let mut index = 0;
        while index < group.len() {
            table[group[index] as usize] = true;
            index += 1;
        }
        rest = later;
    }
    table
}

const ALL_BUT_PERCENT: Unchanged = {
    let mut table = [true; 256];
    table[b'%' as usize] = false;
    table
};

/// Rewrites a string. `step` appends what stands for the text at an index and gives the next, or `None` on a fault.
#[inline]
fn rewrite(
    vm: &mut Vm,
    args: Args,
    unchanged: &Unchanged,
    step: impl Fn(&mut Builder, Units, usize) -> Option<usize>,
) -> Js<Value> {
    let string = vm.to_string(args.at(0))?;
    let flat = vm.flatten(string);
    let text = flat.units();
    let is_unchanged = |unit: usize| unchanged.get(unit) == Some(&true);
    let run_end = |from: usize| {
        from + with_units!(text, text => text[from..].iter().take_while(|&&unit| is_unchanged(unit.into())).count())
    };
    let (mut at, mut end) = (0, run_end(0));
    if end == text.len() {
        return Ok(string.into());
    }
    let mut out = Builder::with_capacity(text.len() + 64);
    loop {
        out.push_units(text.slice(at..end));
        if end == text.len() {
            return Ok(out.finish(vm)?.into());
        }
        let Some(next) = step(&mut out, text, end) else { return vm.uri_error("URI malformed") };
        (at, end) = (next, run_end(next));
        out.check(vm)?;
    }
}

#[inline(always)]
fn push_hex(out: &mut Builder, prefix: &[u8], bytes: &[u8]) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.push_latin1(prefix);
    bytes.iter().for_each(|byte| out.push_latin1(&[digit(byte >> 4), digit(byte & 15)]));
}

/// The number in `count` hexadecimal digits after a prefix, if the text has those at `at`.
#[inline(always)]
pub(crate) fn read_hex(text: Units, at: usize, prefix: &[u8], count: usize) -> Option<u16> {
    let (start, end) = (at + prefix.len(), at + prefix.len() + count);
    if end > text.len() || text.slice(at..start) != Units::Latin1(prefix) {
        return None;
    }
    let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(16);
    text.slice(start..end).iter().try_fold(0, |number, unit| Some(number << 4 | digit(unit)? as u16))
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, args: Args, unchanged: &Unchanged) -> Js<Value> {
    rewrite(vm, args, unchanged, |out, text, at| {
        let (code_point, next) = code_point_at(text, at);
        char::from_u32(code_point)?.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_hex(out, b"%", &[byte]));
        Some(next)
    })
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, args: Args, kept: &[u8]) -> Js<Value> {
    rewrite(vm, args, &ALL_BUT_PERCENT, |out, text, at| {
        if text.at(at) != b'%'.into() {
            out.push_unit(text.at(at));
            return Some(at + 1);
        }
        let byte_at = |index: usize| read_hex(text, at + index * 3, b"%", 2).map(|byte| byte as u8);
        let mut bytes = [byte_at(0)?; 4];
        let count = bytes[0].leading_ones().clamp(1, 4) as usize;
        for (index, byte) in bytes.iter_mut().enumerate().take(count).skip(1) {
            *byte = byte_at(index)?;
        }
        match kept.contains(&bytes[0]) {
            true => out.push_units(text.slice(at..at + 3)),
            false if bytes[0].is_ascii() => out.push_byte(bytes[0]),
            false => out.push_str(str::from_utf8(&bytes[..count]).ok()?),
        }
        Some(at + count * 3)
    })
}

/// <https://tc39.es/ecma262/#sec-decodeuri-encodeduri>
#[builtin("decodeURI", length = 1)]
fn decode_uri(vm: &mut Vm, args: Args) -> Js<Value> {
    decode(vm, args, RESERVED)
}

/// <https://tc39.es/ecma262/#sec-decodeuricomponent-encodeduricomponent>
#[builtin("decodeURIComponent", length = 1)]
fn decode_uri_component(vm: &mut Vm, args: Args) -> Js<Value> {
    decode(vm, args, b"")
}

/// <https://tc39.es/ecma262/#sec-encodeuri-uri>
#[builtin("encodeURI", length = 1)]
fn encode_uri(vm: &mut Vm, args: Args) -> Js<Value> {
    encode(vm, args, &const { alphanumerics_and(&[MARKS, RESERVED]) })
}

/// <https://tc39.es/ecma262/#sec-encodeuricomponent-uricomponent>
#[builtin("encodeURIComponent", length = 1)]
fn encode_uri_component(vm: &mut Vm, args: Args) -> Js<Value> {
    encode(vm, args, &const { alphanumerics_and(&[MARKS]) })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
#[builtin("escape", length = 1)]
fn escape(vm: &mut Vm, args: Args) -> Js<Value> {
    rewrite(vm, args, &const { alphanumerics_and(&[b"@*_+-./"]) }, |out, text, at| {
        match text.at(at).to_be_bytes() {
            [0, byte] => push_hex(out, b"%", &[byte]),
            both => push_hex(out, b"%u", &both),
        }
        Some(at + 1)
    })
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
#[builtin("unescape", length = 1)]
fn unescape(vm: &mut Vm, args: Args) -> Js<Value> {
    rewrite(vm, args, &ALL_BUT_PERCENT, |out, text, at| {
        let long = || read_hex(text, at, b"%u", 4).map(|unit| (unit, 6));
        let short = || read_hex(text, at, b"%", 2).map(|unit| (unit, 3));
        let (unit, length) = long().or_else(short).unwrap_or((text.at(at), 1));
        out.push_unit(unit);
        Some(at + length)
    })
}
