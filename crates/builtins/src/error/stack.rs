//! The `stack` property, as in V8: the calls are noted when an error is made, and formatted when first asked for.
//!
//! The private `CAPTURED_STACK` holds a `FixedArray` of frames until then, and afterwards the property's value.
//! See <https://v8.dev/docs/stack-trace-api>.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Construction, Js, List, Property, StackFrame, Vm};

use super::call_site;

/// Whether `Error.prepareStackTrace` is running, in which case the stacks that it reads get the default form.
#[derive(Default)]
struct IsPreparing(bool);

pub(super) fn create_accessor(vm: &mut Vm) {
    let getter = vm.create_native(JsString::EMPTY, 0, get_stack, Construction::None);
    let setter = vm.create_native(JsString::EMPTY, 1, set_stack, Construction::None);
    vm.realm().set_intrinsic(RealmSlot::ErrorStackAccessor, vm.create_accessor_pair(getter.value(), setter.value()));
}

/// The nearest object in the receiver's chain that has a stack, and that stack.
fn find_stack(vm: &mut Vm, receiver: Value) -> Option<(Object, Value)> {
    let mut chain = prototype_chain(receiver.cast::<Object>());
    chain.find_map(|holder| Some((holder, vm.get_private(holder, names::CAPTURED_STACK)?)))
}

pub(super) fn get_stack(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some((holder, stack)) = find_stack(vm, args.this()) else { return Ok(Value::UNDEFINED) };
    let Some(frames) = stack.cast::<FixedArray>() else { return Ok(stack) };
    let formatted = match custom_formatter(vm) {
        Some(formatter) => format_with(vm, formatter, holder, frames)?,
        None => format(vm, holder, frames)?.value(),
    };
    vm.set_private(holder, names::CAPTURED_STACK, formatted);
    Ok(formatted)
}

pub(super) fn set_stack(vm: &mut Vm, args: Args) -> Js<Value> {
    find_stack(vm, args.this()).inspect(|&(holder, _)| vm.set_private(holder, names::CAPTURED_STACK, args.at(0)));
    Ok(Value::UNDEFINED)
}

fn custom_formatter(vm: &mut Vm) -> Option<Value> {
    let formatter = vm.peek(vm.realm().object(RealmSlot::ErrorConstructor), names::PREPARE_STACK_TRACE)?;
    (formatter.is_callable() && !vm.extension::<IsPreparing>().0).then_some(formatter)
}

fn format_with(vm: &mut Vm, formatter: Value, error: Object, frames: FixedArray) -> Js<Value> {
    let mut sites = List::new();
    for index in 0..StackFrame::all_in(frames).len() {
        let site = call_site::create(vm, frames, index);
        sites.push(vm, site)?;
    }
    let (sites, constructor) = (vm.array_from_list(sites), vm.realm().intrinsic(RealmSlot::ErrorConstructor));
    vm.extension::<IsPreparing>().0 = true;
    let result = vm.call(formatter, constructor, &[error.value(), sites.value()]);
    vm.extension::<IsPreparing>().0 = false;
    result
}

fn format(vm: &mut Vm, error: Object, frames: FixedArray) -> Js<JsString> {
    let summary = super::summary(vm, error);
    let mut text = vm.completion(summary)?.unwrap_or_else(|_| vm.string("<error>"));
    for frame in StackFrame::all_in(frames) {
        let line = format!("\n    at {}", call_site::describe(vm, frame));
        vm.check_string_length(line.len() as u64)?;
        let line = vm.string(&line);
        text = vm.concatenate(text, line)?;
        vm.poll()?;
    }
    Ok(text)
}

/// <https://v8.dev/docs/stack-trace-api#stack-trace-collection-for-custom-exceptions>
#[builtin("Error.captureStackTrace", length = 2)]
fn capture_stack_trace(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(object) = args.at(0).cast::<Object>().filter(|object| !object.is::<Proxy>()) else {
        let text = vm.describe(args.at(0));
        return vm.type_error(format_args!("Invalid argument {text}"));
    };
    let pair = AccessorPair::unchecked(vm.realm().intrinsic(RealmSlot::ErrorStackAccessor));
    let (getter, setter) = (pair.getter(), pair.setter());
    let accessor = Property::Accessor { getter, setter, attributes: Attributes::CONFIGURABLE };
    vm.define_or_throw(object, names::STACK, &accessor.into())?;
    vm.record_stack(object, if args.at(1).is::<Closure>() { args.at(1) } else { args.callee().value() });
    Ok(Value::UNDEFINED)
}
