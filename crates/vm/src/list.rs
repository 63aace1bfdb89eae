//! A growing list of values that the collector can see.

use cutaway_layout::{FixedArray, Value, cage};

use crate::{Js, Vm};

/// The `Vec` for values. Keep it on the stack. Its spare slots hold holes.
#[derive(Clone, Copy)]
pub struct List {
    store: FixedArray,
    length: u32,
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl From<FixedArray> for List {
    fn from(store: FixedArray) -> List {
        List { store, length: store.length() }
    }
}

impl List {
    pub const fn new() -> List {
        List { store: FixedArray::EMPTY, length: 0 }
    }

    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: u64) -> Js<List> {
        if capacity > FixedArray::MAX_LENGTH.into() {
            return vm.range_error("Invalid array length");
        }
        vm.reserve(capacity as usize * 4)?;
        Ok(List { store: vm.fixed_array(capacity as u32, Value::HOLE), length: 0 })
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.length
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn get(&self, index: u32) -> Value {
        assert!(index < self.length);
        self.store.get(index)
    }

    #[inline]
    pub fn set(&self, index: u32, value: impl Into<Value>) {
        assert!(index < self.length);
        self.store.set(index, value);
    }

    /// Fails if the list cannot grow, or the script is being ended.
    #[inline(always)]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) -> Js<()> {
        let value = value.into();
        if self.length == self.store.length() {
            self.grow(vm)?;
        }
        self.store.set(self.length, value);
        self.length += 1;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, vm: &mut Vm) -> Js<()> {
        vm.poll()?;
        let capacity = (self.length * 2).clamp(8, FixedArray::MAX_LENGTH).max(self.length + 1);
        let larger = List::with_capacity(vm, capacity.into())?.store;
        larger.copy_from(0, self.store, 0, self.length);
        self.store = larger;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<Value> {
        self.length = self.length.checked_sub(1)?;
        let last = self.store.get(self.length);
        self.store.set(self.length, Value::HOLE);
        Some(last)
    }

    #[inline]
    pub fn truncate(&mut self, length: u32) {
        cage::fill_slots(self.store.offset() + FixedArray::offset_of(length), self.length - length, Value::HOLE);
        self.length = length;
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + use<> {
        let store = self.store;
        (0..self.length).map(move |index| store.get(index))
    }

    /// For the arguments of a call. Nothing may collect garbage while the slice is in use, since that rewrites slots.
    pub(crate) fn as_raw(&self) -> (*const Value, usize) {
        (cage::pointer(self.store.offset() + FixedArray::SIZE), self.length as usize)
    }

    /// The backing array, which may be longer than the list.
    pub fn store(&self) -> FixedArray {
        self.store
    }

    pub fn into_fixed_array(self, vm: &mut Vm) -> FixedArray {
        if self.length == 0 {
            return FixedArray::EMPTY;
        }
        vm.heap.shrink(*self.store, self.length);
        self.store
    }
}
