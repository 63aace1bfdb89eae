//! The `Object` constructor, and its functions that make, list and define properties.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Copying, Form, Js, Key, List, PropertyDescriptor, Vm};

use super::{describe_own_property, require_object, require_prototype, set_prototype_or_throw};
use crate::array::packed_array;
use crate::iteration;

/// <https://tc39.es/ecma262/#sec-object-value>
#[builtin("Object", length = 1, prototype = ObjectPrototype, slot = ObjectConstructor, intrinsic = ObjectConstructor)]
fn object(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, value) = (args.new_target(), args.at(0));
    let object = if !new_target.is_undefined() && new_target != args.callee().value() {
        vm.create_from_constructor(Form::ORDINARY, new_target, RealmSlot::ObjectPrototype)?
    } else if value.is_nullish() {
        vm.create_object()
    } else {
        vm.to_object(value)?
    };
    Ok(object.value())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
#[builtin("Object.assign", length = 2)]
fn assign(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = vm.to_object(args.at(0))?;
    args.from(1).try_for_each(|source| vm.copy_properties(target, source, Copying::Assign))?;
    Ok(target.value())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
#[builtin("Object.getOwnPropertyDescriptor", length = 2)]
fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.at(0))?;
    describe_own_property(vm, object, args.at(1))
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
#[builtin("Object.getOwnPropertyDescriptors", length = 1)]
fn get_own_property_descriptors(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.at(0))?;
    let (keys, descriptors) = (vm.own_keys(object)?, vm.create_object());
    for key in keys.iter() {
        let descriptor = describe_own_property(vm, object, key)?;
        if !descriptor.is_undefined() {
            let key = vm.to_property_key(key)?;
            vm.create_data_property(descriptors, key, descriptor)?;
        }
        vm.poll()?;
    }
    Ok(descriptors.value())
}

