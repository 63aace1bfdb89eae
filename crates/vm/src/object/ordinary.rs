//! The internal methods of ordinary objects and arrays. Exotic objects fall back on them.

use cutaway_layout::*;

use super::{Mode, Origin, PLAIN};
use crate::exotic::for_key;
use crate::{Js, Key, Property, PropertyDescriptor, Vm};

impl Vm {
    #[inline(always)]
    pub fn ordinary_get_own_property(&mut self, object: Object, key: Key) -> Option<Property> {
        let (details, content) = match key {
            Key::Index(index) => self.own_element(object, index)?,
            Key::Name(name) => self.find_own(object, name).map(|own| (own.details, self.read_own(object, own)))?,
        };
        Some(Property::new(details, content))
    }

    /// IsCompatiblePropertyDescriptor.
    pub fn is_compatible(
        &mut self,
        is_extensible: bool,
        wanted: &PropertyDescriptor,
        current: Option<Property>,
    ) -> bool {
        let Some(current) = current else { return is_extensible };
        if current.is(Attributes::CONFIGURABLE) {
            return true;
        }
        if wanted.configurable == Some(true) || wanted.enumerable == Some(!current.is(Attributes::ENUMERABLE)) {
            return false;
        }
        let mut keeps = |new: Option<Value>, old: Value| new.is_none_or(|new| self.same_value(new, old));
        match current {
            Property::Accessor { getter, setter, .. } => {
                !wanted.is_data() && keeps(wanted.get, getter) && keeps(wanted.set, setter)
            }
            Property::Data { value, .. } => {
                let is_unchanged = wanted.writable != Some(true) && keeps(wanted.value, value);
                !wanted.is_accessor() && (current.is(Attributes::WRITABLE) || is_unchanged)
            }
        }
    }

    #[inline]
    fn can_add(object: Object, key: Key) -> bool {
        let is_past_fixed_length = matches!(key, Key::Index(index)
            if object.shape().has(ShapeFlags::FIXED_LENGTH) && index >= Array::unchecked(object.value()).length());
        !object.shape().has(ShapeFlags::NOT_EXTENSIBLE) && !is_past_fixed_length
    }

    pub fn ordinary_define_own_property(&mut self, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        if let Some(array) = object.cast::<Array>().filter(|_| key == names::LENGTH.into()) {
            return self.define_array_length(array, *wanted);
        }
        let current = self.ordinary_get_own_property(object, key);
        if !self.is_compatible(Self::can_add(object, key), wanted, current) {
            return Ok(false);
        }
        let (details, content) = match wanted.applied_to(current) {
            Property::Data { value, attributes } => (Details::new(attributes, Storage::Data), value),
            Property::Accessor { getter, setter, attributes } => {
                (Details::new(attributes, Storage::Accessor), self.create_accessor_pair(getter, setter).value())
            }
        };
        match key {
            Key::Index(index) => self.put_element(object, index, details, content)?,
            Key::Name(name) => self.define_named(object, name, details, content),
        }
        Ok(true)
    }

    fn define_named(&mut self, object: Object, name: Name, mut details: Details, content: Value) {
        let Some(mut own) = self.find_own(object, name) else {
            return self.add_own(object, name, details, content, Origin::Literal);
        };
        if own.details.storage() == Storage::FunctionPrototype {
            details = Details::new(details.attributes(), Storage::FunctionPrototype);
            self.write_own(object, own, name, content);
            own = self.find_own(object, name).unwrap_or(own);
        }
        // Caches hold a prototype's accessors as constants, so those are never changed in place.
        let is_cached = details.storage() == Storage::Accessor && Mode::of(object) == Mode::Prototype;
        if own.details.without_field() != details || is_cached {
            self.reconfigure_own(object, own, name, details, content);
        } else if details.storage().has_field() {
            self.write_own(object, own, name, content);
        }
    }

