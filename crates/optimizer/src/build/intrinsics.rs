//! The built-in functions that the optimizer knows.

use cutaway_masm::{self as masm, Cond, FloatCond, FloatOp, FloatUnary};

use super::calls::Call;
use super::elements::group_by_family;
use super::facts::Answer;
use super::*;

/// `new Array(n)` with a constant `n` up to here is made in line.
const MAX_INLINE_ARRAY: i32 = 16;

/// What a call of a function may write, and what it gives.
pub(super) fn effects(intrinsic: Intrinsic) -> (memory::Class, Type) {
    match intrinsic {
        Intrinsic::MapGet => (memory::NEVER, Type::VALUE),
        Intrinsic::MapHas | Intrinsic::SetHas => (memory::NEVER, Type::BOOLEAN),
        Intrinsic::MapSet | Intrinsic::SetAdd => (memory::SLOTS | memory::LAYOUTS, Type::OTHER_OBJECT),
        Intrinsic::HasOwnProperty | Intrinsic::ObjectHasOwn | Intrinsic::ArrayIncludes => {
            (memory::EVERYTHING, Type::BOOLEAN)
        }
        Intrinsic::ArrayIndexOf | Intrinsic::ArrayPush | Intrinsic::ParseInt => (memory::EVERYTHING, Type::NUMBER),
        Intrinsic::StringLocaleCompare => (memory::EVERYTHING, Type::SMI),
        Intrinsic::GeneratorNext => (memory::EVERYTHING, Type::OBJECT),
        _ => (memory::EVERYTHING, Type::VALUE),
    }
}

