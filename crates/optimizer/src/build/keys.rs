//! `for-in`, and asking whether an object has a key.

use cutaway_layout::feedback::{Access, answers};
use cutaway_masm::{self as masm, Cond};

use super::facts::Answer;
use super::memory::{EVERYTHING, LAYOUTS, NEVER};
use super::*;

/// Where a key of a `for-in` loop came from.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    object: NodeId,
    keys: NodeId,
    position: NodeId,
}

impl Builder<'_> {
    /// Guards a test whose site has only ever had one answer.
    pub(super) fn as_before(&mut self, answer: Answer, site: Site) -> Option<Answer> {
        let seen = self.site(site).flags();
        if matches!(answer, Answer::Known(_)) || !self.may_guess() || !matches!(seen, answers::YES | answers::NO) {
            return Some(answer);
        }
        self.check(if seen == answers::YES { answer } else { !answer }).map(|()| Answer::Known(seen == answers::YES))
    }

    /// Gives an object's shape, and whether that lists these very keys. While it does, the object has them all.
    fn still_lists(&mut self, object: NodeId, keys: NodeId) -> (NodeId, Answer) {
        let shape = self.add(Op::Load(Rep::Tagged, HeapObject::SHAPE), &[object], Type::INTERNAL);
        let listed = self.add(Op::Load(Rep::Tagged, Shape::ENUMERATED), &[shape], Type::all());
        (shape, self.compare(listed, Cond::Eq, keys))
    }

    fn load_at(&mut self, array: NodeId, index: NodeId, kind: Type) -> NodeId {
        let address = self.elements_address(array);
        self.add(Op::LoadElement(ElementsKind::Packed), &[address, index], kind)
    }

    pub(super) fn next_key(&mut self, [object, keys, index]: [NodeId; 3], site: Site) -> Option<NodeId> {
        let (object, position, count) =
            (self.tagged(object), self.small_int(index)?, self.load_length(keys, Sequence::COUNT, NEVER));
        let as_listed = |builder: &mut Self| {
            let key = builder.load_at(keys, position, Type::INTERNED);
            builder.listed_keys.insert(key, Listed { object, keys, position });
            Some(key)
        };
        let checked = |builder: &mut Self| {
            let result = Type::STRING | Type::UNDEFINED;
            Some(builder.call_with(
                Target::Stub(Stub::ForInNext),
                &[object, keys, index],
                Some(site),
                EVERYTHING,
                result,
            ))
        };
        let read = |builder: &mut Self| {
            let is_listed = builder.still_lists(object, keys).1;
            let is_listed = builder.as_before(is_listed, site)?;
            let key = builder.choose(is_listed, as_listed, checked)?;
            builder.conclude(key)
        };
        self.choose(self.compare(position, Cond::Below, count), read, |builder| {
            let end = builder.constant(Value::HOLE);
            builder.conclude(end)
        })
    }

    pub(super) fn listed_key(&self, object: NodeId, key: NodeId) -> Option<Listed> {
        self.listed_keys.get(&key).copied().filter(|listed| listed.object == object && self.may_guess())
    }

    /// Checks that the object still has the key, and gives its shape.
    pub(super) fn check_listed(&mut self, listed: Listed) -> Option<NodeId> {
        let (shape, is_listed) = self.still_lists(listed.object, listed.keys);
        self.check(is_listed).map(|()| shape)
    }

    /// `object[key]` inside `for (key in object)`.
    pub(super) fn load_listed(&mut self, listed: Listed, key: NodeId, site: Site) -> Option<NodeId> {
        let shape = self.check_listed(listed)?;
        let places = self.add(Op::Load(Rep::Tagged, Shape::ENUMERATED_PLACES), &[shape], Type::INTERNAL);
        let place = self.load_at(places, listed.position, Type::SMI);
        let (place, [zero, one, two]) = (self.known_int(place)?, [0, 1, 2].map(|number| self.int_constant(number)));
        let from_field = |builder: &mut Self| {
            let out_of_line = builder.wrapping(masm::Op::And, place, one);
            let store = builder.load(listed.object, cutaway_layout::Object::STORE, LAYOUTS, Type::all());
            let holder =
                builder.add(Op::SelectTagged(Cond::Eq), &[out_of_line, zero, listed.object, store], Type::INTERNAL);
            let word = builder.wrapping(masm::Op::Sar, place, two);
            const _: () = assert!(FixedArray::SIZE == 8, "elements start at the third word");
            let (address, index) = (
                builder.pure(Op::ElementsAddress, &[holder], Type::INTERNAL),
                builder.wrapping(masm::Op::Sub, word, two),
            );
            Some(builder.add(Op::LoadElement(ElementsKind::Packed), &[address, index], Type::VALUE))
        };
        self.usually(self.compare(place, Cond::Ne, zero), from_field, |builder| {
            Some(builder.call_cache(Stub::KeyedLoadIc, &[listed.object, key], site))
        })
    }

    /// Whether objects of a shape have a name, if the shape and its prototypes tell.
    fn shape_has_name(&mut self, shape: Shape, name: Name, is_own: bool) -> Option<bool> {
        let is_plain =
            |shape: Shape| !shape.has(ShapeFlags::DICTIONARY | ShapeFlags::EXOTIC_NAMES | ShapeFlags::DEPRECATED);
        if shape.kind() < Kind::Object || !is_plain(shape) {
            return None;
        }
        if shape.find(name).is_some() || is_own || name.is_private() {
            return Some(shape.find(name).is_some());
        }
        let lookup = self.isolate.load_access(shape, name).filter(|lookup| lookup.access != Access::Slow)?;
        self.depend(Dependency::Chain(lookup.validity));
        let chain = prototype_chain(shape.prototype().cast());
        let decisive = chain.map(|link| link.shape()).find(|&link| !is_plain(link) || link.find(name).is_some());
        decisive.map_or(Some(false), |link| is_plain(link).then_some(true))
    }

    /// The answer for a constant name, where the object's shapes are known or have been seen.
    pub(super) fn has_name(&mut self, object: NodeId, key: NodeId, seen: Option<Shape>, is_own: bool) -> Attempt {
        let name = self.constant_name(key)?;
        let shapes = self.known_shapes(object).or(seen.filter(|_| self.may_guess()).map(|shape| [shape][..].into()))?;
        let answers: Vec<bool> =
            shapes.iter().map(|&shape| self.shape_has_name(shape, name, is_own)).collect::<Option<_>>()?;
        let answer = answers.first().filter(|first| answers.iter().all(|answer| answer == *first))?;
        Some(self.check_shapes(object, &shapes).map(|()| self.constant(*answer)))
    }
}
