//! `Error` and its kinds.

pub(crate) mod call_site;
mod stack;

use cutaway_layout::RealmSlot::*;
use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use crate::install::global_namespace;
use crate::iteration;

const DEFAULT_STACK_TRACE_LIMIT: i32 = 10;

const KINDS: [(&str, RealmSlot); 9] = [
    ("Error", ErrorPrototype),
    ("EvalError", EvalErrorPrototype),
    ("RangeError", RangeErrorPrototype),
    ("ReferenceError", ReferenceErrorPrototype),
    ("SyntaxError", SyntaxErrorPrototype),
    ("TypeError", TypeErrorPrototype),
    ("URIError", UriErrorPrototype),
    ("AggregateError", AggregateErrorPrototype),
    ("SuppressedError", SuppressedErrorPrototype),
];

/// The natives of a new realm that no macro declares.
pub(crate) const NATIVES: [cutaway_vm::NativeFn; 3] = [stack::get_stack, stack::set_stack, call_site::call_method];

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    stack::create_accessor(vm);
    Ok(())
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let realm = vm.realm();
    let base = realm.object(ErrorConstructor);
    vm.add_property(base, names::STACK_TRACE_LIMIT, Value::smi(DEFAULT_STACK_TRACE_LIMIT), Attributes::DEFAULT);
    for (name, slot) in KINDS {
        let (prototype, text) = (realm.object(slot), vm.name(name));
        vm.add_property(prototype, names::NAME, text, Attributes::HIDDEN);
        vm.add_property(prototype, names::MESSAGE, Value::EMPTY_STRING, Attributes::HIDDEN);
        if slot != ErrorPrototype {
            let constructor = global_namespace(vm, name);
            vm.ordinary_set_prototype_of(constructor, base.value());
        }
    }
    Ok(())
}

/// The steps that all the constructors share.
fn construct(vm: &mut Vm, args: Args, default: RealmSlot, message: Value, options: Value) -> Js<Object> {
    let new_target = args.new_target();
    let prototype = vm.prototype_from_constructor(new_target, default)?;
    // The stack starts where `new` was written, so it leaves out the constructors of subclasses.
    let error = vm.create_error(prototype, if new_target.is::<Closure>() { new_target } else { args.callee().value() });
    if !message.is_undefined() {
        let message = vm.to_string(message)?;
        vm.add_property(error, names::MESSAGE, message, Attributes::HIDDEN);
    }
    if let Some(options) = options.cast::<Object>()
        && vm.has_property(options, names::CAUSE)?
    {
        let cause = vm.get(options, names::CAUSE)?;
        vm.add_property(error, names::CAUSE, cause, Attributes::HIDDEN);
    }
    Ok(error)
}

fn construct_native(vm: &mut Vm, args: Args, default: RealmSlot) -> Js<Value> {
    construct(vm, args, default, args.at(0), args.at(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-error-message>
#[builtin("Error", length = 1, prototype = ErrorPrototype, slot = ErrorConstructor)]
fn error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, ErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-evalerror>
#[builtin("EvalError", length = 1, prototype = EvalErrorPrototype)]
fn eval_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, EvalErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-rangeerror>
#[builtin("RangeError", length = 1, prototype = RangeErrorPrototype)]
fn range_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, RangeErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-referenceerror>
#[builtin("ReferenceError", length = 1, prototype = ReferenceErrorPrototype)]
fn reference_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, ReferenceErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-syntaxerror>
#[builtin("SyntaxError", length = 1, prototype = SyntaxErrorPrototype)]
fn syntax_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, SyntaxErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-typeerror>
#[builtin("TypeError", length = 1, prototype = TypeErrorPrototype)]
fn type_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, TypeErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-native-error-types-used-in-this-standard-urierror>
#[builtin("URIError", length = 1, prototype = UriErrorPrototype)]
fn uri_error(vm: &mut Vm, args: Args) -> Js<Value> {
    construct_native(vm, args, UriErrorPrototype)
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
#[builtin("AggregateError", length = 2, prototype = AggregateErrorPrototype)]
fn aggregate_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let error = construct(vm, args, AggregateErrorPrototype, args.at(1), args.at(2))?;
    let errors = iteration::to_list(vm, args.at(0))?;
    let errors = vm.array_from_list(errors);
    vm.add_property(error, names::ERRORS, errors, Attributes::HIDDEN);
    Ok(error.value())
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-suppressederror>
#[builtin("SuppressedError", length = 3, prototype = SuppressedErrorPrototype)]
fn suppressed_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let error = construct(vm, args, SuppressedErrorPrototype, args.at(2), Value::UNDEFINED)?;
    vm.add_property(error, names::ERROR, args.at(0), Attributes::HIDDEN);
    vm.add_property(error, names::SUPPRESSED, args.at(1), Attributes::HIDDEN);
    Ok(error.value())
}

/// <https://tc39.es/ecma262/#sec-error.iserror>
#[builtin("Error.isError", length = 1)]
fn is_error(_: &mut Vm, args: Args) -> Js<Value> {
    Ok((args.at(0).kind() == Kind::Error).into())
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
#[builtin("Error.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    match args.this().cast() {
        Some(error) => summary(vm, error).map(Value::from),
        None => vm.incompatible_receiver("Error.prototype.toString", args.this()),
    }
}

/// `name: message`.
fn summary(vm: &mut Vm, error: Object) -> Js<JsString> {
    let mut text_of = |name, default: Value| {
        let value = vm.get(error, name)?;
        vm.to_string(if value.is_undefined() { default } else { value })
    };
    let mut name = text_of(names::NAME, names::ERROR_CLASS.value())?;
    let message = text_of(names::MESSAGE, Value::EMPTY_STRING)?;
    if name.length() > 0 && message.length() > 0 {
        let separator = vm.string(": ");
        name = vm.concatenate(name, separator)?;
    }
    vm.concatenate(name, message)
}
