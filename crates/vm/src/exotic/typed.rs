//! Typed arrays, for which every key that is the text of a number is an element or nothing.

use cutaway_layout::{Attributes, Object, Value, View};

use super::Exotic;
use crate::buffer::{is_resizable, is_shared, view_length};
use crate::{Js, Key, List, Property, PropertyDescriptor, Vm, number};

pub(super) struct TypedArray;

/// Stands for the numbers that are no index, since no view is this long.
const NO_INDEX: u64 = u64::MAX;

fn view(object: Object) -> View {
    View::unchecked(object.value())
}

fn is_valid(object: Object, index: u64) -> bool {
    view_length(view(object)).is_some_and(|length| index < length)
}

/// CanonicalNumericIndexString.
#[inline]
fn numeric_index(vm: &mut Vm, key: Key) -> Option<u64> {
    let text = match key {
        Key::Index(index) => return Some(index.into()),
        Key::Name(name) => vm.flatten(name.as_string()?),
    };
    let (units, value) = (text.units(), number::parse(text.units()));
    let spells = |expected: &str| units.iter().eq(expected.encode_utf16());
    let is_index = value.is_sign_positive() && value.fract() == 0.0;
    (spells("-0") || number::with_text(value, spells)).then_some(if is_index { value as u64 } else { NO_INDEX })
}

impl Exotic for TypedArray {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
        let Some(index) = numeric_index(vm, key) else { return Ok(vm.ordinary_get_own_property(object, key)) };
        Ok(vm.typed_element(view(object), index).map(|value| Property::Data { value, attributes: Attributes::DEFAULT }))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        let Some(index) = numeric_index(vm, key) else { return vm.ordinary_define_own_property(object, key, wanted) };
        let restricts = [wanted.configurable, wanted.enumerable, wanted.writable].contains(&Some(false));
        if !is_valid(object, index) || restricts || wanted.is_accessor() {
            return Ok(false);
        }
        wanted.value.map_or(Ok(()), |value| vm.set_typed_element(view(object), index, value)).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        numeric_index(vm, key).map_or_else(|| vm.ordinary_has_property(object, key), |at| Ok(is_valid(object, at)))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Js<Value> {
        match numeric_index(vm, key) {
            Some(index) => Ok(vm.typed_element(view(object), index).unwrap_or(Value::UNDEFINED)),
            None => vm.ordinary_get(object, key, receiver),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Js<bool> {
        match numeric_index(vm, key) {
            Some(index) if receiver == object.value() => {
                vm.set_typed_element(view(object), index, value).map(|()| true)
            }
            Some(index) if is_valid(object, index) => vm.set_with_property(None, key, value, receiver),
            Some(_) => Ok(true),
            None => vm.ordinary_set(object, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        Ok(numeric_index(vm, key).map_or_else(|| vm.ordinary_delete(object, key), |index| !is_valid(object, index)))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Js<List> {
        vm.ordinary_own_keys(object, view_length(view(object)).unwrap_or(0))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Js<bool> {
        let buffer = view(object).buffer();
        if view(object).fixed_length() == View::TRACKS_LENGTH || (is_resizable(buffer) && !is_shared(buffer)) {
            return Ok(false);
        }
        vm.ordinary_prevent_extensions(object);
        Ok(true)
    }
}
