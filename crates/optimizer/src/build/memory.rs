//! Loads and stores, and what a path knows of memory and of shapes.

use super::facts::{Answer, Question};
use super::*;

/// Parts of memory, as a set. Two accesses can touch the same word only if their classes meet.
pub(super) type Class = u128;

/// Memory that never changes once it can be read.
pub(super) const NEVER: Class = 0;
pub(super) const EVERYTHING: Class = !0;
/// Where objects' out-of-line fields and boxes are.
pub(super) const LAYOUTS: Class = 1;
pub(super) const ELEMENTS: Class = 1 << 1;
pub(super) const TYPED_ELEMENTS: Class = 1 << 2;
pub(super) const LENGTHS: Class = 1 << 3;
/// The fields that point at stores of elements.
pub(super) const STORES: Class = 1 << 4;
/// The internal slots of generators, iterators and collections.
pub(super) const SLOTS: Class = 1 << 5;

/// The class of the fields with one name, of one cell, or of one index in contexts.
pub(super) fn class_of(word: u32) -> Class {
    1 << (6 + Table::hash_word(word) % 58)
}

/// The classes that stand for objects leaving a shape.
pub(super) const DEPARTURES: Class = !0 << 64;

fn departure_from(shape: Shape) -> Class {
    1 << (64 + Table::hash_word(shape.word()) % 64)
}

/// The oldest knowledge is dropped beyond this, since each branch copies it.
const MAX_KNOWN: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Known {
    load: Op,
    inputs: [NodeId; 2],
    value: NodeId,
    class: Class,
}

pub(super) type Shapes = SmallVec<[Shape; 4]>;

#[derive(Clone)]
pub(super) struct KnownShapes {
    node: NodeId,
    shapes: Shapes,
    /// Other code may have run since, so this holds only while no object leaves these shapes.
    needs_stability: bool,
}

pub(super) fn is_stable(shape: Shape) -> bool {
    !shape.has(ShapeFlags::UNSTABLE)
}

pub(super) fn common_knowledge(paths: &[Env]) -> (Vec<Known>, Vec<KnownShapes>) {
    let memory = paths[0].memory.iter().filter(|known| paths[1..].iter().all(|path| path.memory.contains(known)));
    let shapes = paths[0].shapes.iter().filter_map(|first| {
        let mut all = first.clone();
        for path in &paths[1..] {
            let other = path.shapes.iter().find(|other| other.node == first.node)?;
            all.needs_stability |= other.needs_stability;
            all.shapes
                .extend(other.shapes.iter().copied().filter(|shape| !all.shapes.contains(shape)).collect::<Shapes>());
        }
        (!all.needs_stability || all.shapes.iter().copied().all(is_stable)).then_some(all)
    });
    (memory.copied().collect(), shapes.collect())
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= MAX_KNOWN {
        list.remove(0);
    }
    list.push(item);
}

