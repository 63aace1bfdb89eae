//! `Reflect` and `Proxy`: the internal methods of objects, to call and to supply.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Key, Vm};

use crate::function::{require_applicable, require_new};
use crate::install::{define_tag, global_namespace};
use crate::object::{describe_own_property, require_object, require_prototype};

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let reflect = global_namespace(vm, "Reflect");
    define_tag(vm, reflect, "Reflect");
    Ok(())
}

#[inline]
fn target_and_key(vm: &mut Vm, args: Args, method: &str) -> Js<(Object, Key)> {
    Ok((require_object(vm, args.at(0), method)?, vm.to_property_key(args.at(1))?))
}

/// <https://tc39.es/ecma262/#sec-reflect.defineproperty>
#[builtin("Reflect.defineProperty", length = 3)]
fn define_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.defineProperty")?;
    let wanted = vm.to_property_descriptor(args.at(2))?;
    vm.define_own_property(target, key, &wanted).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.deleteproperty>
#[builtin("Reflect.deleteProperty", length = 2)]
fn delete_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.deleteProperty")?;
    vm.delete(target, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.apply>
#[builtin("Reflect.apply", length = 3)]
fn apply(vm: &mut Vm, args: Args) -> Js<Value> {
    require_applicable(vm, args.at(0))?;
    let arguments = vm.list_from_array_like(args.at(2))?;
    vm.call_with_list(args.at(0), args.at(1), arguments)
}

/// <https://tc39.es/ecma262/#sec-reflect.construct>
#[builtin("Reflect.construct", length = 2)]
fn construct(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, new_target) = (args.at(0), args.get(2).unwrap_or(args.at(0)));
    if let Some(wrong) = [target, new_target].into_iter().find(|function| !function.is_constructor()) {
        let text = vm.describe(wrong);
        return vm.type_error(format_args!("{text} is not a constructor"));
    }
    let arguments = vm.list_from_array_like(args.at(1))?;
    vm.construct_with_list(target, arguments, new_target).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.get>
#[builtin("Reflect.get", length = 2)]
fn get(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.get")?;
    vm.get_with_receiver(target, key, args.get(2).unwrap_or(target.value()))
}

/// <https://tc39.es/ecma262/#sec-reflect.getownpropertydescriptor>
#[builtin("Reflect.getOwnPropertyDescriptor", length = 2)]
fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.getOwnPropertyDescriptor")?;
    describe_own_property(vm, target, args.at(1))
}

/// <https://tc39.es/ecma262/#sec-reflect.getprototypeof>
#[builtin("Reflect.getPrototypeOf", length = 1)]
fn get_prototype_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.getPrototypeOf")?;
    vm.get_prototype_of(target)
}

/// <https://tc39.es/ecma262/#sec-reflect.has>
#[builtin("Reflect.has", length = 2)]
fn has(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.has")?;
    vm.has_property(target, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.isextensible>
#[builtin("Reflect.isExtensible", length = 1)]
fn is_extensible(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.isExtensible")?;
    vm.is_extensible(target).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.ownkeys>
#[builtin("Reflect.ownKeys", length = 1)]
fn own_keys(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.ownKeys")?;
    vm.own_keys(target).map(|keys| vm.array_from_list(keys).value())
}

/// <https://tc39.es/ecma262/#sec-reflect.preventextensions>
#[builtin("Reflect.preventExtensions", length = 1)]
fn prevent_extensions(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.preventExtensions")?;
    vm.prevent_extensions(target).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.set>
#[builtin("Reflect.set", length = 3)]
fn set(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.set")?;
    vm.try_set(target, key, args.at(2), args.get(3).unwrap_or(target.value())).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.setprototypeof>
#[builtin("Reflect.setPrototypeOf", length = 2)]
fn set_prototype_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = require_object(vm, args.at(0), "Reflect.setPrototypeOf")?;
    let prototype = require_prototype(vm, args.at(1))?;
    vm.set_prototype_of(target, prototype).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-proxy-target-handler>
#[builtin("Proxy", length = 2, constructor)]
fn proxy(vm: &mut Vm, args: Args) -> Js<Value> {
    require_new(vm, args)?;
    vm.create_proxy(args.at(0), args.at(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
#[builtin("Proxy.revocable", length = 2)]
fn revocable(vm: &mut Vm, args: Args) -> Js<Value> {
    let proxy = vm.create_proxy(args.at(0), args.at(1))?;
    let (revoker, result) = (vm.create_native_closure(revoke, 0, proxy.value()), vm.create_object_for(2));
    vm.add_property(result, names::PROXY, proxy, Attributes::DEFAULT);
    vm.add_property(result, names::REVOKE, revoker, Attributes::DEFAULT);
    Ok(result.value())
}

fn revoke(_: &mut Vm, args: Args) -> Js<Value> {
    let proxy = Proxy::unchecked(args.captured());
    proxy.set_target(Value::NULL);
    proxy.set_handler(Value::NULL);
    Ok(Value::UNDEFINED)
}
