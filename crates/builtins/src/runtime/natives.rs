//! The natives that show or change how a value is stored.

use cutaway_layout::*;
use cutaway_macros::native;
use cutaway_vm::{Args, Js, Vm};

fn object_argument(vm: &mut Vm, args: Args, index: usize) -> Js<Object> {
    args.at(index).cast().map_or_else(|| vm.type_error("This native takes an object"), Ok)
}

#[native("IsSmi")]
fn is_smi(_: &mut Vm, args: Args) -> Js<Value> {
    Ok(args.at(0).is_smi().into())
}

#[native("HaveSameMap")]
fn have_same_map(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok((object_argument(vm, args, 0)?.shape() == object_argument(vm, args, 1)?.shape()).into())
}

#[native("HasFastProperties")]
fn has_fast_properties(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok((!object_argument(vm, args, 0)?.shape().has(ShapeFlags::DICTIONARY)).into())
}

#[native("ToFastProperties")]
fn to_fast_properties(vm: &mut Vm, args: Args) -> Js<Value> {
    args.at(0).cast().inspect(|&object| vm.to_fast_properties(object));
    Ok(args.at(0))
}

/// An object that has never had an element answers as V8's does, whose empty store is holey.
fn has_elements(vm: &mut Vm, args: Args, test: fn(ElementsKind) -> bool) -> Js<Value> {
    let kind = object_argument(vm, args, 0)?.shape().elements_kind();
    Ok(test(if kind == ElementsKind::None { ElementsKind::Holey } else { kind }).into())
}

#[native("HasSmiElements")]
fn has_smi_elements(vm: &mut Vm, args: Args) -> Js<Value> {
    has_elements(vm, args, ElementsKind::is_smi)
}

#[native("HasDoubleElements")]
fn has_double_elements(vm: &mut Vm, args: Args) -> Js<Value> {
    has_elements(vm, args, ElementsKind::is_double)
}

#[native("HasObjectElements")]
fn has_object_elements(vm: &mut Vm, args: Args) -> Js<Value> {
    has_elements(vm, args, |kind| matches!(kind, ElementsKind::Packed | ElementsKind::Holey))
}

#[native("HasHoleyElements")]
fn has_holey_elements(vm: &mut Vm, args: Args) -> Js<Value> {
    has_elements(vm, args, |kind| kind.is_fast() && kind.is_holey())
}

#[native("HasDictionaryElements")]
fn has_dictionary_elements(vm: &mut Vm, args: Args) -> Js<Value> {
    has_elements(vm, args, |kind| kind == ElementsKind::Dictionary)
}

#[native("FlattenString")]
fn flatten_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(string) = args.at(0).cast() else { return vm.type_error("This native takes a string") };
    vm.flatten(string);
    Ok(args.at(0))
}

#[native("CollectGarbage")]
fn collect_garbage(vm: &mut Vm, _: Args) -> Js<Value> {
    vm.collect_all_garbage();
    Ok(Value::UNDEFINED)
}
