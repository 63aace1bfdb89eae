//! The iterators of maps and sets.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::table::Entry;
use cutaway_vm::{Args, Form, Js, List, Vm};

use super::{Cursor, receiver};
use crate::array::iterator::Yields;

heap_objects! {
    struct CollectionIterator: Object = MapIterator ..= SetIterator {
        /// `None` once it is exhausted.
        table: Option<Table>,
        position: i32,
        yields: i32,
    }
}

/// An iterator over `this`, which is a collection of this kind.
pub(super) fn create(vm: &mut Vm, args: Args, kind: Kind, yields: Yields) -> Js<Value> {
    let collection: Collection = receiver(vm, args, kind)?;
    let (kind, prototype) = match kind {
        Kind::Map => (Kind::MapIterator, RealmSlot::MapIteratorPrototype),
        _ => (Kind::SetIterator, RealmSlot::SetIteratorPrototype),
    };
    let iterator: CollectionIterator = vm.create_builtin(Form::of::<CollectionIterator>().kind(kind), prototype);
    iterator.set_table(Some(collection.table()));
    iterator.set_yields(yields as i32);
    Ok(iterator.value())
}

#[inline]
fn item(vm: &mut Vm, entry: Entry, is_map: bool, yields: Yields) -> Value {
    yields.select(vm, entry.key(), if is_map { entry.value() } else { entry.key() })
}

impl CollectionIterator {
    #[inline]
    fn step(self, vm: &mut Vm) -> Option<Value> {
        let mut cursor = Cursor { table: self.table()?, position: self.position() as u32 };
        let entry = cursor.next();
        self.set_table(entry.map(|_| cursor.table));
        self.set_position(cursor.position as i32);
        Some(item(vm, entry?, self.kind() == Kind::MapIterator, Yields::from_field(self.yields())))
    }
}

/// What an iterator of a map or a set has left, up to `limit` items: those, how many there are in all, and whether they
/// are entries. The iterator stays where it is.
pub fn preview(vm: &mut Vm, iterator: Object, limit: u32) -> Js<(List, u64, bool)> {
    let iterator = CollectionIterator::unchecked(iterator.value());
    let (mut items, mut count, yields) = (List::new(), 0, Yields::from_field(iterator.yields()));
    for entry in iterator.table().into_iter().flat_map(|table| Cursor { table, position: iterator.position() as u32 }) {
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
    let item = CollectionIterator::unchecked(this).step(vm);
    Ok(vm.create_iterator_result(item.unwrap_or(Value::UNDEFINED), item.is_none()).value())
}

/// <https://tc39.es/ecma262/#sec-%mapiteratorprototype%.next>
#[builtin("%MapIteratorPrototype%.next")]
fn next_of_map(vm: &mut Vm, args: Args) -> Js<Value> {
    next(vm, args.this(), Kind::MapIterator, "Map Iterator.prototype.next")
}

/// <https://tc39.es/ecma262/#sec-%setiteratorprototype%.next>
#[builtin("%SetIteratorPrototype%.next")]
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
    if let Some(iterator) = iterable.cast::<CollectionIterator>() {
        while let Some(item) = iterator.step(vm) {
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
