//! The globals that the shell adds to the language's.

mod class;
mod console;
mod d8;
mod encoding;
pub mod inside;
mod realms;
mod test262;
pub mod timers;
pub mod workers;

use cutaway::internals::vm::Property;

use crate::clone::structured_clone;
use crate::prelude::*;
use crate::run::config;

/// A function's name, `length` and body.
type Function = (&'static str, u32, NativeFn);

/// Adds the shell's globals to the current realm.
pub fn install(vm: &mut Vm) -> Js<()> {
    let global = vm.realm().global();
    d8::install(vm, global)?;
    realms::install(vm, global)?;
    workers::install(vm, global);
    console::install(vm, global);
    inside::install(vm, global);
    timers::install(vm, global);
    encoding::install(vm, global)?;
    define_functions(vm, global, &[("structuredClone", 1, structured_clone)]);
    if config().test262 {
        test262::install(vm, global);
    }
    Ok(())
}

/// A new realm that has the shell's globals.
fn create_realm(vm: &mut Vm) -> Js<Realm> {
    let realm = builtins::create_realm(vm);
    vm.in_realm(realm, install)?;
    Ok(realm)
}

fn define(vm: &mut Vm, holder: Object, name: &str, value: impl Into<Value>) {
    let name = vm.name(name);
    vm.add_property(holder, name, value, Attributes::HIDDEN);
}

fn define_functions(vm: &mut Vm, holder: Object, functions: &[Function]) {
    for &(text, length, body) in functions {
        let name = vm.name(text);
        let function = vm.create_native(JsString::unchecked(name.value()), length, body, Construction::None);
        vm.add_property(holder, name, function, Attributes::DEFAULT);
    }
}

fn define_accessor(vm: &mut Vm, holder: Object, name: &str, getter: NativeFn, setter: Option<NativeFn>) -> Js<()> {
    let (name, getter) = (vm.name(name), vm.create_native_closure(getter, 0, Value::ZERO).value());
    let setter = setter.map_or(Value::UNDEFINED, |body| vm.create_native_closure(body, 1, Value::ZERO).value());
    vm.define_or_throw(
        holder,
        name,
        &Property::Accessor { getter, setter, attributes: Attributes::CONFIGURABLE }.into(),
    )
}

fn define_tag(vm: &mut Vm, holder: Object, tag: &str) {
    let tag = vm.name(tag);
    vm.add_property(holder, names::SYMBOL_TO_STRING_TAG, tag, Attributes::CONFIGURABLE);
}

/// Defines an object that holds functions, as `Math` does.
fn define_namespace(vm: &mut Vm, holder: Object, name: &str, functions: &[Function]) -> Object {
    let namespace = vm.create_prototype(vm.realm().intrinsic(RealmSlot::ObjectPrototype));
    define_functions(vm, namespace, functions);
    define(vm, holder, name, namespace);
    namespace
}

fn text_of(vm: &mut Vm, value: Value) -> Js<String> {
    vm.to_string(value).map(|text| text.to_string())
}

fn run_script(vm: &mut Vm, name: &str, source: JsString) -> Js<Value> {
    let name = vm.string(name);
    let script = vm.create_script(name, source);
    vm.run_script(script)
}

/// A property of an argument that holds options and may be missing.
pub fn option(vm: &mut Vm, options: Value, name: &str) -> Js<Value> {
    let name = vm.name(name);
    options.cast().map_or(Ok(Value::UNDEFINED), |options| vm.get(options, name))
}

fn buffer_of(vm: &mut Vm, bytes: &[u8]) -> Js<ArrayBuffer> {
    vm.create_array_buffer(bytes.len() as u64).inspect(|&buffer| vm.buffer_span(buffer).write_bytes(bytes))
}

/// Throws an `Error` that has the name of the `DOMException` which the web would throw.
pub fn named_error<T>(vm: &mut Vm, name: &str, message: &str) -> Js<T> {
    let (error, name) = (vm.new_error(RealmSlot::ErrorPrototype, message), vm.name(name));
    vm.add_property(error, names::NAME, name, Attributes::HIDDEN);
    vm.throw(error)
}
