//! Arithmetic, by what its operands have been.

use cutaway_bytecode::Opcode;
use cutaway_layout::feedback::operands::*;
use cutaway_masm::{self as masm, Cond, Division, FloatOp, FloatUnary};

use tap::Pipe;

use super::*;

const NUMERIC: i32 = SMI | INT32 | WIDE_RESULT | NUMBER | ODDBALL;

impl Builder<'_> {
    /// A 32-bit operation that wraps.
    pub(super) fn wrapping(&mut self, op: masm::Op, a: NodeId, b: NodeId) -> NodeId {
        use masm::Op::*;
        let (a, b) = if op.commutes() && self.constant_int(a).is_some() { (b, a) } else { (a, b) };
        let (x, y, constant) = (self.range(a), self.range(b), self.constant_int(b));
        let count = constant.map(|count| count & 31);
        if let (Some(a), Some(b)) = (self.constant_int(a), constant) {
            return self.int_constant(match op {
                Add => a.wrapping_add(b),
                Sub => a.wrapping_sub(b),
                Mul => a.wrapping_mul(b),
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                Shl => a.wrapping_shl(b as u32),
                Shr => (a as u32).wrapping_shr(b as u32) as i32,
                Sar => a.wrapping_shr(b as u32),
                Ror => a.rotate_right(b as u32),
            });
        }
        let range = match (op, constant) {
            (Add | Sub | Or | Xor, Some(0)) | (Mul, Some(1)) | (And, Some(-1)) => return a,
            (Shl | Shr | Sar, _) if count == Some(0) => return a,
            (And, Some(mask)) if x.min >= 0 && x.to_bits().max & !i64::from(mask) == 0 => return a,
            (Add, _) => x.plus(y),
            (Sub, _) => x.minus(y),
            (Mul, _) => x.times(y),
            (And, _) if x.min >= 0 || y.min >= 0 => {
                Range::new(0, [x, y].iter().filter(|r| r.min >= 0).map(|r| r.max).min().unwrap_or(0))
            }
            (And | Or | Xor, _) => x.union(y).to_bits(),
            (Shl, _) => count.map_or(Range::INT32, |count| x.times(Range::only(1i64 << count))),
            (Sar, _) => count.map_or(x.union(Range::only(0)), |count| Range::new(x.min >> count, x.max >> count)),
            (Shr, _) if x.min >= 0 => Range::new(0, x.max >> count.unwrap_or(0)),
            (Shr, _) => Range::new(0, Range::UINT32.max >> count.unwrap_or(0)),
            (Ror, _) => Range::INT32,
        };
        self.pure(Op::Binary(op), &[a, b], if range.is_within(Range::INT32) { range } else { Range::INT32 })
    }

    /// A sum, difference or product that deoptimizes unless it is a 32-bit integer.
    fn exact(&mut self, op: masm::Op, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = if op.commutes() && self.constant_int(a).is_some() { (b, a) } else { (a, b) };
        let (x, y) = (self.range(a), self.range(b));
        let (range, may_be_minus_zero) = match op {
            masm::Op::Add => (x.plus(y), false),
            masm::Op::Sub => (x.minus(y), false),
            _ => (x.times(y), x.may_multiply_to_minus_zero(y) && !self.is_added_to_integer_next()),
        };
        if range.is_within(Range::INT32) && !may_be_minus_zero {
            return self.wrapping(op, a, b);
        }
        self.guarded(
            if may_be_minus_zero { Op::ExactMultiply } else { Op::Checked(op) },
            &[a, b],
            range.intersection(Range::INT32),
        )
    }

    /// For values that are known to be numbers.
    pub(super) fn on_floats(&mut self, op: FloatOp, a: NodeId, b: NodeId) -> NodeId {
        if let (Some(a), Some(b)) = (self.constant_number(a), self.constant_number(b)) {
            return self.number_constant(match op {
                FloatOp::Add => a + b,
                FloatOp::Sub => a - b,
                FloatOp::Mul => a * b,
                FloatOp::Div => a / b,
            });
        }
        match (op, self.constant_number(a), self.constant_number(b)) {
            (FloatOp::Mul, Some(1.0), _) => return self.known_float(b),
            (FloatOp::Mul | FloatOp::Div, _, Some(1.0)) => return self.known_float(a),
            // The reciprocal of a power of two is exact. A quotient of integers may yet become an integer division.
            (FloatOp::Div, _, Some(divisor))
                if divisor.to_bits() << 12 == 0
                    && divisor.is_normal()
                    && divisor.recip().is_normal()
                    && self.info(a).range.is_none() =>
            {
                let reciprocal = self.float_constant(divisor.recip());
                return self.on_floats(FloatOp::Mul, a, reciprocal);
            }
            _ => {}
        }
        let (a, b) = (self.known_float(a), self.known_float(b));
        let range = self.graph[a].info.range.zip(self.graph[b].info.range).and_then(|(x, y)| match op {
            FloatOp::Add => Some(x.plus(y)),
            FloatOp::Sub => Some(x.minus(y)),
            FloatOp::Mul => (!x.may_multiply_to_minus_zero(y)).then(|| x.times(y)),
            FloatOp::Div => None,
        });
        self.pure(
            Op::FloatBinary(op),
            &[a, b],
            range.filter(|range| range.is_within(Range::SAFE)).map_or(Type::NUMBER.into(), Info::from),
        )
    }

    pub(super) fn call_pure(&mut self, entry: Entry, operands: &[NodeId]) -> NodeId {
        let operands: SmallVec<[NodeId; 2]> = operands.iter().map(|&operand| self.known_float(operand)).collect();
        self.pure(Op::CallPure(entry), &operands, Type::NUMBER)
    }

    /// `b` is above zero, as a signed or as an unsigned number.
    fn divide(&mut self, a: NodeId, b: NodeId, is_signed: bool, wants_remainder: bool) -> NodeId {
        if let (Some(a @ 0..), Some(b @ 1..)) = (self.constant_int(a), self.constant_int(b)) {
            return self.int_constant(if wants_remainder { a % b } else { a / b });
        }
        let (x, y) = (self.range(a), self.range(b));
        let (is_natural, is_exactly_signed) = (x.min >= 0, is_signed || (x.min >= 0 && y.min >= 0));
        let range = match wants_remainder {
            _ if !(is_exactly_signed || (wants_remainder && y.min >= 0)) => Range::INT32,
            true => Range::new(if is_natural || !is_signed { 0 } else { 1 - y.max }, y.max - 1),
            false => x.union(Range::only(0)),
        };
        match self.constant_int(b).filter(|&divisor| divisor > 0) {
            Some(divisor) if (is_natural || !is_signed) && (divisor as u32).is_power_of_two() => {
                let (op, operand) = if wants_remainder {
                    (masm::Op::And, divisor - 1)
                } else {
                    (masm::Op::Shr, divisor.trailing_zeros() as i32)
                };
                let operand = self.int_constant(operand);
                self.wrapping(op, a, operand)
            }
            Some(divisor @ 2..) if is_exactly_signed => {
                let quotient = self.pure(
                    Op::DivideByConstant { divisor, is_natural },
                    &[a],
                    Range::new(x.min / i64::from(divisor), x.max / i64::from(divisor)),
                );
                let multiple = self.wrapping(masm::Op::Mul, quotient, b);
                if wants_remainder { self.pure(Op::Binary(masm::Op::Sub), &[a, multiple], range) } else { quotient }
            }
            _ => {
                let division = match (is_signed, wants_remainder) {
                    (true, false) => Division::Quotient,
                    (true, true) => Division::Remainder,
                    (false, false) => Division::UnsignedQuotient,
                    (false, true) => Division::UnsignedRemainder,
                };
                let result = self.pure(Op::Divide(division), &[a, b], Range::INT32);
                self.learn(result, range);
                result
            }
        }
    }

    /// ToInt32 of a quotient or a remainder of integers, which then needs no doubles.
    pub(super) fn truncate_division(&mut self, node: NodeId) -> Option<NodeId> {
        let Node { op: op @ (Op::FloatBinary(FloatOp::Div) | Op::CallPure(Entry::FloatMod)), ref inputs, .. } =
            self.graph[node]
        else {
            return None;
        };
        let (a, b) = (inputs[0], inputs[1]);
        let both = self.graph[a].info.range?.union(self.graph[b].info.range?);
        let is_signed = both.is_within(Range::INT32);
        if !is_signed && !both.is_within(Range::UINT32) {
            return None;
        }
        let (x, y, zero) = (self.truncate_float(a), self.truncate_float(b), self.int_constant(0));
        let is_plain = self.compare(y, if is_signed { Cond::Gt } else { Cond::Ne }, zero);
        self.usually(
            is_plain,
            |builder| Some(builder.divide(x, y, is_signed, op == Op::CallPure(Entry::FloatMod))),
            |builder| {
                let [a, b] = [x, y].map(|bits| {
                    builder.add(if is_signed { Op::IntToFloat } else { Op::UintToFloat }, &[bits], Type::NUMBER)
                });
                let result = builder.add(op, &[a, b], Type::NUMBER);
                Some(builder.add(Op::TruncateFloat, &[result], Range::INT32))
            },
        )
    }

    /// Whether the next instruction is a bitwise operator on this one's result.
    fn is_truncated_next(&self) -> bool {
        use Opcode::*;
        let next = self.unit.analysis.instructions[self.unit.index + 1].instruction.opcode();
        matches!(
            next,
            BitwiseOrSmi
                | BitwiseAndSmi
                | BitwiseXorSmi
                | ShiftLeftSmi
                | ShiftRightSmi
                | ShiftRightLogicalSmi
                | BitwiseOr
                | BitwiseAnd
                | BitwiseXor
        )
    }

    /// Whether the next instruction adds this one's result to an integer, so that the sign of a zero is lost.
    fn is_added_to_integer_next(&mut self) -> bool {
        match self.unit.analysis.instructions[self.unit.index + 1].instruction {
            Instruction::Add { left, .. } | Instruction::Sub { left, .. } => {
                self.get(left).pipe(|left| self.natural_rep(left) == Rep::Int)
            }
            other => matches!(other, Instruction::AddSmi { .. }),
        }
    }

    /// Checks that an operand is what its site has seen, and gives it as a number.
    pub(super) fn numeric_operand(&mut self, value: NodeId, seen: i32) -> Option<NodeId> {
        match seen {
            _ if self.graph[self.original(value)].rep() != Rep::Tagged
                && self.info(self.original(value)).range.is_some() =>
            {
                Some(value)
            }
            _ if seen & ODDBALL != 0 || self.info(value).is(Type::ODDBALL) => self.float_of_primitive(value),
            _ if seen & NUMBER != 0 => self.known_int(value).or_else(|| self.float(value)),
            _ if seen & INT32 != 0 => self.int(value),
            _ => self.small_int(value),
        }
    }

    /// What a site has seen, or what is known of its operands if that is of more use. `None` asks for generic code.
    pub(super) fn operand_feedback(&mut self, site: Site, operands: &[NodeId]) -> Option<Option<i32>> {
        let (site, are_numbers) =
            (self.site(site), operands.iter().all(|&operand| self.info(operand).is(Type::NUMBER)));
        let seen = if site.is_cold() { 0 } else { site.flags() };
        self.require_feedback_unless(are_numbers, seen != 0)?;
        Some(match seen {
            _ if are_numbers && (seen == 0 || seen & !(SMI | INT32 | WIDE_RESULT) != 0 || self.failures() > 0) => {
                Some(NUMBER)
            }
            0 => None,
            _ if !self.may_speculate() => (seen & !NUMERIC == 0 && self.failures() < 3).then_some(seen | NUMBER),
            _ => Some(seen),
        })
    }

    /// A unary operator comes with the constant that makes it a binary one.
    pub(super) fn arithmetic(&mut self, stub: Stub, a: NodeId, b: NodeId, site: Site) -> Option<NodeId> {
        match self.operand_feedback(site, &[a, b])? {
            Some(seen) if seen & !NUMERIC == 0 => self.on_numbers(stub, a, b, seen),
            Some(seen) if stub == Stub::Add && seen & !(STRING | NUMERIC) == 0 => self.add_strings(a, b, seen, site),
            // Never a unary operator, whose site has also seen its constant.
            Some(BIG_INT) => {
                [a, b].into_iter().try_for_each(|operand| self.check_type(operand, Type::BIG_INT))?;
                let (target, operator) = (Target::Rust(Entry::BigIntArithmetic), self.int_constant(stub as i32));
                Some(self.call(target, &[a, b, operator], &[], memory::NEVER, Type::BIG_INT))
            }
            _ => {
                let result = if stub == Stub::Add {
                    Type::NUMBER | Type::BIG_INT | Type::STRING
                } else {
                    Type::NUMBER | Type::BIG_INT
                };
                Some(self.call_with(Target::Stub(stub), &[a, b], Some(site), memory::EVERYTHING, result))
            }
        }
    }

    /// Adds primitives of which one has been a string. That runs no JavaScript.
    fn add_strings(&mut self, a: NodeId, b: NodeId, seen: i32, site: Site) -> Option<NodeId> {
        let allowed = if seen == STRING { Type::STRING } else { Type::VALUE - Type::OBJECT };
        self.check_type(a, allowed)?;
        self.check_type(b, allowed)?;
        let strings = [a, b].into_iter().filter(|&operand| self.info(operand).is(Type::STRING)).count();
        let result = if strings > 0 { Type::STRING } else { Type::STRING | Type::NUMBER | Type::BIG_INT };
        Some(self.call_with(
            Target::Stub(if strings == 2 { Stub::Concatenate } else { Stub::Add }),
            &[a, b],
            Some(site),
            memory::NEVER,
            result,
        ))
    }

    fn bitwise(&mut self, op: masm::Op, a: NodeId, b: NodeId, seen: i32) -> Option<NodeId> {
        let mut operand = |value: NodeId| {
            let is_tagged = self.graph[self.original(value)].rep() == Rep::Tagged;
            let number = match seen {
                _ if seen & ODDBALL != 0 || self.info(value).is(Type::ODDBALL) => self.float_of_primitive(value)?,
                SMI if is_tagged && !self.info(value).is(Type::NUMBER) && self.may_guess() => self.small_int(value)?,
                _ => value,
            };
            self.truncate(number)
        };
        let (a, b) = (operand(a)?, operand(b)?);
        let bits = self.wrapping(op, a, b);
        Some(if op == masm::Op::Shr { self.unsigned(bits) } else { bits })
    }

    fn on_numbers(&mut self, stub: Stub, a: NodeId, b: NodeId, seen: i32) -> Option<NodeId> {
        let (float_op, int_op) = match stub {
            Stub::BitwiseOr => return self.bitwise(masm::Op::Or, a, b, seen),
            Stub::BitwiseXor | Stub::BitwiseNot => return self.bitwise(masm::Op::Xor, a, b, seen),
            Stub::BitwiseAnd => return self.bitwise(masm::Op::And, a, b, seen),
            Stub::ShiftLeft => return self.bitwise(masm::Op::Shl, a, b, seen),
            Stub::ShiftRight => return self.bitwise(masm::Op::Sar, a, b, seen),
            Stub::ShiftRightLogical => return self.bitwise(masm::Op::Shr, a, b, seen),
            Stub::ToNumber | Stub::ToNumeric => return self.numeric_operand(a, seen),
            Stub::Add | Stub::Inc => (FloatOp::Add, Some(masm::Op::Add)),
            Stub::Sub | Stub::Dec => (FloatOp::Sub, Some(masm::Op::Sub)),
            Stub::Mul | Stub::Negate => (FloatOp::Mul, Some(masm::Op::Mul)),
            _ => (FloatOp::Div, None),
        };
        let (a, b) = (self.numeric_operand(a, seen)?, self.numeric_operand(b, seen)?);
        let stays_integral = seen & !(SMI | INT32) == 0 && !self.is_truncated_next();
        let integers = self.known_int(a).zip(self.known_int(b)).filter(|_| stays_integral);
        Some(match (stub, int_op, integers) {
            (_, Some(op), Some((a, b))) => self.exact(op, a, b),
            (Stub::Div | Stub::Mod, _, Some((a, b))) if self.may_guess() => {
                self.exact_division(a, b, stub == Stub::Mod)?
            }
            (Stub::Mod, ..) => self.remainder(a, b)?,
            (Stub::Exp, ..) => self.power(a, b),
            (Stub::Negate, ..) if self.constant_number(a).is_none() && self.info(a).range.is_none() => {
                let operand = self.known_float(a);
                self.pure(Op::FloatUnary(FloatUnary::Negate), &[operand], Type::NUMBER)
            }
            _ => self.on_floats(float_op, a, b),
        })
    }

    pub(super) fn power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        if self.constant_int(exponent) == Some(2) {
            self.on_floats(FloatOp::Mul, base, base)
        } else {
            self.call_pure(Entry::FloatPow, &[base, exponent])
        }
    }

    fn exact_division(&mut self, a: NodeId, b: NodeId, wants_remainder: bool) -> Option<NodeId> {
        let zero = self.int_constant(0);
        self.check(self.compare(b, Cond::Gt, zero))?;
        if wants_remainder {
            self.check(self.compare(a, Cond::Ge, zero))?;
            return Some(self.divide(a, b, true, true));
        }
        let quotient = self.divide(a, b, true, false);
        let multiple = self.wrapping(masm::Op::Mul, quotient, b);
        self.check(self.compare(multiple, Cond::Eq, a)).map(|()| quotient)
    }

    /// Integers that are not negative are divided as such.
    fn remainder(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let by_call = |builder: &mut Self| Some(builder.call_pure(Entry::FloatMod, &[a, b]));
        let dividend = self.unsigned_bits(a).map(|bits| (bits, false)).or_else(|| Some((self.known_int(a)?, true)));
        let Some(((x, is_signed), y)) = dividend.zip(self.known_int(b)).filter(|_| !self.is_truncated_next()) else {
            return by_call(self);
        };
        let zero = self.int_constant(0);
        let on_positive_divisor = |builder: &mut Self| {
            let is_natural = if is_signed { builder.compare(x, Cond::Ge, zero) } else { facts::Answer::Known(true) };
            builder.choose(is_natural, |builder| Some(builder.divide(x, y, is_signed, true)), by_call)
        };
        self.usually(self.compare(y, Cond::Gt, zero), on_positive_divisor, by_call)
    }
}
