//! Escaping text for use in a pattern, and a pattern for use in a literal.

use std::fmt::Write;

use cutaway_layout::{JsString, Value};
use cutaway_macros::builtin;
use cutaway_vm::number::is_whitespace;
use cutaway_vm::{Args, Js, Vm};

use crate::string::{Builder, code_points};

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub fn for_literal(vm: &mut Vm, source: JsString) -> Js<JsString> {
    if source == JsString::EMPTY {
        return Ok(vm.string("(?:)"));
    }
    let mut out = Builder::with_capacity(source.length() as usize);
    let (mut is_escaped, mut is_in_class) = (false, false);
    for unit in vm.flatten(source).units().iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let letters = match character {
            '\n' => "n",
            '\r' => "r",
            '\u{2028}' => "u2028",
            '\u{2029}' => "u2029",
            '/' if !is_in_class => "/",
            _ => "",
        };
        if !letters.is_empty() && !is_escaped {
            out.push_byte(b'\\');
        }
        if letters.is_empty() {
            out.push_unit(unit)
        } else {
            out.push_str(letters)
        }
        if !is_escaped && matches!(character, '[' | ']') {
            is_in_class = character == '[';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    out.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
#[builtin("RegExp.escape", length = 1)]
fn escape(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(string) = args.at(0).cast::<JsString>() else {
        return vm.type_error("RegExp.escape requires a string");
    };
    let mut out = Builder::with_capacity(string.length() as usize);
    for next in code_points(vm.flatten(string).units()) {
        let is_unsafe = |character: char| {
            (out.len() == 0 && character.is_ascii_alphanumeric())
                || ",-=<>#&!%:;@~'`\"".contains(character)
                || u16::try_from(character).is_ok_and(is_whitespace)
        };
        _ = match next {
            Ok(syntax) if r"^$\.*+?()[]{}|/".contains(syntax) => write!(out, "\\{syntax}"),
            Ok(control @ '\t'..='\r') => write!(out, "\\{}", char::from(b"tnvfr"[control as usize - 9])),
            Ok(safe) if !is_unsafe(safe) => out.write_char(safe),
            Ok(narrow @ ..='\u{ff}') => write!(out, "\\x{:02x}", u32::from(narrow)),
            _ => write!(out, "\\u{:04x}", next.map_or_else(u32::from, u32::from)),
        };
        out.check(vm)?;
    }
    Ok(out.finish(vm)?.into())
}
