//! What every method of typed arrays needs: checking one, and making another.

use std::fmt::Display;

use cutaway_layout::*;
use cutaway_macros::{native, runtime};
use cutaway_vm::buffer::{element_kind, holds_bigints, view_length};
use cutaway_vm::{Args, Js, Vm};

use super::array_buffer::detached;

#[inline]
fn slot_after(first: RealmSlot, kind: ElementsKind) -> RealmSlot {
    RealmSlot::ALL[first as usize + kind as usize - ElementsKind::Int8 as usize]
}

#[inline]
pub(super) fn constructor_slot(kind: ElementsKind) -> RealmSlot {
    slot_after(RealmSlot::Int8Array, kind)
}

#[inline]
pub(super) fn prototype_slot(kind: ElementsKind) -> RealmSlot {
    slot_after(RealmSlot::Int8ArrayPrototype, kind)
}

#[inline]
pub(super) fn cast(value: Value) -> Option<View> {
    (value.kind() == Kind::TypedArray).then(|| View::unchecked(value))
}

#[inline(always)]
pub(super) fn require(vm: &mut Vm, value: Value) -> Js<View> {
    cast(value).map_or_else(|| vm.type_error("this is not a typed array."), Ok)
}

/// ValidateTypedArray: the array and its length.
#[inline(always)]
pub(crate) fn validate(vm: &mut Vm, value: Value, method: impl Display) -> Js<(View, u64)> {
    let view = require(vm, value)?;
    view_length(view).map_or_else(|| detached(vm, method), |length| Ok((view, length)))
}

/// [`validate`] for a method of the prototype.
#[inline(always)]
pub(super) fn receiver(vm: &mut Vm, this: Value, method: impl Display) -> Js<(View, u64)> {
    validate(vm, this, std::fmt::from_fn(move |out| write!(out, "%TypedArray%.prototype.{method}")))
}

#[runtime(ValidateTypedArray)]
fn validated_length(vm: &mut Vm, args: Args) -> Js<Value> {
    let method = vm.to_string(args.at(1))?;
    receiver(vm, args.at(0), method).map(|(_, length)| vm.integer(length))
}

pub(super) fn require_same_content(vm: &mut Vm, a: ElementsKind, b: ElementsKind) -> Js<()> {
    if holds_bigints(a) != holds_bigints(b) {
        return vm.type_error("Cannot mix BigInt and other types, use explicit conversions");
    }
    Ok(())
}

/// A typed array of zeros on a buffer of its own.
pub(super) fn allocate(vm: &mut Vm, prototype: Value, kind: ElementsKind, length: u64) -> Js<View> {
    let buffer = vm.create_array_buffer(length << kind.size_shift())?;
    Ok(vm.create_view(prototype, kind, buffer, 0, Some(length)))
}

/// [`allocate`], with the current realm's prototype.
pub(super) fn create(vm: &mut Vm, kind: ElementsKind, length: u64) -> Js<View> {
    allocate(vm, vm.realm().intrinsic(prototype_slot(kind)), kind, length)
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
pub(super) fn construct(vm: &mut Vm, constructor: Value, arguments: &[Value]) -> Js<View> {
    let made = vm.construct(constructor, arguments, constructor)?;
    let (view, length) = validate(vm, made.value(), "Construct")?;
    if matches!(arguments, [wanted] if wanted.as_number() > Some(length as f64)) {
        return vm.type_error("Derived TypedArray constructor created an array which was too small");
    }
    Ok(view)
}

/// The species constructor, unless it is the current realm's own for the exemplar's kind.
#[inline]
pub(super) fn custom_species(vm: &mut Vm, exemplar: View) -> Js<Option<Value>> {
    let (realm, shape, kind) = (vm.realm(), exemplar.shape(), element_kind(exemplar));
    let has_no_names = shape.property_count() == 0 && !shape.has(ShapeFlags::DICTIONARY);
    if has_no_names
        && shape.prototype() == realm.intrinsic(prototype_slot(kind))
        && vm.is_intact(Protector::TypedArraySpecies)
    {
        return Ok(None);
    }
    let default = realm.intrinsic(constructor_slot(kind));
    Ok(Some(vm.species_constructor(*exemplar, default)?).filter(|&constructor| constructor != default))
}

pub(super) fn construct_species(vm: &mut Vm, exemplar: View, constructor: Value, arguments: &[Value]) -> Js<View> {
    let made = construct(vm, constructor, arguments)?;
    require_same_content(vm, element_kind(exemplar), element_kind(made))?;
    Ok(made)
}

/// <https://tc39.es/ecma262/#typedarray-species-create>
pub(super) fn species_create(vm: &mut Vm, exemplar: View, length: u64) -> Js<View> {
    let Some(constructor) = custom_species(vm, exemplar)? else { return create(vm, element_kind(exemplar), length) };
    let length = vm.integer(length);
    construct_species(vm, exemplar, constructor, &[length])
}

#[native("TypedArraySpeciesCreate")]
fn species_create_native(vm: &mut Vm, args: Args) -> Js<Value> {
    let (exemplar, length) = (require(vm, args.at(0))?, vm.to_length(args.at(1))?);
    Ok(species_create(vm, exemplar, length)?.value())
}

#[native("TypedArrayCreate")]
fn construct_native(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(construct(vm, args.at(0), &[args.at(1)])?.value())
}
