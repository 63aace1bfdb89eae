//! `localeCompare`: a quick comparison of ASCII, which `Intl` uses too, and a rough order for an engine without `Intl`.

use std::cmp::Ordering;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};
use icu_casemap::CaseMapper;
use icu_normalizer::DecomposingNormalizer;
use icu_normalizer::properties::CanonicalCombiningClassMap;

use super::{code_points, this_string};
use crate::library::locale_methods;

/// Unicode's root order of ASCII's spaces and punctuation, which come before digits and letters.
const SIGNS: &[u8] = b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

const ASCII_WEIGHTS: [u8; 128] = {
    let (mut weights, mut index) = ([0; 128], 0);
    while index < weights.len() {
        weights[index] = SIGNS.len() as u8 + (index as u8).to_ascii_lowercase();
        index += 1;
    }
    index = 0;
    while index < SIGNS.len() {
        weights[SIGNS[index] as usize] = index as u8;
        index += 1;
    }
    weights
};

/// Control characters have none: a collator ignores them.
#[inline]
fn ascii_weight(unit: usize) -> Option<u8> {
    matches!(unit, 0x09..=0x0d | 0x20..0x7f).then(|| ASCII_WEIGHTS[unit])
}

/// The order of two texts, if ASCII characters settle it.
#[inline]
fn compare_ascii_start<A: Copy + Into<usize>, B: Copy + Into<usize>>(a: &[A], b: &[B]) -> Option<Ordering> {
    let mut by_case = Ordering::Equal;
    for (a, b) in a.iter().map(|&unit| unit.into()).zip(b.iter().map(|&unit| unit.into())) {
        if a == b && a < ASCII_WEIGHTS.len() {
            continue;
        }
        let order = ascii_weight(a)?.cmp(&ascii_weight(b)?);
        if order.is_ne() {
            return Some(order);
        }
        // Small letters come first.
        by_case = by_case.then(b.cmp(&a));
    }
    let next = a.get(b.len()).map(|&unit| unit.into()).or(b.get(a.len()).map(|&unit| unit.into()));
    next.is_none_or(|unit| ascii_weight(unit).is_some()).then(|| a.len().cmp(&b.len()).then(by_case))
}

/// What orders text, one list after another: letters without case or accents, then accents, then case.
fn collation_weights<'a>(vm: &'a Vm, text: Units<'a>) -> impl Fn(usize) -> Box<dyn Iterator<Item = u32> + 'a> {
    let is_accent = |character: char| CanonicalCombiningClassMap::new().get_u8(character) != 0;
    let base = |character: char| match ASCII_WEIGHTS.get(character as usize) {
        Some(&weight) => weight.into(),
        None => SIGNS.len() as u32 + u32::from(CaseMapper::new().simple_lowercase(character)),
    };
    move |level| {
        let characters =
            vm.until_interrupted(code_points(text)).map(|next| next.unwrap_or(char::REPLACEMENT_CHARACTER));
        let decomposed = DecomposingNormalizer::new_nfd().normalize_iter(characters);
        match level {
            0 => Box::new(decomposed.filter(move |&next| !is_accent(next)).map(base)),
            1 => Box::new(decomposed.map(move |next| if is_accent(next) { next.into() } else { 0 })),
            _ => Box::new(decomposed.map(|next| u32::from(next.is_uppercase()) << 31 | u32::from(next))),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
#[builtin("String.prototype.localeCompare", length = 1, intrinsic = StringLocaleCompare)]
fn locale_compare(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, that) = (this_string(vm, args)?, vm.to_string(args.at(0))?);
    if let Some(intl) = locale_methods(vm) {
        return Ok(Value::smi((intl.compare)(vm, this, that, args)? as i32));
    }
    share_root_order(vm, || |_| None);
    let (this, that) = (vm.flatten(this), vm.flatten(that));
    let (this, that) = (this.units(), that.units());
    Ok(Value::smi(compare_in_root_order(this, that).unwrap_or_else(|| collate(vm, this, that)) as i32))
}

/// Tells machine code, once, that the default locale has the root's order. `prepare` gives a function that finds the ASCII
/// letter from which a character differs only in case and accents.
#[inline]
pub fn share_root_order<F: Fn(u16) -> Option<u8>>(_: &mut Vm, prepare: impl FnOnce() -> F) {
    let place = |unit: u16| isolate::COLLATION_WEIGHTS + i32::from(unit);
    if isolate::get::<u8>(place(b'a'.into())) == 0 {
        let letter_of = prepare();
        for unit in 0..isolate::WEIGHED_UNITS {
            let weight = if unit < 0x80 { Some(unit as u8) } else { letter_of(unit) };
            let weight = weight.and_then(|ascii| ascii_weight(ascii.into()));
            isolate::set(place(unit), weight.map_or(0, |weight| isolate::END_WEIGHT + 1 + weight));
        }
    }
}

/// The order of two texts in Unicode's root collation, if ASCII characters settle it.
#[inline]
pub fn compare_in_root_order(a: Units, b: Units) -> Option<Ordering> {
    with_units!(a, a => with_units!(b, b => compare_ascii_start(a, b)))
}

#[inline(never)]
fn collate(vm: &Vm, a: Units, b: Units) -> Ordering {
    let (a, b) = (collation_weights(vm, a), collation_weights(vm, b));
    (0..3).map(|level| a(level).cmp(b(level))).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
