//! Literals, and what their sites learn.

use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;

use crate::object::PLAIN;
use crate::shape::fits;
use crate::{Js, Vm};

impl Vm {
    /// The site's arrays start with the kind that the last one ended up with.
    pub(crate) fn array_literal(
        &mut self,
        values: impl ExactSizeIterator<Item = Value> + Clone,
        site: SiteRef,
    ) -> Array {
        let array = self.array_of_kind(site.array_kind().unwrap_or(ElementsKind::PackedSmi), values);
        site.set(array.value(), array.shape().value());
        array
    }

    /// The same for what `Array(length)` has made. Optimized code makes it with that kind at once.
    pub(crate) fn note_array(&mut self, made: Value, site: SiteRef) -> Value {
        let is_plain = |array: &Array| {
            let kind = array.shape().elements_kind();
            kind.is_fast() && array.shape() == self.realm().array_shape(kind)
        };
        if let Some(array) = made.cast().filter(is_plain) {
            if let Some(kind) = site.array_kind() {
                self.widen_elements(*array, kind);
            }
            site.set(made, array.shape().value());
        }
        made
    }

    pub(crate) fn object_literal(
        &mut self,
        keys: FixedArray,
        value_at: impl Fn(u32) -> Value,
        site: SiteRef,
    ) -> Js<Object> {
        let takes_values = |shape: &Shape| {
            !shape.has(ShapeFlags::DEPRECATED)
                && (0..keys.length()).all(|index| fits(shape.descriptor(index), value_at(index)))
        };
        let shape = site.weak().cast::<Shape>().filter(takes_values).or_else(|| {
            let root = self.literal_root(keys.length());
            let add =
                |shape, index| self.transition_for(shape, Name::unchecked(keys.get(index)), PLAIN, value_at(index));
            let shape = (0..keys.length()).try_fold(root, add);
            site.set(shape.map_or(feedback::MEGAMORPHIC, Shape::value), Value::ZERO);
            shape
        });
        let Some(shape) = shape else {
            let object = self.create_object();
            self.to_dictionary(object);
            (0..keys.length()).try_for_each(|index| {
                self.create_data_property(object, Name::unchecked(keys.get(index)), value_at(index))
            })?;
            return Ok(object);
        };
        let object: Object = self.create(shape);
        for index in 0..keys.length() {
            let word = self.field_word(shape.descriptor(index).details, value_at(index));
            object.set_slot(Object::SIZE + index * 4, word);
        }
        Ok(object)
    }

    pub(crate) fn regexp_literal(&mut self, pattern: JsString, flags: JsString, site: SiteRef) -> Js<Object> {
        if site.is_cold() {
            return self.create_regexp(pattern, flags);
        }
        if site.strong().is_smi() {
            site.set(Value::ZERO, self.create_regexp(pattern, flags)?.value());
        }
        Ok(self.copy_regexp(Object::unchecked(site.strong())))
    }
}
