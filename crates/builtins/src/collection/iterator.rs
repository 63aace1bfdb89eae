//! The iterators of maps and sets.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::table::Entry;
use cutaway_vm::{Args, Js, List, Vm};

use super::{Cursor, receiver};
use crate::array::iterator::select;

/// An iterator over `this`, which is a collection of this kind.
pub(super) fn create(vm: &mut Vm, args: Args, kind: Kind, yields: Yields) -> Js<Value> {
    let collection: Collection = receiver(vm, args, kind)?;
    let shape = if kind == Kind::Map { RealmSlot::MapIteratorShape } else { RealmSlot::SetIteratorShape };
    Ok(vm.create_iterator(shape, collection.table().value(), yields).value())
}

#[inline]
fn item(vm: &mut Vm, entry: Entry, is_map: bool, yields: Yields) -> Value {
    select(vm, yields, entry.key(), if is_map { entry.value() } else { entry.key() })
}

#[inline]
fn cursor_of(iterator: ListIterator) -> Option<Cursor> {
    Some(Cursor { table: iterator.source().cast()?, position: iterator.position().word() >> 1 })
}

#[inline]
fn step(vm: &mut Vm, iterator: ListIterator) -> Option<Value> {
    let mut cursor = cursor_of(iterator)?;
    let entry = cursor.next();
    iterator.set_source(entry.map_or(Value::ZERO, |_| cursor.table.value()));
    iterator.set_position(Value::smi(cursor.position as i32));
    Some(item(vm, entry?, iterator.kind() == Kind::MapIterator, Yields::from_field(iterator.yields())))
}

/// What an iterator of a map or a set has left, up to `limit` items: those, how many there are in all, and whether they
/// are entries. The iterator stays where it is.
pub fn preview(vm: &mut Vm, iterator: Object, limit: u32) -> Js<(List, u64, bool)> {
    let iterator = ListIterator::unchecked(iterator.value());
    let (mut items, mut count, yields) = (List::new(), 0, Yields::from_field(iterator.yields()));
    for entry in cursor_of(iterator).into_iter().flatten() {
        count += 1;
        if items.len() < limit {
            let item = item(vm, entry, iterator.kind() == Kind::MapIterator, yields);
            items.push(vm, item)?;
        }
    }
    Ok((items, count, matches!(yields, Yields::Entries)))
}

#[inline]
fn next(vm: &mut Vm, this: Value, kind: Kind, method: &str) -> Js<Value> {
    if this.kind() != kind {
        return vm.incompatible_receiver(method, this);
    }
    let item = step(vm, ListIterator::unchecked(this));
    Ok(vm.create_iterator_result(item.unwrap_or(Value::UNDEFINED), item.is_none()).value())
}

/// <https://tc39.es/ecma262/#sec-%mapiteratorprototype%.next>
#[builtin("%MapIteratorPrototype%.next", intrinsic = MapIteratorNext)]
fn next_of_map(vm: &mut Vm, args: Args) -> Js<Value> {
    next(vm, args.this(), Kind::MapIterator, "Map Iterator.prototype.next")
}

/// <https://tc39.es/ecma262/#sec-%setiteratorprototype%.next>
#[builtin("%SetIteratorPrototype%.next", intrinsic = SetIteratorNext)]
fn next_of_set(vm: &mut Vm, args: Args) -> Js<Value> {
    next(vm, args.this(), Kind::SetIterator, "Set Iterator.prototype.next")
}

/// Whether this is a map, a set or an iterator of one, and iterating over it runs only built-in functions.
pub(super) fn is_plain(vm: &Vm, iterable: Value) -> bool {
    let prototype = match iterable.kind() {
        Kind::Map => RealmSlot::MapPrototype,
        Kind::Set => RealmSlot::SetPrototype,
        Kind::MapIterator => RealmSlot::MapIteratorPrototype,
        Kind::SetIterator => RealmSlot::SetIteratorPrototype,
        _ => return false,
    };
    let shape = iterable.shape();
    let is_bare = shape.property_count() == 0 && !shape.has(ShapeFlags::DICTIONARY);
    is_bare && shape.prototype() == vm.realm().intrinsic(prototype) && vm.is_intact(Protector::CollectionIteration)
}

/// All that iterating gives, if the iterable [`is_plain`].
pub(crate) fn list_if_plain(vm: &mut Vm, iterable: Value) -> Js<Option<List>> {
    if !is_plain(vm, iterable) {
        return Ok(None);
    }
    let mut list = List::new();
    if let Some(iterator) = iterable.cast::<ListIterator>() {
        while let Some(item) = step(vm, iterator) {
            list.push(vm, item)?;
        }
        return Ok(Some(list));
    }
    let is_map = iterable.kind() == Kind::Map;
    for entry in Cursor::new(Collection::unchecked(iterable)) {
        let item = item(vm, entry, is_map, if is_map { Yields::Entries } else { Yields::Keys });
        list.push(vm, item)?;
    }
    Ok(Some(list))
}
