//! The methods that combine or compare a set with another set-like object.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{Cursor, copy_into, create, find, insert, receiver, remove};
use crate::iteration::{self, IteratorRecord};

/// The specification's Set Record.
#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: f64,
    has: Value,
    keys: Value,
    /// The object, if it is a set whose two methods are the built-in ones, so that they need not be called.
    plain: Option<Collection>,
}

/// The keys of a set-like object, once its `keys` has been called.
enum OpenKeys {
    Plain(Cursor),
    Other(IteratorRecord),
}

impl OpenKeys {
    #[inline]
    fn for_each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Js<()>) -> Js<()> {
        match self {
            OpenKeys::Plain(mut cursor) => cursor.try_for_each(|entry| vm.poll().and_then(|()| visit(vm, entry.key()))),
            OpenKeys::Other(iterator) => iterator.for_each(vm, visit),
        }
    }
}

impl SetLike {
    /// <https://tc39.es/ecma262/#sec-getsetrecord>
    fn new(vm: &mut Vm, value: Value) -> Js<SetLike> {
        let Some(object) = value.cast() else { return vm.type_error("The argument must be a set-like object") };
        let size = vm.get(object, names::SIZE)?;
        let size = vm.to_number(size)?.trunc();
        if size.is_nan() {
            return vm.type_error("The .size property must not be NaN");
        }
        if size < 0.0 {
            return vm.range_error(format_args!("'{}' is an invalid size", cutaway_vm::number::format(size)));
        }
        let mut method = |name| vm.get(object, name).and_then(|method| vm.require_callable(method));
        let (has, keys) = (method(names::HAS)?, method(names::KEYS)?);
        let is_plain = value.kind() == Kind::Set
            && super::iterator::is_plain(vm, value)
            && has.cast::<Closure>().is_some_and(|has| has.shared().intrinsic() == Intrinsic::SetHas)
            && vm.peek(object, names::SYMBOL_ITERATOR) == Some(keys);
        Ok(SetLike { object, size, has, keys, plain: is_plain.then(|| Collection::unchecked(value)) })
    }

    fn is_smaller_than(self, set: Collection) -> bool {
        self.size < set.table().live().into()
    }

    fn has(self, vm: &mut Vm, key: Value) -> Js<bool> {
        match self.plain {
            Some(set) => vm.poll().map(|()| find(vm, set, key).is_some()),
            None => Ok(vm.call(self.has, self.object.value(), &[key])?.is_truthy()),
        }
    }

    fn keys(self, vm: &mut Vm) -> Js<OpenKeys> {
        self.plain.map_or_else(|| self.iterator(vm).map(OpenKeys::Other), |set| Ok(OpenKeys::Plain(Cursor::new(set))))
    }

    fn iterator(self, vm: &mut Vm) -> Js<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object.value(), self.keys)
    }

    /// Whether asking this about each key of `set` always gives `answer`.
    fn always_answers(self, vm: &mut Vm, set: Collection, answer: bool) -> Js<bool> {
        for entry in Cursor::new(set) {
            if self.has(vm, entry.key())? != answer {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether asking `set` about each key of this always gives `answer`.
    fn is_always_answered(self, vm: &mut Vm, set: Collection, answer: bool) -> Js<bool> {
        let keys = self.iterator(vm)?;
        while let Some(key) = keys.step_value(vm)? {
            if find(vm, set, key).is_some() != answer {
                return iteration::close(vm, keys.iterator).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn operands(vm: &mut Vm, args: Args) -> Js<(Collection, SetLike)> {
    Ok((receiver(vm, args, Kind::Set)?, SetLike::new(vm, args.at(0))?))
}

fn copy_of(vm: &mut Vm, set: Collection) -> Js<Collection> {
    let copy = create(vm, Kind::Set, Value::UNDEFINED)?;
    copy_into(vm, copy, set).map(|()| copy)
}

fn put(vm: &mut Vm, set: Collection, key: Value, is_member: bool) -> Js<()> {
    if is_member {
        return insert(vm, set, key, Value::ZERO);
    }
    remove(vm, set, key);
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
#[builtin("Set.prototype.union", length = 1)]
fn union(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy_of(vm, set)?);
    keys.for_each(vm, |vm, key| put(vm, result, key, true))?;
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
#[builtin("Set.prototype.intersection", length = 1)]
fn intersection(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    let result = create(vm, Kind::Set, Value::UNDEFINED)?;
    if other.is_smaller_than(set) {
        other.keys(vm)?.for_each(vm, |vm, key| find(vm, set, key).map_or(Ok(()), |_| put(vm, result, key, true)))?;
    } else {
        for key in Cursor::new(set).map(|entry| entry.key()) {
            if other.has(vm, key)? {
                put(vm, result, key, true)?;
            }
        }
    }
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
#[builtin("Set.prototype.difference", length = 1)]
fn difference(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    let result = copy_of(vm, set)?;
    if other.is_smaller_than(set) {
        other.keys(vm)?.for_each(vm, |vm, key| put(vm, result, key, false))?;
    } else {
        for key in Cursor::new(result).map(|entry| entry.key()) {
            if other.has(vm, key)? {
                remove(vm, result, key);
            }
        }
    }
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
#[builtin("Set.prototype.symmetricDifference", length = 1)]
fn symmetric_difference(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy_of(vm, set)?);
    keys.for_each(vm, |vm, key| {
        let is_new = find(vm, set, key).is_none();
        put(vm, result, key, is_new)
    })?;
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issubsetof>
#[builtin("Set.prototype.isSubsetOf", length = 1)]
fn is_subset_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    Ok((!other.is_smaller_than(set) && other.always_answers(vm, set, true)?).into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issupersetof>
#[builtin("Set.prototype.isSupersetOf", length = 1)]
fn is_superset_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    Ok((other.size <= set.table().live().into() && other.is_always_answered(vm, set, true)?).into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.isdisjointfrom>
#[builtin("Set.prototype.isDisjointFrom", length = 1)]
fn is_disjoint_from(vm: &mut Vm, args: Args) -> Js<Value> {
    let (set, other) = operands(vm, args)?;
    let ask = if other.is_smaller_than(set) { SetLike::is_always_answered } else { SetLike::always_answers };
    ask(other, vm, set, false).map(Value::from)
}