    /// ArraySetLength.
    fn define_array_length(&mut self, array: Array, mut wanted: PropertyDescriptor) -> Js<bool> {
        let mut length = None;
        if let Some(value) = wanted.value {
            let integer = self.to_uint32(value)?;
            if f64::from(integer) != self.to_number(value)? {
                return self.range_error("Invalid array length");
            }
            (length, wanted.value) = (Some(integer), Some(self.number(integer)));
        }
        let current = self.ordinary_get_own_property(*array, names::LENGTH.into());
        if !self.is_compatible(true, &wanted, current) {
            return Ok(false);
        }
        let succeeded = match length.filter(|&length| length != array.length()) {
            Some(length) => self.set_array_length(array, length)?,
            None => true,
        };
        if let Some(own) = self.find_own(*array, names::LENGTH).filter(|_| wanted.writable == Some(false)) {
            let details = Details::new(Attributes::empty(), Storage::ArrayLength);
            self.reconfigure_own(*array, own, names::LENGTH, details, Value::ZERO);
            self.add_variant_flags(*array, ShapeFlags::FIXED_LENGTH);
        }
        Ok(succeeded)
    }

    pub fn ordinary_has_property(&mut self, mut object: Object, key: Key) -> Js<bool> {
        loop {
            let is_own = match key {
                Key::Index(index) => self.own_element(object, index).is_some(),
                Key::Name(name) => self.find_own(object, name).is_some(),
            };
            let Some(parent) = object.direct_prototype().filter(|_| !is_own) else { return Ok(is_own) };
            if let Some(exotic) = for_key(parent, key) {
                self.check_stack()?;
                return exotic.has_property(self, parent, key);
            }
            object = parent;
        }
    }

    /// The value of a property that has been found.
    #[inline(always)]
    pub fn property_value(&mut self, property: Property, receiver: Value) -> Js<Value> {
        match property {
            Property::Data { value, .. } => Ok(value),
            Property::Accessor { getter: Value::UNDEFINED, .. } => Ok(Value::UNDEFINED),
            Property::Accessor { getter, .. } => self.call_getter(getter, receiver),
        }
    }

    fn call_getter(&mut self, getter: Value, receiver: Value) -> Js<Value> {
        match getter.cast::<Closure>().map(|getter| getter.shared().intrinsic()) {
            Some(Intrinsic::ReturnReceiver) => Ok(receiver),
            _ => self.call(getter, receiver, &[]),
        }
    }

    #[inline(always)]
    pub fn ordinary_get(&mut self, mut object: Object, key: Key, receiver: Value) -> Js<Value> {
        loop {
            if let Some(property) = self.ordinary_get_own_property(object, key) {
                return self.property_value(property, receiver);
            }
            let Some(parent) = object.direct_prototype() else { return Ok(Value::UNDEFINED) };
            if let Some(exotic) = for_key(parent, key) {
                self.check_stack()?;
                return exotic.get(self, parent, key, receiver);
            }
            object = parent;
        }
    }

    pub fn ordinary_set(&mut self, object: Object, key: Key, value: Value, receiver: Value) -> Js<bool> {
        self.set_from(object, key, value, receiver, Origin::Computed)
    }

    pub(crate) fn set_from(
        &mut self,
        start: Object,
        key: Key,
        value: Value,
        receiver: Value,
        origin: Origin,
    ) -> Js<bool> {
        let is_direct = start.value() == receiver && for_key(start, key).is_none();
        let mut object = start;
        let inherited = loop {
            if is_direct && object == start {
                if self.overwrite(object, key, value)? {
                    return Ok(true);
                }
                if let Some(own) = self.ordinary_get_own_property(object, key) {
                    return self.set_with_property(Some(own), key, value, receiver);
                }
            } else if let Some(found) = self.ordinary_get_own_property(object, key) {
                break Some(found);
            }
            let Some(parent) = object.direct_prototype() else { break None };
            if let Some(exotic) = for_key(parent, key) {
                self.check_stack()?;
                return exotic.set(self, parent, key, value, receiver);
            }
            object = parent;
        };
        if is_direct && inherited.is_none_or(|property| property.is(Attributes::WRITABLE)) {
            return self.add_default(start, key, value, origin);
        }
        self.set_with_property(inherited, key, value, receiver)
    }

