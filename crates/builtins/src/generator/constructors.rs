//! The constructors of functions that suspend. No global names them.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, PropertyDescriptor, Vm};

use crate::function::create_dynamic_function;
use crate::install::define_tag;

pub(super) fn finish(vm: &mut Vm) -> Js<()> {
    use RealmSlot::*;
    let realm = vm.realm();
    for (constructor, prototype, tag) in [
        (GeneratorFunction, GeneratorFunctionPrototype, "GeneratorFunction"),
        (AsyncFunction, AsyncFunctionPrototype, "AsyncFunction"),
        (AsyncGeneratorFunction, AsyncGeneratorFunctionPrototype, "AsyncGeneratorFunction"),
    ] {
        let (constructor, prototype) = (realm.object(constructor), realm.object(prototype));
        vm.ordinary_set_prototype_of(constructor, realm.intrinsic(FunctionConstructor));
        let read_only = PropertyDescriptor::data(constructor, Attributes::CONFIGURABLE);
        vm.define_or_throw(prototype, names::CONSTRUCTOR, &read_only)?;
        define_tag(vm, prototype, tag);
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-generatorfunction>
#[builtin("%GeneratorFunction%", length = 1, prototype = GeneratorFunctionPrototype)]
fn generator_function(vm: &mut Vm, args: Args) -> Js<Value> {
    create_dynamic_function(vm, args, "function*", RealmSlot::GeneratorFunctionPrototype)
}

/// <https://tc39.es/ecma262/#sec-async-function-constructor-arguments>
#[builtin("%AsyncFunction%", length = 1, prototype = AsyncFunctionPrototype)]
fn async_function(vm: &mut Vm, args: Args) -> Js<Value> {
    create_dynamic_function(vm, args, "async function", RealmSlot::AsyncFunctionPrototype)
}

/// <https://tc39.es/ecma262/#sec-asyncgeneratorfunction>
#[builtin("%AsyncGeneratorFunction%", length = 1, prototype = AsyncGeneratorFunctionPrototype)]
fn async_generator_function(vm: &mut Vm, args: Args) -> Js<Value> {
    create_dynamic_function(vm, args, "async function*", RealmSlot::AsyncGeneratorFunctionPrototype)
}
