//! `Array`. Each method follows the specification on an [`ArrayLike`], unless `store` lets it use fast elements.

pub(crate) mod iterator;
pub(crate) mod join;
pub(crate) mod like;
pub(crate) mod mutate;
pub(crate) mod search;
pub(crate) mod sort;
pub(crate) mod store;

mod construct;
mod copy;
mod natives;
mod species;
mod spread;
mod timsort;

use cutaway_layout::{Attributes, ElementsKind, Kind, Protector, RealmSlot, Value, names};
use cutaway_macros::self_hosted;
use cutaway_vm::{Js, List, Vm};
pub(crate) use like::ArrayLike;

use crate::install::{define_alias, define_tag};

self_hosted!("callbacks.js");
self_hosted!("from.js");

const UNSCOPABLES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                           toReversed toSorted toSpliced values";

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    iterator::define_kind(vm, Kind::ArrayIterator, RealmSlot::ArrayIteratorPrototype, RealmSlot::ArrayIteratorShape);
    Ok(())
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    use RealmSlot::*;
    let realm = vm.realm();
    let unscopables = vm.create_object_with_prototype(Value::NULL);
    for name in UNSCOPABLES.split(' ') {
        let name = vm.name(name);
        vm.add_property(unscopables, name, true, Attributes::DEFAULT);
    }
    define_alias(vm, realm.object(ArrayPrototype), names::SYMBOL_ITERATOR, names::VALUES);
    vm.add_property(realm.object(ArrayPrototype), names::SYMBOL_UNSCOPABLES, unscopables, Attributes::CONFIGURABLE);
    define_tag(vm, realm.object(ArrayIteratorPrototype), "Array Iterator");
    for (holder, name, protector) in [
        (ArrayPrototype, names::CONSTRUCTOR, Protector::ArraySpecies),
        (ArrayConstructor, names::SYMBOL_SPECIES, Protector::ArraySpecies),
        (ArrayPrototype, names::SYMBOL_IS_CONCAT_SPREADABLE, Protector::ArraySpecies),
        (ObjectPrototype, names::SYMBOL_IS_CONCAT_SPREADABLE, Protector::ArraySpecies),
        (ArrayPrototype, names::SYMBOL_ITERATOR, Protector::ArrayIteration),
        (ArrayIteratorPrototype, names::NEXT, Protector::ArrayIteration),
        (ArrayIteratorPrototype, names::RETURN, Protector::ArrayIteration),
        (IteratorPrototype, names::RETURN, Protector::ArrayIteration),
        (ObjectPrototype, names::RETURN, Protector::ArrayIteration),
    ] {
        vm.watch(realm.object(holder), name, protector);
    }
    Ok(())
}

/// An array that takes over a list with no holes. Unlike [`Vm::array_from_list`], it does not look for a narrower kind.
#[inline]
pub(crate) fn packed_array(vm: &mut Vm, list: List) -> Value {
    vm.array_with_store(ElementsKind::Packed, list.store().value(), list.len()).value()
}
