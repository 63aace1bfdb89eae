//! Small built-in functions and runtime entries that come to a few operations once their arguments are known.

use cutaway_bytecode::Runtime;
use cutaway_masm::{self as masm, Cond, FloatCond, FloatOp, FloatUnary};

use super::calls::Call;
use super::elements::group_by_family;
use super::memory::{EVERYTHING, NEVER, SLOTS};
use super::*;

impl Builder<'_> {
    pub(super) fn library_intrinsic(&mut self, intrinsic: Intrinsic, call: Call) -> Attempt {
        use Intrinsic::*;
        let Call { receiver, arguments, .. } = call;
        let is_ten = |builder: &Self, radix: &NodeId| builder.constant_int(*radix) == Some(10);
        Some(match (intrinsic, arguments) {
            (BooleanConstructor, &[value]) => {
                let answer = self.is_truthy(value);
                Some(self.boolean(answer))
            }
            (HasOwnProperty, &[key]) => self.has_own(receiver, key)?,
            (ObjectHasOwn, &[object, key]) => self.has_own(object, key)?,
            (ObjectIs, &[a, b]) if [a, b].iter().any(|&value| self.info(value).is(Type::UNIQUE)) => {
                let answer = self.same_word(a, b);
                Some(self.boolean(answer))
            }
            (NumberConstructor, &[value]) if self.info(value).is(Type::NUMBER) => Some(value),
            (IsNaN, &[value]) if self.info(value).is(Type::NUMBER) => self.test_number(value, false),
            (NumberIsNaN | NumberIsInteger, &[value]) => self.test_number(value, intrinsic == NumberIsInteger),
            (ParseInt, [value, radix @ ..]) if radix.iter().all(|radix| is_ten(self, radix)) => {
                let (value, is_number) = (*value, self.is(*value, Type::SMI));
                match self.known_int(value) {
                    Some(integer) => Some(integer),
                    Option::None if self.natural_rep(value) != Rep::Tagged => return Option::None,
                    Option::None => self.choose(is_number, |_| Some(value), |builder| builder.call_plainly(call)),
                }
            }
            (ObjectConstructor, &[value]) => {
                let is_object = self.is(value, Type::OBJECT);
                self.choose(is_object, |_| Some(value), |builder| builder.call_plainly(call))
            }
            _ if !self.may_guess() => return Option::None,
            (ObjectValueOf, _) => self.check_type(receiver, Type::OBJECT).map(|()| receiver),
            (ObjectGetPrototypeOf, &[object]) => self.check_type(object, Type::OBJECT).and_then(|()| {
                let is_proxy = self.has_kind(object, Kind::Proxy, Kind::Proxy);
                self.check(!is_proxy).map(|()| self.prototype_of(object))
            }),
            (IsFinite, &[value]) => self.float(value).map(|number| {
                let magnitude = self.pure(Op::FloatUnary(FloatUnary::Abs), &[number], Type::NUMBER);
                let infinity = self.float_constant(f64::INFINITY);
                let answer = self.ask(Condition::Float(FloatCond::Lt), &[magnitude, infinity]);
                self.boolean(answer)
            }),
            (DataViewByteLength, []) => {
                self.check_kind(receiver, Kind::DataView).and_then(|()| self.checked_typed_length(receiver))
            }
            (IsNaN, &[value]) => self.float(value).and_then(|number| self.test_number(number, false)),
            (StringConstructor, &[value]) => self.check_type(value, !Type::SYMBOL).and_then(|()| self.string_of(value)),
            (MapSize | SetSize, []) => {
                self.check_kind(receiver, if intrinsic == MapSize { Kind::Map } else { Kind::Set }).map(|()| {
                    let table = self.load(receiver, Collection::TABLE, SLOTS, Type::INTERNAL);
                    self.load_length(table, Table::LIVE, SLOTS)
                })
            }
            (StringSlice | StringSubstring, [_] | [_, _]) => self.substring(call, intrinsic == StringSlice),
            (StringCodePointAt, &[index]) => self.character_at(receiver, index, false).and_then(|unit| {
                let first_surrogate = self.int_constant(0xd800);
                self.usually(
                    self.compare(unit, Cond::Lt, first_surrogate),
                    |_| Some(unit),
                    |builder| builder.call_plainly(call),
                )
            }),
            (ArrayAt, &[index]) => {
                let cases = group_by_family(&self.plain_array_shapes(receiver)?, false)?;
                self.small_int(index).and_then(|index| {
                    self.switch_on_shapes(receiver, &cases, |builder, _, &family| {
                        let length = builder.element_limit(receiver, family);
                        let index = builder.count_back_if_negative(index, length);
                        builder.load_element(receiver, family, index, false)
                    })
                })
            }
            (FunctionBind, [this, bound @ ..]) if bound.len() < 8 => self.bind(receiver, *this, bound)?,
            _ => return self.view_intrinsic(intrinsic, call).or_else(|| self.iterator_intrinsic(intrinsic, call)),
        })
    }

    pub(super) fn inline_runtime(&mut self, entry: Runtime, arguments: &[NodeId]) -> Attempt {
        Some(match (entry, arguments) {
            (Runtime::IteratorSymbol, _) => Some(self.constant(names::SYMBOL_ITERATOR)),
            (Runtime::GlobalThis, _) => Some(self.constant(self.realm.global())),
            (Runtime::ToObject, &[value]) if self.may_guess() => self.check_type(value, Type::OBJECT).map(|()| value),
            (Runtime::CreateGenerator, &[closure]) => Some(self.create_generator(closure)?),
            (Runtime::ResolveAsyncFunction, &[generator, value]) => self.resolve_at_once(generator, value)?,
            (Runtime::AppendPlainList, &[array, list]) => self.append_virtual(array, list).or_else(|| {
                let values = [array, list, self.constant(self.realm.intrinsic(RealmSlot::ArrayPrototype))];
                Some(self.call_with(
                    Target::Stub(Stub::AppendList),
                    &values,
                    None,
                    EVERYTHING,
                    Type::SMI | Type::UNDEFINED,
                ))
            }),
            (Runtime::ArraySpeciesCreate, &[array, length]) if self.may_guess() => {
                let (shapes, realm) = (self.plain_array_shapes(array)?, self.realm);
                let is_pristine = shapes.iter().all(|&shape| shape == realm.array_shape(shape.elements_kind()));
                (is_pristine && self.protector(Protector::ArraySpecies)).then(|| {
                    self.check_shapes(array, &shapes)?;
                    match self.constant_int(length) {
                        Some(0) => Some(self.create_array(ElementsKind::PackedSmi, &[], 0, 4)),
                        _ => self.array_of_length(length),
                    }
                })?
            }
            _ => return None,
        })
    }

    pub(super) fn string_of(&mut self, value: NodeId) -> Option<NodeId> {
        let (is_string, writes) =
            (self.is(value, Type::STRING), if self.info(value).may_be(Type::OBJECT) { EVERYTHING } else { NEVER });
        self.choose(
            is_string,
            |_| Some(value),
            |builder| Some(builder.call_with(Target::Stub(Stub::ToString), &[value], None, writes, Type::STRING)),
        )
    }

    fn has_own(&mut self, object: NodeId, key: NodeId) -> Attempt {
        match self.listed_key(object, key) {
            Some(listed) => Some(self.check_listed(listed).map(|_| self.constant(true))),
            None => self.has_name(object, key, None, true),
        }
    }

    /// Whether a value is a number that is an integer, or else one that is NaN.
    fn test_number(&mut self, value: NodeId, wants_integer: bool) -> Option<NodeId> {
        if self.info(self.original(value)).range.is_some() {
            return Some(self.constant(wants_integer));
        }
        let test = |builder: &mut Self| {
            let number = builder.known_float(value);
            let answer = if wants_integer {
                let whole = builder.pure(Op::FloatUnary(FloatUnary::Trunc), &[number], Type::NUMBER);
                let fraction = builder.pure(Op::FloatBinary(FloatOp::Sub), &[number, whole], Type::NUMBER);
                let zero = builder.float_constant(0.0);
                builder.ask(Condition::Float(FloatCond::Eq), &[fraction, zero])
            } else {
                builder.ask(Condition::Float(FloatCond::Unordered), &[number, number])
            };
            Some(builder.boolean(answer))
        };
        let is_number = self.is(value, Type::NUMBER);
        self.choose(is_number, test, |builder| Some(builder.constant(false)))
    }

    fn count_back_if_negative(&mut self, index: NodeId, length: NodeId) -> NodeId {
        let (zero, from_end, range) =
            (self.int_constant(0), self.wrapping(masm::Op::Add, index, length), self.range(index));
        match range {
            _ if range.min >= 0 => index,
            _ if range.max < 0 => from_end,
            _ => self.pure(Op::Select(Cond::Lt), &[index, zero, from_end, index], Range::INT32),
        }
    }

    fn substring(&mut self, call: Call, counts_from_end: bool) -> Option<NodeId> {
        self.check_type(call.receiver, Type::STRING)?;
        let (zero, length) = (self.int_constant(0), self.load_length(call.receiver, JsString::COUNT, NEVER));
        let mut bounds = [zero, length];
        for (bound, &argument) in bounds.iter_mut().zip(call.arguments) {
            let mut index = self.small_int(argument)?;
            if counts_from_end {
                index = self.count_back_if_negative(index, length);
            }
            let natural = self.integer_extreme(index, zero, false);
            *bound = self.integer_extreme(natural, length, true);
        }
        let [start, end] = bounds;
        let end = self.integer_extreme(start, end, false);
        let start = if counts_from_end { start } else { self.integer_extreme(start, bounds[1], true) };
        Some(self.call(Target::Stub(Stub::Substring), &[call.receiver, start, end], &[], NEVER, Type::STRING))
    }

    fn bind(&mut self, target: NodeId, receiver: NodeId, arguments: &[NodeId]) -> Attempt {
        let function = self.known_function(target)?;
        let (shape, name) = self.isolate.bound_form(function)?;
        self.depend(Dependency::Field(shape));
        Some(self.check_shapes(target, &[function.closure_shape()]).map(|()| {
            let length = self.int_constant((function.length() - arguments.len() as i32).max(0));
            let slots = [
                target,
                receiver,
                self.create_store(ElementsKind::Packed, arguments, arguments.len()),
                length,
                self.constant(name),
            ];
            self.create_object(shape, &slots)
        }))
    }

    /// Spreads one virtual array into another, and gives the new length.
    fn append_virtual(&mut self, array: NodeId, list: NodeId) -> Option<NodeId> {
        let values = [self.virtual_list(array)?, self.virtual_list(list)?].concat();
        let (old, source) = (self.virtual_shape(array)?, self.virtual_shape(list)?);
        if values.len() > objects::MAX_VIRTUAL_WORDS / 2
            || !matches!(self.is_array_iterable(list), facts::Answer::Known(true))
        {
            return None;
        }
        let kind = old.elements_kind().union(source.elements_kind());
        if kind.is_double() {
            return None;
        }
        let (store, length) = (self.create_store(kind, &values, values.len()), self.int_constant(values.len() as i32));
        self.store_shape(array, &[old], self.realm.array_shape(kind));
        self.set_virtual_part(array, Array::ELEMENTS, store);
        self.set_virtual_part(array, Array::LENGTH_VALUE, length);
        Some(length)
    }
}
