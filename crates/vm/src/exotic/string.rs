//! String objects, whose characters are read-only elements.

use cutaway_layout::{Attributes, JsString, Object, Wrapper};

use super::Exotic;
use crate::{Js, Key, List, Property, PropertyDescriptor, Vm};

pub(super) struct StringObject;

fn text(object: Object) -> JsString {
    JsString::unchecked(Wrapper::unchecked(object.value()).primitive())
}

fn character(vm: &mut Vm, object: Object, key: Key) -> Option<Property> {
    let Key::Index(index) = key else { return None };
    let value = (index < text(object).length()).then(|| vm.substring(text(object), index, index + 1))?.value();
    Some(Property::Data { value, attributes: Attributes::ENUMERABLE })
}

impl Exotic for StringObject {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
        Ok(character(vm, object, key).or_else(|| vm.ordinary_get_own_property(object, key)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        match character(vm, object, key) {
            Some(current) => Ok(vm.is_compatible(false, wanted, Some(current))),
            None => vm.ordinary_define_own_property(object, key, wanted),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Js<List> {
        vm.ordinary_own_keys(object, text(object).length().into())
    }
}
