//! The globals that the shell adds to the language's.

mod d8;
mod test262;

use crate::prelude::*;
use crate::run::config;

/// A function's name, `length` and body.
type Function = (&'static str, u32, NativeFn);

/// Adds the shell's globals to the current realm.
pub fn install(vm: &mut Vm) -> Js<()> {
    let global = vm.realm().global();
    d8::install(vm, global)?;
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
        vm.add_property(holder, name, function, Attributes::HIDDEN);
    }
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
