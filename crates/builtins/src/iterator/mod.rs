//! `Iterator`, and the methods that every iterator inherits.

mod arguments;
mod helper;
mod wrapper;
mod zip;

use cutaway_layout::*;
use cutaway_macros::{builtin, self_hosted};
use cutaway_vm::{Args, Form, Js, PropertyDescriptor, Vm};

use crate::function::require_new;
use crate::install::{define_prototype, define_tag};
use crate::iteration::{self, IteratorRecord};

self_hosted!("eager.js");
self_hosted!("lazy.js");

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    for slot in [RealmSlot::IteratorHelperPrototype, RealmSlot::IteratorWrapperPrototype] {
        define_prototype(vm, slot, RealmSlot::IteratorPrototype);
    }
    // It is an accessor, so it must be there before the constructor would add the usual one.
    let accessor = PropertyDescriptor { get: Some(Value::UNDEFINED), configurable: Some(true), ..Default::default() };
    vm.define_or_throw(vm.realm().object(RealmSlot::IteratorPrototype), names::CONSTRUCTOR, &accessor)
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    define_tag(vm, vm.realm().object(RealmSlot::IteratorHelperPrototype), "Iterator Helper");
    Ok(())
}

/// An object that has nothing but an iterator method, for built-in JavaScript to loop over.
pub(crate) fn create_iterable(vm: &mut Vm, symbol: Name, method: Closure) -> Value {
    let shape = vm.shape_for(Form::of::<Object>().fields(1), Value::NULL);
    let iterable: Object = vm.create(shape);
    vm.add_property(iterable, symbol, method, Attributes::DEFAULT);
    iterable.value()
}

/// <https://tc39.es/ecma262/#sec-iterator>
#[builtin("Iterator", slot = IteratorConstructor, prototype = IteratorPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    if require_new(vm, args)? == args.callee().value() {
        return vm.type_error("Abstract class Iterator not directly constructable");
    }
    let form = Form::ORDINARY;
    vm.create_from_constructor(form, args.new_target(), RealmSlot::IteratorPrototype).map(Object::value)
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_own(vm: &mut Vm, args: Args, name: Name) -> Js<Value> {
    let prototype = vm.realm().object(RealmSlot::IteratorPrototype);
    match args.this().cast::<Object>().filter(|&this| this != prototype) {
        Some(this) if vm.has_own_property(this, name)? => vm.set(this, name, args.at(0))?,
        Some(this) => vm.create_data_property(this, name, args.at(0))?,
        None => return vm.type_error(format_args!("Cannot assign to read only property '{name}'")),
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-get-iterator.prototype.constructor>
#[builtin("get Iterator.prototype.constructor")]
fn get_constructor(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(vm.realm().intrinsic(RealmSlot::IteratorConstructor))
}

/// <https://tc39.es/ecma262/#sec-set-iterator.prototype.constructor>
#[builtin("set Iterator.prototype.constructor", length = 1)]
fn set_constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    set_own(vm, args, names::CONSTRUCTOR)
}

/// <https://tc39.es/ecma262/#sec-get-iterator.prototype-%symbol.tostringtag%>
#[builtin("get Iterator.prototype[@@toStringTag]")]
fn get_tag(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(vm.name("Iterator").value())
}

/// <https://tc39.es/ecma262/#sec-set-iterator.prototype-%symbol.tostringtag%>
#[builtin("set Iterator.prototype[@@toStringTag]", length = 1)]
fn set_tag(vm: &mut Vm, args: Args) -> Js<Value> {
    set_own(vm, args, names::SYMBOL_TO_STRING_TAG)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype-%symbol.iterator%>
#[builtin("Iterator.prototype[@@iterator]", intrinsic = ReturnReceiver)]
fn iterator(_: &mut Vm, args: Args) -> Js<Value> {
    Ok(args.this())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype-%symbol.dispose%>
#[builtin("Iterator.prototype[@@dispose]")]
fn dispose(vm: &mut Vm, args: Args) -> Js<Value> {
    if let Some(method) = vm.get_method(args.this(), names::RETURN)? {
        vm.call(method, args.this(), &[])?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
#[builtin("Iterator.prototype.toArray")]
fn to_array(vm: &mut Vm, args: Args) -> Js<Value> {
    let iterator = arguments::receiver(vm, args.this(), "toArray")?;
    let list = IteratorRecord::direct(vm, iterator)?.into_list(vm)?;
    Ok(vm.array_from_list(list).value())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.includes>
#[builtin("Iterator.prototype.includes", length = 1)]
fn includes(vm: &mut Vm, args: Args) -> Js<Value> {
    let iterator = arguments::receiver(vm, args.this(), "includes")?;
    let checked = match args.at(1) {
        Value::UNDEFINED => Ok(0.0),
        count => arguments::whole_number(vm, count, true).and_then(|count| arguments::check_limit(vm, count)),
    };
    let mut to_skip = iteration::close_if_thrown(vm, iterator, checked)?;
    let record = IteratorRecord::direct(vm, iterator)?;
    while let Some(value) = record.step_value(vm)? {
        if to_skip <= 0.0 && vm.same_value_zero(value, args.at(0)) {
            return iteration::close(vm, iterator).map(|()| Value::TRUE);
        }
        to_skip -= 1.0;
    }
    Ok(Value::FALSE)
}
