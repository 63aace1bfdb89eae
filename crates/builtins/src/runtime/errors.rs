//! The errors that bytecode throws by itself.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, Role, Vm};

use crate::iteration::{bad_result_message, not_iterable_message};

fn type_error(vm: &mut Vm, message: impl std::fmt::Display) -> Js<Value> {
    Ok(vm.new_error(RealmSlot::TypeErrorPrototype, message).value())
}

#[runtime(NewTypeError)]
fn new_type_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let message = vm.to_string(args.at(0))?;
    type_error(vm, message)
}

#[runtime(NewReferenceError)]
fn new_reference_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let message = vm.to_string(args.at(0))?;
    Ok(vm.new_error(RealmSlot::ReferenceErrorPrototype, message).value())
}

#[runtime(NewNotIterableError)]
fn new_not_iterable_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let message = match vm.failing_expression(Role::Operand) {
        Some(expression) => format!("{expression} is not iterable"),
        None => not_iterable_message(vm, args.at(0)),
    };
    type_error(vm, message)
}

#[runtime(NewIteratorResultError)]
fn new_iterator_result_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let message = bad_result_message(vm, args.at(0));
    type_error(vm, message)
}

#[runtime(NewDestructuringError)]
fn new_destructuring_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let value = vm.describe(args.at(0));
    let expression = vm.failing_expression(Role::Operand).unwrap_or_else(|| value.clone());
    let property = args.at(1).cast::<JsString>().map(|key| format!("property '{key}' of ")).unwrap_or_default();
    type_error(vm, format_args!("Cannot destructure {property}'{expression}' as it is {value}."))
}
