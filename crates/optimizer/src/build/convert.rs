//! Constants, and moving values between their tagged and untagged forms.
//!
//! An unsigned integer, and a sum that may not fit 32 bits, are `Float`s with a range. Conversions look through them, so
//! the double is computed only if something needs it as one.

use cutaway_masm::{self as masm, Cond, FloatOp};

use super::*;

impl Builder<'_> {
    pub(super) fn int_constant(&mut self, integer: i32) -> NodeId {
        self.word((integer as u32, false), || (Op::Int(integer), Range::only(integer).into()))
    }

    fn word(&mut self, key: (u32, bool), describe: impl FnOnce() -> (Op, Info)) -> NodeId {
        self.words.get(&key).copied().unwrap_or_else(|| {
            let (op, info) = describe();
            let node = self.create(op, &[], info, ENTRY);
            self.words.insert(key, node);
            node
        })
    }

    pub(super) fn float_constant(&mut self, number: f64) -> NodeId {
        let integer = number as i64;
        let is_integer = (integer as f64).to_bits() == number.to_bits() && Range::SAFE.has(integer);
        self.pure(
            Op::Float(number.to_bits()),
            &[],
            if is_integer { Info::from(Range::only(integer)) } else { Type::HEAP_NUMBER.into() },
        )
    }

    pub(super) fn double_hole(&mut self) -> NodeId {
        self.float_constant(f64::from_bits(DoubleArray::HOLE_BITS))
    }

    pub(super) fn number_constant(&mut self, number: f64) -> NodeId {
        let number = if number.is_nan() { f64::NAN } else { number };
        let is_int = f64::from(number as i32).to_bits() == number.to_bits();
        if is_int { self.int_constant(number as i32) } else { self.float_constant(number) }
    }

    pub(super) fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        let value = value.into();
        let Some(number) = value.as_number() else { return self.word_constant(value) };
        let node = self.number_constant(number);
        if !value.is_smi() {
            self.boxes.insert(node, value);
        }
        node
    }

    fn word_constant(&mut self, value: Value) -> NodeId {
        self.word((value.word(), true), || {
            (Op::Constant(value), Info { kind: Type::of(value), range: value.as_smi().map(Range::only) })
        })
    }

    /// The heap object that a node is known to be.
    pub(super) fn constant_value(&self, node: NodeId) -> Option<Value> {
        if let Op::Constant(value) = self.graph[node].op { Some(value).filter(|value| !value.is_smi()) } else { None }
    }

    pub(super) fn constant_number(&self, node: NodeId) -> Option<f64> {
        match self.graph[node].op {
            Op::Constant(value) => value.as_number(),
            Op::Int(integer) => Some(integer.into()),
            Op::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub(super) fn constant_int(&self, node: NodeId) -> Option<i32> {
        self.constant_number(node)
            .filter(|&number| f64::from(number as i32).to_bits() == number.to_bits())
            .map(|number| number as i32)
    }

    /// The node that a tagging or a widening was made from.
    pub(super) fn original(&self, node: NodeId) -> NodeId {
        match self.graph[node].op {
            Op::TagSmi | Op::CheckedTagSmi | Op::TagInt | Op::TagFloat | Op::IntToFloat => {
                self.original(self.graph[node].inputs[0])
            }
            _ => node,
        }
    }

    /// The 32 bits of a value that was made as an unsigned integer.
    pub(super) fn unsigned_bits(&self, node: NodeId) -> Option<NodeId> {
        let node = &self.graph[self.original(node)];
        matches!(node.op, Op::UintToFloat | Op::TagUint).then(|| node.inputs[0])
    }

    pub(super) fn unsigned(&mut self, bits: NodeId) -> NodeId {
        match self.constant_int(bits) {
            Some(integer) => self.number_constant((integer as u32).into()),
            None if self.range(bits).min >= 0 => bits,
            None => self.pure(Op::UintToFloat, &[bits], Range::UINT32),
        }
    }

    pub(super) fn tagged(&mut self, node: NodeId) -> NodeId {
        let node = self.resolve(node);
        match self.graph[node].op {
            Op::Virtual => return self.materialize(node),
            Op::Untag | Op::NumberToFloat { takes_oddballs: false } => return self.graph[node].inputs[0],
            op if op.rep() == Rep::Tagged => return node,
            _ => {}
        }
        let smi = self.constant_number(node).and_then(Value::smi_from_f64);
        if let Some(value) = smi.or(self.boxes.get(&node).copied()) {
            return self.word_constant(value);
        }
        if let Some(bits) = self.unsigned_bits(node) {
            return self.pure(Op::TagUint, &[bits], Range::UINT32);
        }
        let node = self.original(node);
        let info = self.info(node);
        let op = match self.graph[node].rep() {
            _ if self.graph[node].op == Op::Untag => return self.graph[node].inputs[0],
            Rep::Int if info.is_within(Range::SMI) => Op::TagSmi,
            Rep::Int => Op::TagInt,
            _ => Op::TagFloat,
        };
        self.find_computed(Op::CheckedTagSmi, &[node]).unwrap_or_else(|| self.pure(op, &[node], info))
    }

    /// A tagged value that is checked to be a Smi.
    pub(super) fn smi(&mut self, node: NodeId) -> Option<NodeId> {
        if self.graph[node].rep() == Rep::Tagged {
            return self.check_type(node, Type::SMI).map(|()| node);
        }
        let integer = self.int(node)?;
        if self.graph[integer].op == Op::NumberToInt || !self.range(integer).is_within(Range::SMI) {
            let tagged = self.guarded(Op::CheckedTagSmi, &[integer], Type::SMI);
            self.learn(integer, Range::SMI);
            return Some(tagged);
        }
        Some(self.tagged(integer))
    }

    /// The value as an `Int`, if that takes no guard.
    pub(super) fn known_int(&mut self, node: NodeId) -> Option<NodeId> {
        if let Some(integer) = self.constant_int(node) {
            return Some(self.int_constant(integer));
        }
        let node = self.original(node);
        let info = self.info(node);
        match self.graph[node].rep() {
            Rep::Int => Some(node),
            Rep::Tagged if info.is(Type::SMI) => {
                Some(self.pure(Op::Untag, &[node], info.intersection(Type::SMI.into())))
            }
            Rep::Float if info.is_within(Range::INT32) => {
                let integer = self.truncate_float(node);
                self.learn(integer, info);
                Some(integer)
            }
            Rep::Float => self.find_computed(Op::FloatToInt { keeps_sign: true }, &[node]),
            _ => self.find_computed(Op::NumberToInt, &[node]),
        }
    }

    /// Checks that a value is a 32-bit integer. If it is tagged, it may be a heap number.
    pub(super) fn int(&mut self, node: NodeId) -> Option<NodeId> {
        if let Some(integer) = self.known_int(node) {
            return Some(integer);
        }
        if let Some(bits) = self.unsigned_bits(node) {
            let zero = self.int_constant(0);
            return self.check(self.compare(bits, Cond::Ge, zero)).map(|()| bits);
        }
        let node = self.original(node);
        if self.graph[node].rep() == Rep::Float {
            return Some(self.guarded(Op::FloatToInt { keeps_sign: true }, &[node], Range::INT32));
        }
        self.check(facts::Answer::Known(self.info(node).may_be(Type::NUMBER)))?;
        let integer = self.guarded(Op::NumberToInt, &[node], Range::INT32);
        self.learn(node, Type::NUMBER);
        Some(integer)
    }

    /// The same, where a tagged value is expected to be a Smi.
    pub(super) fn small_int(&mut self, node: NodeId) -> Option<NodeId> {
        if let Some(integer) = self.known_int(node) {
            return Some(integer);
        }
        if self.graph[self.original(node)].rep() == Rep::Tagged && self.may_guess() {
            self.check_type(node, Type::SMI)?;
        }
        self.int(node)
    }

    /// For a value that is known to be a number.
    pub(super) fn known_float(&mut self, node: NodeId) -> NodeId {
        if let Some(number) = self.constant_number(node) {
            return self.float_constant(number);
        }
        if let Some(bits) = self.unsigned_bits(node) {
            return self.pure(Op::UintToFloat, &[bits], Range::UINT32);
        }
        let node = self.original(node);
        if self.graph[node].rep() == Rep::Float {
            return node;
        }
        match self.known_int(node) {
            Some(integer) => self.pure(Op::IntToFloat, &[integer], self.range(integer)),
            None => self.pure(Op::NumberToFloat { takes_oddballs: false }, &[node], Type::NUMBER),
        }
    }

    /// Checks that a value is a number.
    pub(super) fn float(&mut self, node: NodeId) -> Option<NodeId> {
        if self.info(node).is(Type::NUMBER) {
            return Some(self.known_float(node));
        }
        self.check(facts::Answer::Known(self.info(node).may_be(Type::NUMBER)))?;
        let number = self.guarded(Op::NumberToFloat { takes_oddballs: false }, &[node], Type::NUMBER);
        self.learn(node, Type::NUMBER);
        Some(number)
    }

    /// ToNumber of a number, a boolean, `undefined` or `null`.
    pub(super) fn float_of_primitive(&mut self, node: NodeId) -> Option<NodeId> {
        if let Some(oddball) = self.constant_value(node).and_then(Value::cast::<Oddball>) {
            return Some(self.number_constant(oddball.number()));
        }
        if self.info(node).is(Type::BOOLEAN) {
            let [yes, one, zero] = [self.constant(true), self.int_constant(1), self.int_constant(0)];
            if let (Op::Test(Condition::Compare(cond)), &[a, b]) = (self.graph[node].op, &self.graph[node].inputs[..]) {
                return Some(self.pure(Op::Select(cond), &[a, b, one, zero], Range::new(0, 1)));
            }
            return Some(self.pure(Op::Select(Cond::Eq), &[node, yes, one, zero], Range::new(0, 1)));
        }
        if !self.info(node).may_be(Type::ODDBALL) {
            return self.check_type(node, Type::NUMBER).map(|()| node);
        }
        Some(self.guarded(Op::NumberToFloat { takes_oddballs: true }, &[node], Type::NUMBER))
    }

    /// ToInt32 of a value that is checked to be a number.
    pub(super) fn truncate(&mut self, node: NodeId) -> Option<NodeId> {
        if let Some(integer) = self.known_int(node).or(self.unsigned_bits(node)) {
            return Some(integer);
        }
        let node = self.original(node);
        if self.graph[node].rep() == Rep::Float {
            return self.truncate_division(node).or_else(|| Some(self.truncate_float(node)));
        }
        if self.info(node).is(Type::NUMBER) {
            return Some(self.pure(Op::TruncateNumber, &[node], Range::INT32));
        }
        self.check(facts::Answer::Known(self.info(node).may_be(Type::NUMBER)))?;
        let integer = self.guarded(Op::TruncateNumber, &[node], Range::INT32);
        self.learn(node, Type::NUMBER);
        Some(integer)
    }

    /// A sum or a product that a double holds exactly has the low bits of the same operation on integers.
    pub(super) fn truncate_float(&mut self, node: NodeId) -> NodeId {
        if let Some(number) = self.constant_number(node).filter(|number| number.abs() < 9e18) {
            return self.int_constant(number as i64 as i32);
        }
        let Node { op, ref inputs, .. } = self.graph[node];
        let operation = match op {
            Op::IntToFloat | Op::UintToFloat => return inputs[0],
            Op::FloatBinary(FloatOp::Add) => masm::Op::Add,
            Op::FloatBinary(FloatOp::Sub) => masm::Op::Sub,
            Op::FloatBinary(FloatOp::Mul) => masm::Op::Mul,
            _ => return self.pure(Op::TruncateFloat, &[node], Range::INT32),
        };
        let (a, b) = (inputs[0], inputs[1]);
        let ranges = self.graph[a].info.range.zip(self.graph[b].info.range);
        let is_exact = self.graph[node].info.range.is_some()
            || (operation == masm::Op::Mul && ranges.is_some_and(|(a, b)| a.times(b).is_within(Range::SAFE)));
        if !is_exact {
            return self.pure(Op::TruncateFloat, &[node], Range::INT32);
        }
        let (a, b) = (self.truncate_float(a), self.truncate_float(b));
        self.wrapping(operation, a, b)
    }

    /// For a merge: the conversion needs no guard.
    pub(super) fn convert_to(&mut self, node: NodeId, rep: Rep) -> NodeId {
        match rep {
            Rep::Int => self.known_int(node).expect("the value was found to be an integer"),
            Rep::Float => self.known_float(node),
            _ => self.tagged(node),
        }
    }

    /// The form in which a value is at hand. A tagged number counts as untagged if it was made from such.
    pub(super) fn natural_rep(&self, node: NodeId) -> Rep {
        match self.graph[self.original(node)].rep() {
            Rep::Float if self.info(self.original(node)).is_within(Range::INT32) => Rep::Int,
            rep => rep,
        }
    }
}
