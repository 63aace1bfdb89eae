//! The methods that know of code points: case, normalization and well-formedness.

use std::fmt::{self, Write};

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};
use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use writeable::Writeable;

use super::{Builder, this_string};
use crate::library::locale_methods;

/// Long text is mapped in pieces of about this many bytes, which end before a space.
const PIECE_BYTES: usize = 1 << 16;

/// The code point or lone surrogate at `index`, and the index after it.
#[inline]
pub(crate) fn code_point_at(text: Units, index: usize) -> (u32, usize) {
    let Units::Utf16(wide) = text else { return (text.at(index).into(), index + 1) };
    match char::decode_utf16(wide[index..].iter().copied()).next() {
        Some(Ok(character)) => (character.into(), index + character.len_utf16()),
        _ => (wide[index].into(), index + 1),
    }
}

/// A lone surrogate is an error.
pub(crate) fn code_points(text: Units) -> impl Iterator<Item = Result<char, u16>> {
    char::decode_utf16(text.iter()).map(|decoded| decoded.map_err(|error| error.unpaired_surrogate()))
}

fn is_ascii(text: Units) -> bool {
    matches!(text, Units::Latin1(bytes) if bytes.is_ascii())
}

/// Where mapped text goes. Writing fails once the text is too long, since normalizing can lengthen it many times.
struct Sink<'a> {
    vm: &'a mut Vm,
    out: Builder,
    outcome: Js<()>,
}

impl Sink<'_> {
    /// Writing at once is quicker, but cannot be interrupted.
    fn write_mapped(&mut self, original: &str, mapped: impl Writeable) -> fmt::Result {
        if original.len() > PIECE_BYTES * 2 { mapped.write_to(self) } else { self.write_str(&mapped.write_to_string()) }
    }
}

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.push_str(text);
        self.outcome = self.out.check(self.vm);
        self.outcome.as_ref().map_or(Err(fmt::Error), |()| Ok(()))
    }
}

type Mapping = fn(&str, &mut Sink) -> fmt::Result;

/// Maps the well-formed stretches of a string, and keeps the lone surrogates between them.
fn map_text(vm: &mut Vm, string: JsString, map: impl Fn(&str, &mut Sink) -> fmt::Result) -> Js<Value> {
    let (flat, mut piece) = (vm.flatten(string), String::new());
    let mut sink = Sink { vm, out: Builder::with_capacity(string.length() as usize), outcome: Ok(()) };
    let written = code_points(flat.units()).try_for_each(|next| {
        if sink.vm.is_interrupted() {
            return Err(fmt::Error);
        }
        if next.is_err() || (next == Ok(' ') && piece.len() > PIECE_BYTES) {
            map(&std::mem::take(&mut piece), &mut sink)?;
        }
        match next {
            Ok(character) => piece.push(character),
            Err(surrogate) => sink.out.push_unit(surrogate),
        }
        Ok(())
    });
    _ = written.and_then(|()| map(&piece, &mut sink));
    sink.outcome?;
    Ok(sink.out.finish(sink.vm)?.into())
}

/// Maps each code unit on its own, unless one is half of a character that has a case, or `of_character` declines.
fn map_units(
    vm: &Vm,
    text: Units,
    of_ascii: impl Fn(&u8) -> u8,
    of_character: fn(char) -> Option<char>,
) -> Option<Vec<u16>> {
    let change = |unit: u16| if unit < 128 { of_ascii(&(unit as u8)).into() } else { unit };
    let mut units: Vec<u16> =
        with_units!(text, text => text.iter().map(|&unit| change(usize::from(unit) as u16)).collect());
    let mut at = 0;
    while let Some(skipped) = bytes::position(&units[at..], |unit| unit >= 128) {
        if vm.is_interrupted() {
            return None;
        }
        let (code_point, next) = code_point_at(text, at + skipped);
        if let Some(character) = char::from_u32(code_point) {
            let changed = of_character(character)?;
            if changed != character {
                units[at + skipped] = u16::try_from(changed).ok().filter(|_| character.len_utf16() == 1)?;
            }
        }
        at = next;
    }
    Some(units)
}

