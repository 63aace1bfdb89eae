//! `Map` and `Set`, which are both a [`Collection`] around an ordered table.

mod algebra;
pub(crate) mod iterator;
mod map;
mod set;

use cutaway_layout::*;
use cutaway_vm::table::{self, Entry, Keys};
use cutaway_vm::{Args, Form, Js, Vm};
pub(crate) use iterator::list_if_plain;

use crate::array::iterator::define_kind;
use crate::function::require_new;
use crate::install::{define_alias, define_tag};
use crate::iteration;

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    define_kind(vm, Kind::MapIterator, RealmSlot::MapIteratorPrototype, RealmSlot::MapIteratorShape);
    define_kind(vm, Kind::SetIterator, RealmSlot::SetIteratorPrototype, RealmSlot::SetIteratorShape);
    Ok(())
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    use RealmSlot::*;
    let realm = vm.realm();
    define_alias(vm, realm.object(MapPrototype), names::SYMBOL_ITERATOR, names::ENTRIES);
    define_alias(vm, realm.object(SetPrototype), names::KEYS, names::VALUES);
    define_alias(vm, realm.object(SetPrototype), names::SYMBOL_ITERATOR, names::VALUES);
    for (slot, tag, watched) in [
        (MapPrototype, "Map", names::SYMBOL_ITERATOR),
        (SetPrototype, "Set", names::SYMBOL_ITERATOR),
        (MapIteratorPrototype, "Map Iterator", names::NEXT),
        (SetIteratorPrototype, "Set Iterator", names::NEXT),
    ] {
        define_tag(vm, realm.object(slot), tag);
        vm.watch(realm.object(slot), watched, Protector::CollectionIteration);
    }
    for slot in [MapIteratorPrototype, SetIteratorPrototype, IteratorPrototype, ObjectPrototype] {
        vm.watch(realm.object(slot), names::RETURN, Protector::CollectionIteration);
    }
    vm.watch(realm.object(IteratorPrototype), names::SYMBOL_ITERATOR, Protector::CollectionIteration);
    Ok(())
}

/// The `this` of a method that needs an object of this kind, which is named as its class is.
#[inline]
pub(crate) fn receiver<T: HeapType>(vm: &mut Vm, args: Args, kind: Kind) -> Js<T> {
    #[cold]
    fn refuse(vm: &mut Vm, args: Args, kind: Kind) -> Js<Value> {
        let name = args.callee().shared().name().to_string();
        let (prefix, name) = name.strip_prefix("get ").map_or(("", name.as_str()), |name| ("get ", name));
        vm.incompatible_receiver(&format!("{prefix}{kind:?}.prototype.{name}"), args.this())
    }
    if args.this().kind() == kind { Ok(args.this()) } else { refuse(vm, args, kind) }.map(T::unchecked)
}

fn create(vm: &mut Vm, kind: Kind, new_target: Value) -> Js<Collection> {
    let prototype = if kind == Kind::Map { RealmSlot::MapPrototype } else { RealmSlot::SetPrototype };
    let table = vm.create_table(0);
    let collection: Collection =
        vm.create_from_constructor(Form::of::<Collection>().kind(kind), new_target, prototype)?;
    collection.set_table(table);
    Ok(collection)
}

/// Gives each value of a constructor's argument to the method `set`, as a key and a value, or to `add`.
pub(crate) fn add_all(vm: &mut Vm, target: Object, method: Name, iterable: Value) -> Js<Value> {
    if iterable.is_nullish() {
        return Ok(target.value());
    }
    let adder = vm.get(target, method)?;
    vm.require_callable(adder)?;
    let (kind, own_adder) =
        if method == names::SET { (Kind::Map, RealmSlot::MapSet) } else { (Kind::Set, RealmSlot::SetAdd) };
    let direct =
        target.cast::<Collection>().filter(|_| target.kind() == kind && adder == vm.realm().intrinsic(own_adder));
    let add = |vm: &mut Vm, arguments: &[Value]| match direct {
        Some(collection) => insert(vm, collection, arguments[0], arguments.get(1).copied().unwrap_or(Value::ZERO)),
        None => vm.call(adder, target.value(), arguments).map(drop),
    };
    let source =
        iterable.cast::<Collection>().filter(|source| source.kind() == kind && iterator::is_plain(vm, iterable));
    match direct.zip(source) {
        Some((target, source)) if target.table().used() == 0 => copy_into(vm, target, source)?,
        _ if kind == Kind::Map => iteration::for_each_entry(vm, iterable, |vm, key, value| add(vm, &[key, value]))?,
        _ => iteration::for_each(vm, iterable, |vm, value| add(vm, &[value]))?,
    }
    Ok(target.value())
}

fn construct(vm: &mut Vm, args: Args, kind: Kind, adder: Name) -> Js<Value> {
    let new_target = require_new(vm, args)?;
    let collection = create(vm, kind, new_target)?;
    add_all(vm, *collection, adder, args.at(0))
}

/// Gives a new collection the entries of another.
fn copy_into(vm: &mut Vm, target: Collection, source: Collection) -> Js<()> {
    vm.reserve(source.table().size() as usize)?;
    target.set_table(vm.table_copy(source.table()));
    Ok(())
}

#[inline]
fn find(vm: &mut Vm, collection: Collection, key: Value) -> Option<Entry> {
    let key = vm.collection_key(key);
    vm.collection_find(collection.table(), key)
}

/// Adds an entry, or changes the value of the one that has the key. The values of a set are zero.
#[inline]
fn insert(vm: &mut Vm, collection: Collection, key: Value, value: Value) -> Js<()> {
    let ((key, hash), table) = (vm.collection_key(key), collection.table());
    match vm.collection_find(table, (key, hash)) {
        Some(entry) => entry.set_value(value),
        None if table::is_full(table) => {
            return vm.range_error(format_args!("{:?} maximum size exceeded", collection.kind()));
        }
        None => collection.set_table(vm.table_add(table, Keys::Values, key, value, hash)),
    }
    Ok(())
}

fn remove(vm: &mut Vm, collection: Collection, key: Value) -> bool {
    let Some(entry) = find(vm, collection, key) else { return false };
    entry.remove();
    collection.set_table(vm.table_compacted(collection.table(), Keys::Values));
    true
}

fn clear(vm: &mut Vm, collection: Collection) -> Value {
    collection.set_table(vm.table_cleared(collection.table()));
    Value::UNDEFINED
}

/// A place among a collection's entries. It stays good while they change.
struct Cursor {
    table: Table,
    position: u32,
}

impl Cursor {
    fn new(collection: Collection) -> Cursor {
        Cursor { table: collection.table(), position: 0 }
    }
}

impl Iterator for Cursor {
    type Item = Entry;

    #[inline]
    fn next(&mut self) -> Option<Entry> {
        table::advance(&mut self.table, &mut self.position)
    }
}

fn for_each(vm: &mut Vm, args: Args, kind: Kind) -> Js<Value> {
    let (collection, callback) = (receiver(vm, args, kind)?, vm.require_callable(args.at(0))?);
    for entry in Cursor::new(collection) {
        let value = if kind == Kind::Map { entry.value() } else { entry.key() };
        vm.call(callback, args.at(1), &[value, entry.key(), args.this()])?;
    }
    Ok(Value::UNDEFINED)
}
