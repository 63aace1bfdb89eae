//! What a shape knows of a field's values, and how that knowledge is given up.

use cutaway_layout::*;
use rustc_hash::FxHashSet;

use super::{children, for_each_descendant, last_descriptor, without_variant};
use crate::Vm;

/// What is known of a field that has held only `value`.
#[inline]
pub(crate) fn describing(name: Name, details: Details, value: Value) -> Descriptor {
    let details = details.without_field().with_constant(name != names::ELEMENTS);
    if details.storage() != Storage::Data || name == names::ELEMENTS {
        return Descriptor { name, details, value_shape: None };
    }
    let representation = match value {
        _ if value.is_smi() => Representation::Smi,
        _ if value.is_number() => Representation::Double,
        _ => Representation::HeapObject,
    };
    let is_trackable =
        |shape: &Shape| !shape.has(ShapeFlags::UNSTABLE | ShapeFlags::PROTOTYPE | ShapeFlags::DICTIONARY);
    let value_shape = value.is_object().then(|| value.shape()).filter(is_trackable);
    Descriptor { name, details: details.with_representation(representation), value_shape }
}

/// The least that covers both. It has the field index of `known`.
#[inline]
pub(crate) fn union(known: Descriptor, other: Descriptor) -> Descriptor {
    use Representation::*;
    let representation = match (known.details.representation(), other.details.representation()) {
        (a, b) if a == b => a,
        (Smi, Double) | (Double, Smi) => Double,
        _ => Tagged,
    };
    let is_constant = known.details.is_constant() && other.details.is_constant();
    Descriptor {
        name: known.name,
        details: known.details.with_representation(representation).with_constant(is_constant),
        value_shape: known.value_shape.filter(|&shape| Some(shape) == other.value_shape),
    }
}

#[inline(always)]
pub(crate) fn fits(known: Descriptor, value: Value) -> bool {
    match known.details.representation() {
        Representation::Tagged => true,
        Representation::Smi => value.is_smi(),
        Representation::Double => value.is_number(),
        Representation::HeapObject => !value.is_smi() && known.value_shape.is_none_or(|shape| shape == value.shape()),
    }
}

#[inline]
pub(crate) fn is_boxed(field: Descriptor) -> bool {
    field.details.representation() == Representation::Double
}

/// `known`, but not constant if it has a field.
fn variable(known: Descriptor) -> Descriptor {
    let is_constant = known.details.is_constant() && !known.details.storage().has_field();
    Descriptor { details: known.details.with_constant(is_constant), ..known }
}

/// `known`, loosened just enough to hold `value`.
pub(crate) fn widened(known: Descriptor, value: Value) -> Descriptor {
    if fits(known, value) { known } else { union(known, describing(known.name, known.details, value)) }
}

impl Vm {
    /// The shape after `shape` that adds a property with this first value.
    #[inline]
    pub(crate) fn transition_for(&mut self, shape: Shape, name: Name, details: Details, value: Value) -> Option<Shape> {
        let base = without_variant(shape);
        let wanted = match self.existing_child(base, name, details) {
            Some(child) if shape == base && fits(child.descriptor(base.property_count().into()), value) => {
                return Some(child);
            }
            Some(child) => {
                self.record(|recorder, _| recorder.adding(child, value));
                widened(child.descriptor(base.property_count().into()), value)
            }
            None => describing(name, details, value),
        };
        self.transition(shape, wanted)
    }

    /// Changes what is known of a field, in every shape that has it, and gives the shape that now adds the field. To
    /// box or unbox it, those shapes are deprecated instead.
    pub(crate) fn widen_field(&mut self, shape: Shape, index: u32, wider: Descriptor) -> Shape {
        let owner = shape.owner_of(index);
        self.record(|recorder, vm| recorder.widening(vm, owner, index, wider));
        let Some(parent) = owner.parent().filter(|_| is_boxed(shape.descriptor(index)) != is_boxed(wider)) else {
            for_each_descendant(owner, |shape| {
                if let Some(all) = shape.descriptors() {
                    all.set_entry(index, wider);
                }
            });
            self.invalidate(Dependency::Field(owner));
            return owner;
        };
        for_each_descendant(owner, |shape| {
            shape.add_flags(ShapeFlags::DEPRECATED);
            self.mark_unstable(shape);
            self.invalidate(Dependency::Field(shape));
        });
        if let Some(edges) = parent.transitions()
            && let Some(edge) = (0..edges.length()).find(|&edge| edges.pair(edge).0 == owner.value())
        {
            edges.set_pair(edge, Value::ZERO, Value::ZERO);
        }
        self.add_child(parent, wider)
    }

    /// Makes none of a shape's fields constant. This visits each shape and each array of descriptors once, where
    /// widening the fields in turn would take time quadratic in their number.
    pub(crate) fn end_constness(&mut self, shape: Shape) {
        let is_constant = |known: Descriptor| known.details.is_constant() && known.details.storage().has_field();
        let Some(first) = shape.properties().position(is_constant).map(|index| index as u32) else { return };
        let path = || {
            let ancestors = std::iter::successors(Some(without_variant(shape)), |shape| shape.parent());
            ancestors.take_while(|owner| u32::from(owner.property_count()) > first)
        };
        for owner in path().filter(|&owner| is_constant(last_descriptor(owner))) {
            self.invalidate(Dependency::Field(owner));
        }
        // Nothing allocates from here on, so the words of descriptors stay the same.
        let (mut seen, mut done) = (FxHashSet::default(), None);
        for owner in path() {
            let mut clear = |sharer: Shape| {
                if let Some(all) = sharer.descriptors().filter(|all| seen.insert(all.word())) {
                    (first..owner.property_count().into())
                        .for_each(|index| all.set_entry(index, variable(all.entry(index))));
                }
            };
            clear(owner);
            children(owner)
                .filter(|edge| Some(edge.0) != done)
                .for_each(|edge| for_each_descendant(edge.0, &mut clear));
            done = Some(owner);
        }
    }

    /// The live shape that objects of a deprecated one would move to, if it is there already.
    pub(crate) fn updated_shape(&mut self, shape: Shape) -> Option<Shape> {
        if !shape.has(ShapeFlags::DEPRECATED) {
            return Some(shape);
        }
        let mut updated = shape.root();
        for old in shape.properties() {
            let mut named = children(updated).filter(|edge| edge.1 == old.name.value()).map(|edge| edge.0);
            let index = updated.property_count().into();
            updated =
                named.find(|child| child.descriptor(index).details.without_field() == old.details.without_field())?;
        }
        Some(self.variant(updated, shape.elements_kind(), shape.flags()))
    }
}
