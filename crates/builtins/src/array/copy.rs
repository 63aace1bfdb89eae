//! The methods that make a new array from the elements of others.

use cutaway_layout::*;
use cutaway_macros::{builtin, runtime};
use cutaway_vm::{Args, Js, List, Vm};

use super::like::{ArrayLike, absolute_index, check_length, define, set_length};
use super::store::{self, Store};
use super::{mutate, species};

/// The `count` elements from `start` on, in an object that a species constructor makes.
#[inline]
pub(super) fn part(vm: &mut Vm, this: ArrayLike, constructor: Option<Value>, start: u64, count: u64) -> Js<Value> {
    if let Some(store) = Store::readable(vm, this.object, start + count).filter(|_| constructor.is_none()) {
        return Ok(store.slice(vm, start as u32, count as u32)?.value());
    }
    if let Some(all) = vm.plain_arguments(this.object.value()).filter(|all| start + count <= all.length().into()) {
        let items = (start as u32..(start + count) as u32).map(|index| all.get(index));
        return Ok(vm.array_of_kind(ElementsKind::Packed, items).value());
    }
    let result = species::create(vm, constructor, count)?;
    this.copy_to(vm, start, result, 0, count)?;
    set_length(vm, result, count)?;
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
#[builtin("Array.prototype.slice", length = 2)]
fn slice(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "slice")?;
    let start = vm.to_relative_index(args.at(0), this.length, 0)?;
    let end = vm.to_relative_index(args.at(1), this.length, this.length)?;
    let constructor = species::constructor(vm, this.object)?;
    part(vm, this, constructor, start, end.saturating_sub(start))
}

/// The kind and the length of a concatenation, if every item is a primitive or an array that can be copied directly.
fn measure(vm: &Vm, mut items: impl Iterator<Item = Value>) -> Option<(ElementsKind, u64)> {
    let measured = items.try_fold((ElementsKind::PackedSmi, 0), |(kind, length), item| {
        if !species::is_pristine(vm, item) {
            return is_never_spread(vm, item).then(|| (kind.union(ElementsKind::of(item)), length + 1));
        }
        let (array, count) = (Array::unchecked(item), Array::unchecked(item).length().into());
        let store = Store::readable(vm, *array, count)?;
        Some((if count == 0 { kind } else { kind.union(store.kind) }, length + count))
    });
    measured.filter(|&(_, length)| length <= FixedArray::MAX_LENGTH.into())
}

