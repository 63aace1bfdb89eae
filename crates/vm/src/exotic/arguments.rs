//! Sloppy arguments objects, some of whose elements are aliases of parameters.
//!
//! An aliased element is also an ordinary one, which gives its attributes. Only its value there may be stale.

use cutaway_layout::*;

use super::Exotic;
use crate::{Js, Key, Property, PropertyDescriptor, Vm};

pub(super) struct MappedArguments;

#[derive(Clone, Copy)]
struct Alias {
    arguments: Arguments,
    index: u32,
    context: Context,
    slot: u32,
}

impl Alias {
    #[inline]
    fn find(object: Object, key: Key) -> Option<Alias> {
        let (arguments, Key::Index(index)) = (Arguments::unchecked(object.value()), key) else { return None };
        let slot = arguments.aliases().filter(|slots| index < slots.length())?.get(index).as_smi()? as u32;
        Some(Alias { arguments, index, context: arguments.context()?, slot })
    }

    fn read(self) -> Value {
        self.context.get(self.slot)
    }

    fn remove(self, vm: &mut Vm) {
        // The list may be the constant that all calls of the function share.
        let shared = self.arguments.aliases().unwrap_or(FixedArray::EMPTY);
        let own = first_slots(vm, shared, shared.length());
        own.set(self.index, Value::UNDEFINED);
        self.arguments.set_aliases(Some(own));
    }
}

fn first_slots(vm: &mut Vm, slots: FixedArray, count: u32) -> FixedArray {
    let copy = vm.fixed_array(count, Value::ZERO);
    copy.copy_from(0, slots, 0, count);
    copy
}

impl Exotic for MappedArguments {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
        Ok(vm.ordinary_get_own_property(object, key).map(|property| match Alias::find(object, key) {
            Some(alias) => Property::Data { value: alias.read(), attributes: property.attributes() },
            None => property,
        }))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        let Some(alias) = Alias::find(object, key) else { return vm.ordinary_define_own_property(object, key, wanted) };
        let value = wanted.value.or((!wanted.is_accessor()).then(|| alias.read()));
        if !vm.ordinary_define_own_property(object, key, &PropertyDescriptor { value, ..*wanted })? {
            return Ok(false);
        }
        if let Some(value) = value {
            alias.context.set(alias.slot, value);
        }
        if wanted.is_accessor() || wanted.writable == Some(false) {
            alias.remove(vm);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        let is_deleted = vm.ordinary_delete(object, key);
        if let Some(alias) = Alias::find(object, key).filter(|_| is_deleted) {
            alias.remove(vm);
        }
        Ok(is_deleted)
    }
}

impl Vm {
    /// See `Runtime::MapArguments`.
    pub fn map_arguments(&mut self, arguments: Arguments, context: Context, slots: FixedArray) {
        let count = FixedArray::unchecked(arguments.elements()).length();
        if count > 0 {
            let slots = if count < slots.length() { first_slots(self, slots, count) } else { slots };
            arguments.set_context(Some(context));
            arguments.set_aliases(Some(slots));
            self.add_variant_flags(*arguments, ShapeFlags::EXOTIC_ELEMENTS);
        }
    }
}
