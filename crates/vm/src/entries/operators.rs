//! Operators on the operands that their stubs declined, with the feedback for those.

use std::cmp::Ordering;

use cutaway_bytecode::Opcode;
use cutaway_layout::feedback::{SiteRef, operands};
use cutaway_layout::*;

use crate::{Js, Operator, Vm};

#[inline(always)]
fn class_of(value: Value) -> i32 {
    match value {
        _ if value.is_smi() => operands::SMI,
        _ if value.is::<BigInt>() => operands::BIG_INT,
        _ if value.is_string() => operands::STRING,
        _ if value.is::<HeapNumber>() => operands::NUMBER,
        _ if value.is::<Oddball>() => operands::ODDBALL,
        _ if value.is::<Symbol>() => operands::ANY,
        _ => operands::OBJECT,
    }
}

/// The binary operator that the stub with this number applies.
#[inline(always)]
pub(super) fn of_stub(number: u32) -> Operator {
    use Operator::*;
    [Add, Sub, Mul, Div, Mod, Exp, BitwiseOr, BitwiseXor, BitwiseAnd, ShiftLeft, ShiftRight, ShiftRightLogical]
        [(number - Stub::Add as u32) as usize]
}

impl Vm {
    /// The one or two code units of the code point at an index that is in range.
    pub fn code_point_string(&mut self, string: JsString, index: u32) -> JsString {
        let (flat, start) = (self.flatten(string), index as usize);
        let rest = flat.units().slice(start..flat.units().len());
        let length = char::decode_utf16(rest.iter()).next().and_then(Result::ok).map_or(1, char::len_utf16);
        self.string_from_units(rest.slice(0..length))
    }

    /// A unary operator's stub passes the number that makes it a binary one.
    pub(super) fn arithmetic_at(&mut self, opcode: u32, left: Value, right: Value, site: SiteRef) -> Js<Value> {
        macro_rules! binary {
            ($($name:ident)*) => {
                match Opcode::ALL[opcode as usize] {
                    $(Opcode::$name => return self.arithmetic(Operator::$name, left, right),)*
                    unary => unary,
                }
            };
        }
        site.add_flags(class_of(left) | class_of(right));
        let unary =
            binary!(Add Sub Mul Div Mod Exp BitwiseOr BitwiseXor BitwiseAnd ShiftLeft ShiftRight ShiftRightLogical);
        let operator = match unary {
            Opcode::ToNumber => return self.to_number(left).map(|number| self.number(number)),
            Opcode::Inc => Operator::Add,
            Opcode::Dec => Operator::Sub,
            Opcode::Negate => Operator::Mul,
            Opcode::BitwiseNot => Operator::BitwiseXor,
            _ => return self.to_numeric(left),
        };
        let operand = self.to_numeric(left)?;
        let right = if operand.is_number() { right } else { self.bigint_from_i64(right.untagged().into()).value() };
        self.arithmetic(operator, operand, right)
    }

    pub(super) fn compare_at(&mut self, opcode: u32, left: Value, right: Value, site: SiteRef) -> Js<bool> {
        let holds: fn(Ordering) -> bool = match Opcode::ALL[opcode as usize] {
            Opcode::TestEqual => return self.loose_equals(left, right),
            Opcode::TestEqualStrict => return Ok(self.strict_equals(left, right)),
            Opcode::TestLessThan => Ordering::is_lt,
            Opcode::TestGreaterThan => Ordering::is_gt,
            Opcode::TestLessThanOrEqual => Ordering::is_le,
            _ => Ordering::is_ge,
        };
        site.add_flags(class_of(left) | class_of(right));
        Ok(self.compare(left, right)?.is_some_and(holds))
    }
}