/// Whether this is a primitive, or an ordinary object that surely lacks `Symbol.isConcatSpreadable`.
fn is_never_spread(vm: &Vm, item: Value) -> bool {
    let root = vm.realm().object(RealmSlot::ObjectPrototype);
    let chain = prototype_chain(item.cast::<Object>());
    let may_answer = |object: Object| object.shape().has(ShapeFlags::HAS_SYMBOLS | ShapeFlags::EXOTIC_NAMES);
    !item.is::<Array>() && !chain.take_while(|&object| object != root).any(may_answer)
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn is_spreadable(vm: &mut Vm, item: Value) -> Js<bool> {
    let Some(object) = item.cast::<Object>() else { return Ok(false) };
    match vm.get(object, names::SYMBOL_IS_CONCAT_SPREADABLE)? {
        Value::UNDEFINED => vm.is_array(item),
        answer => Ok(answer.is_truthy()),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
#[builtin("Array.prototype.concat", length = 1)]
fn concat(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = vm.to_object(args.this())?;
    let (items, mut next) = (std::iter::once(this.value()).chain(args.from(0)), 0);
    if species::is_pristine(vm, this.value())
        && let Some((kind, length)) = measure(vm, items.clone())
    {
        let result = Store::allocate(vm, kind, length)?;
        for item in items {
            let array = item.cast::<Array>();
            match array {
                Some(array) => result.copy_from(vm, next as u32, Store::of(*array), 0, array.length()),
                None => result.set(next as u32, item),
            }
            next += u64::from(array.map_or(1, Array::length));
        }
        return Ok(result.into_array(vm).value());
    }
    let constructor = species::constructor(vm, this)?;
    let result = species::create(vm, constructor, 0)?;
    for item in items {
        let source = if is_spreadable(vm, item)? { Some(ArrayLike::new(vm, item)?) } else { None };
        let end = check_length(vm, next + source.map_or(1, |source| source.length))?;
        match source {
            Some(source) => source.copy_to(vm, 0, result, next, source.length)?,
            None => define(vm, result, next, item)?,
        }
        next = end;
    }
    set_length(vm, result, next)?;
    Ok(result.value())
}

/// A packed array of what `element` gives for each index.
#[inline]
fn tabulate(vm: &mut Vm, length: u64, mut element: impl FnMut(&mut Vm, u64) -> Js<Value>) -> Js<Value> {
    let mut list = List::with_capacity(vm, length)?;
    for index in 0..length {
        let value = element(vm, index)?;
        list.push(vm, value)?;
    }
    Ok(vm.array_from_list(list).value())
}

/// A packed array of the elements, with `undefined` for holes.
pub(super) fn packed(vm: &mut Vm, source: ArrayLike) -> Js<Value> {
    match copy_if_packed(vm, source)? {
        Some(copy) => Ok(copy.value()),
        None => tabulate(vm, source.length, |vm, index| source.get(vm, index)),
    }
}

/// A new array of the elements, if they can be read directly and none is missing.
fn copy_if_packed(vm: &mut Vm, source: ArrayLike) -> Js<Option<Array>> {
    Store::packed(vm, source.object, source.length).map(|store| store.slice(vm, 0, source.length as u32)).transpose()
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
#[builtin("Array.prototype.toReversed")]
fn to_reversed(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "toReversed")?;
    if let Some(copy) = copy_if_packed(vm, this)? {
        Store::of(*copy).reverse(copy.length());
        return Ok(copy.value());
    }
    tabulate(vm, this.length, |vm, index| this.get(vm, this.length - 1 - index))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
#[builtin("Array.prototype.toSpliced", length = 2)]
fn to_spliced(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "toSpliced")?;
    let (start, removed, length) = mutate::splice_range(vm, args, this.length)?;
    if let Some(copy) = copy_if_packed(vm, this)? {
        return store::replace(vm, copy, start as u32, removed as u32, args.from(2)).map(|()| copy.value());
    }
    let added = args.from(2).len() as u64;
    tabulate(vm, length, |vm, index| match index.checked_sub(start) {
        None => this.get(vm, index),
        Some(offset) if offset < added => Ok(args.at(2 + offset as usize)),
        Some(_) => this.get(vm, index - added + removed),
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
#[builtin("Array.prototype.with", length = 2)]
fn with(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "with")?;
    let relative = vm.to_integer(args.at(0))?;
    let Some(replaced) = absolute_index(relative, this.length) else {
        return vm.range_error(format_args!("Invalid index : {}", cutaway_vm::number::format(relative)));
    };
    if let Some(copy) = copy_if_packed(vm, this)? {
        return store::replace(vm, copy, replaced as u32, 1, [args.at(1)].into_iter()).map(|()| copy.value());
    }
    tabulate(vm, this.length, |vm, index| if index == replaced { Ok(args.at(1)) } else { this.get(vm, index) })
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>
fn flatten_into(vm: &mut Vm, target: Object, mut next: u64, source: ArrayLike, depth: f64) -> Js<u64> {
    vm.check_stack()?;
    let is_leaf =
        |store: &Store| store.kind == ElementsKind::PackedSmi || (store.kind == ElementsKind::Packed && depth <= 0.0);
    if let Some(store) =
        Store::packed(vm, source.object, source.length).filter(|store| source.object.is::<Array>() && is_leaf(store))
        && let Some(array) = store::writable(vm, target, next)
    {
        store::append(vm, array, store.values().iter().take(source.length as usize))?;
        return Ok(next + source.length);
    }
    for index in 0..source.length {
        if let Some(element) = source.get_if_present(vm, index)? {
            next = append_flattened(vm, target, next, element, depth)?;
        }
    }
    Ok(next)
}

/// Defines `element` at `next`, or its own elements if it is an array and there is depth left. Gives the next index.
fn append_flattened(vm: &mut Vm, target: Object, next: u64, element: Value, depth: f64) -> Js<u64> {
    if depth > 0.0 && vm.is_array(element)? {
        let source = ArrayLike::new(vm, element)?;
        return flatten_into(vm, target, next, source, depth - 1.0);
    }
    let end = check_length(vm, next + 1)?;
    define(vm, target, next, element)?;
    Ok(end)
}

#[runtime(AppendFlattened)]
fn append_flattened_once(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, next) = (vm.to_object(args.at(0))?, vm.to_length(args.at(1))?);
    append_flattened(vm, target, next, args.at(2), 1.0).map(|next| vm.integer(next))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
#[builtin("Array.prototype.flat")]
fn flat(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "flat")?;
    let depth = if args.at(0).is_undefined() { 1.0 } else { vm.to_integer(args.at(0))? };
    let constructor = species::constructor(vm, this.object)?;
    let result = species::create(vm, constructor, 0)?;
    flatten_into(vm, result, 0, this, depth)?;
    Ok(result.value())
}
