//! The accessors of typed arrays, and the methods that take no callback.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::{decode, element_kind, encode, holds_bigints, holds_floats, view_length};
use cutaway_vm::{Args, Js, Vm};

use super::construct::{set_from, view_on};
use super::typed::{self, receiver};
use crate::array::iterator;
use crate::array::like::absolute_index;
use crate::array::search::{Search, element_at};
use crate::array::{ArrayLike, join, mutate};

fn as_array_like(vm: &mut Vm, args: Args, method: &str) -> Js<ArrayLike> {
    receiver(vm, args.this(), method).map(|(view, length)| ArrayLike { object: *view, length })
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.buffer>
#[builtin("get %TypedArrayPrototype%.buffer")]
fn get_buffer(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(typed::require(vm, args.this())?.buffer().value())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.bytelength>
#[builtin("get %TypedArrayPrototype%.byteLength")]
fn get_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    typed::require(vm, args.this()).map(|view| vm.integer(vm.span(view).bytes().len()))
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.byteoffset>
#[builtin("get %TypedArrayPrototype%.byteOffset")]
fn get_byte_offset(vm: &mut Vm, args: Args) -> Js<Value> {
    typed::require(vm, args.this()).map(|view| vm.integer(view_length(view).map_or(0, |_| view.byte_offset())))
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype.length>
#[builtin("get %TypedArrayPrototype%.length", intrinsic = TypedArrayLength)]
fn get_length(vm: &mut Vm, args: Args) -> Js<Value> {
    typed::require(vm, args.this()).map(|view| vm.integer(view_length(view).unwrap_or(0)))
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype-%symbol.tostringtag%>
#[builtin("get %TypedArrayPrototype%[@@toStringTag]")]
fn get_tag(vm: &mut Vm, args: Args) -> Js<Value> {
    let constructor = |view| Closure::unchecked(vm.realm().intrinsic(typed::constructor_slot(element_kind(view))));
    Ok(typed::cast(args.this()).map_or(Value::UNDEFINED, |view| constructor(view).shared().name().value()))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.entries>
#[builtin("%TypedArrayPrototype%.entries", intrinsic = TypedArrayEntries)]
fn entries(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver(vm, args.this(), "entries")?;
    iterator::create(vm, args.this(), Yields::Entries)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.keys>
#[builtin("%TypedArrayPrototype%.keys", intrinsic = TypedArrayKeys)]
fn keys(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver(vm, args.this(), "keys")?;
    iterator::create(vm, args.this(), Yields::Keys)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.values>
#[builtin("%TypedArrayPrototype%.values", intrinsic = TypedArrayValues)]
fn values(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver(vm, args.this(), "values")?;
    iterator::create(vm, args.this(), Yields::Values)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.at>
#[builtin("%TypedArrayPrototype%.at", length = 1)]
fn at(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = as_array_like(vm, args, "at")?;
    element_at(vm, this, args.at(0))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.join>
#[builtin("%TypedArrayPrototype%.join", length = 1)]
fn join(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = as_array_like(vm, args, "join")?;
    join::join_elements(vm, this, args.at(0))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.tolocalestring>
#[builtin("%TypedArrayPrototype%.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = as_array_like(vm, args, "toLocaleString")?;
    join::join_for_locale(vm, this, args)
}

fn search(vm: &mut Vm, args: Args, method: &str, search: Search) -> Js<Value> {
    let ((view, length), wanted) = (receiver(vm, args.this(), method)?, args.at(0));
    let (range, kind) = (search.range(vm, args, length)?, element_kind(view));
    // The buffer may have shrunk meanwhile, and `includes` reads what is gone as `undefined`.
    let present = range.start..range.end.min(vm.span(view).len());
    let found = if wanted.is_undefined() && search == Search::Includes {
        (present.end.max(range.start)..range.end).next()
    } else if let Some(wanted) = wanted.as_number().filter(|_| !holds_bigints(kind)) {
        let (span, finds_nan) = (vm.span(view), wanted.is_nan() && search == Search::Includes);
        let is_wanted = |number: f64| number == wanted || (finds_nan && number.is_nan());
        // Only zero and NaN have more than one encoding.
        let bits = encode(kind, wanted) & (u64::MAX >> (64 - (8 << kind.size_shift())));
        match wanted.is_nan() || (wanted == 0.0 && holds_floats(kind)) {
            true => search.find_in_steps(vm, present, |index| is_wanted(decode(kind, span.get(index)))),
            false if decode(kind, bits) != wanted => None,
            false => search.find_in_steps(vm, present, |index| span.get(index) == bits),
        }
    } else if wanted.is::<BigInt>() && holds_bigints(kind) {
        let bits = vm.to_element_bits(kind, wanted)?;
        let stored = vm.element_from_bits(kind, bits);
        let (fits, span) = (vm.strict_equals(stored, wanted), vm.span(view));
        search.find_in_steps(vm, present, |index| span.get(index) == bits).filter(|_| fits)
    } else {
        None
    };
    Ok(search.result(vm, found))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.includes>
#[builtin("%TypedArrayPrototype%.includes", length = 1)]
fn includes(vm: &mut Vm, args: Args) -> Js<Value> {
    search(vm, args, "includes", Search::Includes)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.indexof>
#[builtin("%TypedArrayPrototype%.indexOf", length = 1)]
fn index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    search(vm, args, "indexOf", Search::IndexOf)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.lastindexof>
#[builtin("%TypedArrayPrototype%.lastIndexOf", length = 1)]
fn last_index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    search(vm, args, "lastIndexOf", Search::LastIndexOf)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
#[builtin("%TypedArrayPrototype%.copyWithin", length = 2)]
fn copy_within(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, length) = receiver(vm, args.this(), "copyWithin")?;
    let (from, to, count) = mutate::copy_within_range(vm, args, length)?;
    if count > 0 {
        receiver(vm, args.this(), "copyWithin")?;
        vm.span(view).part(to, count).move_bytes(vm.span(view).part(from, count));
    }
    Ok(view.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
#[builtin("%TypedArrayPrototype%.fill", length = 1)]
fn fill(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, length) = receiver(vm, args.this(), "fill")?;
    let bits = vm.to_element_bits(element_kind(view), args.at(0))?;
    let start = vm.to_relative_index(args.at(1), length, 0)?;
    let end = vm.to_relative_index(args.at(2), length, length)?;
    receiver(vm, args.this(), "fill")?;
    vm.span(view).part(start, end.saturating_sub(start)).fill(bits);
    Ok(view.value())
}

fn reverse_view(vm: &Vm, view: View) {
    let span = vm.span(view);
    for low in vm.until_interrupted(0..span.len() / 2) {
        let (high, bits) = (span.len() - 1 - low, span.get(low));
        span.set(low, span.get(high));
        span.set(high, bits);
    }
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reverse>
#[builtin("%TypedArrayPrototype%.reverse")]
fn reverse(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, _) = receiver(vm, args.this(), "reverse")?;
    reverse_view(vm, view);
    Ok(view.value())
}

/// A new typed array of the same kind, with as many of the elements as there are, up to `length`.
pub(super) fn copy_of(vm: &mut Vm, view: View, length: u64) -> Js<View> {
    let copy = typed::create(vm, element_kind(view), length)?;
    vm.span(copy).move_bytes(vm.span(view));
    Ok(copy)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.toreversed>
#[builtin("%TypedArrayPrototype%.toReversed")]
fn to_reversed(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, length) = receiver(vm, args.this(), "toReversed")?;
    let copy = copy_of(vm, view, length)?;
    reverse_view(vm, copy);
    Ok(copy.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
#[builtin("%TypedArrayPrototype%.with", length = 2)]
fn with(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, length) = receiver(vm, args.this(), "with")?;
    let relative = vm.to_integer(args.at(0))?;
    let bits = vm.to_element_bits(element_kind(view), args.at(1))?;
    let present = vm.span(view).len();
    let index = absolute_index(relative, if relative < 0.0 { length } else { present });
    let Some(index) = index.filter(|&index| index < present) else {
        return vm.range_error("Invalid typed array index");
    };
    let copy = copy_of(vm, view, length)?;
    if present < length {
        let missing = vm.to_element_bits(element_kind(view), Value::UNDEFINED)?;
        vm.span(copy).part(present, length).fill(missing);
    }
    vm.span(copy).part(index, 1).fill(bits);
    Ok(copy.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
#[builtin("%TypedArrayPrototype%.set", length = 1)]
fn set(vm: &mut Vm, args: Args) -> Js<Value> {
    const OUT_OF_BOUNDS: &str = "offset is out of bounds";
    typed::require(vm, args.this())?;
    let offset = vm.to_integer(args.at(1))?;
    if offset < 0.0 {
        return vm.range_error(OUT_OF_BOUNDS);
    }
    let ((view, length), offset) = (receiver(vm, args.this(), "set")?, offset as u64);
    let typed_source = typed::cast(args.at(0));
    let source = match typed_source {
        Some(source) => ArrayLike { object: *source, length: receiver(vm, args.at(0), "set")?.1 },
        None => ArrayLike::new(vm, args.at(0))?,
    };
    typed_source.map_or(Ok(()), |source| typed::require_same_content(vm, element_kind(view), element_kind(source)))?;
    if offset.saturating_add(source.length) > length {
        return vm.range_error(OUT_OF_BOUNDS);
    }
    match typed_source {
        Some(source) => vm.span(view).part(offset, length).assign(vm.span(source)),
        None => set_from(vm, view, offset, source)?,
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
#[builtin("%TypedArrayPrototype%.slice", length = 2)]
fn slice(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, length) = receiver(vm, args.this(), "slice")?;
    let start = vm.to_relative_index(args.at(0), length, 0)?;
    let count = vm.to_relative_index(args.at(1), length, length)?.saturating_sub(start);
    let copy = typed::species_create(vm, view, count)?;
    if count > 0 {
        receiver(vm, args.this(), "slice")?;
        let (target, source) = (vm.span(copy), vm.span(view).part(start, count));
        // The copy goes forward one element at a time, which shows if a species put the result on the same bytes.
        let step = if copy.buffer().data() == view.buffer().data() { 1 } else { count };
        for index in vm.until_interrupted((0..count).step_by(step as usize)) {
            target.part(index, step).assign(source.part(index, step));
        }
    }
    Ok(copy.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
#[builtin("%TypedArrayPrototype%.subarray", length = 2)]
fn subarray(vm: &mut Vm, args: Args) -> Js<Value> {
    let view = typed::require(vm, args.this())?;
    let (kind, length) = (element_kind(view), vm.span(view).len());
    let start = vm.to_relative_index(args.at(0), length, 0)?;
    let count = vm.to_relative_index(args.at(1), length, length)?.saturating_sub(start);
    let tracks_length = view.fixed_length() == View::TRACKS_LENGTH && args.at(1).is_undefined();
    let count = if tracks_length { Value::UNDEFINED } else { vm.integer(count) };
    let offset = view.byte_offset() + (start << kind.size_shift());
    let part = match typed::custom_species(vm, view)? {
        Some(constructor) => {
            let arguments = [view.buffer().value(), vm.integer(offset), count];
            typed::construct_species(vm, view, constructor, &arguments[..if tracks_length { 2 } else { 3 }])
        }
        None => view_on(vm, vm.realm().intrinsic(typed::prototype_slot(kind)), kind, view.buffer(), offset, count),
    };
    Ok(part?.value())
}
