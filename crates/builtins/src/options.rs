//! Arguments that are objects of options.

use cutaway_layout::{JsString, Object, Value};
use cutaway_vm::{Js, Vm};

#[derive(Clone, Copy)]
pub struct Options(pub Option<Object>);

impl Options {
    /// <https://tc39.es/ecma262/#sec-getoptionsobject>
    pub fn new(vm: &mut Vm, argument: Value) -> Js<Options> {
        if !argument.is_object() && !argument.is_undefined() {
            return vm.type_error("Options must be an object");
        }
        Ok(Options(argument.cast()))
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Js<Value> {
        let Some(object) = self.0 else { return Ok(Value::UNDEFINED) };
        let name = vm.name(name);
        vm.get(object, name)
    }

    /// An option as `convert` gives it, unless it is `undefined`.
    pub fn map<T>(self, vm: &mut Vm, name: &str, convert: impl FnOnce(&mut Vm, Value) -> Js<T>) -> Js<Option<T>> {
        let value = self.get(vm, name)?;
        if value.is_undefined() { Ok(None) } else { convert(vm, value).map(Some) }
    }

    pub fn string(self, vm: &mut Vm, name: &str) -> Js<Option<String>> {
        self.map(vm, name, |vm, value| Ok(vm.to_string(value)?.to_string()))
    }

    /// A string option as `parse` reads it. One that it refuses is a `RangeError`.
    pub fn parsed<T>(self, vm: &mut Vm, name: &str, parse: impl FnOnce(&str) -> Option<T>) -> Js<Option<T>> {
        let Some(text) = self.string(vm, name)? else { return Ok(None) };
        match parse(&text) {
            None => vm.range_error(format_args!("Value {text} out of range for options property {name}")),
            parsed => Ok(parsed),
        }
    }

    pub fn choice<T: Copy>(self, vm: &mut Vm, name: &str, choices: &[(&str, T)]) -> Js<T> {
        let value = self.get(vm, name)?;
        choose(vm, value, name, choices)
    }
}

/// What goes with the string that `value` is, unconverted. `undefined` takes the first choice.
pub(crate) fn choose<T: Copy>(vm: &mut Vm, value: Value, name: &str, choices: &[(&str, T)]) -> Js<T> {
    let text = value.cast::<JsString>().map(|text| vm.flatten(text));
    let spells = |choice: &str| text.as_ref().is_some_and(|text| text.units().iter().eq(choice.encode_utf16()));
    if let Some(choice) = choices.iter().find(|choice| value.is_undefined() || spells(choice.0)) {
        return Ok(choice.1);
    }
    let text = vm.describe(value);
    vm.type_error(format_args!("Invalid value {text} for option {name}"))
}
