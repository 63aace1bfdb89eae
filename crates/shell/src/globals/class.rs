//! Classes whose instances hold Rust data.

use std::any::Any;
use std::sync::Arc;

use cutaway::internals::vm::Form;

use super::{Function, define, define_functions, define_tag};
use crate::prelude::*;

heap_objects! {
    struct Instance: Object = Host {
        /// An attachment that is an `Arc<dyn Any + Send + Sync>`.
        data: i32,
    }
}

/// Defines a constructor in `global`, and gives its prototype.
pub fn define_class(vm: &mut Vm, global: Object, (name, length, body): Function, methods: &[Function]) -> Object {
    let text = vm.string(name);
    let constructor = vm.create_native(text, length, body, Construction::WithPrototype);
    let prototype = vm.create_prototype(vm.realm().intrinsic(RealmSlot::ObjectPrototype));
    vm.set_function_prototype(PrototypedClosure::unchecked(constructor.value()), prototype.value());
    vm.add_property(prototype, names::CONSTRUCTOR, constructor, Attributes::HIDDEN);
    define_functions(vm, prototype, methods);
    define_tag(vm, prototype, name);
    define(vm, global, name, constructor);
    prototype
}

pub fn require_new(vm: &mut Vm, args: Args) -> Js<()> {
    if args.new_target().is_undefined() {
        return vm.type_error(format_args!("Constructor {} requires 'new'", args.callee().shared().name()));
    }
    Ok(())
}

/// The result of a constructor. `data` must hold no values.
pub fn create<T: Any + Send + Sync>(vm: &mut Vm, args: Args, data: Arc<T>) -> Js<Value> {
    let instance: Instance =
        vm.create_from_constructor(Form::of::<Instance>(), args.new_target(), RealmSlot::ObjectPrototype)?;
    instance.set_data(vm.heap.attachments.add(instance.value(), data as Arc<dyn Any + Send + Sync>, size_of::<T>()));
    Ok(instance.value())
}

/// The data of a method's receiver.
pub fn receiver<T: Any + Send + Sync>(vm: &mut Vm, args: Args) -> Js<Arc<T>> {
    let data = args
        .this()
        .cast::<Instance>()
        .map(|this| vm.heap.attachments.get::<Arc<dyn Any + Send + Sync>>(this.data()).clone());
    match data.and_then(|data| data.downcast().ok()) {
        Some(data) => Ok(data),
        None => vm.incompatible_receiver(&args.callee().shared().name().to_string(), args.this()),
    }
}
