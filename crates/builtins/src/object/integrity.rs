//! Extensible, sealed and frozen objects.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Integrity, Js, Vm};

/// <https://tc39.es/ecma262/#sec-object.preventextensions>
#[builtin("Object.preventExtensions", length = 1)]
fn prevent_extensions(vm: &mut Vm, args: Args) -> Js<Value> {
    match args.at(0).cast() {
        Some(object) if !vm.prevent_extensions(object)? => vm.type_error("Cannot prevent extensions"),
        _ => Ok(args.at(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-object.isextensible>
#[builtin("Object.isExtensible", length = 1)]
fn is_extensible(vm: &mut Vm, args: Args) -> Js<Value> {
    args.at(0).cast().map_or(Ok(false), |object| vm.is_extensible(object)).map(Value::from)
}

fn restrict(vm: &mut Vm, value: Value, level: Integrity, refusal: &str) -> Js<Value> {
    match value.cast() {
        Some(object) if !vm.set_integrity(object, level)? => vm.type_error(refusal),
        _ => Ok(value),
    }
}

/// <https://tc39.es/ecma262/#sec-object.seal>
#[builtin("Object.seal", length = 1)]
fn seal(vm: &mut Vm, args: Args) -> Js<Value> {
    restrict(vm, args.at(0), Integrity::Sealed, "Cannot seal")
}

/// <https://tc39.es/ecma262/#sec-object.freeze>
#[builtin("Object.freeze", length = 1)]
fn freeze(vm: &mut Vm, args: Args) -> Js<Value> {
    restrict(vm, args.at(0), Integrity::Frozen, "Cannot freeze")
}

fn has_level(vm: &mut Vm, value: Value, level: Integrity) -> Js<bool> {
    value.cast().map_or(Ok(true), |object| vm.has_integrity(object, level))
}

/// <https://tc39.es/ecma262/#sec-object.issealed>
#[builtin("Object.isSealed", length = 1)]
fn is_sealed(vm: &mut Vm, args: Args) -> Js<Value> {
    has_level(vm, args.at(0), Integrity::Sealed).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.isfrozen>
#[builtin("Object.isFrozen", length = 1)]
fn is_frozen(vm: &mut Vm, args: Args) -> Js<Value> {
    has_level(vm, args.at(0), Integrity::Frozen).map(Value::from)
}
