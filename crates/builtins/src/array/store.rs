//! Direct access to fast elements, for the cases where no program could tell it from the specification's steps.

use cutaway_layout::*;
use cutaway_vm::{Js, Vm, narrowest_kind};

/// Removing from the front of a shorter array moves the rest, which keeps the capacity.
const MIN_TRIMMED_LENGTH: u32 = 64;

/// Fast elements whose holes stand for missing properties. It is good until JavaScript runs.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    slots: Value,
    pub kind: ElementsKind,
}

/// Whether no prototype of the object answers for an index.
#[inline(always)]
fn inherits_no_elements(vm: &Vm, object: Object) -> bool {
    (vm.is_intact(Protector::NoPrototypeElements) && !object.shape().has(ShapeFlags::INHERITS_ELEMENTS))
        || chain_has_no_elements(vm, object)
}

#[cold]
fn chain_has_no_elements(vm: &Vm, object: Object) -> bool {
    let is_exotic = |prototype: Object| {
        let is_string = prototype.cast::<Wrapper>().is_some_and(|text| text.primitive() == Value::EMPTY_STRING);
        prototype.shape().has(ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::EXOTIC_NAMES) && !is_string
    };
    let mut chain = prototype_chain(object.direct_prototype());
    chain.all(|prototype| !is_exotic(prototype) && !vm.may_have_elements(prototype))
}

/// The object, if it is an array of this length whose elements may be changed, added and removed directly.
#[inline(always)]
pub(crate) fn writable(vm: &Vm, object: Object, length: u64) -> Option<Array> {
    let (array, shape) = (object.cast::<Array>()?, object.shape());
    let is_plain = shape.elements_kind().is_fast() && !shape.has(ShapeFlags::GUARDED_ELEMENTS);
    (is_plain && u64::from(array.length()) == length && inherits_no_elements(vm, object)).then_some(array)
}

impl Store {
    /// For an object whose elements are fast.
    #[inline(always)]
    pub fn of(object: Object) -> Store {
        Store { slots: object.element_store(), kind: object.shape().elements_kind() }
    }

    /// The store of an object whose first `length` elements may be read directly.
    #[inline(always)]
    pub fn readable(vm: &Vm, object: Object, length: u64) -> Option<Store> {
        let kind = object.shape().elements_kind();
        if !kind.is_fast() {
            return None;
        }
        if object.shape().has(ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::EXOTIC_NAMES) {
            object.cast::<Arguments>()?.refresh();
        }
        let store = Store::of(object);
        let bound = object.cast::<Array>().map_or_else(|| store.capacity(), Array::length);
        (length <= bound.into() && (!kind.is_holey() || inherits_no_elements(vm, object))).then_some(store)
    }

    /// [`Store::readable`], with a packed kind, if none of those elements is missing.
    #[inline]
    pub fn packed(vm: &Vm, object: Object, length: u64) -> Option<Store> {
        let store = Store::readable(vm, object, length)?;
        let has_hole = || match store.doubles() {
            Some(doubles) => (0..length as u32).any(|index| doubles.get(index).is_none()),
            None => store.values().has_hole_before(length as u32),
        };
        (!store.kind.is_holey() || !has_hole()).then(|| Store { kind: store.kind.packed(), ..store })
    }

    /// A new store of holes. Fill it unless the kind is holey.
    #[inline(always)]
    pub fn allocate(vm: &mut Vm, kind: ElementsKind, length: u64) -> Js<Store> {
        Ok(Store { slots: vm.allocate_elements(kind, length.try_into().unwrap_or(u32::MAX))?, kind })
    }

    /// The array that owns a new store.
    #[inline(always)]
    pub fn into_array(self, vm: &mut Vm) -> Array {
        vm.array_with_store(self.kind, self.slots, self.capacity())
    }

    #[inline]
    fn capacity(self) -> u32 {
        Sequence::unchecked(self.slots).length()
    }

    #[inline]
    pub fn doubles(self) -> Option<DoubleArray> {
        self.kind.is_double().then(|| DoubleArray::unchecked(self.slots))
    }

    /// An element that is stored unboxed, if there is one.
    #[inline]
    pub fn double_at(self, index: u32) -> Option<f64> {
        self.doubles().filter(|_| index < self.capacity())?.get(index)
    }

    /// For a kind that is not double.
    #[inline]
    pub fn values(self) -> FixedArray {
        FixedArray::unchecked(self.slots)
    }

