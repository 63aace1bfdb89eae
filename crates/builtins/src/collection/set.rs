//! `Set`, apart from its algebra.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{construct, find, insert, iterator, receiver, remove};

/// <https://tc39.es/ecma262/#sec-set-iterable>
#[builtin("Set", prototype = SetPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    construct(vm, args, Kind::Set, names::ADD)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.add>
#[builtin("Set.prototype.add", length = 1, slot = SetAdd, intrinsic = SetAdd)]
fn add(vm: &mut Vm, args: Args) -> Js<Value> {
    let set = receiver(vm, args, Kind::Set)?;
    insert(vm, set, args.at(0), Value::ZERO).map(|()| args.this())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.has>
#[builtin("Set.prototype.has", length = 1, intrinsic = SetHas)]
fn has(vm: &mut Vm, args: Args) -> Js<Value> {
    let set = receiver(vm, args, Kind::Set)?;
    Ok(find(vm, set, args.at(0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.delete>
#[builtin("Set.prototype.delete", length = 1)]
fn delete(vm: &mut Vm, args: Args) -> Js<Value> {
    let set = receiver(vm, args, Kind::Set)?;
    Ok(remove(vm, set, args.at(0)).into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.clear>
#[builtin("Set.prototype.clear")]
fn clear(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver(vm, args, Kind::Set).map(|set| super::clear(vm, set))
}

/// <https://tc39.es/ecma262/#sec-get-set.prototype.size>
#[builtin("get Set.prototype.size", intrinsic = SetSize)]
fn size(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(Value::smi(receiver::<Collection>(vm, args, Kind::Set)?.table().live()))
}

/// <https://tc39.es/ecma262/#sec-set.prototype.foreach>
#[builtin("Set.prototype.forEach", length = 1)]
fn for_each(vm: &mut Vm, args: Args) -> Js<Value> {
    super::for_each(vm, args, Kind::Set)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.entries>
#[builtin("Set.prototype.entries", intrinsic = SetEntries)]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    iterator::create(vm, args, Kind::Set, Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.values>
#[builtin("Set.prototype.values", intrinsic = SetValues)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    iterator::create(vm, args, Kind::Set, Yields::Values)
}
