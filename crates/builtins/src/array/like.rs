//! The specification's steps on any array-like object, whose indices go up to 2^53. Each access polls.

use std::fmt::Display;

use cutaway_layout::*;
use cutaway_vm::{Js, Vm};

const MAX_LENGTH: u64 = cutaway_vm::MAX_SAFE_INTEGER as u64;

/// An object, with the length that it had when a method started.
#[derive(Clone, Copy)]
pub(crate) struct ArrayLike {
    pub object: Object,
    pub length: u64,
}

impl ArrayLike {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> Js<ArrayLike> {
        let object = vm.to_object(value)?;
        Ok(ArrayLike { object, length: vm.length_of_array_like(object)? })
    }

    /// The `this` of a method of `Array.prototype`.
    #[inline(always)]
    pub fn receiver(vm: &mut Vm, this: Value, method: &str) -> Js<ArrayLike> {
        let object = to_receiver(vm, this, method)?;
        ArrayLike::new(vm, object.value())
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: u64) -> Js<Value> {
        self.own_fast_element(vm, index)?.map_or_else(|| self.look_up(vm, index), Ok)
    }

    #[inline(never)]
    fn look_up(self, vm: &mut Vm, index: u64) -> Js<Value> {
        let key = vm.index_key(index);
        vm.get(self.object, key)
    }

    /// HasProperty, then Get.
    #[inline]
    pub fn get_if_present(self, vm: &mut Vm, index: u64) -> Js<Option<Value>> {
        if let Some(value) = self.own_fast_element(vm, index)? {
            return Ok(Some(value));
        }
        let key = vm.index_key(index);
        if vm.has_property(self.object, key)? { vm.get(self.object, key).map(Some) } else { Ok(None) }
    }

    #[inline(always)]
    fn own_fast_element(self, vm: &mut Vm, index: u64) -> Js<Option<Value>> {
        vm.poll()?;
        let is_fast = self.object.is::<Array>() && self.object.shape().elements_kind().is_fast();
        Ok(u32::try_from(index).ok().filter(|_| is_fast).and_then(|index| vm.fast_element(self.object, index)))
    }

    /// Sets an element, or with `None` deletes it.
    pub fn put(self, vm: &mut Vm, index: u64, value: Option<Value>) -> Js<()> {
        vm.poll()?;
        let key = vm.index_key(index);
        match value {
            Some(value) => vm.set(self.object, key, value),
            None => vm.delete_or_throw(self.object, key),
        }
    }

    /// Moves `count` elements, holes too, starting with the last if `is_backward`.
    pub fn move_elements(self, vm: &mut Vm, from: u64, to: u64, count: u64, is_backward: bool) -> Js<()> {
        for step in 0..count {
            let offset = if is_backward { count - 1 - step } else { step };
            let value = self.get_if_present(vm, from + offset)?;
            self.put(vm, to + offset, value)?;
        }
        Ok(())
    }

    /// Defines this object's `count` elements from `from` on as those of `target` from `to` on, skipping holes.
    pub fn copy_to(self, vm: &mut Vm, from: u64, target: Object, to: u64, count: u64) -> Js<()> {
        for offset in 0..count {
            if let Some(value) = self.get_if_present(vm, from + offset)? {
                define(vm, target, to + offset, value)?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn to_receiver(vm: &mut Vm, this: Value, method: impl Display) -> Js<Object> {
    if this.is_nullish() {
        return vm.type_error(format_args!("Array.prototype.{method} called on null or undefined"));
    }
    vm.to_object(this)
}

/// CreateDataPropertyOrThrow.
pub(super) fn define(vm: &mut Vm, target: Object, index: u64, value: Value) -> Js<()> {
    if let Some(array) = super::store::writable(vm, target, index) {
        return vm.push_element(array, value);
    }
    let key = vm.index_key(index);
    vm.create_data_property(target, key, value)
}

pub(super) fn set_length(vm: &mut Vm, object: Object, length: u64) -> Js<()> {
    let length = vm.integer(length);
    vm.set(object, names::LENGTH, length)
}

#[inline(always)]
pub(super) fn check_length(vm: &mut Vm, length: u64) -> Js<u64> {
    if length > MAX_LENGTH { vm.type_error("Invalid array length") } else { Ok(length) }
}

/// The index that an argument of `at` or `with` means, if it is in range.
#[inline]
pub(crate) fn absolute_index(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    (index >= 0.0 && index < length as f64).then_some(index as u64)
}
