//! The built-in iterators. In a `for-of` loop neither they nor their results are allocated.

use cutaway_masm::{self as masm, Cond};

use super::calls::Call;
use super::elements::group_by_family;
use super::memory::{SLOTS, Shapes};
use super::*;

impl Builder<'_> {
    fn create_iterator(&mut self, shape: RealmSlot, source: NodeId, yields: Yields) -> NodeId {
        let slots = [source, self.int_constant(0), self.int_constant(yields as i32)];
        self.create_object(self.realm.shape_at(shape), &slots)
    }

    pub(super) fn iterator_intrinsic(&mut self, intrinsic: Intrinsic, call: Call) -> Attempt {
        use Intrinsic::*;
        let receiver = call.receiver;
        let yields = match intrinsic {
            ArrayKeys | TypedArrayKeys | MapKeys => Yields::Keys,
            ArrayEntries | TypedArrayEntries | MapEntries | SetEntries => Yields::Entries,
            _ => Yields::Values,
        };
        Some(match intrinsic {
            _ if !self.may_guess() => return Option::None,
            ReturnReceiver => Some(receiver),
            ArrayKeys | ArrayValues | ArrayEntries => self
                .check_type(receiver, Type::OBJECT)
                .map(|()| self.create_iterator(RealmSlot::ArrayIteratorShape, receiver, yields)),
            TypedArrayKeys | TypedArrayValues | TypedArrayEntries => self
                .check_kind(receiver, Kind::TypedArray)
                .and_then(|()| self.checked_typed_length(receiver))
                .map(|_| self.create_iterator(RealmSlot::ArrayIteratorShape, receiver, yields)),
            MapKeys | MapValues | MapEntries => self.iterate_table(receiver, Kind::Map, yields),
            SetValues | SetEntries => self.iterate_table(receiver, Kind::Set, yields),
            StringIterate => self
                .check_type(receiver, Type::STRING)
                .map(|()| self.create_iterator(RealmSlot::StringIteratorShape, receiver, yields)),
            ArrayIteratorNext => {
                let (shapes, yields) = (self.iterated_shapes(receiver)?, self.likely_yields(receiver)?);
                self.next_element(call, &shapes, yields)?
            }
            MapIteratorNext => self.likely_yields(receiver).map(|yields| self.next_entry(call, true, yields))?,
            SetIteratorNext => self.likely_yields(receiver).map(|yields| self.next_entry(call, false, yields))?,
            StringIteratorNext => self.next_code_point(call),
            _ => return Option::None,
        })
    }

    fn iterate_table(&mut self, collection: NodeId, kind: Kind, yields: Yields) -> Option<NodeId> {
        self.check_kind(collection, kind)?;
        let table = self.load(collection, Collection::TABLE, SLOTS, Type::INTERNAL);
        let shape = if kind == Kind::Map { RealmSlot::MapIteratorShape } else { RealmSlot::SetIteratorShape };
        Some(self.create_iterator(shape, table, yields))
    }

    /// An iterator that a running loop holds.
    fn running_iterator(&self, iterator: NodeId) -> Option<ListIterator> {
        self.running_value(iterator)?.cast()
    }

    fn likely_yields(&self, iterator: NodeId) -> Option<Yields> {
        match self.virtual_shape(iterator).is_some_and(ListIterator::has_shape) {
            true => self.constant_int(self.virtual_part(iterator, ListIterator::YIELDS)?).map(Yields::from_field),
            false => self.running_iterator(iterator).map(|running| Yields::from_field(running.yields())),
        }
    }

    fn iterated_shapes(&mut self, iterator: NodeId) -> Option<Shapes> {
        self.likely_yields(iterator)?;
        let shapes = match self.virtual_part(iterator, ListIterator::SOURCE) {
            Some(source) => self.likely_shapes(source)?,
            None => [self.running_iterator(iterator)?.source().cast::<HeapObject>()?.shape()][..].into(),
        };
        shapes.iter().all(|shape| matches!(shape.kind(), Kind::Array | Kind::TypedArray)).then_some(shapes)
    }

    /// Checks an iterator's kind and what it yields, and gives its source and its position.
    fn open_iterator(&mut self, iterator: NodeId, kind: Kind, yields: Yields) -> Option<(NodeId, NodeId)> {
        self.check_kind(iterator, kind)?;
        let own = self.load_length(iterator, ListIterator::YIELDS, memory::NEVER);
        let wanted = self.int_constant(yields as i32);
        self.check(self.compare(own, Cond::Eq, wanted))?;
        let source = self.load(iterator, ListIterator::SOURCE, SLOTS, Type::all());
        self.check_type(source, !Type::SMI)?;
        let position = self.load(iterator, ListIterator::POSITION, SLOTS, Type::NUMBER);
        let position = self.small_int(position)?;
        self.learn(position, Range::LENGTH);
        Some((source, position))
    }

    fn give_result(&mut self, call: Call, value: NodeId, is_done: bool) -> Option<NodeId> {
        let fields = [value, self.constant(is_done)];
        let result = self.create_object(self.realm.shape_at(RealmSlot::IteratorResultShape), &fields);
        if call.is_result { self.conclude(result) } else { Some(result) }
    }

    fn give_item(&mut self, call: Call, yields: Yields, [key, value]: [NodeId; 2], next: NodeId) -> Option<NodeId> {
        self.store(call.receiver, ListIterator::POSITION, next, SLOTS);
        let item = match yields {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => self.create_array(ElementsKind::Packed, &[key, value], 2, 2),
        };
        self.give_result(call, item, false)
    }

    fn give_end(&mut self, call: Call) -> Option<NodeId> {
        let (zero, undefined) = (self.int_constant(0), self.constant(Value::UNDEFINED));
        self.store(call.receiver, ListIterator::SOURCE, zero, SLOTS);
        self.give_result(call, undefined, true)
    }

    fn successor(&mut self, index: NodeId) -> NodeId {
        let one = self.int_constant(1);
        self.wrapping(masm::Op::Add, index, one)
    }

    fn next_element(&mut self, call: Call, shapes: &[Shape], yields: Yields) -> Attempt {
        let cases = group_by_family(shapes, false)?;
        if !self.protector(Protector::NoPrototypeElements) {
            return None;
        }
        let Some((list, index)) = self.open_iterator(call.receiver, Kind::ArrayIterator, yields) else {
            return Some(None);
        };
        Some(self.switch_on_shapes(list, &cases, |builder, _, &family| {
            let limit = match family.kind.is_typed() {
                true => builder.checked_typed_length(list)?,
                false => builder.element_limit(list, family),
            };
            let give_element = |builder: &mut Self| {
                let allows_holes = family.kind.is_fast() && family.kind.is_holey();
                let value = match yields {
                    Yields::Keys => index,
                    _ => builder.load_element(list, family, index, allows_holes)?,
                };
                let next = builder.successor(index);
                builder.give_item(call, yields, [index, value], next)
            };
            builder.choose(builder.compare(index, Cond::Lt, limit), give_element, |builder| builder.give_end(call))
        }))
    }

    /// A word of the entry at a position.
    fn load_entry(&mut self, table: NodeId, position: NodeId, offset: u32) -> NodeId {
        let mask = self.load_length(table, Table::MASK, memory::NEVER);
        let [words, skipped] = [Table::ENTRY_SIZE, Table::offset_of(1) - FixedArray::SIZE + offset]
            .map(|bytes| self.int_constant(bytes as i32 / 4));
        let (first, distance) =
            (self.wrapping(masm::Op::Add, mask, skipped), self.wrapping(masm::Op::Mul, position, words));
        let (address, index) = (self.elements_address(table), self.wrapping(masm::Op::Add, first, distance));
        self.add(Op::LoadElement(ElementsKind::Packed), &[address, index], Type::VALUE | Type::HOLE)
    }

    fn next_entry(&mut self, call: Call, is_map: bool, yields: Yields) -> Option<NodeId> {
        let kind = if is_map { Kind::MapIterator } else { Kind::SetIterator };
        let (table, position) = self.open_iterator(call.receiver, kind, yields)?;
        let successor = self.load(table, Table::SUCCESSOR, SLOTS, Type::SMI | Type::INTERNAL);
        // Only a table that has been resized under the iterator has one.
        self.check_type(successor, Type::SMI)?;
        let [first, used] = [Table::FIRST_LIVE, Table::USED].map(|offset| self.load_length(table, offset, SLOTS));
        let start = self.integer_extreme(position, first, false);
        let skip_holes = |builder: &mut Self| {
            let key = builder.load_entry(table, start, Table::ENTRY_KEY);
            let is_live = !builder.is(key, Type::HOLE);
            builder.usually(
                is_live,
                |_| Some(start),
                |builder| {
                    let live = builder.call_saving(Entry::NextLiveEntry, &[table, start], Range::LENGTH);
                    builder.known_int(live)
                },
            )
        };
        let position = self.choose(self.compare(start, Cond::Lt, used), skip_holes, |_| Some(start))?;
        let give_entry = |builder: &mut Self| {
            let offsets = [Table::ENTRY_KEY, if is_map { Table::ENTRY_VALUE } else { Table::ENTRY_KEY }];
            let pair = offsets.map(|offset| builder.load_entry(table, position, offset));
            pair.iter().for_each(|&part| builder.learn(part, Type::VALUE));
            let next = builder.successor(position);
            builder.give_item(call, yields, pair, next)
        };
        self.choose(self.compare(position, Cond::Lt, used), give_entry, |builder| builder.give_end(call))
    }

    fn next_code_point(&mut self, call: Call) -> Option<NodeId> {
        let (string, index) = self.open_iterator(call.receiver, Kind::StringIterator, Yields::Values)?;
        self.learn(string, Type::STRING);
        let length = self.load_length(string, JsString::COUNT, memory::NEVER);
        let give_character = |builder: &mut Self| {
            let (unit, first_surrogate) = (builder.code_unit(string, index), builder.int_constant(0xd800));
            let single = |builder: &mut Self| {
                let (character, next) = (builder.character_string(unit), builder.successor(index));
                builder.give_item(call, Yields::Values, [character; 2], next)
            };
            builder.usually(builder.compare(unit, Cond::Lt, first_surrogate), single, |builder| {
                let character = builder.call_saving(Entry::CodePointString, &[string, index], Type::STRING);
                let units = builder.load_length(character, JsString::COUNT, memory::NEVER);
                let next = builder.wrapping(masm::Op::Add, index, units);
                builder.give_item(call, Yields::Values, [character; 2], next)
            })
        };
        self.choose(self.compare(index, Cond::Lt, length), give_character, |builder| builder.give_end(call))
    }
}
