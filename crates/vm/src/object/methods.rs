//! The internal methods of any object, and the specification's operations on top of them.

use cutaway_layout::*;

use super::{Origin, PLAIN};
use crate::exotic::{for_key, for_object};
use crate::shape::LookUp;
use crate::{Js, Key, Property, PropertyDescriptor, Vm};

impl Vm {
    /// `[[GetPrototypeOf]]`: an object or `null`.
    #[inline]
    pub fn get_prototype_of(&mut self, object: Object) -> Js<Value> {
        for_object(object).map_or(Ok(object.shape().prototype()), |exotic| exotic.get_prototype_of(self, object))
    }

    /// `[[SetPrototypeOf]]`.
    pub fn set_prototype_of(&mut self, object: Object, prototype: Value) -> Js<bool> {
        match for_object(object) {
            Some(exotic) => exotic.set_prototype_of(self, object, prototype),
            None => Ok(self.ordinary_set_prototype_of(object, prototype)),
        }
    }

    /// `[[IsExtensible]]`.
    pub fn is_extensible(&mut self, object: Object) -> Js<bool> {
        let is_extensible = !object.shape().has(ShapeFlags::NOT_EXTENSIBLE);
        for_object(object).map_or(Ok(is_extensible), |exotic| exotic.is_extensible(self, object))
    }

    /// `[[PreventExtensions]]`.
    pub fn prevent_extensions(&mut self, object: Object) -> Js<bool> {
        if let Some(exotic) = for_object(object) {
            return exotic.prevent_extensions(self, object);
        }
        self.ordinary_prevent_extensions(object);
        Ok(true)
    }

    /// `[[GetOwnProperty]]`.
    #[inline]
    pub fn get_own_property(&mut self, object: Object, key: impl Into<Key>) -> Js<Option<Property>> {
        let key = key.into();
        match for_key(object, key) {
            Some(exotic) => exotic.get_own_property(self, object, key),
            None => Ok(self.ordinary_get_own_property(object, key)),
        }
    }

    #[inline]
    pub fn has_own_property(&mut self, object: Object, key: impl Into<Key>) -> Js<bool> {
        match key.into() {
            key @ Key::Name(name) if for_key(object, key).is_none() => Ok(self.find_own(object, name).is_some()),
            key => Ok(self.get_own_property(object, key)?.is_some()),
        }
    }

    /// `[[DefineOwnProperty]]`.
    pub fn define_own_property(
        &mut self,
        object: Object,
        key: impl Into<Key>,
        wanted: &PropertyDescriptor,
    ) -> Js<bool> {
        let key = key.into();
        match for_key(object, key) {
            Some(exotic) => exotic.define_own_property(self, object, key, wanted),
            None => self.ordinary_define_own_property(object, key, wanted),
        }
    }

    /// DefinePropertyOrThrow.
    pub fn define_or_throw(&mut self, object: Object, key: impl Into<Key>, wanted: &PropertyDescriptor) -> Js<()> {
        let key = key.into();
        if self.define_own_property(object, key, wanted)? { Ok(()) } else { self.refused_definition(object, key) }
    }

    #[cold]
    fn refused_definition(&mut self, object: Object, key: Key) -> Js<()> {
        if object.is::<Proxy>() {
            self.type_error(format_args!("'defineProperty' on proxy: trap returned falsish for property '{key}'"))
        } else if self.has_own_property(object, key)? {
            self.type_error(format_args!("Cannot redefine property: {key}"))
        } else {
            self.type_error(format_args!("Cannot define property {key}, object is not extensible"))
        }
    }

    /// CreateDataProperty.
    #[inline]
    pub fn try_create_data_property(&mut self, object: Object, key: impl Into<Key>, value: Value) -> Js<bool> {
        let key = key.into();
        let is_ordinary = for_key(object, key).is_none();
        let is_new = match key {
            _ if !is_ordinary => false,
            Key::Index(index) => self.own_element(object, index).is_none(),
            Key::Name(name) if self.add_by_recent_transition(object, name, PLAIN, value) => return Ok(true),
            Key::Name(name) => match self.find_own(object, name) {
                Some(own) if own.details.without_field() == PLAIN => {
                    self.write_own(object, own, name, value);
                    return Ok(true);
                }
                own => own.is_none(),
            },
        };
        if is_new {
            return self.add_default(object, key, value, Origin::Literal);
        }
        self.define_own_property(object, key, &PropertyDescriptor::data(value, Attributes::DEFAULT))
    }

    /// CreateDataPropertyOrThrow.
    #[inline]
    pub fn create_data_property(&mut self, object: Object, key: impl Into<Key>, value: impl Into<Value>) -> Js<()> {
        let key = key.into();
        if self.try_create_data_property(object, key, value.into())? {
            Ok(())
        } else {
            self.refused_definition(object, key)
        }
    }

