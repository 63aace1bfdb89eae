//! The methods that look for an element.

use std::ops::Range;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::like::{ArrayLike, absolute_index};
use super::store::Store;

/// Which of the three searches is made. Only `includes` finds NaN, and takes a hole for `undefined`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    Includes,
    IndexOf,
    LastIndexOf,
}

impl Search {
    /// The indices that the second argument leaves to search.
    #[inline]
    pub fn range(self, vm: &mut Vm, args: Args, length: u64) -> Js<Range<u64>> {
        let Some(from) = args.get(1).filter(|_| length > 0) else { return Ok(0..length) };
        if self != Search::LastIndexOf {
            return Ok(vm.to_relative_index(from, length, 0)?..length);
        }
        let relative = vm.to_integer(from)?;
        let last = if relative < 0.0 { length as f64 + relative } else { relative };
        Ok(0..((last + 1.0) as u64).min(length))
    }

    #[inline]
    fn find(self, mut range: Range<u64>, mut matches: impl FnMut(u64) -> bool) -> Option<u64> {
        let matches = |&index: &u64| matches(index);
        if self == Search::LastIndexOf { range.rfind(matches) } else { range.find(matches) }
    }

    /// Finds nothing after an interrupt.
    #[inline]
    pub fn find_in_steps(self, vm: &Vm, range: Range<u64>, mut matches: impl FnMut(u64) -> bool) -> Option<u64> {
        vm.steps(range, self == Search::LastIndexOf).find_map(|step| self.find(step, &mut matches))
    }

    #[inline]
    pub fn result(self, vm: &mut Vm, found: Option<u64>) -> Value {
        match self {
            Search::Includes => found.is_some().into(),
            _ => found.map_or(Value::smi(-1), |index| vm.integer(index)),
        }
    }

    /// [`Search::find`] for a test that can be vectorized. The range is within the items, or empty.
    #[inline(always)]
    fn find_among<T: Copy>(self, items: &[T], range: Range<u64>, test: impl Fn(T) -> bool) -> Option<u64> {
        let items = items.get(range.start as usize..range.end as usize)?;
        let found = match self {
            Search::LastIndexOf => items.iter().rposition(|&item| test(item)),
            _ => bytes::position(items, test),
        };
        found.map(|offset| range.start + offset as u64)
    }

    #[inline]
    fn in_store(self, vm: &mut Vm, store: Store, range: Range<u64>, wanted: Value) -> Option<u64> {
        let finds_holes = self == Search::Includes && wanted.is_undefined();
        let finds_nan = self == Search::Includes && wanted.as_number().is_some_and(f64::is_nan);
        let is_wanted = |number: f64, wanted: f64| number == wanted || (finds_nan && number.is_nan());
        let at = |index: u64| store.values().get(index as u32);
        match (store.doubles(), wanted.as_number()) {
            // A hole is a NaN, so it equals nothing. An empty store is not one of doubles.
            (Some(doubles), Some(wanted)) if !finds_nan && !range.is_empty() => {
                doubles.with_tail(|all| self.find_among(all, range, |number| number == wanted))
            }
            (Some(doubles), Some(wanted)) => {
                self.find(range, |index| doubles.get(index as u32).is_some_and(|number| is_wanted(number, wanted)))
            }
            (Some(doubles), None) if finds_holes => self.find(range, |index| doubles.get(index as u32).is_none()),
            (Some(_), None) => None,
            (None, Some(wanted)) if store.kind.is_smi() => {
                let wanted = Value::smi_from_f64(wanted + 0.0)?;
                store.values().with_tail(|all| self.find_among(all, range, |value| value == wanted))
            }
            (None, Some(wanted)) => {
                self.find(range, |index| at(index).as_number().is_some_and(|number| is_wanted(number, wanted)))
            }
            _ if finds_holes => self.find(range, |index| at(index).is_hole() || at(index).is_undefined()),
            // One comparison of strings or BigInts can be long.
            _ if let Some(wanted) = wanted.cast::<JsString>() => self.find(range, |index| {
                let candidate = at(index).cast::<JsString>().filter(|string| string.count() == wanted.count());
                candidate.is_some_and(|string| vm.is_interrupted() || vm.strings_equal(string, wanted))
            }),
            _ if wanted.is::<BigInt>() => {
                self.find(range, |index| vm.is_interrupted() || vm.strict_equals(at(index), wanted))
            }
            _ => store.values().with_tail(|all| self.find_among(all, range, |value| value == wanted)),
        }
    }

    #[inline(always)]
    fn in_array(self, vm: &mut Vm, args: Args, method: &str) -> Js<Value> {
        let (this, wanted) = (ArrayLike::receiver(vm, args.this(), method)?, args.at(0));
        let mut range = self.range(vm, args, this.length)?;
        if let Some(store) = Store::readable(vm, this.object, range.end) {
            let found = self.in_store(vm, store, range, wanted);
            vm.poll()?;
            return Ok(self.result(vm, found));
        }
        while let Some(index) = if self == Search::LastIndexOf { range.next_back() } else { range.next() } {
            let matches = match self {
                Search::Includes => this.get(vm, index).map(|element| vm.same_value_zero(element, wanted))?,
                _ => this.get_if_present(vm, index)?.is_some_and(|element| vm.strict_equals(element, wanted)),
            };
            if matches {
                return Ok(self.result(vm, Some(index)));
            }
        }
        Ok(self.result(vm, None))
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
#[builtin("Array.prototype.includes", length = 1, intrinsic = ArrayIncludes)]
fn includes(vm: &mut Vm, args: Args) -> Js<Value> {
    Search::Includes.in_array(vm, args, "includes")
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
#[builtin("Array.prototype.indexOf", length = 1, intrinsic = ArrayIndexOf)]
fn index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    Search::IndexOf.in_array(vm, args, "indexOf")
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
#[builtin("Array.prototype.lastIndexOf", length = 1)]
fn last_index_of(vm: &mut Vm, args: Args) -> Js<Value> {
    Search::LastIndexOf.in_array(vm, args, "lastIndexOf")
}

pub(crate) fn element_at(vm: &mut Vm, this: ArrayLike, relative: Value) -> Js<Value> {
    absolute_index(vm.to_integer(relative)?, this.length).map_or(Ok(Value::UNDEFINED), |index| this.get(vm, index))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.at>
#[builtin("Array.prototype.at", length = 1, intrinsic = ArrayAt)]
fn at(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "at")?;
    element_at(vm, this, args.at(0))
}
