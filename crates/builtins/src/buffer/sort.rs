//! Sorting typed arrays.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::{decode, encode, holds_floats};
use cutaway_vm::{Args, Js, List, Vm};

use super::methods::copy_of;
use super::typed::receiver;
use crate::array::sort::{comparator, sort_list};

/// Halves the range of the keys until the parts are short enough to sort without polling.
fn sort_in_parts<Key: Ord + Copy + Into<u64>>(vm: &mut Vm, keys: &mut [Key]) -> Js<()> {
    const PART: usize = 1 << 20;
    vm.poll()?;
    if keys.len() <= PART {
        keys.sort_unstable();
        return Ok(());
    }
    let all = vm.until_interrupted(keys.chunks(PART)).flatten();
    let (least, most) = all.fold((keys[0], keys[0]), |(least, most), &key| (least.min(key), most.max(key)));
    if least == most {
        return vm.poll();
    }
    let (middle, mut low_count) = (least.into().midpoint(most.into()), 0);
    for index in vm.until_interrupted(0..keys.len()) {
        keys.swap(index, low_count);
        low_count += usize::from(keys[low_count].into() <= middle);
    }
    let (low, high) = keys.split_at_mut(low_count);
    sort_in_parts(vm, low)?;
    sort_in_parts(vm, high)
}

/// Sorts by value, through unsigned keys of the elements' width that order as they do, with -0 first and NaN last.
fn sort_numerically<Key: Ord + Copy + Into<u64>>(vm: &mut Vm, view: View, truncate: impl Fn(u64) -> Key) -> Js<()> {
    use ElementsKind::*;
    let span = vm.span(view);
    let (kind, sign) = (span.kind(), 1u64 << (size_of::<Key>() * 8 - 1));
    let (is_float, is_signed) = (holds_floats(kind), matches!(kind, Int8 | Int16 | Int32 | BigInt64));
    let flip = |is_negative: bool| match (is_float, is_signed) {
        (true, _) if is_negative => u64::MAX,
        (false, false) => 0,
        _ => sign,
    };
    let canonical = |bits| if is_float && decode(kind, bits).is_nan() { encode(kind, f64::NAN) & !sign } else { bits };
    let mut keys = Vec::<Key>::with_capacity(span.len() as usize);
    keys.extend(vm.until_interrupted(span.iter()).map(canonical).map(|bits| truncate(bits ^ flip(bits & sign != 0))));
    sort_in_parts(vm, &mut keys)?;
    let span = vm.span(view);
    vm.until_interrupted(0..)
        .zip(keys.into_iter().map(Key::into))
        .for_each(|(index, key)| span.set(index, key ^ flip(key & sign == 0)));
    Ok(())
}

fn sort_view(vm: &mut Vm, view: View, length: u64, comparator: Option<Value>) -> Js<Value> {
    if comparator.is_none() {
        vm.reserve(vm.span(view).bytes().len() as usize)?;
        match vm.span(view).kind().size_shift() {
            0 => sort_numerically(vm, view, |bits| bits as u8),
            1 => sort_numerically(vm, view, |bits| bits as u16),
            2 => sort_numerically(vm, view, |bits| bits as u32),
            _ => sort_numerically(vm, view, |bits| bits),
        }?;
        return Ok(view.value());
    }
    let mut list = List::with_capacity(vm, length)?;
    for index in 0..length {
        let value = vm.typed_element(view, index).expect("no JavaScript has run since the length was read");
        list.push(vm, value)?;
        vm.poll()?;
    }
    sort_list(vm, list, comparator)?;
    (0..)
        .zip(list.iter())
        .try_for_each(|(index, value)| vm.poll().and_then(|()| vm.set_typed_element(view, index, value)))?;
    Ok(view.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>
#[builtin("%TypedArrayPrototype%.sort", length = 1)]
fn sort(vm: &mut Vm, args: Args) -> Js<Value> {
    let comparator = comparator(vm, args.at(0))?;
    let (view, length) = receiver(vm, args.this(), "sort")?;
    sort_view(vm, view, length, comparator)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.tosorted>
#[builtin("%TypedArrayPrototype%.toSorted", length = 1)]
fn to_sorted(vm: &mut Vm, args: Args) -> Js<Value> {
    let comparator = comparator(vm, args.at(0))?;
    let (view, length) = receiver(vm, args.this(), "toSorted")?;
    let copy = copy_of(vm, view, length)?;
    sort_view(vm, copy, length, comparator)
}