    /// Replaces the value of an own, writable data property, if there is one that is not an array's length.
    #[inline]
    fn overwrite(&mut self, object: Object, key: Key, value: Value) -> Js<bool> {
        let is_plain =
            |details: Details| details.has(Attributes::WRITABLE) && details.storage() != Storage::ArrayLength;
        match key {
            Key::Name(name) => {
                let own = self.find_own(object, name).filter(|own| is_plain(own.details));
                Ok(own.inspect(|&own| self.write_own(object, own, name, value)).is_some())
            }
            Key::Index(index) => match self.own_element(object, index).filter(|found| is_plain(found.0)) {
                Some((details, _)) => self.put_element(object, index, details, value).map(|()| true),
                None => Ok(false),
            },
        }
    }

    /// Adds a property that an ordinary object lacks, as assignment would.
    #[inline]
    pub(crate) fn add_default(&mut self, object: Object, key: Key, value: Value, origin: Origin) -> Js<bool> {
        match key {
            _ if !Self::can_add(object, key) => return Ok(false),
            Key::Index(index) => self.put_element(object, index, PLAIN, value)?,
            Key::Name(name) => self.add_own(object, name, PLAIN, value, origin),
        }
        Ok(true)
    }

    /// The end of OrdinarySetWithOwnDescriptor, given the property that the chain has, if any.
    pub fn set_with_property(&mut self, found: Option<Property>, key: Key, value: Value, receiver: Value) -> Js<bool> {
        match found {
            Some(Property::Accessor { setter: Value::UNDEFINED, .. }) => return Ok(false),
            Some(Property::Accessor { setter, .. }) => return self.call(setter, receiver, &[value]).map(|_| true),
            Some(property) if !property.is(Attributes::WRITABLE) => return Ok(false),
            _ => {}
        }
        let Some(receiver) = receiver.cast::<Object>() else { return Ok(false) };
        match self.get_own_property(receiver, key)? {
            Some(own) if !own.is(Attributes::WRITABLE) => Ok(false),
            Some(_) => self.define_own_property(
                receiver,
                key,
                &PropertyDescriptor { value: Some(value), ..Default::default() },
            ),
            None => self.try_create_data_property(receiver, key, value),
        }
    }

    pub fn ordinary_delete(&mut self, object: Object, key: Key) -> bool {
        match (self.ordinary_get_own_property(object, key), key) {
            (None, _) => {}
            (Some(property), _) if !property.is(Attributes::CONFIGURABLE) => return false,
            (_, Key::Index(index)) => self.remove_element(object, index),
            (_, Key::Name(name)) => self.remove_own(object, name),
        }
        true
    }

    pub fn ordinary_set_prototype_of(&mut self, object: Object, prototype: Value) -> bool {
        if object.shape().prototype() == prototype {
            return true;
        }
        // Only an object that is a prototype already can be further up its own new chain.
        let reach = if object.shape().has(ShapeFlags::PROTOTYPE) { usize::MAX } else { 1 };
        if object.shape().has(ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::IMMUTABLE_PROTOTYPE)
            || prototype_chain(prototype.cast()).take(reach).any(|ancestor| ancestor == object)
        {
            return false;
        }
        if let Some(prototype) = prototype.cast::<Object>() {
            self.make_prototype(prototype);
        }
        self.before_prototype_change(object, None);
        self.rebuild(object, Mode::of(object), prototype, |_, details, content| (details, content));
        true
    }

    pub fn ordinary_prevent_extensions(&mut self, object: Object) {
        self.add_variant_flags(object, ShapeFlags::NOT_EXTENSIBLE);
    }
}
