//! Sealing and freezing.

use cutaway_layout::*;

use super::Mode;
use super::elements::fast_attributes;
use super::keys::named_properties;
use crate::exotic::for_object;
use crate::shape::{fits, is_boxed};
use crate::{Integrity, Js, Property, PropertyDescriptor, Vm};

/// Whether an object can take a shape that has its fields under other attributes, with no change to them.
#[inline]
fn can_take(object: Object, shape: Shape) -> bool {
    let stays = |(old, new): (Descriptor, Descriptor)| {
        let word = || object.field(shape.location_of(new.details.field_index()));
        !new.details.storage().has_field() || (is_boxed(old) == is_boxed(new) && fits(new, word()))
    };
    !shape.has(ShapeFlags::DEPRECATED) && object.shape().properties().zip(shape.properties()).all(stays)
}

impl Vm {
    /// SetIntegrityLevel.
    pub fn set_integrity(&mut self, object: Object, level: Integrity) -> Js<bool> {
        if for_object(object).is_none() && object.kind() != Kind::Global {
            self.restrict_ordinary(object, level);
            return Ok(true);
        }
        if !self.prevent_extensions(object)? {
            return Ok(false);
        }
        for key in self.own_keys(object)?.iter() {
            self.poll()?;
            let key = self.to_property_key(key)?;
            let mut wanted = PropertyDescriptor { configurable: Some(false), ..Default::default() };
            if level == Integrity::Frozen {
                let Some(current) = self.get_own_property(object, key)? else { continue };
                wanted.writable = matches!(current, Property::Data { .. }).then_some(false);
            }
            self.define_or_throw(object, key, &wanted)?;
        }
        Ok(true)
    }

    fn restrict_ordinary(&mut self, object: Object, level: Integrity) {
        self.migrate(object);
        let (shape, mode) = (object.shape(), Mode::of(object));
        if let Some((known, known_level, result)) = *self.shape_caches.restriction(shape)
            && (known, known_level) == (shape, level)
            && can_take(object, result)
        {
            return self.change_shape(object, result);
        }
        self.ordinary_prevent_extensions(object);
        self.rebuild(object, mode, shape.prototype(), |name, details, content| {
            let forbidden = if name.is_private() { Attributes::empty() } else { level.forbids() };
            (Details::new(details.attributes() - forbidden, details.storage()), content)
        });
        self.restrict_elements(object, level.forbids());
        if level == Integrity::Frozen && object.is::<Array>() {
            self.add_variant_flags(object, ShapeFlags::FIXED_LENGTH);
        }
        if [mode, Mode::of(object)] == [Mode::Tree; 2] && shape.elements_kind() != ElementsKind::Dictionary {
            *self.shape_caches.restriction(shape) = Some((shape, level, object.shape()));
        }
    }

    /// TestIntegrityLevel.
    pub fn has_integrity(&mut self, object: Object, level: Integrity) -> Js<bool> {
        if self.is_extensible(object)? {
            return Ok(false);
        }
        let is_allowed = |attributes: Attributes| !attributes.intersects(level.forbids());
        let has_fixed_elements =
            object.shape().elements_kind().is_fast() && is_allowed(fast_attributes(object.shape()));
        if for_object(object).is_none() && (has_fixed_elements || !self.may_have_elements(object)) {
            return Ok(
                named_properties(object).all(|(name, details)| is_allowed(details.attributes()) || name.is_private())
            );
        }
        for key in self.own_keys(object)?.iter() {
            self.poll()?;
            let key = self.to_property_key(key)?;
            if self.get_own_property(object, key)?.is_some_and(|property| !is_allowed(property.attributes())) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
