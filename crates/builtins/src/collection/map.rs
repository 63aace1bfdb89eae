//! `Map`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{construct, find, insert, iterator, receiver, remove};
use crate::iteration;

/// <https://tc39.es/ecma262/#sec-map-iterable>
#[builtin("Map", prototype = MapPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    construct(vm, args, Kind::Map, names::SET)
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
#[builtin("Map.groupBy", length = 2)]
fn group_by(vm: &mut Vm, args: Args) -> Js<Value> {
    let map = super::create(vm, Kind::Map, Value::UNDEFINED)?;
    iteration::for_each_keyed(vm, args.take(), "Map.groupBy", |vm, key, item| {
        if let Some(group) = find(vm, map, key) {
            return vm.push_element(Array::unchecked(group.value()), item);
        }
        let group = vm.array_of(&[item]);
        insert(vm, map, key, group.value())
    })?;
    Ok(map.value())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.get>
#[builtin("Map.prototype.get", length = 1, intrinsic = MapGet)]
fn get(vm: &mut Vm, args: Args) -> Js<Value> {
    let map = receiver(vm, args, Kind::Map)?;
    Ok(find(vm, map, args.at(0)).map_or(Value::UNDEFINED, |entry| entry.value()))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.set>
#[builtin("Map.prototype.set", length = 2, slot = MapSet, intrinsic = MapSet)]
fn set(vm: &mut Vm, args: Args) -> Js<Value> {
    let map = receiver(vm, args, Kind::Map)?;
    insert(vm, map, args.at(0), args.at(1)).map(|()| args.this())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsert>
#[builtin("Map.prototype.getOrInsert", length = 2)]
fn get_or_insert(vm: &mut Vm, args: Args) -> Js<Value> {
    let (map, [key, value]) = (receiver(vm, args, Kind::Map)?, args.take());
    find(vm, map, key).map_or_else(|| insert(vm, map, key, value).map(|()| value), |entry| Ok(entry.value()))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
#[builtin("Map.prototype.getOrInsertComputed", length = 2)]
fn get_or_insert_computed(vm: &mut Vm, args: Args) -> Js<Value> {
    let (map, callback) = (receiver(vm, args, Kind::Map)?, vm.require_callable(args.at(1))?);
    let (key, _) = vm.collection_key(args.at(0));
    if let Some(entry) = find(vm, map, key) {
        return Ok(entry.value());
    }
    let value = vm.call(callback, Value::UNDEFINED, &[key])?;
    insert(vm, map, key, value).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.has>
#[builtin("Map.prototype.has", length = 1, intrinsic = MapHas)]
fn has(vm: &mut Vm, args: Args) -> Js<Value> {
    let map = receiver(vm, args, Kind::Map)?;
    Ok(find(vm, map, args.at(0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.delete>
#[builtin("Map.prototype.delete", length = 1)]
fn delete(vm: &mut Vm, args: Args) -> Js<Value> {
    let map = receiver(vm, args, Kind::Map)?;
    Ok(remove(vm, map, args.at(0)).into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.clear>
#[builtin("Map.prototype.clear")]
fn clear(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver(vm, args, Kind::Map).map(|map| super::clear(vm, map))
}

/// <https://tc39.es/ecma262/#sec-get-map.prototype.size>
#[builtin("get Map.prototype.size", intrinsic = MapSize)]
fn size(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(Value::smi(receiver::<Collection>(vm, args, Kind::Map)?.table().live()))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.foreach>
#[builtin("Map.prototype.forEach", length = 1)]
fn for_each(vm: &mut Vm, args: Args) -> Js<Value> {
    super::for_each(vm, args, Kind::Map)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.entries>
#[builtin("Map.prototype.entries", intrinsic = MapEntries)]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    iterator::create(vm, args, Kind::Map, Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.keys>
#[builtin("Map.prototype.keys", intrinsic = MapKeys)]
fn keys(vm: &mut Vm, args: Args) -> Js<Value> {
    iterator::create(vm, args, Kind::Map, Yields::Keys)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.values>
#[builtin("Map.prototype.values", intrinsic = MapValues)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    iterator::create(vm, args, Kind::Map, Yields::Values)
}