impl Builder<'_> {
    /// Forgets what is known of these parts of memory.
    pub(super) fn clobber(&mut self, class: Class) {
        self.written |= class;
        self.env.memory.retain(|known| known.class & class == 0);
        self.env.shapes.retain_mut(|known| {
            known.needs_stability |= known.shapes.iter().any(|&shape| departure_from(shape) & class != 0);
            !known.needs_stability || known.shapes.iter().copied().all(is_stable)
        });
    }

    /// A load, unless its value is known.
    pub(super) fn read(&mut self, load: Op, inputs: &[NodeId], class: Class, info: impl Into<Info>) -> NodeId {
        let key = [inputs[0], inputs.get(1).copied().unwrap_or(DEAD)];
        if let Some(known) = self.env.memory.iter().find(|known| known.load == load && known.inputs == key) {
            return known.value;
        }
        if class == NEVER {
            return self.pure(load, inputs, info);
        }
        let value = self.add(load, inputs, info);
        self.remember(load, key, value, class);
        value
    }

    pub(super) fn remember(&mut self, load: Op, inputs: [NodeId; 2], value: NodeId, class: Class) {
        push_bounded(&mut self.env.memory, Known { load, inputs, value, class });
    }

    /// Notes a store. Of fields, only those at the same offset can be the same.
    pub(super) fn note_store(&mut self, load: Op, inputs: [NodeId; 2], value: Option<NodeId>, class: Class) {
        self.written |= class;
        let is_field = matches!(load, Op::Load(..));
        self.env.memory.retain(|known| known.class & class == 0 || (is_field && known.load != load));
        value.inspect(|&value| self.remember(load, inputs, value, class));
    }

    pub(super) fn load_as(
        &mut self,
        rep: Rep,
        object: NodeId,
        offset: u32,
        class: Class,
        info: impl Into<Info>,
    ) -> NodeId {
        let object = self.resolve(object);
        if let Some(value) = self.virtual_part(object, offset) {
            return value;
        }
        match self.constant_value(object) {
            Some(object) if class == NEVER && rep == Rep::Tagged => {
                self.constant(HeapObject::unchecked(object).slot(offset))
            }
            _ => self.read(Op::Load(rep, offset), &[object], class, info),
        }
    }

    pub(super) fn load(&mut self, object: NodeId, offset: u32, class: Class, info: impl Into<Info>) -> NodeId {
        self.load_as(Rep::Tagged, object, offset, class, info)
    }

    /// A Smi field that is never negative, as an `Int`.
    pub(super) fn load_length(&mut self, object: NodeId, offset: u32, class: Class) -> NodeId {
        let length = self.load(object, offset, class, Range::LENGTH);
        self.learn(length, Range::LENGTH);
        self.convert_to(length, Rep::Int)
    }

    pub(super) fn needs_barrier(&self, value: NodeId) -> bool {
        !self.constant_value(value).is_some_and(Value::is_static) && !self.info(value).is(Type::SMI | Type::ODDBALL)
    }

    pub(super) fn store(&mut self, object: NodeId, offset: u32, value: NodeId, class: Class) {
        if self.set_virtual_part(object, offset, value) {
            return;
        }
        let (object, word) = (self.resolve(object), self.tagged(value));
        self.effect(Op::Store { offset, has_barrier: self.needs_barrier(word) }, &[object, word]);
        self.note_store(Op::Load(Rep::Tagged, offset), [object, DEAD], Some(self.resolve(value)), class);
    }

    /// Writes a double into a box.
    pub(super) fn store_number(&mut self, boxed: NodeId, number: NodeId, class: Class) {
        if !self.set_virtual_part(boxed, HeapNumber::NUMBER, number) {
            let boxed = self.resolve(boxed);
            self.effect(Op::StoreFloat(HeapNumber::NUMBER), &[boxed, number]);
            self.note_store(Op::Load(Rep::Float, HeapNumber::NUMBER), [boxed, DEAD], Some(number), class);
        }
    }

    pub(super) fn known_shapes_here(&self, node: NodeId) -> Option<&KnownShapes> {
        self.env.shapes.iter().find(|known| known.node == node)
    }

    /// The shapes that an object is known to have one of.
    pub(super) fn known_shapes(&mut self, node: NodeId) -> Option<Shapes> {
        let node = self.resolve(node);
        if let Some(shape) = self.virtual_part(node, HeapObject::SHAPE) {
            return self.constant_value(shape).map(|shape| [Shape::unchecked(shape)][..].into());
        }
        let of_constant = self.constant_value(node).filter(|value| value.is_object() && is_stable(value.shape()));
        let known = self.known_shapes_here(node).map(|known| (known.shapes.clone(), known.needs_stability));
        let (shapes, needs_stability) = known.or(of_constant.map(|value| ([value.shape()][..].into(), true)))?;
        shapes.iter().filter(|_| needs_stability).for_each(|&shape| self.depend(Dependency::Stable(shape)));
        Some(shapes)
    }

    /// The shapes that are known, or that an array had when a method was last looked up on it.
    pub(super) fn likely_shapes(&mut self, node: NodeId) -> Option<Shapes> {
        self.known_shapes(node).or_else(|| self.receiver_shapes.get(&node).cloned())
    }

    pub(super) fn set_shapes(&mut self, node: NodeId, shapes: Shapes, needs_stability: bool) {
        self.learn(node, shapes.iter().fold(Type::empty(), |kind, &shape| kind | Type::of_shape(shape)));
        self.env.shapes.retain(|known| known.node != node);
        push_bounded(&mut self.env.shapes, KnownShapes { node, shapes, needs_stability });
    }

    pub(super) fn has_shape(&mut self, node: NodeId, wanted: &[Shape]) -> Answer {
        let known = self.known_shapes(node);
        let possible: Shapes =
            wanted.iter().copied().filter(|shape| known.as_ref().is_none_or(|known| known.contains(shape))).collect();
        if possible.is_empty()
            || !self.info(node).may_be(Type::OBJECT)
            || known.is_some_and(|known| known.len() == possible.len())
        {
            return Answer::Known(!possible.is_empty() && self.info(node).may_be(Type::OBJECT));
        }
        possible.iter().for_each(|shape| shape.add_flags(ShapeFlags::OBSERVED));
        self.graph.shape_lists.push(possible);
        let (list, may_be_smi) = (self.graph.shape_lists.len() as u32 - 1, self.info(node).may_be(Type::SMI));
        Answer::Ask(Question {
            condition: Condition::HasShape { list, may_be_smi },
            inputs: [self.tagged(node)][..].into(),
            truth: true,
        })
    }

    pub(super) fn assume_shapes(&mut self, node: NodeId, list: u32, truth: bool) {
        let asked = self.graph.shape_lists[list as usize].clone();
        if truth {
            self.set_shapes(node, asked, false);
        } else if let Some(known) = self.env.shapes.iter_mut().find(|known| known.node == node) {
            known.shapes.retain(|shape| !asked.contains(shape));
        }
    }

    pub(super) fn check_shapes(&mut self, node: NodeId, wanted: &[Shape]) -> Option<()> {
        match self.has_shape(node, wanted) {
            Answer::Known(false) => self.deoptimize(Reason::WrongShape),
            answer => self.check(answer),
        }
    }

    /// Moves an object from one of `sources`, which are unstable, to `target`.
    pub(super) fn store_shape(&mut self, object: NodeId, sources: &[Shape], target: Shape) {
        let shape = self.constant(target);
        if self.set_virtual_part(object, HeapObject::SHAPE, shape) {
            return;
        }
        let object = self.resolve(object);
        self.effect(Op::Store { offset: HeapObject::SHAPE, has_barrier: true }, &[object, shape]);
        self.written |= sources.iter().fold(0, |all, &shape| all | departure_from(shape));
        self.env.shapes.retain(|known| !known.shapes.iter().any(|shape| sources.contains(shape)));
        self.set_shapes(object, [target][..].into(), false);
    }

    /// Builds one case for each group of shapes, and deoptimizes for any other.
    pub(super) fn switch_on_shapes<T>(
        &mut self,
        object: NodeId,
        cases: &[(Shapes, T)],
        mut build: impl FnMut(&mut Self, &Shapes, &T) -> Option<NodeId>,
    ) -> Option<NodeId> {
        if let [(shapes, case)] = cases
            && shapes[0].kind() >= Kind::Object
        {
            self.check_shapes(object, shapes)?;
            return build(self, shapes, case).map(|result| self.resolve(result));
        }
        if cases.len() > 1 && cases.iter().all(|case| case.0[0].kind() != Kind::HeapNumber) {
            self.check_type(object, !Type::SMI)?;
        }
        let mut paths = Vec::with_capacity(cases.len());
        for (position, (shapes, case)) in cases.iter().enumerate() {
            let answer = match shapes[0].kind() {
                Kind::Latin1 => self.is(object, Type::STRING),
                Kind::HeapNumber => self.is(object, Type::NUMBER),
                _ => self.has_shape(object, shapes),
            };
            let [yes, no] = match answer {
                _ if position + 1 < cases.len() => self.split(answer),
                Answer::Known(false) => [self.deoptimize(Reason::WrongShape), None],
                _ => [self.check(answer).and_then(|()| self.take_path()), None],
            };
            paths.extend(self.follow(yes, |builder| build(builder, shapes, case)));
            if self.resume(no).is_none() {
                break;
            }
        }
        if self.is_alive {
            self.deoptimize::<()>(Reason::WrongShape);
        }
        self.join(paths)
    }
}
