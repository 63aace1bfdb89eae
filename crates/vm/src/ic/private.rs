//! The keyed operations on private names, which look only at the object itself.

use cutaway_layout::*;

use super::Use;
use crate::{Js, Key, Vm};

impl Vm {
    /// A class's brand is described by the class's name, and a field by its own.
    fn missing_private<T>(&mut self, name: Name, verb: &str, preposition: &str) -> Js<T> {
        match name.to_string() {
            text if text.starts_with('#') => self.type_error(format_args!(
                "Cannot {verb} private member {text} {preposition} an object whose class did not declare it"
            )),
            class => self.type_error(format_args!("Receiver must be an instance of class {class}")),
        }
    }

    pub(super) fn load_private(&mut self, target: Value, name: Name) -> Js<Value> {
        match target.cast().and_then(|object| self.get_private(object, name)) {
            Some(value) => Ok(value),
            None if target.is_nullish() => self.get_value(target, name),
            None => self.missing_private(name, "read", "from"),
        }
    }

    pub(super) fn store_private(&mut self, target: Value, name: Name, value: Value, purpose: Use) -> Js<()> {
        let object = target.cast::<Object>();
        match (object, object.and_then(|object| self.find_own(object, name)), purpose) {
            (_, Some(_), Use::Define) => {
                self.type_error(format_args!("Cannot initialize {name} twice on the same object"))
            }
            (Some(object), Some(_), _) | (Some(object), None, Use::Define) => {
                self.set_private(object, name, value);
                Ok(())
            }
            _ => self.missing_private(name, "write", "to"),
        }
    }

    /// `key in target`.
    pub(crate) fn has_key(&mut self, key: Value, target: Value) -> Js<bool> {
        let Some(object) = target.cast::<Object>() else {
            let (key, target) = (self.describe(key), self.describe(target));
            return self.type_error(format_args!("Cannot use 'in' operator to search for '{key}' in {target}"));
        };
        match self.to_property_key(key)? {
            Key::Name(name) if name.is_private() => Ok(self.find_own(object, name).is_some()),
            key => self.has_property(object, key),
        }
    }
}
