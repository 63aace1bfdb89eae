//! `ArrayBuffer`, `SharedArrayBuffer`, typed arrays, `DataView` and `Atomics`.

pub(crate) mod typed;
pub mod waiting;

mod array_buffer;
mod atomics;
mod construct;
mod data_view;
mod methods;
mod sort;
mod text;

use cutaway_layout::{Attributes, ElementsKind, Protector, RealmSlot, Value, names};
use cutaway_macros::self_hosted;
use cutaway_vm::{Js, Vm};

use crate::install::{define_alias, define_constant, define_prototype, define_tag, global_namespace};

self_hosted!("callbacks.js");

/// The current realm's prototype of the typed arrays of a kind, or for `ElementsKind::None` of a `DataView`.
pub fn view_prototype(vm: &Vm, kind: ElementsKind) -> Value {
    vm.realm().intrinsic(if kind.is_typed() { typed::prototype_slot(kind) } else { RealmSlot::DataViewPrototype })
}

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    define_prototype(vm, RealmSlot::TypedArrayPrototype, RealmSlot::ObjectPrototype);
    for kind in ElementsKind::TYPED {
        define_prototype(vm, typed::prototype_slot(kind), RealmSlot::TypedArrayPrototype);
    }
    Ok(())
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let realm = vm.realm();
    for kind in ElementsKind::TYPED {
        let constructor = realm.object(typed::constructor_slot(kind));
        vm.ordinary_set_prototype_of(constructor, realm.intrinsic(RealmSlot::TypedArray));
        let prototype = realm.object(typed::prototype_slot(kind));
        for (holder, name) in [(constructor, names::SYMBOL_SPECIES), (prototype, names::CONSTRUCTOR)] {
            define_constant(vm, holder, "BYTES_PER_ELEMENT", Value::smi(1 << kind.size_shift()));
            vm.watch(holder, name, Protector::TypedArraySpecies);
        }
    }
    vm.watch(realm.object(RealmSlot::TypedArray), names::SYMBOL_SPECIES, Protector::TypedArraySpecies);
    let prototype = realm.object(RealmSlot::TypedArrayPrototype);
    let to_string = vm.get(realm.object(RealmSlot::ArrayPrototype), names::TO_STRING)?;
    vm.add_property(prototype, names::TO_STRING, to_string, Attributes::HIDDEN);
    define_alias(vm, prototype, names::SYMBOL_ITERATOR, names::VALUES);
    for (object, tag) in [
        (realm.object(RealmSlot::ArrayBufferPrototype), "ArrayBuffer"),
        (realm.object(RealmSlot::SharedArrayBufferPrototype), "SharedArrayBuffer"),
        (realm.object(RealmSlot::DataViewPrototype), "DataView"),
        (global_namespace(vm, "Atomics"), "Atomics"),
    ] {
        define_tag(vm, object, tag);
    }
    Ok(())
}
