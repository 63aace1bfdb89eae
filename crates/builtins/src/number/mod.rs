//! `Number`.

mod digits;

use std::ops::RangeInclusive;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, MAX_SAFE_INTEGER, Vm, bigint};
pub(crate) use digits::with_separators;

use crate::install::{define_constant, global_namespace};
use crate::object::this_primitive;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let constructor = global_namespace(vm, "Number");
    for name in ["parseFloat", "parseInt"] {
        let name = vm.name(name);
        let function = vm.get(vm.realm().global(), name)?;
        vm.add_property(constructor, name, function, Attributes::HIDDEN);
    }
    define_numbers(
        vm,
        constructor,
        &[
            ("MAX_VALUE", f64::MAX),
            ("MIN_VALUE", 0f64.next_up()),
            ("NaN", f64::NAN),
            ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
            ("POSITIVE_INFINITY", f64::INFINITY),
            ("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
            ("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
            ("EPSILON", f64::EPSILON),
        ],
    );
    Ok(())
}

pub(crate) fn define_numbers(vm: &mut Vm, holder: Object, constants: &[(&str, f64)]) {
    for &(name, number) in constants {
        let value = vm.number(number);
        define_constant(vm, holder, name, value);
    }
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
#[builtin("Number", length = 1, prototype = NumberPrototype, intrinsic = NumberConstructor)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    let numeric = vm.to_numeric(args.get(0).unwrap_or(Value::ZERO))?;
    let number = numeric.cast().map_or(numeric, |big| vm.number(bigint::to_f64(big)));
    if args.new_target().is_undefined() {
        return Ok(number);
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), RealmSlot::NumberPrototype)?;
    Ok(vm.create_wrapper(number, prototype).into())
}

#[inline]
fn is_number_that(args: Args, test: impl Fn(f64) -> bool) -> Js<Value> {
    Ok(args.at(0).as_number().is_some_and(test).into())
}

/// <https://tc39.es/ecma262/#sec-number.isfinite>
#[builtin("Number.isFinite", length = 1)]
fn is_finite(_: &mut Vm, args: Args) -> Js<Value> {
    is_number_that(args, f64::is_finite)
}

/// <https://tc39.es/ecma262/#sec-number.isinteger>
#[builtin("Number.isInteger", length = 1, intrinsic = NumberIsInteger)]
fn is_integer(_: &mut Vm, args: Args) -> Js<Value> {
    is_number_that(args, |number| number.fract() == 0.0)
}

/// <https://tc39.es/ecma262/#sec-number.isnan>
#[builtin("Number.isNaN", length = 1, intrinsic = NumberIsNaN)]
fn is_nan(_: &mut Vm, args: Args) -> Js<Value> {
    is_number_that(args, f64::is_nan)
}

/// <https://tc39.es/ecma262/#sec-number.issafeinteger>
#[builtin("Number.isSafeInteger", length = 1)]
fn is_safe_integer(_: &mut Vm, args: Args) -> Js<Value> {
    is_number_that(args, |number| number.abs() <= MAX_SAFE_INTEGER && number as i64 as f64 == number)
}

#[inline]
fn this_number(vm: &mut Vm, args: Args) -> Js<f64> {
    this_primitive(vm, args, "Number", Value::as_number)
}

#[inline]
fn check_range(vm: &mut Vm, count: f64, range: RangeInclusive<u8>, what: &str) -> Js<u8> {
    let (least, most) = range.into_inner();
    if (f64::from(least)..=f64::from(most)).contains(&count) {
        return Ok(count as u8);
    }
    vm.range_error(format_args!("{what} must be between {least} and {most}"))
}

/// The argument of `toString`.
#[inline]
pub(crate) fn to_radix(vm: &mut Vm, value: Value) -> Js<u32> {
    if let Some(radix @ 2..=36) = value.as_smi() {
        return Ok(radix as u32);
    }
    let radix = if value.is_undefined() { 10.0 } else { vm.to_integer(value)? };
    check_range(vm, radix, 2..=36, "toString() radix argument").map(u32::from)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
#[builtin("Number.prototype.toExponential", length = 1)]
fn to_exponential(vm: &mut Vm, args: Args) -> Js<Value> {
    let (number, count) = (this_number(vm, args)?, vm.to_integer(args.at(0))?);
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let count = check_range(vm, count, 0..=100, "toExponential() argument")?;
    Ok(vm.string(&digits::exponential(number, (!args.at(0).is_undefined()).then_some(count.into()))).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
#[builtin("Number.prototype.toFixed", length = 1)]
fn to_fixed(vm: &mut Vm, args: Args) -> Js<Value> {
    let (number, count) = (this_number(vm, args)?, vm.to_integer(args.at(0))?);
    let count = check_range(vm, count, 0..=100, "toFixed() digits argument")?;
    if let Some(text) = digits::short_fixed(&mut [0; _], number, count) {
        return Ok(vm.string_from_units(Units::Latin1(text)).into());
    }
    Ok(vm.string(ryu_js::Buffer::new().format_to_fixed(number, count)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
#[builtin("Number.prototype.toPrecision", length = 1)]
fn to_precision(vm: &mut Vm, args: Args) -> Js<Value> {
    let (number, count) = (this_number(vm, args)?, vm.to_integer(args.at(0))?);
    if args.at(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let count = check_range(vm, count, 1..=100, "toPrecision() argument")?;
    if let Some(text) = digits::short_with_precision(&mut [0; _], number, count) {
        return Ok(vm.string_from_units(Units::Latin1(text)).into());
    }
    Ok(vm.string(&digits::with_precision(number, count.into())).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
#[builtin("Number.prototype.toString", length = 1)]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let (number, radix) = (this_number(vm, args)?, to_radix(vm, args.at(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    if let Some(text) = digits::short_in_radix(&mut [0; _], number, radix) {
        return Ok(vm.string_from_units(Units::Latin1(text)).into());
    }
    Ok(vm.string_from_units(Units::Latin1(&digits::in_radix(number, radix))).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>
#[builtin("Number.prototype.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let number = this_number(vm, args)?;
    let Some(intl) = crate::library::locale_methods(vm) else {
        return Ok(vm.string(&digits::for_locale(number)).into());
    };
    let number = vm.number(number);
    (intl.format_number)(vm, number, args)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.valueof>
#[builtin("Number.prototype.valueOf")]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    this_primitive(vm, args, "Number", |value| value.is_number().then_some(value))
}
