//! The constructors of typed arrays, and filling one from other values.

use cutaway_layout::*;
use cutaway_macros::{builtin, native};
use cutaway_vm::buffer::{byte_length, element_kind, encode, holds_bigints, is_detached, is_resizable};
use cutaway_vm::{Args, Js, Vm};

use super::array_buffer::detached;
use super::typed;
use crate::array::ArrayLike;
use crate::array::store::Store;
use crate::function::require_new;
use crate::iteration::{self, IteratorRecord};

/// <https://tc39.es/ecma262/#sec-%typedarray%>
#[builtin("%TypedArray%", prototype = TypedArrayPrototype)]
fn abstract_constructor(vm: &mut Vm, _: Args) -> Js<Value> {
    vm.type_error("Abstract class TypedArray not directly constructable")
}

/// <https://tc39.es/ecma262/#sec-typedarray>
#[builtin("Int8Array", length = 3, slot = Int8Array, prototype = Int8ArrayPrototype)]
#[builtin("Uint8Array", length = 3, slot = Uint8Array, prototype = Uint8ArrayPrototype)]
#[builtin("Uint8ClampedArray", length = 3, slot = Uint8ClampedArray, prototype = Uint8ClampedArrayPrototype)]
#[builtin("Int16Array", length = 3, slot = Int16Array, prototype = Int16ArrayPrototype)]
#[builtin("Uint16Array", length = 3, slot = Uint16Array, prototype = Uint16ArrayPrototype)]
#[builtin("Int32Array", length = 3, slot = Int32Array, prototype = Int32ArrayPrototype)]
#[builtin("Uint32Array", length = 3, slot = Uint32Array, prototype = Uint32ArrayPrototype)]
#[builtin("Float16Array", length = 3, slot = Float16Array, prototype = Float16ArrayPrototype)]
#[builtin("Float32Array", length = 3, slot = Float32Array, prototype = Float32ArrayPrototype)]
#[builtin("Float64Array", length = 3, slot = Float64Array, prototype = Float64ArrayPrototype)]
#[builtin("BigInt64Array", length = 3, slot = BigInt64Array, prototype = BigInt64ArrayPrototype)]
#[builtin("BigUint64Array", length = 3, slot = BigUint64Array, prototype = BigUint64ArrayPrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    let (new_target, realm, first) = (require_new(vm, args)?, vm.realm(), args.at(0));
    let is_callee = |&kind: &ElementsKind| realm.intrinsic(typed::constructor_slot(kind)) == args.callee().value();
    let kind = ElementsKind::TYPED.into_iter().find(is_callee).expect("each constructor is in its slot");
    let length = if first.is_object() { None } else { Some(vm.to_index(first, "Invalid typed array length")?) };
    let prototype = vm.prototype_from_constructor(new_target, typed::prototype_slot(kind))?;
    if let Some(length) = length {
        return Ok(typed::allocate(vm, prototype, kind, length)?.value());
    }
    if let Some(buffer) = first.cast() {
        let offset = vm.to_index(args.at(1), "Start offset is too large:")?;
        return Ok(view_on(vm, prototype, kind, buffer, offset, args.at(2))?.value());
    }
    if first.kind() == Kind::TypedArray {
        let (source, length) = typed::validate(vm, first, "Construct")?;
        let view = typed::allocate(vm, prototype, kind, length)?;
        typed::require_same_content(vm, kind, element_kind(source))?;
        vm.span(view).assign(vm.span(source));
        return Ok(view.value());
    }
    let values = list_if_iterable(vm, first, !holds_bigints(kind))?;
    let source = ArrayLike::new(vm, values)?;
    let view = typed::allocate(vm, prototype, kind, source.length)?;
    set_from(vm, view, 0, source)?;
    Ok(view.value())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
pub(super) fn view_on(
    vm: &mut Vm,
    prototype: Value,
    kind: ElementsKind,
    buffer: ArrayBuffer,
    offset: u64,
    length: Value,
) -> Js<View> {
    let size = 1 << kind.size_shift();
    if !offset.is_multiple_of(size) {
        return vm.range_error(format_args!("start offset of {kind:?}Array should be a multiple of {size}"));
    }
    let length = if length.is_undefined() { None } else { Some(vm.to_index(length, "Invalid typed array length")?) };
    if is_detached(buffer) {
        return detached(vm, "Construct");
    }
    match (length, byte_length(buffer)) {
        (Some(length), available) if offset + length * size > available => {
            vm.range_error(format_args!("Invalid typed array length: {length}"))
        }
        (None, available) if !available.is_multiple_of(size) && !is_resizable(buffer) => {
            vm.range_error(format_args!("byte length of {kind:?}Array should be a multiple of {size}"))
        }
        (None, available) if offset > available => {
            vm.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer"))
        }
        _ => Ok(vm.create_view(prototype, kind, buffer, offset, length)),
    }
}

/// An array of what the source yields if it is iterable, or else the source as an object. With `is_read_at_once` an
/// array of numbers stands for itself, since converting them runs nothing that could change it.
fn list_if_iterable(vm: &mut Vm, source: Value, is_read_at_once: bool) -> Js<Value> {
    let list = match iteration::as_plain_array(vm, source).map(|array| array.shape().elements_kind()) {
        Some(kind)
            if is_read_at_once && kind < ElementsKind::Packed && vm.is_intact(Protector::NoPrototypeElements) =>
        {
            return Ok(source);
        }
        Some(_) => iteration::to_list(vm, source)?,
        None => match vm.get_method(source, names::SYMBOL_ITERATOR)? {
            Some(method) => IteratorRecord::from_method(vm, source, method)?.into_list(vm)?,
            None => return Ok(vm.to_object(source)?.value()),
        },
    };
    Ok(vm.array_from_list(list).value())
}

#[native("ListIfIterable")]
fn list_if_iterable_native(vm: &mut Vm, args: Args) -> Js<Value> {
    list_if_iterable(vm, args.at(0), false)
}

/// Sets the elements from `offset` on to the source's.
pub(super) fn set_from(vm: &mut Vm, view: View, offset: u64, source: ArrayLike) -> Js<()> {
    let kind = element_kind(view);
    let numbers = Store::readable(vm, source.object, source.length).filter(|store| store.kind < ElementsKind::Packed);
    if let Some(store) = numbers.filter(|_| !holds_bigints(kind)) {
        let target = vm.span(view).part(offset, source.length);
        for index in vm.until_interrupted(0..target.len() as u32) {
            let number = store.doubles().map_or_else(|| store.values().get(index).as_number(), |all| all.get(index));
            target.set(index.into(), encode(kind, number.unwrap_or(f64::NAN)));
        }
        return Ok(());
    }
    (0..source.length).try_for_each(|index| {
        let value = source.get(vm, index)?;
        vm.set_typed_element(view, offset + index, value)
    })
}

#[native("RequireConstructor")]
fn require_constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.at(0).is_constructor() {
        return Ok(args.at(0));
    }
    let text = vm.describe(args.at(0));
    vm.type_error(format_args!("{text} is not a constructor"))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
#[builtin("%TypedArray%.of")]
fn of(vm: &mut Vm, args: Args) -> Js<Value> {
    let view = typed::construct(vm, args.this(), &[Value::smi(args.len() as i32)])?;
    (0..).zip(args.from(0)).try_for_each(|(index, item)| vm.set_typed_element(view, index, item))?;
    Ok(view.value())
}
