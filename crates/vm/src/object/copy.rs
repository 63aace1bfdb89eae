//! Reading all of an object's enumerable properties, and copying them to another.

use cutaway_layout::*;

use super::keys::name_passes;
use super::{Mode, PLAIN};
use crate::exotic::for_object;
use crate::shape::fits;
use crate::{Js, Key, List, Property, Vm};

/// How copied properties reach their target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copying {
    /// As spread does.
    Define,
    /// As `Object.assign` does.
    Assign,
}

/// The shape that an object of `target` gets when all the fields of one of `source` are added to it.
#[derive(Clone, Copy)]
pub(crate) struct Merge {
    target: Shape,
    source: Shape,
    result: Shape,
    /// While this holds, the target inherits nothing that would catch an assignment.
    assignable: Option<Validity>,
}

/// Whether the shape lists all of its objects' properties, and never changes in place.
#[inline]
pub(super) fn describes_all(shape: Shape) -> bool {
    use ShapeFlags as F;
    !shape.has(F::DICTIONARY | F::PROTOTYPE | F::EXOTIC_ELEMENTS | F::EXOTIC_NAMES)
        && shape.elements_kind() == ElementsKind::None
}

impl Vm {
    /// Visits the own enumerable properties whose keys are `wanted`, in order.
    #[inline]
    pub fn for_each_enumerable(
        &mut self,
        object: Object,
        wanted: impl Fn(Key) -> bool,
        mut visit: impl FnMut(&mut Vm, Key, Value) -> Js<()>,
    ) -> Js<()> {
        let shape = object.shape();
        if !describes_all(shape) {
            // An ordinary object's indices need not pass through text.
            let (indices, others) = match for_object(object) {
                None => (self.element_indices(object), self.push_names(object, List::new())?),
                Some(_) => (Vec::new(), self.own_keys(object)?),
            };
            let mut consider = |vm: &mut Vm, key: Key| {
                if wanted(key)
                    && let Some(value) = vm.enumerable_value(object, key)?
                {
                    visit(vm, key, value)?;
                }
                vm.poll()
            };
            indices.into_iter().try_for_each(|index| consider(self, index.into()))?;
            return others.iter().try_for_each(|key| self.to_property_key(key).and_then(|key| consider(self, key)));
        }
        for wants_strings in name_passes(shape) {
            for Descriptor { name, details, .. } in shape.properties() {
                if name.is_string() != wants_strings || name.is_private() || !wanted(name.into()) {
                    continue;
                }
                let value = match object.shape() == shape && details.storage() == Storage::Data {
                    true => details.has(Attributes::ENUMERABLE).then(|| self.read_field(object, details)),
                    false => self.enumerable_value(object, name.into())?,
                };
                value.map_or(Ok(()), |value| visit(self, name.into(), value))?;
            }
        }
        Ok(())
    }

    fn enumerable_value(&mut self, object: Object, key: Key) -> Js<Option<Value>> {
        match self.get_own_property(object, key)?.filter(|property| property.is(Attributes::ENUMERABLE)) {
            None => Ok(None),
            Some(Property::Data { value, .. }) if !object.is::<Proxy>() => Ok(Some(value)),
            Some(_) => self.get(object, key).map(Some),
        }
    }

    /// CopyDataProperties with nothing excluded, or one source's share of `Object.assign`.
    pub fn copy_properties(&mut self, target: Object, source: Value, copying: Copying) -> Js<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = self.to_object(source)?;
        let (target_shape, source_shape) = (target.shape(), source.shape());
        let known = self.shape_caches.merge(target_shape, source_shape).filter(|merge| {
            (merge.target, merge.source) == (target_shape, source_shape)
                && !merge.result.has(ShapeFlags::DEPRECATED)
                && (copying == Copying::Define || merge.assignable.is_some_and(|chain| !chain.is_broken()))
        });
        if known.is_some_and(|merge| self.add_all_fields(target, source, merge.result)) {
            return Ok(());
        }
        self.for_each_enumerable(
            source,
            |_| true,
            |vm, key, value| match copying {
                Copying::Define => vm.create_data_property(target, key, value),
                Copying::Assign => match vm.try_assign(target.value(), key, value, super::Origin::Literal)? {
                    true => Ok(()),
                    false => vm.refused_assignment(target.value(), key),
                },
            },
        )?;
        if Mode::of(target) == Mode::Tree {
            self.remember_merge(target_shape, source_shape, target.shape(), copying);
        }
        Ok(())
    }

    /// False if a value does not fit its field. The caller then adds the same properties one by one, which overwrites
    /// whatever this has stored.
    #[inline]
    fn add_all_fields(&mut self, target: Object, source: Object, result: Shape) -> bool {
        let first = u32::from(target.shape().property_count());
        self.make_room(target, result.location_of(u32::from(result.field_count()) - 1));
        for (index, from) in (first..).zip(source.shape().properties()) {
            let (value, to) = (self.read_field(source, from.details), result.descriptor(index));
            if !fits(to, value) {
                return false;
            }
            let word = self.field_word(to.details, value);
            target.set_field(result.location_of(to.details.field_index()), word);
        }
        self.change_shape(target, result);
        true
    }

    /// Does nothing unless `result` is just `target` and then each of the fields of `source`.
    fn remember_merge(&mut self, target: Shape, source: Shape, result: Shape, copying: Copying) {
        let (kept, added) = (usize::from(target.property_count()), usize::from(source.property_count()));
        let is_copy = |(from, to): (Descriptor, Descriptor)| {
            from.name == to.name
                && !from.name.is_private()
                && from.details.storage() == Storage::Data
                && from.details.has(Attributes::ENUMERABLE)
                && to.details.without_field() == PLAIN
        };
        let is_merge = added > 0
            && usize::from(result.property_count()) == kept + added
            && describes_all(source)
            && std::iter::successors(Some(result), |shape| shape.parent()).nth(added) == Some(target)
            && source.properties().zip(result.properties().skip(kept)).all(is_copy);
        if !is_merge || !describes_all(target) {
            return;
        }
        let is_assignable = copying == Copying::Assign
            && prototype_chain(target.prototype().cast()).all(|prototype| {
                let lets_through = |own: super::named::Own| own.details.has(Attributes::WRITABLE);
                !prototype.shape().has(ShapeFlags::EXOTIC_NAMES | ShapeFlags::EXOTIC_ELEMENTS)
                    && source.properties().all(|field| self.find_own(prototype, field.name).is_none_or(lets_through))
            });
        let assignable = is_assignable.then(|| self.chain_validity(target.prototype()));
        *self.shape_caches.merge(target, source) = Some(Merge { target, source, result, assignable });
    }
}
