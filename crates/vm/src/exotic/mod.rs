//! Objects whose internal methods are not all the ordinary ones.

mod arguments;
mod namespace;
mod proxy;
mod string;
mod typed;

use cutaway_layout::{Attributes, JsString, Kind, Name, Object, Shape, ShapeFlags, Value};

use crate::{Js, Key, List, Property, PropertyDescriptor, Vm};

/// The methods that take a key are asked only about the keys that [`for_key`] selects, and never about private names.
/// By default `has_property`, `get`, `set` and `delete` follow the ordinary steps over `get_own_property`. The first
/// three recurse once for each exotic prototype.
pub(crate) trait Exotic {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>>;

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool>;

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        vm.check_stack()?;
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        object.direct_prototype().map_or(Ok(false), |parent| vm.has_property(parent, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Js<Value> {
        vm.check_stack()?;
        match (self.get_own_property(vm, object, key)?, object.direct_prototype()) {
            (Some(property), _) => vm.property_value(property, receiver),
            (None, Some(parent)) => vm.get_with_receiver(parent, key, receiver),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Js<bool> {
        vm.check_stack()?;
        match (self.get_own_property(vm, object, key)?, object.direct_prototype()) {
            (None, Some(parent)) => vm.try_set(parent, key, value, receiver),
            (own, _) => vm.set_with_property(own, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        let own = self.get_own_property(vm, object, key)?;
        Ok(own.is_none_or(|own| own.is(Attributes::CONFIGURABLE)) && vm.ordinary_delete(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Js<List> {
        vm.ordinary_own_keys(object, 0)
    }

    fn get_prototype_of(&self, _: &mut Vm, object: Object) -> Js<Value> {
        Ok(object.shape().prototype())
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Value) -> Js<bool> {
        Ok(vm.ordinary_set_prototype_of(object, prototype))
    }

    fn is_extensible(&self, _: &mut Vm, object: Object) -> Js<bool> {
        Ok(!object.shape().has(ShapeFlags::NOT_EXTENSIBLE))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Js<bool> {
        vm.ordinary_prevent_extensions(object);
        Ok(true)
    }
}

#[inline(always)]
fn is_exotic(object: Object) -> bool {
    object.shape().has(ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::EXOTIC_NAMES)
}

#[inline(always)]
pub(crate) fn for_object(object: Object) -> Option<&'static dyn Exotic> {
    if is_exotic(object) { methods_of(object) } else { None }
}

fn methods_of(object: Object) -> Option<&'static dyn Exotic> {
    match object.kind() {
        Kind::Arguments => Some(&arguments::MappedArguments),
        Kind::Namespace => Some(&namespace::NamespaceObject),
        Kind::Proxy => Some(&proxy::ProxyObject),
        Kind::TypedArray => Some(&typed::TypedArray),
        Kind::Wrapper => Some(&string::StringObject),
        _ => None,
    }
}

/// Indices are exotic on any exotic object, and names on a proxy or a namespace. So are, on a typed array, the names
/// that start as a number does.
#[inline(always)]
pub(crate) fn for_key(object: Object, key: Key) -> Option<&'static dyn Exotic> {
    if is_exotic(object) && is_exotic_key(object, key) { methods_of(object) } else { None }
}

fn is_exotic_key(object: Object, key: Key) -> bool {
    match key {
        Key::Index(_) => true,
        Key::Name(name) => is_exotic_name(object.shape(), name),
    }
}

#[inline]
pub(crate) fn is_exotic_name(shape: Shape, name: Name) -> bool {
    if shape.has(ShapeFlags::EXOTIC_NAMES) {
        return !name.is_private();
    }
    let may_be_numeric = |text: JsString| text.hash_field() & JsString::MAY_BE_NUMERIC != 0;
    shape.kind() == Kind::TypedArray && name.as_string().is_some_and(may_be_numeric)
}
