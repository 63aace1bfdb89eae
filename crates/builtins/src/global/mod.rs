//! The global functions that read and test numbers.

mod uri;

use cutaway_layout::Value;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm, number};
pub(crate) use uri::read_hex;

/// <https://tc39.es/ecma262/#sec-isfinite-number>
#[builtin("isFinite", length = 1, intrinsic = IsFinite)]
fn is_finite(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(vm.to_number(args.at(0))?.is_finite().into())
}

/// <https://tc39.es/ecma262/#sec-isnan-number>
#[builtin("isNaN", length = 1, intrinsic = IsNaN)]
fn is_nan(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(vm.to_number(args.at(0))?.is_nan().into())
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
#[builtin("parseFloat", length = 1)]
fn parse_float(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.at(0).as_number().is_some_and(|number| number != 0.0) {
        return Ok(args.at(0));
    }
    let string = vm.to_string(args.at(0))?;
    let parsed = number::with_bytes(number::trim_start(vm.flatten(string).units()), number::parse_prefix);
    Ok(parsed.map_or(Value::NAN, |(number, _)| vm.number(number)))
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
#[builtin("parseInt", length = 2, intrinsic = ParseInt)]
fn parse_int(vm: &mut Vm, args: Args) -> Js<Value> {
    let [value, radix] = args.take();
    // In this range a number's text has no exponent.
    if let Some(number) = value.as_number().filter(|number| (1e-6..1e15).contains(&number.abs()))
        && (radix.is_undefined() || radix == Value::smi(10))
    {
        return Ok(vm.number(number.trunc()));
    }
    let (string, radix) = (vm.to_string(value)?, vm.to_uint32(radix)?);
    if matches!(radix, 0 | 10)
        && let Some(integer) = number::short_integer(vm.flatten(string).units())
    {
        return Ok(vm.number(integer));
    }
    let parsed = number::with_bytes(number::trim_start(vm.flatten(string).units()), |text| {
        let (is_negative, text) = number::split_sign(text);
        let (radix, text) = match (radix, number::split_radix(text)) {
            (0 | 16, Some(hexadecimal @ (16, _))) => hexadecimal,
            (0, _) => (10, text),
            (2..=36, _) => (radix, text),
            _ => return None,
        };
        let digits = Some(number::leading_digits(text, radix)).filter(|digits| !digits.is_empty())?;
        Some(number::from_digits(digits, radix) * if is_negative { -1.0 } else { 1.0 })
    });
    Ok(parsed.map_or(Value::NAN, |number| vm.number(number)))
}
