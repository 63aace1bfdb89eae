//! `BigInt`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Hint, Js, Vm};

use crate::install::define_tag;
use crate::number::{to_radix, with_separators};
use crate::object::this_primitive;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    define_tag(vm, vm.realm().object(RealmSlot::BigIntPrototype), "BigInt");
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
#[builtin("BigInt", length = 1, prototype = BigIntPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    if !args.new_target().is_undefined() {
        return vm.type_error("BigInt is not a constructor");
    }
    if let Some(integer) = args.at(0).as_smi() {
        return Ok(vm.bigint_from_i64(integer.into()).into());
    }
    let primitive = vm.to_primitive(args.at(0), Hint::Number)?;
    match primitive.as_number() {
        Some(number) => vm.bigint_from_f64(number).map(Value::from),
        None => vm.to_bigint(primitive).map(Value::from),
    }
}

#[inline(always)]
fn wrap(vm: &mut Vm, args: Args, is_signed: bool) -> Js<Value> {
    let bits = vm.to_index(args.at(0), "Invalid value: not (convertible to) a safe integer")?;
    let big = vm.to_bigint(args.at(1))?;
    vm.bigint_wrap(big, bits, is_signed).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
#[builtin("BigInt.asIntN", length = 2)]
fn as_int_n(vm: &mut Vm, args: Args) -> Js<Value> {
    wrap(vm, args, true)
}

/// <https://tc39.es/ecma262/#sec-bigint.asuintn>
#[builtin("BigInt.asUintN", length = 2)]
fn as_uint_n(vm: &mut Vm, args: Args) -> Js<Value> {
    wrap(vm, args, false)
}

fn this_bigint(vm: &mut Vm, args: Args) -> Js<BigInt> {
    this_primitive(vm, args, "BigInt", Value::cast)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tolocalestring>
#[builtin("BigInt.prototype.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let big = this_bigint(vm, args)?;
    if let Some(intl) = crate::library::locale_methods(vm) {
        return (intl.format_number)(vm, big.value(), args);
    }
    let digits = vm.bigint_to_string(big, 10)?;
    vm.reserve(digits.length() as usize * 2)?;
    Ok(vm.string(&with_separators(&digits.to_string())).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
#[builtin("BigInt.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let (big, radix) = (this_bigint(vm, args)?, to_radix(vm, args.at(0))?);
    vm.bigint_to_string(big, radix).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.valueof>
#[builtin("BigInt.prototype.valueOf")]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    this_bigint(vm, args).map(Value::from)
}
