//! Keyed accesses that generated code could not finish.

use cutaway_layout::feedback::{self, SiteRef, keyed};
use cutaway_layout::*;

use super::{Use, is_megamorphic};
use crate::inside::record::CacheSnapshot;
use crate::object::Origin;
use crate::shape::without_variant;
use crate::{Js, Key, Vm};

/// One array may pass through several elements kinds, so an element site holds more shapes than a named one.
const MAX_ELEMENT_SHAPES: u32 = 8;

fn give_up(site: SiteRef) {
    site.set(feedback::MEGAMORPHIC, Value::ZERO);
    site.next().set(feedback::MEGAMORPHIC, site.next().strong());
}

impl Vm {
    /// A store's handler is zero, or the shape that an array of Smis takes in order to hold an object.
    fn record_element(&mut self, site: SiteRef, shape: Shape, flags: i32, widened: Option<Shape>) {
        if site.next().flags() & keyed::SLOW != 0 && !shape.has_plain_elements() && !self.options.trace_ic {
            return;
        }
        let known = || site.entries().find(|entry| entry.0 == shape).map_or(Value::ZERO, |entry| entry.1);
        let handler = widened.map_or_else(known, Shape::value);
        site.next().add_flags(keyed::ELEMENT | flags | if shape.has_plain_elements() { 0 } else { keyed::SLOW });
        if shape.kind() >= Kind::Object {
            shape.add_flags(ShapeFlags::OBSERVED);
        }
        let before = self.options.trace_ic.then(|| CacheSnapshot::of(site, shape));
        if site.next().weak() != feedback::UNINITIALIZED || !self.remember(site, shape, handler, MAX_ELEMENT_SHAPES) {
            give_up(site);
        }
        if let Some(before) = before {
            self.record(|recorder, vm| recorder.trace_cache(vm, site, before, shape, None));
        }
    }

    /// Notes a key that is not a number, and says whether the access is worth a handler.
    fn record_name(&mut self, site: SiteRef, original: Value, shape: Shape, key: Key) -> Option<Name> {
        let (Key::Name(name), true) = (key, original.is_string() || original.is::<Symbol>()) else {
            site.next().add_flags(keyed::SLOW);
            return None;
        };
        let before = self.options.trace_ic.then(|| CacheSnapshot::of(site, shape));
        let is_first = site.next().weak().is_smi()
            && site.next().flags() & keyed::ELEMENT == 0
            && site.weak() == feedback::UNINITIALIZED;
        if is_first {
            site.next().set(name.value(), site.next().strong());
        } else if site.next().weak() != name.value() {
            give_up(site);
        }
        if let Some(before) = before {
            self.record(|recorder, vm| recorder.trace_cache(vm, site, before, shape, None));
        }
        site.next().add_flags(keyed::NAMED);
        let is_table = shape.has(ShapeFlags::DICTIONARY) && is_megamorphic(site);
        (!is_table && shape.kind() != Kind::Oddball).then_some(name)
    }

    /// The flags for an element that is about to be read or written.
    fn element_flags(&mut self, target: Value, index: u32, purpose: Use) -> i32 {
        let is_inside = match (target.cast::<Object>(), target.cast::<JsString>()) {
            (_, Some(string)) => index < string.length(),
            (Some(view), _) if view.kind() == Kind::TypedArray => {
                return match View::unchecked(target).fast_length() {
                    0 => keyed::SLOW,
                    length if index < length => 0,
                    _ => keyed::OUT_OF_BOUNDS,
                };
            }
            (Some(array), _) if purpose != Use::Load && array.is::<Array>() => {
                index < Array::unchecked(target).length()
            }
            (Some(object), _) if object.shape().elements_kind().is_fast() => self.fast_element(object, index).is_some(),
            _ => return keyed::SLOW,
        };
        let is_guarded = purpose != Use::Load && target.shape().has(ShapeFlags::GUARDED_ELEMENTS);
        let is_slow = is_guarded || Value::try_smi(index).is_none() || (purpose != Use::Load && target.is_string());
        (if is_inside { 0 } else { keyed::OUT_OF_BOUNDS }) | if is_slow { keyed::SLOW } else { 0 }
    }

    /// The key, unless the target is `undefined` or `null`: that error comes before any conversion.
    fn key_for(&mut self, target: Value, key: Value) -> Js<Key> {
        if target.is_nullish() && key.is_object() {
            let text = self.describe(key);
            return Ok(self.key(&text));
        }
        self.to_property_key(key)
    }

    pub(crate) fn keyed_load_miss(&mut self, target: Value, original: Value, site: SiteRef) -> Js<Value> {
        let key = self.key_for(target, original)?;
        let shape = self.missed_shape(site, target, key);
        match key {
            Key::Index(index) if original.is_number() => {
                let flags = self.element_flags(target, index, Use::Load);
                self.record_element(site, shape, flags, None);
            }
            _ => {
                if let Some(name) = self.record_name(site, original, shape, key) {
                    self.cache_named(site, target, shape, name, Use::Load);
                }
            }
        }
        match key {
            Key::Name(name) if name.is_private() => self.load_private(target, name),
            _ => self.get_value(target, key),
        }
    }

    pub(crate) fn keyed_store_miss(
        &mut self,
        target: Value,
        original: Value,
        site: SiteRef,
        value: Value,
        purpose: Use,
    ) -> Js<()> {
        let key = self.key_for(target, original)?;
        let shape = self.missed_shape(site, target, key);
        if let (Key::Index(index), true) = (key, original.is_number()) {
            let flags = self.element_flags(target, index, purpose);
            self.record_element(site, shape, flags, None);
            self.store_any(target, key, value, purpose, Origin::Computed)?;
            if target.is_object() && target.shape() != shape {
                let (old, new) = (shape.elements_kind(), target.shape().elements_kind());
                let is_same_otherwise =
                    without_variant(shape) == without_variant(target.shape()) && flags & keyed::SLOW == 0;
                if old.is_smi() && new == old.union(ElementsKind::Packed) && is_same_otherwise {
                    self.record_element(site, shape, 0, Some(target.shape()));
                }
                self.record_element(site, target.shape(), 0, None);
            }
            return Ok(());
        }
        let name = self.record_name(site, original, shape, key);
        let origin = if purpose == Use::Define { Origin::Literal } else { Origin::Computed };
        self.store_any(target, key, value, purpose, origin)?;
        if let Some(name) = name {
            self.cache_store(site, target, shape, name, purpose);
        }
        Ok(())
    }
}