    /// `[[HasProperty]]`.
    pub fn has_property(&mut self, object: Object, key: impl Into<Key>) -> Js<bool> {
        let key = key.into();
        match for_key(object, key) {
            Some(exotic) => exotic.has_property(self, object, key),
            None => self.ordinary_has_property(object, key),
        }
    }

    /// `[[Get]]`.
    #[inline(always)]
    pub fn get_with_receiver(&mut self, object: Object, key: Key, receiver: Value) -> Js<Value> {
        match key {
            Key::Name(name) => self.get_named(object, name, receiver),
            Key::Index(index) => self.get_indexed(object, index, receiver),
        }
    }

    /// Walks the chain for as long as shapes alone give the answer.
    fn get_named(&mut self, start: Object, name: Name, receiver: Value) -> Js<Value> {
        let mut object = start;
        while !object.shape().has(ShapeFlags::DICTIONARY) && for_key(object, name.into()).is_none() {
            let known = self.look_up(object.shape(), name);
            if known.location != LookUp::NOWHERE {
                return Ok(object.field(known.location));
            }
            if known.index < known.property_count {
                break;
            }
            let Some(parent) = object.direct_prototype() else { return Ok(Value::UNDEFINED) };
            object = parent;
        }
        self.get_named_from_any(object, name, receiver)
    }

    #[inline(never)]
    fn get_named_from_any(&mut self, start: Object, name: Name, receiver: Value) -> Js<Value> {
        if let Some(exotic) = for_key(start, name.into()) {
            self.check_stack()?;
            return exotic.get(self, start, name.into(), receiver);
        }
        self.ordinary_get(start, name.into(), receiver)
    }

    fn get_indexed(&mut self, object: Object, index: u32, receiver: Value) -> Js<Value> {
        let is_fast = object.shape().elements_kind().is_fast() && !object.shape().has(ShapeFlags::EXOTIC_ELEMENTS);
        let element = if is_fast { self.fast_element(object, index) } else { None };
        element.map_or_else(|| self.get_from_any(object, index.into(), receiver), Ok)
    }

    /// Whether the object and its prototypes are ordinary, as far as `name` goes, and none has that property.
    #[inline]
    pub fn surely_lacks(&mut self, object: Object, name: Name) -> bool {
        prototype_chain(Some(object))
            .all(|holder| for_key(holder, name.into()).is_none() && self.find_own(holder, name).is_none())
    }

    #[inline(never)]
    fn get_from_any(&mut self, object: Object, key: Key, receiver: Value) -> Js<Value> {
        match for_key(object, key) {
            Some(exotic) => exotic.get(self, object, key, receiver),
            None => self.ordinary_get(object, key, receiver),
        }
    }

    /// The specification's Get.
    #[inline]
    pub fn get(&mut self, object: Object, key: impl Into<Key>) -> Js<Value> {
        self.get_with_receiver(object, key.into(), object.value())
    }

    /// GetV: `target[key]` for any value.
    #[inline]
    pub fn get_value(&mut self, target: Value, key: impl Into<Key>) -> Js<Value> {
        match target.cast::<Object>() {
            Some(object) => self.get(object, key),
            None => self.get_from_primitive(target, key.into()),
        }
    }

    fn get_from_primitive(&mut self, target: Value, key: Key) -> Js<Value> {
        match (target.cast::<JsString>(), key) {
            (Some(string), Key::Name(names::LENGTH)) => return Ok(Value::smi(string.count())),
            (Some(string), Key::Index(index)) if index < string.length() => {
                let unit = self.flatten(string).units().at(index as usize);
                return Ok(self.character_string(unit).value());
            }
            _ => {}
        }
        match self.primitive_prototype(target) {
            Some(prototype) => self.get_with_receiver(prototype, key, target),
            None => {
                let target = self.describe(target);
                self.type_error(format_args!("Cannot read properties of {target} (reading '{key}')"))
            }
        }
    }

    /// GetMethod: `None` for `undefined` or `null`.
    #[inline]
    pub fn get_method(&mut self, target: Value, key: impl Into<Key>) -> Js<Option<Value>> {
        match self.get_value(target, key)? {
            method if method.is_nullish() => Ok(None),
            method => self.require_callable(method).map(Some),
        }
    }

    /// The specification's Invoke.
    pub fn invoke(&mut self, target: Value, key: impl Into<Key>, arguments: &[Value]) -> Js<Value> {
        let method = self.get_value(target, key)?;
        self.call(method, target, arguments)
    }

