//! The language's operators on any values.

use std::cmp::Ordering;

use cutaway_layout::*;

use crate::{Hint, Js, Vm, bigint, to_int32};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Exp,
    BitwiseOr,
    BitwiseXor,
    BitwiseAnd,
    ShiftLeft,
    ShiftRight,
    ShiftRightLogical,
}

/// Number::exponentiate.
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        return f64::NAN;
    }
    cutaway_os::math::POW.map_or_else(|| libm::pow(base, exponent), |pow| pow(base, exponent))
}

/// Number::remainder.
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    let (a, b) = (dividend as i64, divisor as i64);
    let is_integral = a as f64 == dividend && b as f64 == divisor && a > 0 && b > 0 && a.max(b) < i64::MAX;
    if is_integral { (a % b) as f64 } else { dividend % divisor }
}

impl Operator {
    fn on_numbers(self, a: f64, b: f64) -> f64 {
        let (x, y) = (to_int32(a), to_int32(b));
        match self {
            Operator::Add => a + b,
            Operator::Sub => a - b,
            Operator::Mul => a * b,
            Operator::Div => a / b,
            Operator::Mod => remainder(a, b),
            Operator::Exp => exponentiate(a, b),
            Operator::BitwiseOr => (x | y).into(),
            Operator::BitwiseXor => (x ^ y).into(),
            Operator::BitwiseAnd => (x & y).into(),
            Operator::ShiftLeft => x.wrapping_shl(y as u32).into(),
            Operator::ShiftRight => x.wrapping_shr(y as u32).into(),
            Operator::ShiftRightLogical => (x as u32).wrapping_shr(y as u32).into(),
        }
    }
}

impl Vm {
    /// ApplyStringOrNumericBinaryOperator.
    #[inline(always)]
    pub fn arithmetic(&mut self, operator: Operator, left: Value, right: Value) -> Js<Value> {
        match left.cast().zip(right.cast()) {
            Some((left, right)) => self.bigint_binary(operator, left, right),
            None => self.convert_and_apply(operator, left, right),
        }
    }

    fn convert_and_apply(&mut self, operator: Operator, mut left: Value, mut right: Value) -> Js<Value> {
        if operator == Operator::Add {
            (left, right) = (self.to_primitive(left, Hint::Default)?, self.to_primitive(right, Hint::Default)?);
            if left.is_string() || right.is_string() {
                let (left, right) = (self.to_string(left)?, self.to_string(right)?);
                return self.concatenate(left, right).map(Value::from);
            }
        }
        let (left, right) = (self.to_numeric(left)?, self.to_numeric(right)?);
        match (left.as_number(), right.as_number()) {
            (Some(a), Some(b)) => Ok(self.number(operator.on_numbers(a, b))),
            (None, None) => self.bigint_binary(operator, BigInt::unchecked(left), BigInt::unchecked(right)),
            _ => self.type_error("Cannot mix BigInt and other types, use explicit conversions"),
        }
    }

    /// `===`.
    #[inline]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> bool {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => a == b,
            (None, None) => a == b || self.have_equal_contents(a, b),
            _ => false,
        }
    }

    #[inline]
    fn have_equal_contents(&mut self, a: Value, b: Value) -> bool {
        if let (Some(a), Some(b)) = (a.cast(), b.cast()) {
            return self.strings_equal(a, b);
        }
        a.cast().zip(b.cast()).is_some_and(|(a, b)| bigint::compare(a, b).is_eq())
    }

    #[inline]
    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => self.strict_equals(a, b),
        }
    }

    #[inline]
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        self.strict_equals(a, b) || (a.as_number().is_some_and(f64::is_nan) && b.as_number().is_some_and(f64::is_nan))
    }

    /// `==`.
    pub fn loose_equals(&mut self, a: Value, b: Value) -> Js<bool> {
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        }
        if a.is_object() && b.is_object() {
            return Ok(a == b);
        }
        let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
        let is_opaque = |value: Value| value.is::<Symbol>() || value.is_nullish();
        if is_opaque(a) || is_opaque(b) || (a.is_string() && b.is_string()) {
            return Ok(self.strict_equals(a, b));
        }
        Ok(self.compare(a, b)? == Some(Ordering::Equal))
    }

    /// How `<` and its kin order two values. `None` if either is NaN.
    #[inline]
    pub fn compare(&mut self, a: Value, b: Value) -> Js<Option<Ordering>> {
        match a.cast().zip(b.cast()) {
            Some((a, b)) => Ok(Some(self.compare_strings(a, b))),
            None if let Some((a, b)) = a.cast().zip(b.cast()) => Ok(Some(bigint::compare(a, b))),
            None => self.convert_and_compare(a, b),
        }
    }

    fn convert_and_compare(&mut self, a: Value, b: Value) -> Js<Option<Ordering>> {
        let (a, b) = (self.to_primitive(a, Hint::Number)?, self.to_primitive(b, Hint::Number)?);
        if let (Some(a), Some(b)) = (a.cast(), b.cast()) {
            return Ok(Some(self.compare_strings(a, b)));
        }
        if let Some(big) = a.cast() {
            return self.compare_big(big, b);
        }
        if let Some(big) = b.cast() {
            return Ok(self.compare_big(big, a)?.map(Ordering::reverse));
        }
        Ok(self.to_number(a)?.partial_cmp(&self.to_number(b)?))
    }

    fn compare_big(&mut self, big: BigInt, other: Value) -> Js<Option<Ordering>> {
        if let Some(text) = other.cast::<JsString>() {
            let text = self.flatten(text);
            return Ok(self.bigint_parse(text.units())?.map(|other| bigint::compare(big, other)));
        }
        match other.cast() {
            Some(other) => Ok(Some(bigint::compare(big, other))),
            None => Ok(bigint::compare_number(big, self.to_number(other)?)),
        }
    }

    /// `value instanceof constructor`.
    pub fn instance_of(&mut self, value: Value, constructor: Value) -> Js<bool> {
        if !constructor.is_object() {
            return self.type_error("Right-hand side of 'instanceof' is not an object");
        }
        match self.get_method(constructor, names::SYMBOL_HAS_INSTANCE)? {
            Some(method) if method == self.realm().intrinsic(RealmSlot::HasInstance) => {}
            Some(method) => return Ok(self.call(method, constructor, &[value])?.is_truthy()),
            None if constructor.is_callable() => {}
            None => return self.type_error("Right-hand side of 'instanceof' is not callable"),
        }
        self.ordinary_has_instance(constructor, value)
    }

    pub fn ordinary_has_instance(&mut self, constructor: Value, value: Value) -> Js<bool> {
        if let Some(bound) = constructor.cast::<BoundFunction>() {
            self.check_stack()?;
            return self.instance_of(value, bound.target().value());
        }
        let Some(object) = value.cast::<Object>().filter(|_| constructor.is_callable()) else { return Ok(false) };
        let prototype = self.get_value(constructor, names::PROTOTYPE)?;
        if !prototype.is_object() {
            let text = self.describe(prototype);
            return self.type_error(format_args!("Function has non-object prototype '{text}' in instanceof check"));
        }
        self.has_in_chain(object, prototype)
    }

    /// Whether `prototype` is among the object's ancestors.
    pub fn has_in_chain(&mut self, mut object: Object, prototype: Value) -> Js<bool> {
        while let Some(parent) = self.get_prototype_of(object)?.cast::<Object>() {
            if parent.value() == prototype {
                return Ok(true);
            }
            self.poll()?;
            object = parent;
        }
        Ok(false)
    }
}
