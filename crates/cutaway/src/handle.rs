//! JavaScript values that Rust keeps alive.

use std::fmt;

use cutaway_layout::Value;
use cutaway_vm::{Js, Vm};

/// Any JavaScript value, kept alive. Giving it to an engine other than its own is a `TypeError`.
#[derive(Clone)]
pub struct Handle(cutaway_vm::Handle);

impl Handle {
    #[doc(hidden)]
    pub fn new(vm: &mut Vm, value: Value) -> Handle {
        Handle(vm.create_handle(value))
    }

    #[doc(hidden)]
    pub fn get(&self, vm: &mut Vm) -> Js<Value> {
        vm.handle_value(&self.0).map_or_else(|| vm.type_error("The handle belongs to another engine"), Ok)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Handle")
    }
}
