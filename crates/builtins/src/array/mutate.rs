//! The methods that change an array in place, other than `sort`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::like::{ArrayLike, check_length, set_length};
use super::store::{self, Store};
use super::{copy, species};

/// Replaces `removed` elements from `start` on with `items`, and gives the new length.
#[inline(always)]
fn replace(
    vm: &mut Vm,
    this: ArrayLike,
    start: u64,
    removed: u64,
    items: impl ExactSizeIterator<Item = Value> + Clone,
) -> Js<Value> {
    let added = items.len() as u64;
    let new_length = check_length(vm, this.length - removed + added)?;
    let fast = store::writable(vm, this.object, this.length).filter(|_| new_length <= FixedArray::MAX_LENGTH.into());
    if let Some(array) = fast {
        match start == this.length {
            true => store::append(vm, array, items)?,
            false => store::replace(vm, array, start as u32, removed as u32, items)?,
        }
        return Ok(array.length_value());
    }
    replace_observably(vm, this, start, removed, items)
}

#[inline(never)]
fn replace_observably(
    vm: &mut Vm,
    this: ArrayLike,
    start: u64,
    removed: u64,
    items: impl ExactSizeIterator<Item = Value>,
) -> Js<Value> {
    let added = items.len() as u64;
    let new_length = this.length - removed + added;
    if added != removed {
        this.move_elements(vm, start + removed, start + added, this.length - start - removed, added > removed)?;
    }
    (new_length..this.length).rev().try_for_each(|index| this.put(vm, index, None))?;
    (start..).zip(items).try_for_each(|(index, item)| this.put(vm, index, Some(item)))?;
    set_length(vm, this.object, new_length)?;
    Ok(vm.integer(new_length))
}

#[inline(always)]
fn remove(vm: &mut Vm, this: ArrayLike, index: u64) -> Js<Value> {
    let value = if this.length == 0 { Value::UNDEFINED } else { this.get(vm, index)? };
    replace(vm, this, index, this.length.min(1), std::iter::empty())?;
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
#[builtin("Array.prototype.push", length = 1, intrinsic = ArrayPush)]
fn push(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "push")?;
    replace(vm, this, this.length, 0, args.from(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
#[builtin("Array.prototype.pop", intrinsic = ArrayPop)]
fn pop(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "pop")?;
    remove(vm, this, this.length.saturating_sub(1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
#[builtin("Array.prototype.shift")]
fn shift(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "shift")?;
    remove(vm, this, 0)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
#[builtin("Array.prototype.unshift", length = 1)]
fn unshift(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "unshift")?;
    replace(vm, this, 0, 0, args.from(0))
}

/// Where the arguments of `splice` start to remove elements, how many, and the length that results.
#[inline(always)]
pub(super) fn splice_range(vm: &mut Vm, args: Args, length: u64) -> Js<(u64, u64, u64)> {
    let start = vm.to_relative_index(args.at(0), length, 0)?;
    let removed = match args.len() {
        0 => 0,
        1 => length - start,
        _ => vm.to_length(args.at(1))?.min(length - start),
    };
    Ok((start, removed, check_length(vm, length - removed + args.from(2).len() as u64)?))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
#[builtin("Array.prototype.splice", length = 2)]
fn splice(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "splice")?;
    let (start, removed, _) = splice_range(vm, args, this.length)?;
    let constructor = species::constructor(vm, this.object)?;
    let result = copy::part(vm, this, constructor, start, removed)?;
    replace(vm, this, start, removed, args.from(2))?;
    Ok(result)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
#[builtin("Array.prototype.reverse")]
fn reverse(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "reverse")?;
    if let Some(array) = store::writable(vm, this.object, this.length) {
        Store::of(*array).reverse(array.length());
        return Ok(array.value());
    }
    for (low, high) in (0..this.length / 2).zip((0..this.length).rev()) {
        let (lower, upper) = (this.get_if_present(vm, low)?, this.get_if_present(vm, high)?);
        if lower.or(upper).is_some() {
            this.put(vm, low, upper)?;
            this.put(vm, high, lower)?;
        }
    }
    Ok(this.object.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
#[builtin("Array.prototype.fill", length = 1)]
fn fill(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, [value, start, end]) = (ArrayLike::receiver(vm, args.this(), "fill")?, args.take());
    let start = vm.to_relative_index(start, this.length, 0)?;
    let end = vm.to_relative_index(end, this.length, this.length)?;
    if let Some(array) = store::writable(vm, this.object, this.length).filter(|_| start < end) {
        vm.widen_elements(*array, ElementsKind::of(value));
        let store = Store::of(*array);
        store.fill(start as u32, end as u32, value);
        // `new Array(n).fill(x)` leaves no hole to check for.
        if end - start == this.length && species::is_pristine(vm, array.value()) {
            array.set_shape(vm.realm().array_shape(store.kind.packed()));
        }
    } else {
        (start..end).try_for_each(|index| this.put(vm, index, Some(value)))?;
    }
    Ok(this.object.value())
}

/// Where the arguments of `copyWithin` copy from, where to, and how many elements.
pub(crate) fn copy_within_range(vm: &mut Vm, args: Args, length: u64) -> Js<(u64, u64, u64)> {
    let to = vm.to_relative_index(args.at(0), length, 0)?;
    let from = vm.to_relative_index(args.at(1), length, 0)?;
    let end = vm.to_relative_index(args.at(2), length, length)?;
    Ok((from, to, end.saturating_sub(from).min(length - to)))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
#[builtin("Array.prototype.copyWithin", length = 2)]
fn copy_within(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "copyWithin")?;
    let (from, to, count) = copy_within_range(vm, args, this.length)?;
    match store::writable(vm, this.object, this.length).map(|array| Store::of(*array)) {
        Some(store) => store.copy_from(vm, to as u32, store, from as u32, count as u32),
        None => this.move_elements(vm, from, to, count, from < to && to < from + count)?,
    }
    Ok(this.object.value())
}