    /// An element or the hole.
    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: u32) -> Value {
        match self.doubles() {
            Some(doubles) => doubles.get(index).map_or(Value::HOLE, |number| vm.number(number)),
            None => self.values().get(index),
        }
    }

    /// `value` fits the kind, or is the hole.
    #[inline(always)]
    pub fn set(self, index: u32, value: Value) {
        match self.doubles() {
            Some(doubles) => doubles.set(index, value.as_number()),
            None => self.values().set(index, value),
        }
    }

    #[inline(always)]
    pub fn fill(self, start: u32, end: u32, value: Value) {
        match self.doubles() {
            Some(doubles) => {
                let number = value.as_number();
                (start..end).for_each(|index| doubles.set(index, number));
            }
            None if value.is_static() => {
                cage::fill_slots(self.slots.offset() + FixedArray::offset_of(start), end.saturating_sub(start), value);
            }
            None => (start..end).for_each(|index| self.values().set(index, value)),
        }
    }

    /// This kind holds what the source's does. The two may be one store.
    #[inline(always)]
    pub fn copy_from(self, vm: &mut Vm, to: u32, source: Store, from: u32, count: u32) {
        if self.kind.is_double() != source.kind.is_double() {
            // Only a new store differs in kind, and after an interrupt it is dropped.
            for index in 0..count {
                if vm.is_interrupted() {
                    return;
                }
                self.set(to + index, source.get(vm, from + index));
            }
        } else if self.kind.is_double() || self.kind.is_smi() {
            let shift = self.kind.size_shift();
            let place = |store: Store, index: u32| store.slots.offset() + FixedArray::SIZE + (index << shift);
            cage::copy_bytes(place(source, from), place(self, to), count << shift);
        } else {
            self.values().copy_from(to, source.values(), from, count);
        }
    }

    /// A new array of the elements from `start` on.
    #[inline]
    pub fn slice(self, vm: &mut Vm, start: u32, count: u32) -> Js<Array> {
        let copy = Store::allocate(vm, self.kind, count.into())?;
        copy.copy_from(vm, 0, self, start, count);
        Ok(copy.into_array(vm))
    }

    pub fn reverse(self, length: u32) {
        for (low, high) in (0..length / 2).zip((0..length).rev()) {
            if let Some(doubles) = self.doubles() {
                let number = doubles.get(low);
                doubles.set(low, doubles.get(high));
                doubles.set(high, number);
            } else {
                let value = self.values().get(low);
                self.values().set(low, self.values().get(high));
                self.values().set(high, value);
            }
        }
    }
}

/// Adds items at the end of a [`writable`] array.
#[inline(always)]
pub(super) fn append(vm: &mut Vm, array: Array, items: impl ExactSizeIterator<Item = Value> + Clone) -> Js<()> {
    let (length, new_length) = (array.length(), array.length() + items.len() as u32);
    vm.widen_elements(*array, narrowest_kind(array.shape().elements_kind(), items.clone()));
    vm.reserve_elements(*array, new_length)?;
    let store = Store::of(*array);
    (length..).zip(items).for_each(|(index, item)| store.set(index, item));
    array.set_length_value(Value::smi(new_length as i32));
    Ok(())
}

/// Replaces `removed` elements of a [`writable`] array, from `start` on, with `items`.
#[inline(always)]
pub(super) fn replace(
    vm: &mut Vm,
    array: Array,
    start: u32,
    removed: u32,
    items: impl ExactSizeIterator<Item = Value> + Clone,
) -> Js<()> {
    let (length, added) = (array.length(), items.len() as u32);
    let (new_length, rest) = (length - removed + added, length - start - removed);
    if added > 0 {
        vm.widen_elements(*array, narrowest_kind(array.shape().elements_kind(), items.clone()));
        vm.reserve_elements(*array, new_length)?;
    }
    let store = Store::of(*array);
    if added < removed && rest >= MIN_TRIMMED_LENGTH && start < rest {
        store.copy_from(vm, removed - added, store, 0, start);
        array.set_elements(vm.heap.drop_front(Sequence::unchecked(store.slots), removed - added));
    } else if added != removed {
        store.copy_from(vm, start + added, store, start + removed, rest);
        store.fill(new_length.min(length), length, Value::HOLE);
    }
    let store = Store::of(*array);
    (start..).zip(items).for_each(|(index, item)| store.set(index, item));
    array.set_length_value(Value::smi(new_length as i32));
    Ok(())
}
