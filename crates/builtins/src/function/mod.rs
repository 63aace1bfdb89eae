//! `Function`, its prototype, and `eval`.

mod dynamic;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, List, Property, Vm};
pub(crate) use dynamic::create_dynamic_function;

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let realm = vm.realm();
    let (prototype, thrower) = (realm.object(RealmSlot::FunctionPrototype), realm.intrinsic(RealmSlot::ThrowTypeError));
    let restricted = Property::Accessor { getter: thrower, setter: thrower, attributes: Attributes::CONFIGURABLE };
    [names::ARGUMENTS, names::CALLER]
        .into_iter()
        .try_for_each(|name| vm.define_or_throw(prototype, name, &restricted.into()))
}

/// <https://tc39.es/ecma262/#sec-function-p1-p2-pn-body>
#[builtin("Function", length = 1, prototype = FunctionPrototype, slot = FunctionConstructor)]
fn function(vm: &mut Vm, args: Args) -> Js<Value> {
    create_dynamic_function(vm, args, "function", RealmSlot::FunctionPrototype)
}

/// Throws unless the target of `apply` is callable.
pub(crate) fn require_applicable(vm: &mut Vm, target: Value) -> Js<()> {
    if target.is_callable() {
        return Ok(());
    }
    let (text, kind) = (vm.describe(target), vm.type_of(target));
    let article = match kind {
        names::OBJECT => "an ",
        names::UNDEFINED => "",
        _ => "a ",
    };
    vm.type_error(format_args!(
        "Function.prototype.apply was called on {text}, which is {article}{kind} and not a function"
    ))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
#[builtin("Function.prototype.apply", length = 2, intrinsic = FunctionApply)]
fn apply(vm: &mut Vm, args: Args) -> Js<Value> {
    require_applicable(vm, args.this())?;
    let arguments = if args.at(1).is_nullish() { List::new() } else { vm.list_from_array_like(args.at(1))? };
    vm.call_with_list(args.this(), args.at(0), arguments)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
#[builtin("Function.prototype.bind", length = 1, intrinsic = FunctionBind)]
fn bind(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(target) = args.this().cast::<Object>().filter(|target| target.is_callable()) else {
        return vm.type_error("Bind must be called on a function");
    };
    let arguments = args.list_from(vm, 1);
    let unchanged =
        target.cast::<Closure>().map(Closure::shared).filter(|shared| shared.closure_shape() == target.shape());
    if let Some((shared, (shape, name))) = unchanged.and_then(|shared| Some((shared, vm.bound_form(shared)?))) {
        let length = Value::smi((shared.length() - arguments.len() as i32).max(0));
        let slots = [target.value(), args.at(0), arguments.store().value(), length, name.value()];
        return Ok(vm.create_from_slots::<Object, 5>(shape, slots).value());
    }
    let bound = *vm.create_bound_function(target, args.at(0), arguments.store())?;
    let length = if vm.has_own_property(target, names::LENGTH)? { vm.get(target, names::LENGTH)? } else { Value::ZERO };
    let length = if length.is_number() { vm.to_integer(length)? } else { 0.0 };
    let length = vm.number((length - f64::from(arguments.len())).max(0.0));
    vm.add_property(bound, names::LENGTH, length, Attributes::CONFIGURABLE);
    let name = vm.get(target, names::NAME)?.cast().unwrap_or(JsString::EMPTY);
    let name = vm.concatenate(JsString::unchecked(names::BOUND_PREFIX.value()), name)?;
    vm.add_property(bound, names::NAME, name, Attributes::CONFIGURABLE);
    Ok(bound.value())
}

/// <https://tc39.es/ecma262/#sec-function.prototype.call>
#[builtin("Function.prototype.call", length = 1, intrinsic = FunctionCall)]
fn call(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, arguments) = (vm.require_callable(args.this())?, args.list_from(vm, 1));
    vm.call_with_list(target, args.at(0), arguments)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.tostring>
#[builtin("Function.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    if !args.this().is_callable() {
        return vm.type_error("Function.prototype.toString requires that 'this' be a Function");
    }
    Ok(vm.function_source(args.this()).value())
}

/// <https://tc39.es/ecma262/#sec-function.prototype-%symbol.hasinstance%>
#[builtin("Function.prototype[@@hasInstance]", length = 1, slot = HasInstance)]
fn has_instance(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.ordinary_has_instance(args.this(), args.at(0)).map(Value::from)
}

/// The `new.target` of a built-in constructor that cannot be called.
pub(crate) fn require_new(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.new_target().is_undefined() {
        return vm.type_error(format_args!("Constructor {} requires 'new'", args.callee().shared().name()));
    }
    Ok(args.new_target())
}
