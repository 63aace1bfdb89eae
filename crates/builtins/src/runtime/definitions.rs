//! The parts of object literals, classes and tagged templates that have no instruction.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::table::{self, Keys};
use cutaway_vm::{Args, Integrity, Js, Key, PropertyDescriptor, Vm};

#[runtime(SetLiteralPrototype)]
fn set_literal_prototype(vm: &mut Vm, args: Args) -> Js<Value> {
    let [object, prototype] = args.take();
    if prototype.is_object() || prototype == Value::NULL {
        vm.ordinary_set_prototype_of(Object::unchecked(object), prototype);
    }
    Ok(object)
}

fn define_member(vm: &mut Vm, args: Args, member: &PropertyDescriptor) -> Js<Value> {
    let (home, key) = (Object::unchecked(args.at(0)), vm.to_property_key(args.at(1))?);
    if home.kind() == Kind::ClassConstructor && key == names::PROTOTYPE.into() {
        return vm.type_error("Classes may not have a static property named 'prototype'");
    }
    vm.define_or_throw(home, key, member).map(|()| args.at(2))
}

#[runtime(DefineMethod)]
fn define_method(vm: &mut Vm, args: Args) -> Js<Value> {
    define_member(vm, args, &PropertyDescriptor::data(args.at(2), Attributes::HIDDEN))
}

fn accessor(is_enumerable: Value) -> PropertyDescriptor {
    PropertyDescriptor { enumerable: Some(is_enumerable.is_truthy()), configurable: Some(true), ..Default::default() }
}

#[runtime(DefineGetter)]
fn define_getter(vm: &mut Vm, args: Args) -> Js<Value> {
    define_member(vm, args, &PropertyDescriptor { get: Some(args.at(2)), ..accessor(args.at(3)) })
}

#[runtime(DefineSetter)]
fn define_setter(vm: &mut Vm, args: Args) -> Js<Value> {
    define_member(vm, args, &PropertyDescriptor { set: Some(args.at(2)), ..accessor(args.at(3)) })
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
#[runtime(SetFunctionName)]
fn set_function_name(vm: &mut Vm, args: Args) -> Js<Value> {
    let [function, key, prefix] = args.take();
    let name = match key.cast::<Symbol>().map(|symbol| (symbol.is_private(), symbol.description().cast())) {
        None => vm.to_string(key)?,
        Some((_, None)) => JsString::EMPTY,
        Some((true, Some(description))) => description,
        Some((false, Some(description))) => vm.enclose("[", description, "]")?,
    };
    let name = vm.concatenate(JsString::unchecked(prefix), name)?;
    let property = PropertyDescriptor::data(name, Attributes::CONFIGURABLE);
    vm.define_or_throw(Object::unchecked(function), names::NAME, &property).map(|()| function)
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
#[runtime(GetTemplateObject)]
fn get_template_object(vm: &mut Vm, args: Args) -> Js<Value> {
    let [closure, position, cooked, raw] = args.take();
    let script = Closure::unchecked(closure).shared().script().expect("bytecode comes from a script");
    let known = script.templates().unwrap_or_else(|| vm.create_table(0));
    if let Some(entry) = table::find_word(known, position) {
        return Ok(entry.value());
    }
    let [template, raw] =
        [cooked, raw].map(|list| *vm.array_of_kind(ElementsKind::Packed, FixedArray::unchecked(list).iter()));
    vm.add_property(template, names::RAW, raw, Attributes::empty());
    vm.set_integrity(raw, Integrity::Frozen)?;
    vm.set_integrity(template, Integrity::Frozen)?;
    script.set_templates(Some(vm.table_add(known, Keys::Words, position, template.value(), Value::ZERO)));
    Ok(template.value())
}

#[runtime(CreateClassPrototype)]
fn create_class_prototype(vm: &mut Vm, args: Args) -> Js<Value> {
    let parent = match args.at(0) {
        Value::HOLE => vm.realm().intrinsic(RealmSlot::ObjectPrototype),
        Value::NULL => Value::NULL,
        heritage if heritage.is_constructor() => vm.get_value(heritage, Key::Name(names::PROTOTYPE))?,
        heritage => {
            let text = vm.describe(heritage);
            return vm.type_error(format_args!("Class extends value {text} is not a constructor or null"));
        }
    };
    if !parent.is_object() && parent != Value::NULL {
        let text = vm.describe(parent);
        return vm.type_error(format_args!("Class extends value does not have valid prototype property {text}"));
    }
    Ok(vm.create_prototype(parent).value())
}

#[runtime(InitializeClass)]
fn initialize_class(vm: &mut Vm, args: Args) -> Js<Value> {
    let [constructor, prototype, heritage] = args.take();
    PrototypedClosure::unchecked(constructor).set_prototype(prototype);
    vm.add_property(Object::unchecked(prototype), names::CONSTRUCTOR, constructor, Attributes::HIDDEN);
    if heritage.is_object() {
        vm.ordinary_set_prototype_of(Object::unchecked(constructor), heritage);
    }
    Ok(constructor)
}

#[runtime(CreatePrivateName)]
fn create_private_name(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(vm.create_symbol(args.at(0), Symbol::PRIVATE).value())
}
