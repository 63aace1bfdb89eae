//! Comparisons and other tests.

use cutaway_layout::feedback::{Access, operands::*};
use cutaway_masm::{Cond, FloatCond};

use super::facts::Answer;
use super::*;

/// In the order of `TypeName::ALL`.
const TYPE_NAMES: [Name; 8] = [
    names::NUMBER,
    names::STRING,
    names::SYMBOL,
    names::BOOLEAN,
    names::BIGINT,
    names::UNDEFINED,
    names::FUNCTION,
    names::OBJECT,
];

impl Builder<'_> {
    pub(super) fn is_truthy(&mut self, value: NodeId) -> Answer {
        let (value, info) = (self.original(value), self.info(value));
        if let Some(number) = self.constant_number(value) {
            return Answer::Known(number != 0.0 && !number.is_nan());
        }
        if let Some(constant) = self.constant_value(value) {
            return Answer::Known(constant.is_truthy());
        }
        if let Some(integer) = self.unsigned_bits(value).or_else(|| self.known_int(value)) {
            let zero = self.int_constant(0);
            return self.compare(integer, Cond::Ne, zero);
        }
        match self.graph[value].rep() {
            _ if info.is(Type::BOOLEAN) => self.is_true(value),
            _ if info.is(Type::OBJECT | Type::SYMBOL | Type::NULLISH) => !self.is(value, Type::NULLISH),
            Rep::Float => {
                let magnitude = self.pure(Op::FloatUnary(cutaway_masm::FloatUnary::Abs), &[value], Type::NUMBER);
                let zero = self.float_constant(0.0);
                self.ask(Condition::Float(FloatCond::Lt), &[zero, magnitude])
            }
            _ => self.ask(Condition::Truthy, &[value]),
        }
    }

    pub(super) fn same_word(&mut self, a: NodeId, b: NodeId) -> Answer {
        let (a, b) = (self.resolve(a), self.resolve(b));
        if [a, b].iter().any(|&value| self.graph[value].op == Op::Virtual) || !self.info(a).may_be(self.info(b).kind) {
            return Answer::Known(a == b);
        }
        if let Some((a, b)) =
            (self.natural_rep(a) == Rep::Int).then(|| self.known_int(a).zip(self.known_int(b))).flatten()
        {
            return self.compare(a, Cond::Eq, b);
        }
        if self.info(a).is(Type::BOOLEAN)
            && let Some(truth) = self.constant_value(b).and_then(Value::as_boolean)
        {
            return if truth { self.is_true(a) } else { !self.is_true(a) };
        }
        let (a, b) = (self.tagged(a), self.tagged(b));
        self.compare(a, Cond::Eq, b)
    }

    /// For values that are known to be numbers.
    pub(super) fn compare_numbers(&mut self, a: NodeId, cond: Cond, b: NodeId) -> Answer {
        if let Some((a, b)) = self.known_int(a).zip(self.known_int(b)) {
            let gap = self.constant_int(a).zip(self.constant_int(b)).map(|(a, b)| a.abs_diff(b) as usize);
            self.constant_gap = self.constant_gap.or(gap);
            return self.compare(a, cond, b);
        }
        if [a, b].iter().all(|&value| self.info(self.original(value)).is_within(Range::UINT32)) {
            let [a, b] = [a, b].map(|value| self.known_float(value)).map(|value| self.truncate_float(value));
            let unsigned = [
                (Cond::Lt, Cond::Below),
                (Cond::Gt, Cond::Above),
                (Cond::Le, Cond::BelowEq),
                (Cond::Ge, Cond::AboveEq),
            ];
            return self.compare(a, unsigned.iter().find(|pair| pair.0 == cond).map_or(cond, |pair| pair.1), b);
        }
        let (a, b) = (self.known_float(a), self.known_float(b));
        match cond {
            Cond::Lt => self.ask(Condition::Float(FloatCond::Lt), &[a, b]),
            Cond::Gt => self.ask(Condition::Float(FloatCond::Lt), &[b, a]),
            Cond::Le => self.ask(Condition::Float(FloatCond::Le), &[a, b]),
            Cond::Ge => self.ask(Condition::Float(FloatCond::Le), &[b, a]),
            _ => self.ask(Condition::Float(FloatCond::Eq), &[a, b]),
        }
    }

    pub(super) fn comparison(&mut self, stub: Stub, cond: Cond, a: NodeId, b: NodeId, site: Site) -> Option<NodeId> {
        if cond == Cond::Eq
            && let Some(answer) = self.compare_type_name(a, b)
        {
            return Some(self.boolean(answer));
        }
        let is_strict = stub == Stub::StrictEqual;
        if is_strict && (self.info(a).is(Type::UNIQUE) || self.info(b).is(Type::UNIQUE)) {
            let answer = self.same_word(a, b);
            return Some(self.boolean(answer));
        }
        let seen = self.operand_feedback(site, &[a, b])?.unwrap_or(ANY);
        let only = |allowed: i32| seen & !allowed == 0;
        let answer = match cond {
            // Smis compare as they are, which saves untagging what is only compared.
            Cond::Eq
                if seen == SMI
                    && self.may_guess()
                    && [a, b]
                        .iter()
                        .all(|&value| self.natural_rep(value) == Rep::Tagged || self.constant_int(value).is_some()) =>
            {
                let (a, b) = (self.smi(a)?, self.smi(b)?);
                self.compare(a, cond, b)
            }
            _ if only(SMI | INT32 | NUMBER) || (cond != Cond::Eq && only(SMI | INT32 | NUMBER | ODDBALL)) => {
                let seen = if cond == Cond::Eq { seen & !ODDBALL } else { seen };
                if cond == Cond::Eq && [a, b].iter().any(|&value| !self.info(value).may_be(Type::NUMBER)) {
                    return Some(self.call_with(
                        Target::Stub(stub),
                        &[a, b],
                        Some(site),
                        memory::EVERYTHING,
                        Type::BOOLEAN,
                    ));
                }
                let (a, b) = (self.numeric_operand(a, seen)?, self.numeric_operand(b, seen)?);
                self.compare_numbers(a, cond, b)
            }
            Cond::Eq if is_strict && only(OBJECT | ODDBALL) => {
                self.check_type(a, Type::OBJECT | Type::ODDBALL)?;
                self.same_word(a, b)
            }
            Cond::Eq if only(NAME) || only(OBJECT) => {
                [a, b]
                    .into_iter()
                    .try_for_each(|value| self.check_type(value, if only(NAME) { Type::NAME } else { Type::OBJECT }))?;
                self.same_word(a, b)
            }
            Cond::Eq if is_strict || only(STRING | NAME) => {
                [a, b].into_iter().filter(|_| !is_strict).try_for_each(|value| self.check_type(value, Type::STRING))?;
                let (a, b) = (self.tagged(a), self.tagged(b));
                self.ask(Condition::StrictEqual, &[a, b])
            }
            Cond::Eq
                if only(ODDBALL)
                    && self.may_guess()
                    && [a, b].iter().any(|&value| self.info(value).is(Type::BOOLEAN)) =>
            {
                [a, b].into_iter().try_for_each(|value| self.check_type(value, Type::BOOLEAN))?;
                self.same_word(a, b)
            }
            Cond::Eq if self.info(a).is(Type::NULLISH) => self.is(b, Type::NULLISH),
            Cond::Eq if only(OBJECT | ODDBALL) && self.may_guess() => return self.loosely_equal_objects(a, b),
            _ => {
                let writes = if only(STRING | NAME) { memory::NEVER } else { memory::EVERYTHING };
                [a, b]
                    .into_iter()
                    .filter(|_| writes == memory::NEVER)
                    .try_for_each(|value| self.check_type(value, Type::STRING))?;
                return Some(self.call_with(Target::Stub(stub), &[a, b], Some(site), writes, Type::BOOLEAN));
            }
        };
        Some(self.boolean(answer))
    }

    /// Whether the result of a `typeof` is a constant, as a question about its operand.
    fn compare_type_name(&mut self, result: NodeId, constant: NodeId) -> Option<Answer> {
        let is_type_of = matches!(self.graph[result].op, Op::Call { target: Target::Stub(Stub::TypeOf), .. });
        let name = self.constant_value(constant).filter(|_| is_type_of)?;
        let index = TYPE_NAMES.iter().position(|known| known.value() == name)?;
        Some(self.is(self.graph[result].inputs[0], Type::named(bytecode::TypeName::ALL[index])))
    }

    /// `==` on objects, `undefined` and `null`.
    fn loosely_equal_objects(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let both_nullish = |builder: &mut Self| {
            let answer = builder.is(b, Type::NULLISH);
            Some(builder.boolean(answer))
        };
        let same_object = |builder: &mut Self| {
            builder.check_type(a, Type::OBJECT)?;
            builder.check_type(b, Type::OBJECT | Type::NULLISH)?;
            let answer = builder.same_word(a, b);
            Some(builder.boolean(answer))
        };
        let is_nullish = self.is(a, Type::NULLISH);
        self.choose(is_nullish, both_nullish, same_object)
    }

    /// The `prototype` of a function that is known, if `instanceof` would look for that and do nothing else.
    fn prototype_for_instance_of(&mut self, constructor: Value) -> Option<Value> {
        let (closure, shape) = (constructor.cast::<Closure>()?, constructor.shape());
        let method = self.isolate.load_access(shape, names::SYMBOL_HAS_INSTANCE)?;
        let is_ordinary = method.access == Access::Constant(self.realm.intrinsic(RealmSlot::HasInstance))
            && !shape.has(ShapeFlags::DICTIONARY);
        if !is_ordinary || self.isolate.load_access(shape, names::PROTOTYPE)?.access != Access::FunctionPrototype {
            return None;
        }
        self.depend(Dependency::Chain(method.validity));
        Some(self.function_prototype(closure)).filter(|prototype| prototype.is_object())
    }

    pub(super) fn function_prototype(&mut self, function: Closure) -> Value {
        self.depend(Dependency::FunctionPrototype(function.shared()));
        self.isolate.function_prototype(PrototypedClosure::unchecked(function.value()))
    }

    /// Whether objects of all these shapes have `prototype` in their chains, or none do.
    fn inherits_by_shapes(&mut self, shapes: &[Shape], prototype: Value) -> Option<bool> {
        let mut answers = shapes.iter().map(|shape| {
            let validity = self.isolate.chain_validity(shape.prototype());
            self.depend(Dependency::Chain(validity));
            let mut chain = prototype_chain(shape.prototype().cast());
            (shape.kind() != Kind::Proxy).then(|| chain.any(|object| object.value() == prototype))
        });
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)?
    }

    pub(super) fn instance_of(&mut self, value: NodeId, constructor: NodeId, site: Site) -> Option<NodeId> {
        let seen = self.site(site).weak();
        self.require_feedback(seen != feedback::UNINITIALIZED)?;
        let known = self
            .constant_value(constructor)
            .or(Some(seen).filter(|seen| !seen.is_smi()))
            .filter(|_| self.may_speculate());
        let prototype = known.and_then(|known| self.prototype_for_instance_of(known));
        // While the protector holds no prototype is a proxy.
        let Some((known, prototype)) = known.zip(prototype).filter(|_| self.protector(Protector::NoPrototypeElements))
        else {
            return Some(self.call_with(
                Target::Stub(Stub::InstanceOf),
                &[value, constructor],
                Some(site),
                memory::EVERYTHING,
                Type::BOOLEAN,
            ));
        };
        let constructor = self.check_value(constructor, known)?;
        self.check_shapes(constructor, &[known.shape()])?;
        if let Some(answer) = self.known_shapes(value).and_then(|shapes| self.inherits_by_shapes(&shapes, prototype)) {
            return Some(self.constant(answer));
        }
        if !self.info(value).may_be(Type::OBJECT) {
            return Some(self.constant(false));
        }
        let is_proxy = self.has_kind(value, Kind::Proxy, Kind::Proxy);
        self.check(!is_proxy)?;
        let inputs = [self.tagged(value), self.constant(prototype)];
        let answer = self.ask(Condition::InChain, &inputs);
        Some(self.boolean(answer))
    }

    pub(super) fn is_array_iterable(&mut self, value: NodeId) -> Answer {
        let prototype = self.realm.intrinsic(RealmSlot::ArrayPrototype);
        if !self.protector(Protector::ArrayIteration)
            || !self.protector(Protector::NoPrototypeElements)
            || !self.info(value).may_be(Type::OTHER_OBJECT)
        {
            return Answer::Known(false);
        }
        let is_plain = |shape: &Shape| {
            shape.kind() == Kind::Array
                && shape.elements_kind().is_fast()
                && shape.prototype() == prototype
                && !shape.has(ShapeFlags::HAS_SYMBOLS)
        };
        match self.known_shapes(value) {
            Some(shapes) if shapes.iter().all(is_plain) || !shapes.iter().any(is_plain) => {
                Answer::Known(shapes.iter().all(is_plain))
            }
            _ => {
                let inputs = [self.tagged(value), self.constant(prototype)];
                self.ask(Condition::PlainArray, &inputs)
            }
        }
    }

    pub(super) fn type_of(&mut self, value: NodeId) -> NodeId {
        match bytecode::TypeName::ALL.into_iter().position(|name| self.info(value).is(Type::named(name))) {
            Some(index) => self.constant(TYPE_NAMES[index]),
            None => self.call_with(Target::Stub(Stub::TypeOf), &[value], None, memory::NEVER, Type::INTERNED),
        }
    }
}