    /// `[[Set]]`.
    pub fn try_set(&mut self, object: Object, key: Key, value: Value, receiver: Value) -> Js<bool> {
        match for_key(object, key) {
            Some(exotic) => exotic.set(self, object, key, value, receiver),
            None => self.ordinary_set(object, key, value, receiver),
        }
    }

    /// The specification's Set, which throws on failure.
    pub fn set(&mut self, object: Object, key: impl Into<Key>, value: impl Into<Value>) -> Js<()> {
        self.assign(object.value(), key.into(), value.into(), true)
    }

    /// `target[key] = value` for any value.
    pub fn assign(&mut self, target: Value, key: Key, value: Value, is_strict: bool) -> Js<()> {
        if self.try_assign(target, key, value, Origin::Computed)? || !is_strict {
            return Ok(());
        }
        self.refused_assignment(target, key)
    }

    pub(crate) fn try_assign(&mut self, target: Value, key: Key, value: Value, origin: Origin) -> Js<bool> {
        if target.is_nullish() {
            let target = self.describe(target);
            return self.type_error(format_args!("Cannot set properties of {target} (setting '{key}')"));
        }
        let object = self.to_object(target)?;
        match for_key(object, key) {
            Some(exotic) => exotic.set(self, object, key, value, target),
            None => self.set_from(object, key, value, target, origin),
        }
    }

    /// Throws the error for an assignment that failed in strict code.
    #[cold]
    pub fn refused_assignment<T>(&mut self, target: Value, key: Key) -> Js<T> {
        let (object, text, kind) = (self.to_object(target)?, self.describe(target), self.type_of(target));
        for holder in prototype_chain(Some(object)) {
            if holder.is::<Proxy>() {
                return self.type_error(format_args!("'set' on proxy: trap returned falsish for property '{key}'"));
            }
            match self.get_own_property(holder, key)? {
                Some(Property::Accessor { .. }) => {
                    return self
                        .type_error(format_args!("Cannot set property {key} of {text} which has only a getter"));
                }
                Some(property) if !property.is(Attributes::WRITABLE) || holder == object => {
                    return self
                        .type_error(format_args!("Cannot assign to read only property '{key}' of {kind} '{text}'"));
                }
                Some(_) => break,
                None => {}
            }
        }
        if target.is_object() {
            self.type_error(format_args!("Cannot add property {key}, object is not extensible"))
        } else {
            self.type_error(format_args!("Cannot create property '{key}' on {kind} '{text}'"))
        }
    }

    /// `[[Delete]]`.
    pub fn delete(&mut self, object: Object, key: impl Into<Key>) -> Js<bool> {
        let key = key.into();
        match for_key(object, key) {
            Some(exotic) => exotic.delete(self, object, key),
            None => Ok(self.ordinary_delete(object, key)),
        }
    }

    /// DeletePropertyOrThrow.
    pub fn delete_or_throw(&mut self, object: Object, key: impl Into<Key>) -> Js<()> {
        let key = key.into();
        if self.delete(object, key)? {
            return Ok(());
        }
        if object.is::<Proxy>() {
            return self
                .type_error(format_args!("'deleteProperty' on proxy: trap returned falsish for property '{key}'"));
        }
        let text = self.describe(object.value());
        self.type_error(format_args!("Cannot delete property '{key}' of {text}"))
    }

    /// The specification's IsArray.
    #[inline]
    pub fn is_array(&mut self, mut value: Value) -> Js<bool> {
        while let Some(proxy) = value.cast::<Proxy>() {
            value = proxy.target();
            if value == Value::NULL {
                return self.type_error("Cannot perform 'IsArray' on a proxy that has been revoked");
            }
        }
        Ok(value.is::<Array>())
    }

    /// LengthOfArrayLike.
    #[inline(always)]
    pub fn length_of_array_like(&mut self, object: Object) -> Js<u64> {
        if let Some(array) = object.cast::<Array>() {
            return Ok(array.length().into());
        }
        let length = self.get(object, names::LENGTH)?;
        self.to_length(length)
    }

    /// SpeciesConstructor.
    pub fn species_constructor(&mut self, object: Object, default: Value) -> Js<Value> {
        let constructor = self.get(object, names::CONSTRUCTOR)?;
        if constructor.is_undefined() {
            return Ok(default);
        }
        let Some(constructor) = constructor.cast::<Object>() else {
            return self.type_error("The .constructor property is not an object");
        };
        match self.get(constructor, names::SYMBOL_SPECIES)? {
            species if species.is_nullish() => Ok(default),
            species if species.is_constructor() => Ok(species),
            _ => self.type_error("object.constructor[Symbol.species] is not a constructor"),
        }
    }
}