/// `of_character` declines those that become several, or that depend on their neighbours.
#[inline]
fn change_case(
    vm: &mut Vm,
    string: JsString,
    of_ascii: impl Fn(&u8) -> u8,
    of_character: fn(char) -> Option<char>,
    of_any: Mapping,
) -> Js<Value> {
    let flat = vm.flatten(string);
    let bytes = match flat.units() {
        Units::Latin1(bytes) if bytes.is_ascii() => bytes,
        text => {
            vm.reserve(text.len() * 2)?;
            return match map_units(vm, text, of_ascii, of_character) {
                Some(units) => Ok(vm.string_from_units(Units::Utf16(&units)).into()),
                None => map_text(vm, string, of_any),
            };
        }
    };
    if bytes.chunks(64).all(|chunk| chunk.iter().fold(true, |stays, byte| stays & (of_ascii(byte) == *byte))) {
        return Ok(string.into());
    }
    if let [only] = bytes {
        return Ok(statics::character(of_ascii(only)).into());
    }
    let changed = vm.allocate_string(string.length(), false);
    changed.initialize_mapped(bytes, of_ascii);
    Ok(changed.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
#[builtin("String.prototype.toLowerCase")]
fn to_lower_case(vm: &mut Vm, args: Args) -> Js<Value> {
    this_string(vm, args).and_then(|string| lower_case(vm, string))
}

#[inline]
fn lower_case(vm: &mut Vm, string: JsString) -> Js<Value> {
    let simple = |next| (!matches!(next, 'İ' | 'Σ')).then(|| CaseMapper::new().simple_lowercase(next));
    change_case(vm, string, u8::to_ascii_lowercase, simple, |text, sink| {
        sink.write_mapped(text, CaseMapper::new().lowercase(text, &LanguageIdentifier::UNKNOWN))
    })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.touppercase>
#[builtin("String.prototype.toUpperCase")]
fn to_upper_case(vm: &mut Vm, args: Args) -> Js<Value> {
    this_string(vm, args).and_then(|string| upper_case(vm, string))
}

#[inline]
fn upper_case(vm: &mut Vm, string: JsString) -> Js<Value> {
    let simple = |next: char| (next.to_uppercase().len() == 1).then(|| CaseMapper::new().simple_uppercase(next));
    change_case(vm, string, u8::to_ascii_uppercase, simple, |text, sink| {
        sink.write_mapped(text, CaseMapper::new().uppercase(text, &LanguageIdentifier::UNKNOWN))
    })
}

/// The language that `locales` asks for, if it has rules of case of its own.
fn case_language(vm: &mut Vm, locales: Value) -> Js<Option<LanguageIdentifier>> {
    let language = locale_methods(vm).map(|intl| (intl.case_language)(vm, locales)).transpose()?;
    Ok(language.filter(|id| matches!(id.language.as_str(), "az" | "el" | "hy" | "lt" | "tr")))
}

/// <https://tc39.es/ecma402/#sup-string.prototype.tolocalelowercase>
#[builtin("String.prototype.toLocaleLowerCase")]
fn to_locale_lower_case(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let Some(language) = case_language(vm, args.at(0))? else { return lower_case(vm, string) };
    map_text(vm, string, |text, sink| sink.write_mapped(text, CaseMapper::new().lowercase(text, &language)))
}

/// <https://tc39.es/ecma402/#sup-string.prototype.tolocaleuppercase>
#[builtin("String.prototype.toLocaleUpperCase")]
fn to_locale_upper_case(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let Some(language) = case_language(vm, args.at(0))? else { return upper_case(vm, string) };
    map_text(vm, string, |text, sink| sink.write_mapped(text, CaseMapper::new().uppercase(text, &language)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
#[builtin("String.prototype.normalize")]
fn normalize(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let form = if args.at(0).is_undefined() { "NFC".into() } else { vm.to_string(args.at(0))?.to_string() };
    let map: Mapping = match form.as_str() {
        "NFC" => |text, sink| ComposingNormalizer::new_nfc().normalize_to(text, sink),
        "NFD" => |text, sink| DecomposingNormalizer::new_nfd().normalize_to(text, sink),
        "NFKC" => |text, sink| ComposingNormalizer::new_nfkc().normalize_to(text, sink),
        "NFKD" => |text, sink| DecomposingNormalizer::new_nfkd().normalize_to(text, sink),
        _ => return vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."),
    };
    if is_ascii(vm.flatten(string).units()) {
        return Ok(string.into());
    }
    // The normalizer keeps a whole run of combining marks, to sort it.
    vm.reserve(string.length() as usize * size_of::<char>())?;
    map_text(vm, string, map)
}

fn has_lone_surrogate(vm: &Vm, text: Units) -> bool {
    matches!(text, Units::Utf16(_)) && vm.until_interrupted(code_points(text)).any(|next| next.is_err())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
#[builtin("String.prototype.isWellFormed")]
fn is_well_formed(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let flat = vm.flatten(string);
    Ok((!has_lone_surrogate(vm, flat.units())).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
#[builtin("String.prototype.toWellFormed")]
fn to_well_formed(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = this_string(vm, args)?;
    let (flat, mut out) = (vm.flatten(string), Builder::default());
    if !has_lone_surrogate(vm, flat.units()) {
        return Ok(string.into());
    }
    vm.until_interrupted(code_points(flat.units()))
        .for_each(|next| out.push_code_point(next.unwrap_or(char::REPLACEMENT_CHARACTER).into()));
    Ok(out.finish(vm)?.into())
}
