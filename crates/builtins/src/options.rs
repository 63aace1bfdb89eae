//! Arguments that are objects of options.

use cutaway_layout::{JsString, Object, Value};
use cutaway_vm::{Js, Vm};

#[derive(Clone, Copy)]
pub(crate) struct Options(Option<Object>);

impl Options {
    /// <https://tc39.es/ecma262/#sec-getoptionsobject>
    pub fn new(vm: &mut Vm, argument: Value) -> Js<Options> {
        if !argument.is_object() && !argument.is_undefined() {
            return vm.type_error("Options must be an object");
        }
        Ok(Options(argument.cast()))
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Js<Value> {
        let name = vm.name(name);
        self.0.map_or(Ok(Value::UNDEFINED), |object| vm.get(object, name))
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
