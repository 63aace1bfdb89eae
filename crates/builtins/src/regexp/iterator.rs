//! The iterator that `matchAll` gives.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::{Flags, flags};
use cutaway_vm::{Args, Form, Js, Vm};

use super::exec::{last_index, regexp_exec, set_last_index, step_past};
use super::methods::species_copy;
use super::{pristine, this_object};
use crate::install::{define_prototype, define_tag};

heap_objects! {
    /// It has no matcher once it is done.
    struct MatchIterator: Object = RegExpStringIterator { matcher: Option<Object>, subject: JsString, flag_bits: i32 }
}

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    define_prototype(vm, RealmSlot::RegExpStringIteratorPrototype, RealmSlot::IteratorPrototype);
    Ok(())
}

pub(super) fn finish(vm: &mut Vm) {
    define_tag(vm, vm.realm().object(RealmSlot::RegExpStringIteratorPrototype), "RegExp String Iterator");
}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
#[builtin("RegExp.prototype[@@matchAll]", length = 1)]
fn symbol_match_all(vm: &mut Vm, args: Args) -> Js<Value> {
    this_object(vm, args, "RegExp.prototype.@@matchAll").and_then(|object| iterate_matches(vm, object, args.at(0)))
}

pub(crate) fn iterate_matches(vm: &mut Vm, object: Object, subject: Value) -> Js<Value> {
    let subject = vm.to_string(subject)?;
    let (matcher, flags) = match pristine(vm, object).map(RegExp::pattern) {
        Some(pattern) => (*vm.regexp_of(pattern), flags(pattern)),
        None => species_copy(vm, object, false)?,
    };
    last_index(vm, object).and_then(|index| set_last_index(vm, matcher, index))?;
    let iterator: MatchIterator =
        vm.create_builtin(Form::of::<MatchIterator>(), RealmSlot::RegExpStringIteratorPrototype);
    iterator.set_matcher(Some(matcher));
    iterator.set_subject(subject);
    iterator.set_flag_bits(flags.bits().into());
    Ok(iterator.into())
}

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next>
#[builtin("%RegExpStringIteratorPrototype%.next")]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(iterator) = args.this().cast::<MatchIterator>() else {
        return vm.incompatible_receiver("%RegExpStringIterator%.prototype.next", args.this());
    };
    let (subject, flags) = (iterator.subject(), Flags::from_bits_retain(iterator.flag_bits() as u8));
    let matcher = iterator.matcher();
    let result = matcher.map_or(Ok(None), |matcher| regexp_exec(vm, matcher, subject))?;
    match matcher.zip(result).filter(|_| flags.contains(Flags::GLOBAL)) {
        Some((matcher, result)) => _ = step_past(vm, matcher, result, subject, flags)?,
        None => iterator.set_matcher(None),
    }
    Ok(vm.create_iterator_result(result.map_or(Value::UNDEFINED, Value::from), result.is_none()).into())
}
