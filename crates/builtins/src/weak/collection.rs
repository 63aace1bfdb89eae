//! `WeakMap` and `WeakSet`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Js, Vm};

use super::require_weak;
use super::table::WeakCollection;
use crate::collection::{add_all, receiver};
use crate::function::require_new;

/// <https://tc39.es/ecma262/#sec-weakmap-iterable>
#[builtin("WeakMap", prototype = WeakMapPrototype)]
fn weak_map(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, form) = (require_new(vm, args)?, Form::of::<WeakCollection>());
    let map = vm.create_from_constructor(form, new_target, RealmSlot::WeakMapPrototype)?;
    add_all(vm, map, names::SET, args.at(0))
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.get>
#[builtin("WeakMap.prototype.get", length = 1)]
fn get(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    Ok(map.get(vm, args.at(0)).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.set>
#[builtin("WeakMap.prototype.set", length = 2)]
fn set(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    let key = require_weak(vm, args.at(0), "as weak map key")?;
    map.insert(vm, key, args.at(1)).map(|()| args.this())
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsert>
#[builtin("WeakMap.prototype.getOrInsert", length = 2)]
fn get_or_insert(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    let key = require_weak(vm, args.at(0), "as weak map key")?;
    map.get(vm, key).map_or_else(|| map.insert(vm, key, args.at(1)).map(|()| args.at(1)), Ok)
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsertcomputed>
#[builtin("WeakMap.prototype.getOrInsertComputed", length = 2)]
fn get_or_insert_computed(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    let key = require_weak(vm, args.at(0), "as weak map key")?;
    let callback = vm.require_callable(args.at(1))?;
    if let Some(value) = map.get(vm, key) {
        return Ok(value);
    }
    let value = vm.call(callback, Value::UNDEFINED, &[key])?;
    map.insert(vm, key, value).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.has>
#[builtin("WeakMap.prototype.has", length = 1)]
fn map_has(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    Ok(map.get(vm, args.at(0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.delete>
#[builtin("WeakMap.prototype.delete", length = 1)]
fn map_delete(vm: &mut Vm, args: Args) -> Js<Value> {
    let map: WeakCollection = receiver(vm, args, Kind::WeakMap)?;
    Ok(map.remove(vm, args.at(0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-weakset-iterable>
#[builtin("WeakSet", prototype = WeakSetPrototype)]
fn weak_set(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, form) = (require_new(vm, args)?, Form::of::<WeakCollection>().kind(Kind::WeakSet));
    let set = vm.create_from_constructor(form, new_target, RealmSlot::WeakSetPrototype)?;
    add_all(vm, set, names::ADD, args.at(0))
}

/// <https://tc39.es/ecma262/#sec-weakset.prototype.add>
#[builtin("WeakSet.prototype.add", length = 1)]
fn add(vm: &mut Vm, args: Args) -> Js<Value> {
    let set: WeakCollection = receiver(vm, args, Kind::WeakSet)?;
    let key = require_weak(vm, args.at(0), "in weak set")?;
    set.insert(vm, key, Value::ZERO).map(|()| args.this())
}

/// <https://tc39.es/ecma262/#sec-weakset.prototype.has>
#[builtin("WeakSet.prototype.has", length = 1)]
fn set_has(vm: &mut Vm, args: Args) -> Js<Value> {
    let set: WeakCollection = receiver(vm, args, Kind::WeakSet)?;
    Ok(set.get(vm, args.at(0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-weakset.prototype.delete>
#[builtin("WeakSet.prototype.delete", length = 1)]
fn set_delete(vm: &mut Vm, args: Args) -> Js<Value> {
    let set: WeakCollection = receiver(vm, args, Kind::WeakSet)?;
    Ok(set.remove(vm, args.at(0)).is_some().into())
}
