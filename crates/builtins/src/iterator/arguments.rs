//! Checking what the methods of iterators are given. A bad argument closes the iterator.

use std::fmt::Display;

use cutaway_layout::*;
use cutaway_macros::native;
use cutaway_vm::{Args, Js, MAX_SAFE_INTEGER, Vm, number};

use super::create_iterable;
use crate::iteration::close_if_thrown;
use crate::options::choose;

pub(super) fn receiver(vm: &mut Vm, this: Value, method: impl Display) -> Js<Object> {
    this.cast().map_or_else(|| vm.type_error(format_args!("Iterator.prototype.{method} called on non-object")), Ok)
}

/// Checks the third of the arguments `(this, method, argument)`.
fn check(vm: &mut Vm, args: Args, convert: impl FnOnce(&mut Vm, Value) -> Js<Value>) -> Js<Value> {
    let method = vm.to_string(args.at(1))?;
    let iterator = receiver(vm, args.at(0), method)?;
    let outcome = convert(vm, args.at(2));
    close_if_thrown(vm, iterator, outcome)
}

/// An argument that must be an integer already.
pub(super) fn whole_number(vm: &mut Vm, value: Value, may_be_infinite: bool) -> Js<f64> {
    let is_whole = |number: &f64| number.fract() == 0.0 || (may_be_infinite && number.is_infinite());
    value.as_number().filter(is_whole).map(Ok).unwrap_or_else(|| {
        let text = vm.describe_quoted(value);
        vm.type_error(format_args!("{text} is not an integer"))
    })
}

pub(super) fn check_limit(vm: &mut Vm, limit: f64) -> Js<f64> {
    match limit.trunc() {
        whole @ (0.0..=MAX_SAFE_INTEGER | f64::INFINITY) => Ok(whole),
        _ if limit > 0.0 => vm.range_error(format_args!("{} is too large", number::format(limit))),
        _ => vm.range_error(format_args!("{} must be positive", number::format(limit))),
    }
}

#[native("CheckIteratorCallback")]
fn check_callback(vm: &mut Vm, args: Args) -> Js<Value> {
    check(vm, args, Vm::require_callable)
}

/// Checks a callback, and gives an iterable whose iterator is `this`.
#[native("IterableForCallback")]
fn iterable_for_callback(vm: &mut Vm, args: Args) -> Js<Value> {
    check_callback(vm, args)?;
    let method = vm.create_native_closure(|_, args| Ok(args.captured()), 0, args.at(0));
    Ok(create_iterable(vm, names::SYMBOL_ITERATOR, method))
}

#[native("ToIteratorLimit")]
fn to_limit(vm: &mut Vm, args: Args) -> Js<Value> {
    check(vm, args, |vm, limit| {
        let limit = vm.to_number(limit)?;
        check_limit(vm, limit).map(|limit| vm.number(limit + 0.0))
    })
}

#[native("CheckChunkSize")]
fn check_chunk_size(vm: &mut Vm, args: Args) -> Js<Value> {
    check(vm, args, |vm, size| match whole_number(vm, size, false)? {
        whole if (1.0..=u32::MAX.into()).contains(&whole) => Ok(size),
        whole => vm.range_error(format_args!("{} is an invalid size", number::format(whole))),
    })
}

#[native("AllowsPartialWindow")]
fn allows_partial_window(vm: &mut Vm, args: Args) -> Js<Value> {
    let choices = [("only-full", Value::FALSE), ("allow-partial", Value::TRUE)];
    check(vm, args, |vm, undersized| choose(vm, undersized, "undersized", &choices))
}
