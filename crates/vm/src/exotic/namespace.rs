//! Module namespace objects, whose string-keyed properties are a module's cells.

use cutaway_layout::*;

use super::Exotic;
use crate::table::{self, Keys};
use crate::{Form, Js, Key, List, Property, PropertyDescriptor, Vm};

heap_objects! {
    struct Namespace: Object = Namespace {
        /// The cell of each export, in the order of the names. An index is a name here too.
        exports: Table,
    }
}

const EXPORT: Attributes = Attributes::WRITABLE.union(Attributes::ENUMERABLE);

impl Vm {
    /// A namespace with no exports yet.
    pub fn create_namespace(&mut self) -> Object {
        let form = Form::of::<Namespace>().fields(1).flags(ShapeFlags::EXOTIC_NAMES | ShapeFlags::EXOTIC_ELEMENTS);
        let (shape, tag) = (self.shape_for(form, Value::NULL), self.name("Module"));
        let namespace: Namespace = self.create(shape);
        namespace.set_exports(self.create_table(0));
        self.add_property(*namespace, names::SYMBOL_TO_STRING_TAG, tag, Attributes::empty());
        self.ordinary_prevent_extensions(*namespace);
        *namespace
    }

    /// Names come in order, and before any script sees the namespace.
    pub fn add_export(&mut self, namespace: Object, name: Name, cell: Cell) {
        let exports = self.table_add(exports(namespace), Keys::Words, name.value(), cell.value(), Value::ZERO);
        Namespace::unchecked(namespace.value()).set_exports(exports);
    }
}

fn exports(object: Object) -> Table {
    Namespace::unchecked(object.value()).exports()
}

fn is_symbol(key: Key) -> bool {
    matches!(key, Key::Name(name) if name.is::<Symbol>())
}

fn find_cell(vm: &mut Vm, object: Object, key: Key) -> Option<Cell> {
    let text = vm.key_to_value(key).cast()?;
    let name = vm.intern(text);
    table::find_word(exports(object), name).map(|entry| Cell::unchecked(entry.value()))
}

pub(super) struct NamespaceObject;

impl Exotic for NamespaceObject {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
        match find_cell(vm, object, key).map(Cell::content) {
            Some(Value::HOLE) => vm.reference_error(format_args!("Cannot access '{key}' before initialization")),
            Some(value) => Ok(Some(Property::Data { value, attributes: EXPORT })),
            None => Ok(vm.ordinary_get_own_property(object, key)),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        let current = self.get_own_property(vm, object, key)?;
        if is_symbol(key) {
            return Ok(vm.is_compatible(false, wanted, current));
        }
        let Some(Property::Data { value, .. }) = current else { return Ok(false) };
        let keeps_attributes = wanted.writable != Some(false) && vm.is_compatible(false, wanted, current);
        Ok(keeps_attributes && wanted.value.is_none_or(|wanted| vm.same_value(wanted, value)))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        Ok(key == names::SYMBOL_TO_STRING_TAG.into() || find_cell(vm, object, key).is_some())
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> Js<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Js<List> {
        let mut keys = List::new();
        for key in table::entries(exports(object)).map(|entry| entry.key()) {
            keys.push(vm, key)?;
        }
        keys.push(vm, names::SYMBOL_TO_STRING_TAG)?;
        Ok(keys)
    }
}