/// For the functions of `Math` that are a call of the library and no more.
fn unary_entry(intrinsic: Intrinsic) -> Option<Entry> {
    macro_rules! same_names {
        ($($name:ident)*) => { cutaway_layout::pastey::paste!(match intrinsic { $(Intrinsic::[<Math $name>] => Some(Entry::[<Float $name>]),)* _ => None }) };
    }
    same_names!(Sin Cos Tan Asin Acos Atan Exp Log Sinh Tanh Log2 Log10 Log1p Expm1 Cbrt)
}

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: Call) -> Attempt {
        use Intrinsic::*;
        let Call { receiver, arguments, .. } = call;
        let pure_function =
            |entry: Entry| move |builder: &mut Self, operands: &[NodeId]| Some(builder.call_pure(entry, operands));
        Some(match (intrinsic, arguments) {
            (FunctionCall, [this, rest @ ..]) => {
                self.call_value(Call { callee: receiver, receiver: *this, arguments: rest, ..call })
            }
            (FunctionApply, &[this, list])
                if self.info(list).is(Type::OBJECT) && (self.info(receiver).is(Type::CALLABLE) || self.may_guess()) =>
            {
                self.check_type(receiver, Type::CALLABLE)
                    .and_then(|()| self.call_with_list(receiver, this, list, Option::None))
            }
            (None, _) => return Option::None,
            _ if !self.may_speculate() || !self.request.trusts_feedback => return Option::None,
            (MathRandom, _) => Some(self.add(Op::CallPure(Entry::Random), &[], Type::NUMBER)),
            (MathAbs, [_]) => self.on_number_arguments(arguments, |builder, operands| builder.absolute(operands[0])),
            (MathFloor | MathCeil | MathTrunc | MathRound, [_]) => {
                self.on_number_arguments(arguments, |builder, operands| builder.round(intrinsic, operands[0]))
            }
            (MathSqrt | MathFround, [_]) => self.on_number_arguments(arguments, |builder, operands| {
                let operand = builder.known_float(operands[0]);
                let op = if intrinsic == MathSqrt { FloatUnary::Sqrt } else { FloatUnary::RoundToSingle };
                Some(builder.pure(Op::FloatUnary(op), &[operand], Type::NUMBER))
            }),
            (MathMin | MathMax, [_, ..]) => self.on_number_arguments(arguments, |builder, operands| {
                operands[1..].iter().try_fold(operands[0], |a, &b| builder.extreme(a, b, intrinsic == MathMin))
            }),
            (MathImul, &[a, b]) => {
                self.truncate(a).and_then(|a| self.truncate(b).map(|b| self.wrapping(masm::Op::Mul, a, b)))
            }
            (MathClz32, &[value]) => {
                self.truncate(value).map(|bits| self.pure(Op::LeadingZeros, &[bits], Range::new(0, 32)))
            }
            (MathPow, [_, _]) => {
                self.on_number_arguments(arguments, |builder, operands| Some(builder.power(operands[0], operands[1])))
            }
            (MathAtan2, [_, _]) => self.on_number_arguments(arguments, pure_function(Entry::FloatAtan2)),
            (_, [_]) if let Some(entry) = unary_entry(intrinsic) => {
                self.on_number_arguments(arguments, pure_function(entry))
            }
            (StringCharCodeAt | StringCharAt, &[index]) => {
                self.character_at(receiver, index, intrinsic == StringCharAt)
            }
            (StringFromCharCode, &[code]) => self.truncate(code).map(|code| {
                let mask = self.int_constant(0xffff);
                let unit = self.wrapping(masm::Op::And, code, mask);
                self.character_string(unit)
            }),
            (ArrayIsArray, &[value]) => {
                let is_proxy = self.has_kind(value, Kind::Proxy, Kind::Proxy);
                self.check(!is_proxy)
                    .map(|()| self.has_kind(value, Kind::Array, Kind::Array))
                    .map(|answer| self.boolean(answer))
            }
            (ArrayPush, &[value]) => {
                self.plain_array_shapes(receiver).map(|shapes| self.push(receiver, shapes, value))?
            }
            (ArrayPop, []) => self.plain_array_shapes(receiver).map(|shapes| self.pop(receiver, &shapes))?,
            (ArrayConstructor, []) => Some(self.create_array(ElementsKind::PackedSmi, &[], 0, 4)),
            (ArrayConstructor, &[length]) if self.may_guess() => self.array_of_length(length),
            _ => return self.library_intrinsic(intrinsic, call),
        })
    }

    /// No feedback tells what a built-in's arguments are. The first guess is that tagged ones are Smis.
    fn on_number_arguments(
        &mut self,
        arguments: &[NodeId],
        build: impl FnOnce(&mut Self, &[NodeId]) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let mut operands = Vec::new();
        for &argument in arguments {
            let is_known = self.info(argument).is(Type::NUMBER);
            operands.push(if is_known {
                argument
            } else if self.may_guess() {
                self.float(argument)?
            } else {
                self.float_of_primitive(argument)?
            });
        }
        build(self, &operands)
    }

    /// The integer that a number is, or that it may be guessed to be since it came tagged.
    fn likely_int(&mut self, number: NodeId) -> Option<Option<NodeId>> {
        let node = &self.graph[number];
        match node.inputs.first().copied().filter(|_| matches!(node.op, Op::NumberToFloat { takes_oddballs: false })) {
            Some(tagged) if self.may_guess() && self.info(tagged).may_be(Type::SMI) => self.small_int(tagged).map(Some),
            _ => Some(self.known_int(number)),
        }
    }

    fn absolute(&mut self, number: NodeId) -> Option<NodeId> {
        if let Some(integer) = self.known_int(number).filter(|_| self.may_guess()) {
            let least = self.int_constant(i32::MIN);
            self.check(self.compare(integer, Cond::Gt, least))?;
        }
        let Some(integer) = self.known_int(number).filter(|&integer| self.range(integer).min > i32::MIN.into()) else {
            let operand = self.known_float(number);
            return Some(self.pure(Op::FloatUnary(FloatUnary::Abs), &[operand], Type::NUMBER));
        };
        let (zero, range) = (self.int_constant(0), self.range(integer));
        let negated = self.wrapping(masm::Op::Sub, zero, integer);
        Some(self.pure(
            Op::Select(Cond::Lt),
            &[integer, zero, negated, integer],
            Range::new(0, range.max.max(-range.min)),
        ))
    }

    fn round(&mut self, intrinsic: Intrinsic, number: NodeId) -> Option<NodeId> {
        if self.info(self.original(number)).range.is_some() {
            return Some(number);
        }
        let operand = self.known_float(number);
        let op = match intrinsic {
            Intrinsic::MathFloor => FloatUnary::Floor,
            Intrinsic::MathTrunc => FloatUnary::Trunc,
            _ => FloatUnary::Ceil,
        };
        let mut result = self.pure(Op::FloatUnary(op), &[operand], Type::NUMBER);
        if intrinsic == Intrinsic::MathRound {
            let half = self.float_constant(0.5);
            let midpoint = self.on_floats(FloatOp::Sub, result, half);
            let is_nearer_below = self.ask(Condition::Float(FloatCond::Lt), &[operand, midpoint]);
            let is_nearer_below = self.boolean(is_nearer_below);
            let step = self.float_of_primitive(is_nearer_below)?;
            result = self.on_floats(FloatOp::Sub, result, step);
        }
        if self.may_guess() { self.int(result) } else { Some(result) }
    }

    pub(super) fn integer_extreme(&mut self, a: NodeId, b: NodeId, is_minimum: bool) -> NodeId {
        let (x, y, pick) = (self.range(a), self.range(b), if is_minimum { i64::min } else { i64::max });
        let cond = if is_minimum { Cond::Le } else { Cond::Ge };
        match self.compare(a, cond, b) {
            Answer::Known(wins) => {
                if wins {
                    a
                } else {
                    b
                }
            }
            _ => {
                let chosen = self.pure(Op::Select(cond), &[a, b, a, b], Range::INT32);
                self.learn(chosen, Range::new(pick(x.min, y.min), pick(x.max, y.max)));
                chosen
            }
        }
    }

    fn extreme(&mut self, a: NodeId, b: NodeId, is_minimum: bool) -> Option<NodeId> {
        let has_float = [a, b].iter().any(|&value| {
            self.natural_rep(value) == Rep::Float && !matches!(self.graph[value].op, Op::NumberToFloat { .. })
        });
        if !has_float && let Some((a, b)) = self.likely_int(a)?.zip(self.likely_int(b)?) {
            return Some(self.integer_extreme(a, b, is_minimum));
        }
        let (a, b) = (self.known_float(a), self.known_float(b));
        let beats = |builder: &Self, x, y| {
            builder.ask(Condition::Float(FloatCond::Lt), &if is_minimum { [x, y] } else { [y, x] })
        };
        // What is left is equal numbers, of which only zeros differ, or a NaN. A sum settles both.
        let tied = |builder: &mut Self| {
            let zero = builder.float_constant(0.0);
            let is_nonzero = !builder.ask(Condition::Float(FloatCond::Eq), &[a, zero]);
            let sign = builder.float_constant(if is_minimum { -1.0 } else { 1.0 });
            let sum = |builder: &mut Self| {
                let [a, b] =
                    [a, b].map(|value| builder.add(Op::FloatBinary(FloatOp::Mul), &[value, sign], Type::NUMBER));
                let sum = builder.add(Op::FloatBinary(FloatOp::Add), &[a, b], Type::NUMBER);
                Some(builder.add(Op::FloatBinary(FloatOp::Mul), &[sum, sign], Type::NUMBER))
            };
            let are_equal = builder.ask(Condition::Float(FloatCond::Eq), &[a, b]);
            builder.choose(are_equal, |builder| builder.choose(is_nonzero, |_| Some(a), sum), sum)
        };
        self.choose(beats(self, a, b), |_| Some(a), |builder| builder.usually(beats(builder, b, a), |_| Some(b), tied))
    }

    pub(super) fn character_at(&mut self, string: NodeId, index: NodeId, wants_string: bool) -> Option<NodeId> {
        self.check_type(string, Type::STRING)?;
        let (index, length) = (self.small_int(index)?, self.load_length(string, JsString::COUNT, memory::NEVER));
        let read = |builder: &mut Self| {
            let unit = builder.code_unit(string, index);
            Some(if wants_string { builder.character_string(unit) } else { unit })
        };
        let is_inside = self.compare(index, Cond::Below, length);
        if self.may_guess() {
            return self.check(is_inside).and_then(|()| read(self));
        }
        self.usually(is_inside, read, |builder| {
            Some(builder.constant(if wants_string { Value::EMPTY_STRING } else { Value::NAN }))
        })
    }

    /// The shapes of an array that the load of its method has made known, or that it had then.
    pub(super) fn plain_array_shapes(&mut self, array: NodeId) -> Option<memory::Shapes> {
        let is_plain = |shape: &Shape| {
            shape.kind() == Kind::Array && shape.elements_kind().is_fast() && !shape.has(ShapeFlags::GUARDED_ELEMENTS)
        };
        let shapes = self.likely_shapes(array)?;
        (shapes.iter().all(is_plain) && self.protector(Protector::NoPrototypeElements)).then_some(shapes)
    }

    fn push(&mut self, array: NodeId, mut shapes: memory::Shapes, value: NodeId) -> Option<NodeId> {
        if !self.may_guess() && shapes.iter().all(|shape| shape.elements_kind().is_smi()) {
            shapes.push(self.realm.array_shape(if self.info(value).is(Type::NUMBER) {
                ElementsKind::PackedDouble
            } else {
                ElementsKind::Packed
            }));
        }
        let cases = group_by_family(&self.widen_elements(array, shapes, value, false)?, true).unwrap_or_default();
        self.switch_on_shapes(array, &cases, |builder, _, &family| {
            let (word, index) = (builder.fit_element(value, family.kind)?, builder.element_limit(array, family));
            let length = builder.grow_to_cover(array, family, index)?;
            builder.write_fast(array, family, index, word);
            Some(length)
        })
    }

    fn pop(&mut self, array: NodeId, shapes: &[Shape]) -> Option<NodeId> {
        let cases = group_by_family(shapes, false).unwrap_or_default();
        let [zero, one] = [0, 1].map(|integer| self.int_constant(integer));
        self.switch_on_shapes(array, &cases, |builder, _, &family| {
            let length = builder.element_limit(array, family);
            let take_last = |builder: &mut Self| {
                let index = builder.wrapping(masm::Op::Sub, length, one);
                let (value, is_there) = builder.read_fast(array, family, index);
                builder.check(is_there)?;
                let hole = match family.kind.is_double() {
                    true => builder.double_hole(),
                    false => builder.constant(Value::HOLE),
                };
                builder.write_fast(array, family, index, hole);
                builder.store(array, Array::LENGTH_VALUE, index, memory::LENGTHS);
                Some(value)
            };
            let has_elements: Answer = builder.compare(length, Cond::Ne, zero);
            if builder.may_guess() {
                return builder.check(has_elements).and_then(|()| take_last(builder));
            }
            builder.choose(has_elements, take_last, |builder| Some(builder.constant(Value::UNDEFINED)))
        })
    }

    pub(super) fn array_of_length(&mut self, length: NodeId) -> Option<NodeId> {
        let noted = match self.unit.analysis.instructions.get(self.unit.index + 1).map(|next| next.instruction) {
            Some(Instruction::NoteArray { site }) => self.site(site).array_kind(),
            _ => None,
        };
        let kind = noted.unwrap_or(ElementsKind::HoleySmi).holey();
        if let Some(length @ 1..=MAX_INLINE_ARRAY) = self.constant_int(length) {
            return Some(self.create_array(kind, &[], length as usize, length as usize));
        }
        let (length, zero) = (self.small_int(length)?, self.int_constant(0));
        self.check(self.compare(length, Cond::Ge, zero))?;
        let shape = self.constant(self.realm.array_shape(kind));
        let target =
            if kind.is_double() { Target::Rust(Entry::ConstructArray) } else { Target::Stub(Stub::ConstructArray) };
        Some(self.call(target, &[length, shape], &[], memory::NEVER, Type::OTHER_OBJECT))
    }
}
