//! Listing an object's keys, for reflection and for `for-in`.

use cutaway_layout::*;

use super::copy::describes_all;
use crate::exotic::for_object;
use crate::table::{self, Keys};
use crate::{Js, Key, List, Vm};

/// The names and details of an ordinary object's named properties, in order. The object must not change meanwhile.
#[inline]
pub(super) fn named_properties(object: Object) -> impl Iterator<Item = (Name, Details)> {
    let entries = object.store().cast::<Table>().into_iter().flat_map(table::entries);
    let in_fields = object.shape().properties().map(|property| (property.name, property.details));
    in_fields.chain(entries.map(|entry| (Name::unchecked(entry.key()), Details::from_smi(entry.extra()))))
}

/// Strings come before symbols, so names are listed in up to two passes. Gives whether each is for the strings.
#[inline]
pub(super) fn name_passes(shape: Shape) -> impl Iterator<Item = bool> {
    [true, false][..1 + usize::from(shape.has(ShapeFlags::HAS_SYMBOLS))].iter().copied()
}

fn enumerable_names(object: Object) -> impl Iterator<Item = Name> {
    named_properties(object)
        .filter(|(name, details)| name.is_string() && details.has(Attributes::ENUMERABLE))
        .map(|found| found.0)
}

impl Vm {
    /// `[[OwnPropertyKeys]]`: strings and symbols.
    pub fn own_keys(&mut self, object: Object) -> Js<List> {
        match for_object(object) {
            Some(exotic) => exotic.own_keys(self, object),
            None => self.ordinary_own_keys(object, 0),
        }
    }

    /// OrdinaryOwnPropertyKeys, after the indices below `exotic_length`.
    pub fn ordinary_own_keys(&mut self, object: Object, exotic_length: u64) -> Js<List> {
        let mut keys = List::with_capacity(self, exotic_length + u64::from(object.shape().property_count()))?;
        let indices = if self.may_have_elements(object) { self.element_indices(object) } else { Vec::new() };
        for index in (0..exotic_length as u32).chain(indices) {
            let text = self.number_to_string(index.into());
            keys.push(self, text)?;
            self.poll()?;
        }
        self.push_names(object, keys)
    }

    /// An ordinary object's own keys other than its indices, or else its private names.
    pub fn own_names(&mut self, object: Object, are_private: bool) -> Js<List> {
        let mut names = List::new();
        let mut wanted = named_properties(object).map(|own| own.0).filter(|name| name.is_private() == are_private);
        wanted.try_for_each(|name| names.push(self, name)).map(|()| names)
    }

    /// Adds an ordinary object's own keys other than its indices.
    pub(super) fn push_names(&mut self, object: Object, mut keys: List) -> Js<List> {
        for wants_strings in name_passes(object.shape()) {
            let is_wanted = |name: &Name| name.is_string() == wants_strings && !name.is_private();
            named_properties(object).map(|own| own.0).filter(is_wanted).try_for_each(|name| keys.push(self, name))?;
        }
        Ok(keys)
    }

    /// The own enumerable string keys, if they follow from the shape alone. The result is shared: do not change it.
    #[inline]
    pub fn cached_enumerable_keys(&mut self, object: Object) -> Option<FixedArray> {
        let shape = object.shape();
        if !describes_all(shape) {
            return None;
        }
        if shape.enumerated().is_none() {
            let keys = self.fixed_array(enumerable_names(object).count() as u32, Value::ZERO);
            (0..).zip(enumerable_names(object)).for_each(|(index, name)| keys.set(index, name));
            let places = self.fixed_array(keys.length(), Value::ZERO);
            let listed =
                shape.properties().filter(|own| own.name.is_string() && own.details.has(Attributes::ENUMERABLE));
            for (index, Descriptor { details, .. }) in (0..).zip(listed) {
                if details.storage() == Storage::Data && details.representation() != Representation::Double {
                    places.set(index, shape.location_of(details.field_index()).smi());
                }
            }
            shape.set_enumerated(Some(keys));
            shape.set_enumerated_places(Some(places));
        }
        shape.enumerated()
    }

    /// EnumerableOwnProperties for keys. The list is the caller's own.
    #[inline]
    pub fn enumerable_keys(&mut self, object: Object) -> Js<List> {
        if let Some(shared) = self.cached_enumerable_keys(object) {
            let copy = self.fixed_array(shared.length(), Value::HOLE);
            copy.copy_from(0, shared, 0, shared.length());
            return Ok(copy.into());
        }
        let mut keys = List::new();
        if for_object(object).is_none() {
            for index in self.element_indices(object) {
                if self.own_element(object, index).is_some_and(|own| own.0.has(Attributes::ENUMERABLE)) {
                    let text = self.number_to_string(index.into());
                    keys.push(self, text)?;
                }
                self.poll()?;
            }
            enumerable_names(object).try_for_each(|name| keys.push(self, name))?;
            return Ok(keys);
        }
        for text in self.own_keys(object)?.iter().filter_map(Value::cast::<JsString>) {
            let key = self.string_key(text);
            if self.is_enumerable(object, key)? {
                keys.push(self, text)?;
            }
        }
        Ok(keys)
    }

    /// Whether the object has an own, enumerable property.
    pub fn is_enumerable(&mut self, object: Object, key: Key) -> Js<bool> {
        self.poll()?;
        Ok(self.get_own_property(object, key)?.is_some_and(|property| property.is(Attributes::ENUMERABLE)))
    }

    /// Whether no prototype of the object adds a key to `for-in`.
    fn inherits_no_keys(&mut self, object: Object) -> bool {
        let validity = self.chain_validity(object.shape().prototype());
        if validity.adds_no_keys() && self.is_intact(Protector::NoPrototypeElements) {
            return true;
        }
        let adds_no_keys = prototype_chain(object.direct_prototype()).all(|prototype| {
            for_object(prototype).is_none()
                && !self.may_have_elements(prototype)
                && enumerable_names(prototype).next().is_none()
        });
        validity.set_adds_no_keys(adds_no_keys);
        adds_no_keys
    }

    /// The keys that `for-in` visits. While the object's shape lists this very array, all of them are still there.
    pub(crate) fn for_in_keys(&mut self, object: Object) -> Js<FixedArray> {
        let is_alone = !object.is::<Proxy>() && self.inherits_no_keys(object);
        if let Some(keys) = self.cached_enumerable_keys(object).filter(|_| is_alone) {
            return Ok(keys);
        }
        if is_alone && for_object(object).is_none() {
            return Ok(self.enumerable_keys(object)?.into_fixed_array(self));
        }
        let (mut keys, mut seen, mut next) = (List::new(), self.create_table(0), Some(object));
        while let Some(holder) = next {
            for text in self.own_keys(holder)?.iter().filter_map(Value::cast::<JsString>) {
                let key = self.string_key(text);
                self.poll()?;
                let Some(property) = self.get_own_property(holder, key)? else { continue };
                if !is_alone {
                    let name = self.intern(text);
                    if table::find_word(seen, name).is_some() {
                        continue;
                    }
                    seen = self.table_add(seen, Keys::Words, name.value(), Value::ZERO, Value::ZERO);
                }
                if property.is(Attributes::ENUMERABLE) {
                    keys.push(self, text)?;
                }
            }
            self.poll()?;
            next = if is_alone { None } else { self.get_prototype_of(holder)?.cast() };
        }
        Ok(keys.into_fixed_array(self))
    }
}
