//! `sort` and `toSorted`.

use cutaway_bytecode::{Decoded, Instruction, Reg};
use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, List, Vm};

use super::like::ArrayLike;
use super::store::{self, Store};
use super::timsort;

/// The comparison function, if one is given.
pub(crate) fn comparator(vm: &mut Vm, argument: Value) -> Js<Option<Value>> {
    match argument {
        Value::UNDEFINED => Ok(None),
        _ if argument.is_callable() => Ok(Some(argument)),
        _ => vm.type_error("The comparison function must be either a function or undefined"),
    }
}

/// A number that orders small integers as their decimal texts are ordered: by sign, by the digits padded to ten, and
/// then by how many there are.
#[inline]
fn text_order(smi: Value) -> u64 {
    const POWERS: [u64; 10] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];
    let integer = smi.untagged();
    let exponent = integer.unsigned_abs().checked_ilog10().unwrap_or(0);
    let padded = u64::from(integer.unsigned_abs()) * POWERS[9 - exponent as usize];
    u64::from(integer >= 0) << 63 | padded << 4 | u64::from(exponent)
}

/// 1 for a compiled function that only returns `a - b`, and -1 for `b - a`. On numbers such a function need not be called.
fn subtraction_order(comparator: Value) -> Option<i8> {
    use Instruction::*;
    let shared = comparator.cast::<Closure>().filter(|closure| closure.kind() == Kind::Function)?.shared();
    let code = shared.bytecode()?.code();
    let opening: Vec<_> = Decoded::all(code.bytes()).map(|decoded| decoded.instruction).take(3).collect();
    let [Ldar { source }, Sub { left, .. }, Return] = opening[..] else { return None };
    let [a, b] = [0, 1].map(Reg::parameter);
    ([left, source] == [a, b]).then_some(1).or(([left, source] == [b, a]).then_some(-1))
}

/// Sorts values other than `undefined` by a comparison function, or as strings.
pub(crate) fn sort_list(vm: &mut Vm, list: List, comparator: Option<Value>) -> Js<()> {
    let (items, count) = (list.store(), list.len());
    let scratch = List::with_capacity(vm, timsort::scratch_length(count).into())?.store();
    let direction = comparator.and_then(subtraction_order).filter(|_| list.iter().all(Value::is_number));
    match comparator {
        Some(_) if let Some(direction) = direction => timsort::sort(items, count, scratch, |a, b| {
            let [a, b] = [a, b].map(|number| number.as_number().unwrap_or(f64::NAN));
            vm.poll().map(|()| (a - b) * f64::from(direction) < 0.0)
        }),
        Some(comparator) => timsort::sort(items, count, scratch, |a, b| {
            let order = vm.call(comparator, Value::UNDEFINED, &[a, b])?;
            // The next comparison waits for this answer, and the way through a double is long.
            if let Some(order) = order.as_smi() { Ok(order < 0) } else { Ok(vm.to_number(order)? < 0.0) }
        }),
        None if list.iter().all(Value::is_smi) => {
            timsort::sort(items, count, scratch, |a, b| vm.poll().map(|()| text_order(a) < text_order(b)))
        }
        None => timsort::sort(items, count, scratch, |a, b| {
            vm.poll()?;
            let (a, b) = (vm.to_string(a)?, vm.to_string(b)?);
            Ok(vm.compare_strings(a, b).is_lt())
        }),
    }
}

/// <https://tc39.es/ecma262/#sec-sortindexedproperties>
fn sorted_elements(vm: &mut Vm, this: ArrayLike, comparator: Option<Value>, skips_holes: bool) -> Js<List> {
    let is_dense = !skips_holes || Store::readable(vm, this.object, this.length).is_some();
    let (mut list, mut undefined_count) = (List::with_capacity(vm, if is_dense { this.length } else { 0 })?, 0u64);
    for index in 0..this.length {
        match if skips_holes { this.get_if_present(vm, index)? } else { Some(this.get(vm, index)?) } {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(value) => list.push(vm, value)?,
            None => {}
        }
    }
    sort_list(vm, list, comparator)?;
    (0..undefined_count).try_for_each(|_| list.push(vm, Value::UNDEFINED))?;
    Ok(list)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
#[builtin("Array.prototype.sort", length = 1)]
fn sort(vm: &mut Vm, args: Args) -> Js<Value> {
    let comparator = comparator(vm, args.at(0))?;
    let this = ArrayLike::receiver(vm, args.this(), "sort")?;
    if this.length < 2 {
        return Ok(this.object.value());
    }
    let sorted = sorted_elements(vm, this, comparator, true)?;
    match store::writable(vm, this.object, this.length) {
        Some(array) => store::replace(vm, array, 0, sorted.len(), sorted.iter())?,
        None => (0..).zip(sorted.iter()).try_for_each(|(index, value)| this.put(vm, index, Some(value)))?,
    }
    (sorted.len().into()..this.length).try_for_each(|index| this.put(vm, index, None))?;
    Ok(this.object.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
#[builtin("Array.prototype.toSorted", length = 1)]
fn to_sorted(vm: &mut Vm, args: Args) -> Js<Value> {
    let comparator = comparator(vm, args.at(0))?;
    let this = ArrayLike::receiver(vm, args.this(), "toSorted")?;
    let sorted = sorted_elements(vm, this, comparator, false)?;
    Ok(vm.array_from_list(sorted).value())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_integers_order_as_their_texts() {
        let integers = [0, 1, 2, 9, 10, 11, 100, 101, 20, -1, -10, -2, 999_999_999, Value::MAX_SMI, Value::MIN_SMI];
        for (a, b) in integers.iter().flat_map(|&a| integers.map(|b| (a, b))) {
            assert_eq!(text_order(Value::smi(a)).cmp(&text_order(Value::smi(b))), a.to_string().cmp(&b.to_string()));
        }
    }
}
