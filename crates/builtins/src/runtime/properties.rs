//! The property operations that have no instruction: `delete`, `super`, spread and rest.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Copying, Js, Key, Vm};

#[runtime(ToObject)]
fn to_object(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.to_object(args.at(0)).map(Value::from)
}

#[runtime(IteratorSymbol)]
fn iterator_symbol(_: &mut Vm, _: Args) -> Js<Value> {
    Ok(names::SYMBOL_ITERATOR.value())
}

/// ToPropertyKey, but a base of `null` or `undefined` is to throw first, so then it runs no JavaScript.
fn key_for_base(vm: &mut Vm, base: Value, key: Value) -> Js<Key> {
    if base.is_nullish() && key.is_object() {
        let text = vm.describe(key);
        return Ok(vm.key(&text));
    }
    vm.to_property_key(key)
}

#[runtime(SetPropertyStrict)]
fn set_property_strict(vm: &mut Vm, args: Args) -> Js<Value> {
    let [target, key, value] = args.take();
    let key = key_for_base(vm, target, key)?;
    vm.assign(target, key, value, true).map(|()| value)
}

#[runtime(DeleteProperty)]
fn delete_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let (object, key) = (vm.to_object(args.at(0))?, vm.to_property_key(args.at(1))?);
    if args.at(2).is_truthy() {
        return vm.delete_or_throw(object, key).map(|()| Value::TRUE);
    }
    vm.delete(object, key).map(Value::from)
}

#[runtime(GetSuperProperty)]
fn get_super_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let [base, key, receiver] = args.take();
    let key = key_for_base(vm, base, key)?;
    match base.cast() {
        Some(base) => vm.get_with_receiver(base, key, receiver),
        None => vm.get_value(base, key),
    }
}

#[runtime(SetSuperProperty)]
fn set_super_property(vm: &mut Vm, args: Args) -> Js<Value> {
    let [base, key, receiver, value, is_strict] = args.take();
    let key = key_for_base(vm, base, key)?;
    let Some(object) = base.cast() else { return vm.assign(base, key, value, true).map(|()| value) };
    if vm.try_set(object, key, value, receiver)? || !is_strict.is_truthy() {
        return Ok(value);
    }
    vm.refused_assignment(receiver, key)
}

#[runtime(CopyDataProperties)]
fn copy_data_properties(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.copy_properties(Object::unchecked(args.at(0)), args.at(1), Copying::Define).map(|()| args.at(0))
}

/// A key as two values, which are equal just when the keys are.
fn key_values(key: Key) -> [Value; 2] {
    match key {
        Key::Index(index) => [index >> 16, index & 0xffff].map(|half| Value::smi(half as i32)),
        Key::Name(name) => [name.value(), Value::ZERO],
    }
}

#[runtime(CopyRestProperties)]
fn copy_rest_properties(vm: &mut Vm, args: Args) -> Js<Value> {
    let (source, count) = (vm.to_object(args.at(0))?, args.len() as u32 - 1);
    let excluded = vm.fixed_array(count * 2, Value::ZERO);
    for (slot, key) in (0..).step_by(2).zip(args.from(1)) {
        let [first, second] = key_values(vm.to_property_key(key)?);
        excluded.set(slot, first);
        excluded.set(slot + 1, second);
    }
    let is_kept =
        |key| (0..count).all(|index| [excluded.get(index * 2), excluded.get(index * 2 + 1)] != key_values(key));
    let rest = vm.create_object_for(u32::from(source.shape().property_count()).saturating_sub(count));
    vm.for_each_enumerable(source, is_kept, |vm, key, value| vm.create_data_property(rest, key, value))?;
    Ok(rest.value())
}
