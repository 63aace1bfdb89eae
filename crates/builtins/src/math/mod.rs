//! `Math`.

mod sum;

use std::f64::consts;

use cutaway_layout::{ElementsKind, Value};
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm, buffer, math};
use sum::ExactSum;

use crate::install::{define_tag, global_namespace};
use crate::iteration;
use crate::number::define_numbers;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let object = global_namespace(vm, "Math");
    let constants = [
        ("E", consts::E),
        ("LN10", consts::LN_10),
        ("LN2", consts::LN_2),
        ("LOG10E", consts::LOG10_E),
        ("LOG2E", consts::LOG2_E),
        ("PI", consts::PI),
        ("SQRT1_2", consts::FRAC_1_SQRT_2),
        ("SQRT2", consts::SQRT_2),
    ];
    define_numbers(vm, object, &constants);
    define_tag(vm, object, "Math");
    Ok(())
}

/// A function of one number: <https://tc39.es/ecma262/#sec-function-properties-of-the-math-object>
macro_rules! unary {
    ($heading:literal, $intrinsic:ident, $function:expr) => {
        const _: () = {
            #[builtin($heading, length = 1, intrinsic = $intrinsic)]
            fn function(vm: &mut Vm, args: Args) -> Js<Value> {
                vm.to_number(args.at(0)).map($function).map(|result| vm.number(result))
            }
        };
    };
}

unary!("Math.abs", MathAbs, f64::abs);
unary!("Math.acos", MathAcos, math::acos);
unary!("Math.acosh", None, libm::acosh);
unary!("Math.asin", MathAsin, math::asin);
unary!("Math.asinh", None, libm::asinh);
unary!("Math.atan", MathAtan, math::atan);
unary!("Math.atanh", None, libm::atanh);
unary!("Math.cbrt", MathCbrt, math::cbrt);
unary!("Math.ceil", MathCeil, f64::ceil);
unary!("Math.clz32", MathClz32, |number| cutaway_vm::to_int32(number).leading_zeros());
unary!("Math.cos", MathCos, math::cos);
unary!("Math.cosh", None, libm::cosh);
unary!("Math.exp", MathExp, math::exp);
unary!("Math.expm1", MathExpm1, math::expm1);
unary!("Math.f16round", None, round_to_half);
unary!("Math.floor", MathFloor, f64::floor);
unary!("Math.fround", MathFround, |number| number as f32);
unary!("Math.log", MathLog, math::log);
unary!("Math.log10", MathLog10, math::log10);
unary!("Math.log1p", MathLog1p, math::log1p);
unary!("Math.log2", MathLog2, math::log2);
unary!("Math.round", MathRound, math::round);
unary!("Math.sign", None, |number| if number == 0.0 { number } else { number.signum() });
unary!("Math.sin", MathSin, math::sin);
unary!("Math.sinh", MathSinh, math::sinh);
unary!("Math.sqrt", MathSqrt, f64::sqrt);
unary!("Math.tan", MathTan, math::tan);
unary!("Math.tanh", MathTanh, math::tanh);
unary!("Math.trunc", MathTrunc, f64::trunc);

/// The nearest number that has 16 bits.
fn round_to_half(number: f64) -> f64 {
    buffer::decode(ElementsKind::Float16, buffer::encode(ElementsKind::Float16, number))
}

#[inline]
fn binary(vm: &mut Vm, args: Args, function: impl Fn(f64, f64) -> f64) -> Js<Value> {
    let result = function(vm.to_number(args.at(0))?, vm.to_number(args.at(1))?);
    Ok(vm.number(result))
}

#[inline]
fn fold(vm: &mut Vm, args: Args, first: f64, combine: impl Fn(f64, f64) -> f64) -> Js<Value> {
    let result = args.from(0).try_fold(first, |result, next| Ok(combine(result, vm.to_number(next)?)))?;
    Ok(vm.number(result))
}

/// <https://tc39.es/ecma262/#sec-math.atan2>
#[builtin("Math.atan2", length = 2, intrinsic = MathAtan2)]
fn atan2(vm: &mut Vm, args: Args) -> Js<Value> {
    binary(vm, args, math::atan2)
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
#[builtin("Math.hypot", length = 2)]
fn hypot(vm: &mut Vm, args: Args) -> Js<Value> {
    fold(vm, args, 0.0, libm::hypot)
}

/// <https://tc39.es/ecma262/#sec-math.imul>
#[builtin("Math.imul", length = 2, intrinsic = MathImul)]
fn imul(vm: &mut Vm, args: Args) -> Js<Value> {
    let product = vm.to_int32(args.at(0))?.wrapping_mul(vm.to_int32(args.at(1))?);
    Ok(vm.number(product))
}

/// NaN wins, and zero is larger than -0.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() || (a == b && a.is_sign_negative()) { b } else { a }
}

/// <https://tc39.es/ecma262/#sec-math.max>
#[builtin("Math.max", length = 2, intrinsic = MathMax)]
fn max(vm: &mut Vm, args: Args) -> Js<Value> {
    fold(vm, args, f64::NEG_INFINITY, larger)
}

/// <https://tc39.es/ecma262/#sec-math.min>
#[builtin("Math.min", length = 2, intrinsic = MathMin)]
fn min(vm: &mut Vm, args: Args) -> Js<Value> {
    fold(vm, args, f64::INFINITY, |a, b| -larger(-a, -b))
}

/// <https://tc39.es/ecma262/#sec-math.pow>
#[builtin("Math.pow", length = 2, intrinsic = MathPow)]
fn pow(vm: &mut Vm, args: Args) -> Js<Value> {
    binary(vm, args, math::pow)
}

/// <https://tc39.es/ecma262/#sec-math.random>
#[builtin("Math.random", intrinsic = MathRandom)]
fn random(vm: &mut Vm, _: Args) -> Js<Value> {
    let number = vm.random();
    Ok(vm.number(number))
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
#[builtin("Math.sumPrecise", length = 1)]
fn sum_precise(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut sum = ExactSum::new();
    iteration::for_each(vm, args.at(0), |vm, next| {
        let Some(number) = next.as_number() else {
            let text = vm.describe_quoted(next);
            return vm.type_error(format_args!("{text} is not a number"));
        };
        sum.add(number);
        Ok(())
    })?;
    Ok(vm.number(sum.round()))
}