fn own_keys_where(vm: &mut Vm, value: Value, is_wanted: fn(Value) -> bool) -> Js<Value> {
    let (object, mut keys) = (vm.to_object(value)?, List::new());
    vm.own_keys(object)?.iter().filter(|&key| is_wanted(key)).try_for_each(|key| keys.push(vm, key))?;
    Ok(vm.array_from_list(keys).value())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertynames>
#[builtin("Object.getOwnPropertyNames", length = 1)]
fn get_own_property_names(vm: &mut Vm, args: Args) -> Js<Value> {
    own_keys_where(vm, args.at(0), Value::is_string)
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertysymbols>
#[builtin("Object.getOwnPropertySymbols", length = 1)]
fn get_own_property_symbols(vm: &mut Vm, args: Args) -> Js<Value> {
    let may_have_some = ShapeFlags::HAS_SYMBOLS | ShapeFlags::EXOTIC_NAMES;
    if args.at(0).cast::<Object>().is_some_and(|object| !object.shape().has(may_have_some)) {
        return Ok(vm.array_of(&[]).value());
    }
    own_keys_where(vm, args.at(0), Value::is::<Symbol>)
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
#[builtin("Object.hasOwn", length = 2, intrinsic = ObjectHasOwn)]
fn has_own(vm: &mut Vm, args: Args) -> Js<Value> {
    let (object, key) = (vm.to_object(args.at(0))?, vm.to_property_key(args.at(1))?);
    vm.has_own_property(object, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.is>
#[builtin("Object.is", length = 2, intrinsic = ObjectIs)]
fn is(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(vm.same_value(args.at(0), args.at(1)).into())
}

/// <https://tc39.es/ecma262/#sec-object.create>
#[builtin("Object.create", length = 2)]
fn create(vm: &mut Vm, args: Args) -> Js<Value> {
    let prototype = require_prototype(vm, args.at(0))?;
    let object = vm.create_object_with_prototype(prototype);
    if args.at(1).is_undefined() { Ok(object.value()) } else { define_all(vm, object, args.at(1)) }
}

/// <https://tc39.es/ecma262/#sec-object.defineproperties>
#[builtin("Object.defineProperties", length = 2)]
fn define_properties(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = require_object(vm, args.at(0), "Object.defineProperties")?;
    define_all(vm, object, args.at(1))
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_all(vm: &mut Vm, object: Object, properties: Value) -> Js<Value> {
    // Each key and then its descriptor's six fields, with the hole for one that is absent.
    const SLOTS: usize = 7;
    let (properties, mut pending) = (vm.to_object(properties)?, List::new());
    let read = |vm: &mut Vm, key, value| {
        let PropertyDescriptor { value, get, set, writable, enumerable, configurable } =
            vm.to_property_descriptor(value)?;
        let fields = [Some(vm.key_to_value(key)), value, get, set];
        let flags = [writable, enumerable, configurable].map(|flag| flag.map(Value::from));
        fields.into_iter().chain(flags).try_for_each(|field| pending.push(vm, field.unwrap_or(Value::HOLE)))
    };
    vm.for_each_enumerable(properties, |_| true, read)?;
    for start in (0..pending.len()).step_by(SLOTS) {
        let field = |slot| Some(pending.get(start + slot)).filter(|field| !field.is_hole());
        let [writable, enumerable, configurable] = [4, 5, 6].map(|slot| field(slot).map(Value::is_truthy));
        let wanted =
            PropertyDescriptor { value: field(1), get: field(2), set: field(3), writable, enumerable, configurable };
        let key = vm.to_property_key(pending.get(start))?;
        vm.define_or_throw(object, key, &wanted)?;
    }
    Ok(object.value())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
#[builtin("Object.defineProperty", length = 3)]
fn define_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = require_object(vm, args.at(0), "Object.defineProperty")?;
    let (key, wanted) = (vm.to_property_key(args.at(1))?, vm.to_property_descriptor(args.at(2))?);
    vm.define_or_throw(object, key, &wanted).map(|()| object.value())
}

/// <https://tc39.es/ecma262/#sec-object.getprototypeof>
#[builtin("Object.getPrototypeOf", length = 1, intrinsic = ObjectGetPrototypeOf)]
fn get_prototype_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.at(0))?;
    vm.get_prototype_of(object)
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
#[builtin("Object.setPrototypeOf", length = 2)]
fn set_prototype_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let target = args.at(0);
    if target.is_nullish() {
        return vm.type_error("Object.setPrototypeOf called on null or undefined");
    }
    let prototype = require_prototype(vm, args.at(1))?;
    target.cast().map_or(Ok(()), |object| set_prototype_or_throw(vm, object, prototype)).map(|()| target)
}

/// <https://tc39.es/ecma262/#sec-object.keys>
#[builtin("Object.keys", length = 1)]
fn keys(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.at(0))?;
    let keys = vm.enumerable_keys(object)?;
    Ok(packed_array(vm, keys))
}

/// An array with an item for each own enumerable property whose key is a string.
#[inline]
fn map_enumerable(vm: &mut Vm, value: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> Js<Value> {
    let object = vm.to_object(value)?;
    let mut items = List::with_capacity(vm, object.shape().property_count().into())?;
    let is_string = |key| !matches!(key, Key::Name(name) if !name.is_string());
    vm.for_each_enumerable(object, is_string, |vm, key, value| {
        let item = item(vm, key, value);
        items.push(vm, item)
    })?;
    Ok(packed_array(vm, items))
}

/// <https://tc39.es/ecma262/#sec-object.entries>
#[builtin("Object.entries", length = 1)]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    map_enumerable(vm, args.at(0), |vm, key, value| {
        let key = vm.key_to_value(key);
        let pair = vm.fixed_array_of(&[key, value]);
        vm.array_with_store(ElementsKind::Packed, pair.value(), 2).value()
    })
}

/// <https://tc39.es/ecma262/#sec-object.values>
#[builtin("Object.values", length = 1)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    map_enumerable(vm, args.at(0), |_, _, value| value)
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
#[builtin("Object.fromEntries", length = 1)]
fn from_entries(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.create_object();
    iteration::for_each_entry(vm, args.at(0), |vm, key, value| {
        let key = vm.to_property_key(key)?;
        vm.create_data_property(object, key, value)
    })?;
    Ok(object.value())
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
#[builtin("Object.groupBy", length = 2)]
fn group_by(vm: &mut Vm, args: Args) -> Js<Value> {
    let groups = vm.create_object_with_prototype(Value::NULL);
    iteration::for_each_keyed(vm, args.take(), "Object.groupBy", |vm, key, item| {
        let key = vm.to_property_key(key)?;
        match vm.peek(groups, key) {
            Some(group) => vm.push_element(Array::unchecked(group), item),
            None => {
                let group = vm.array_of(&[item]);
                vm.create_data_property(groups, key, group)
            }
        }
    })?;
    Ok(groups.value())
}
