//! `RegExp.$1` and its like. A search only notes where it matched; reading a property runs it again from there.
//!
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::UNMATCHED;
use cutaway_vm::{Args, Js, Vm};

use super::exec::with_spans;

type Span = [u32; 2];

#[inline(always)]
pub(super) fn remember(realm: Realm, pattern: Pattern, subject: JsString, start: u32) {
    use RealmSlot::*;
    // A store that changes nothing would still pay for the write barrier.
    for (slot, value) in [(LastPattern, pattern.value()), (LastSubject, subject.value()), (LastInput, subject.value())]
    {
        if realm.intrinsic(slot) != value {
            realm.set_intrinsic(slot, value);
        }
    }
    realm.set_intrinsic(LastMatchStart, Value::smi(start as i32));
}

fn own_realm(vm: &mut Vm, args: Args) -> Js<Realm> {
    if args.this() != vm.realm().intrinsic(RealmSlot::RegExpConstructor) {
        let name = args.callee().shared().name().to_string();
        return vm.incompatible_receiver(&name, args.this());
    }
    Ok(vm.realm())
}

/// The part of the last subject that `choose` picks, given the spans of the captures and the subject's length.
fn last_part(vm: &mut Vm, args: Args, choose: fn(&[Span], u32) -> Option<Span>) -> Js<Value> {
    let realm = own_realm(vm, args)?;
    let Some(pattern) = realm.intrinsic(RealmSlot::LastPattern).cast::<Pattern>() else {
        return Ok(Value::EMPTY_STRING);
    };
    let subject = JsString::unchecked(realm.intrinsic(RealmSlot::LastSubject));
    let (flat, start) = (vm.flatten(subject), realm.intrinsic(RealmSlot::LastMatchStart).as_smi().unwrap_or(0));
    with_spans(pattern.capture_count(), |spans| {
        vm.run_pattern(pattern, flat.units(), start as u32, spans)?;
        let chosen = choose(spans.as_chunks().0, subject.length()).filter(|span| span[0] != UNMATCHED);
        Ok(chosen.map_or(Value::EMPTY_STRING, |[start, end]| vm.substring(subject, start, end).into()))
    })
}

#[builtin("get RegExp.input")]
#[builtin("get RegExp.$_")]
fn input(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(own_realm(vm, args)?.intrinsic(RealmSlot::LastInput))
}

#[builtin("set RegExp.input", length = 1)]
#[builtin("set RegExp.$_", length = 1)]
fn set_input(vm: &mut Vm, args: Args) -> Js<Value> {
    own_realm(vm, args)?.set_intrinsic(RealmSlot::LastInput, vm.to_string(args.at(0))?);
    Ok(Value::UNDEFINED)
}

#[builtin("get RegExp.lastMatch")]
#[builtin("get RegExp.$&")]
fn last_match(vm: &mut Vm, args: Args) -> Js<Value> {
    last_part(vm, args, |spans, _| Some(spans[0]))
}

#[builtin("get RegExp.lastParen")]
#[builtin("get RegExp.$+")]
fn last_paren(vm: &mut Vm, args: Args) -> Js<Value> {
    last_part(vm, args, |spans, _| spans[1..].last().copied())
}

#[builtin("get RegExp.leftContext")]
#[builtin("get RegExp.$`")]
fn left_context(vm: &mut Vm, args: Args) -> Js<Value> {
    last_part(vm, args, |spans, _| Some([0, spans[0][0]]))
}

#[builtin("get RegExp.rightContext")]
#[builtin("get RegExp.$'")]
fn right_context(vm: &mut Vm, args: Args) -> Js<Value> {
    last_part(vm, args, |spans, length| Some([spans[0][1], length]))
}

macro_rules! capture_getter {
    ($heading:literal, $index:literal) => {
        const _: () = {
            #[builtin($heading)]
            fn getter(vm: &mut Vm, args: Args) -> Js<Value> {
                last_part(vm, args, |spans, _| spans.get($index).copied())
            }
        };
    };
}

capture_getter!("get RegExp.$1", 1);
capture_getter!("get RegExp.$2", 2);
capture_getter!("get RegExp.$3", 3);
capture_getter!("get RegExp.$4", 4);
capture_getter!("get RegExp.$5", 5);
capture_getter!("get RegExp.$6", 6);
capture_getter!("get RegExp.$7", 7);
capture_getter!("get RegExp.$8", 8);
capture_getter!("get RegExp.$9", 9);
