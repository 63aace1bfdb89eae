//! Where an object's indexed properties are: a fast store of one of six kinds, or a dictionary.
//!
//! An elements dictionary has no use for an identity hash, so that field holds the length that a fast store would need,
//! or [`STAYS_SLOW`].

use cutaway_layout::*;

use super::{Origin, PLAIN};
use crate::table::{self, Keys};
use crate::{Js, Vm};

/// A store this far past the end makes a dictionary.
const MAX_GAP: u32 = 1024;
/// `new Array(n)` and `length = n` stay fast up to here.
pub(super) const MAX_PREALLOCATED: u32 = 1 << 25;
/// A dictionary becomes fast again when it has at least one element for this many slots.
const DENSE_RATIO: u32 = 8;
const STAYS_SLOW: i32 = -1;

#[inline]
fn capacity(object: Object) -> u32 {
    Sequence::unchecked(object.element_store()).length()
}

/// Past this a fast store holds only holes.
#[inline]
fn bound(object: Object) -> u32 {
    object.cast::<Array>().map_or_else(|| capacity(object), Array::length)
}

/// Whether a fast store may grow to reach this index.
#[inline]
fn is_near(object: Object, index: u32) -> bool {
    index < FixedArray::MAX_LENGTH && index.saturating_sub(capacity(object)) < MAX_GAP
}

/// Whether growing to this index wastes too little to be worth counting the holes.
#[inline]
fn is_surely_dense(object: Object, index: u32) -> bool {
    index < capacity(object) + 16 || index < 1 << 16
}

#[inline]
fn set_store(object: Object, store: Value) {
    object.set_field(object.shape().elements_location(), store);
}

/// Writes a value that fits the kind, or a hole, within the capacity.
#[inline(always)]
pub(crate) fn write_fast(store: Value, kind: ElementsKind, index: u32, value: Value) {
    if kind.is_double() {
        DoubleArray::unchecked(store).set(index, value.as_number());
    } else {
        FixedArray::unchecked(store).set(index, value);
    }
}

#[inline]
pub(super) fn fast_attributes(shape: Shape) -> Attributes {
    let mut attributes = Attributes::DEFAULT;
    attributes.set(Attributes::CONFIGURABLE, !shape.has(ShapeFlags::SEALED_ELEMENTS));
    attributes.set(Attributes::WRITABLE, !shape.has(ShapeFlags::FROZEN_ELEMENTS));
    attributes
}

impl Vm {
    /// An element of an object whose elements are fast. `None` for a hole, or past the end.
    #[inline(always)]
    pub fn fast_element(&mut self, object: Object, index: u32) -> Option<Value> {
        if index >= capacity(object) {
            return None;
        }
        if object.shape().elements_kind().is_double() {
            return DoubleArray::unchecked(object.element_store()).get(index).map(|number| self.number(number));
        }
        Some(FixedArray::unchecked(object.element_store()).get(index)).filter(|value| !value.is_hole())
    }

    /// The details and the value or accessor pair.
    #[inline]
    pub(crate) fn own_element(&mut self, object: Object, index: u32) -> Option<(Details, Value)> {
        match object.shape().elements_kind() {
            kind if kind.is_fast() => {
                Some((Details::new(fast_attributes(object.shape()), Storage::Data), self.fast_element(object, index)?))
            }
            ElementsKind::Dictionary => table::find_index(Table::unchecked(object.element_store()), index)
                .map(|entry| (Details::from_smi(entry.extra()).without_field(), entry.value())),
            _ => None,
        }
    }

    #[inline]
    pub fn may_have_elements(&self, object: Object) -> bool {
        match object.shape().elements_kind() {
            ElementsKind::None => false,
            kind if kind.is_fast() => bound(object) > 0,
            _ => true,
        }
    }

    /// The indices of the own elements, rising.
    pub(crate) fn element_indices(&mut self, object: Object) -> Vec<u32> {
        let mut indices = Vec::new();
        match object.shape().elements_kind() {
            kind if kind.is_fast() => {
                indices.extend((0..bound(object)).filter(|&index| self.fast_element(object, index).is_some()));
            }
            ElementsKind::Dictionary => {
                indices.extend(table::entries(Table::unchecked(object.element_store())).map(|entry| entry.index()));
                indices.sort_unstable();
            }
            _ => {}
        }
        indices
    }

    /// A store of holes.
    #[inline(always)]
    pub fn allocate_elements(&mut self, kind: ElementsKind, capacity: u32) -> Js<Value> {
        if capacity > FixedArray::MAX_LENGTH {
            return self.range_error("Invalid array length");
        }
        self.reserve((capacity as usize) << kind.size_shift())?;
        Ok(self.allocate_holes(kind, capacity))
    }

    #[inline(always)]
    pub(crate) fn allocate_holes(&mut self, kind: ElementsKind, capacity: u32) -> Value {
        if !kind.is_double() || capacity == 0 {
            return self.fixed_array(capacity, Value::HOLE).value();
        }
        let store = self.allocate_sequence::<DoubleArray>(capacity);
        cage::fill_slots(store.offset() + DoubleArray::SIZE, capacity * 2, Value::from_word(DoubleArray::HOLE_HALF));
        store.value()
    }

    /// Makes fast elements able to hold what `kind` holds too.
    #[inline(always)]
    pub fn widen_elements(&mut self, object: Object, kind: ElementsKind) {
        let old = object.shape().elements_kind();
        if old.union(kind) != old {
            self.convert_elements(object, old, old.union(kind));
        }
    }

    #[inline(never)]
    fn convert_elements(&mut self, object: Object, old: ElementsKind, new: ElementsKind) {
        let mut store = object.element_store();
        if old.is_double() != new.is_double() {
            store = self.allocate_holes(new, capacity(object));
            if old.is_smi() {
                let (from, to) = (FixedArray::unchecked(object.element_store()), DoubleArray::unchecked(store));
                let present = (0..bound(object)).filter_map(|index| Some((index, from.get(index).as_smi()?)));
                present.for_each(|(index, integer)| to.set(index, Some(integer.into())));
            } else {
                for index in 0..bound(object) {
                    if let Some(value) = self.fast_element(object, index) {
                        write_fast(store, new, index, value);
                    }
                }
            }
        }
        self.change_variant(object, new, object.shape().flags());
        set_store(object, store);
    }

    /// Makes a fast store at least this long, with room to grow.
    #[inline(always)]
    pub fn reserve_elements(&mut self, object: Object, needed: u32) -> Js<()> {
        if needed <= capacity(object) {
            return Ok(());
        }
        let generous = needed.saturating_add(needed / 2 + if needed == 1 { 3 } else { 12 });
        self.resize_store(object, generous.min(FixedArray::MAX_LENGTH).max(needed))
    }

    /// For optimized code, which cannot throw here. False if the index is too far out, or the store too large.
    pub(crate) fn try_grow_elements(&mut self, object: Object, index: u32) -> bool {
        let bytes = (index as usize) << object.shape().elements_kind().size_shift();
        let has_room = self.heap.used_bytes() + bytes * 2 < self.heap.limit();
        has_room
            && is_near(object, index)
            && is_surely_dense(object, index)
            && self.reserve_elements(object, index + 1).is_ok()
    }

    #[inline(never)]
    fn resize_store(&mut self, object: Object, new_capacity: u32) -> Js<()> {
        let kind = object.shape().elements_kind();
        let store = self.allocate_elements(kind, new_capacity)?;
        let (from, to) = (object.element_store().offset() + FixedArray::SIZE, store.offset() + FixedArray::SIZE);
        // The new store is young, so the copy needs no barrier.
        cage::copy_bytes(from, to, bound(object).min(new_capacity) << kind.size_shift());
        set_store(object, store);
        Ok(())
    }

    /// Appends to an array whose elements are fast and unguarded.
    #[inline]
    pub fn push_element(&mut self, array: Array, value: Value) -> Js<()> {
        self.put_fast_element(*array, array.length(), value)
    }

    #[inline(always)]
    fn put_fast_element(&mut self, object: Object, index: u32, value: Value) -> Js<()> {
        let kind = if index > bound(object) { ElementsKind::of(value).holey() } else { ElementsKind::of(value) };
        self.record(|recorder, _| recorder.storing_element(object, kind, value));
        self.widen_elements(object, kind);
        self.reserve_elements(object, index + 1)?;
        write_fast(object.element_store(), object.shape().elements_kind(), index, value);
        if let Some(array) = object.cast::<Array>().filter(|array| index >= array.length()) {
            array.set_length_value(Value::smi(index as i32 + 1));
        }
        Ok(())
    }

    /// Adds or replaces an element, and lengthens an array to cover it. It checks no attributes.
    #[inline]
    pub(crate) fn put_element(&mut self, object: Object, index: u32, details: Details, content: Value) -> Js<()> {
        let shape = object.shape();
        if let Some(info) = shape.prototype_info() {
            self.pass_on_elements(info);
        }
        if shape.elements_kind() == ElementsKind::None {
            self.add_own(object, names::ELEMENTS, PLAIN, FixedArray::EMPTY.value(), Origin::Literal);
        }
        if object.shape().elements_kind().is_fast() {
            let stays_fast = is_near(object, index) && (is_surely_dense(object, index) || self.is_dense(object, index));
            if stays_fast && details == Details::new(fast_attributes(shape), Storage::Data) {
                return self.put_fast_element(object, index, content);
            }
            // No dictionary holds as many elements as a full store.
            if bound(object) == FixedArray::MAX_LENGTH && index >= FixedArray::MAX_LENGTH {
                return self.range_error("Invalid array length");
            }
            self.to_dictionary_elements(object)?;
        }
        self.put_dictionary_element(object, index, details, content)
    }

    /// Asked only when the store must grow, so the count is paid for by the copy.
    #[cold]
    fn is_dense(&mut self, object: Object, length: u32) -> bool {
        let count = (0..bound(object)).filter(|&index| self.fast_element(object, index).is_some()).count();
        count as u32 >= length / (DENSE_RATIO * 4)
    }

    fn add_element_entry(&mut self, table: Table, index: u32, details: Details, content: Value) -> Table {
        let needed = Value::try_smi(u64::from(index) + 1).and_then(Value::as_smi).filter(|_| details == PLAIN);
        if table.identity_hash() != STAYS_SLOW {
            table.set_identity_hash(needed.map_or(STAYS_SLOW, |needed| needed.max(table.identity_hash())));
        }
        let (key, extra) = (Value::from_word(index << 1), details.with_field_index(index >> 31).smi());
        self.table_add(table, Keys::Indices, key, content, extra)
    }

    fn put_dictionary_element(&mut self, object: Object, index: u32, details: Details, content: Value) -> Js<()> {
        let table = Table::unchecked(object.element_store());
        if let Some(entry) = table::find_index(table, index) {
            entry.set_value(content);
            entry.set_extra(details.with_field_index(index >> 31).smi());
            table.set_identity_hash(if details == PLAIN { table.identity_hash() } else { STAYS_SLOW });
            return Ok(());
        }
        if table::is_full(table) {
            return self.range_error("Too many properties");
        }
        let table = self.add_element_entry(table, index, details, content);
        set_store(object, table.value());
        if let Some(array) = object.cast::<Array>().filter(|array| index >= array.length()) {
            array.set_length_value(self.number(index + 1));
        }
        let length = object.cast::<Array>().map_or(table.identity_hash() as u32, Array::length);
        let is_dense = length / DENSE_RATIO <= table.live() as u32 && length <= FixedArray::MAX_LENGTH;
        if table.identity_hash() != STAYS_SLOW && is_dense {
            return self.to_fast_elements(object, length);
        }
        Ok(())
    }

    fn to_dictionary_elements(&mut self, object: Object) -> Js<()> {
        let details = Details::new(fast_attributes(object.shape()), Storage::Data);
        let mut table = self.create_table(0);
        for index in 0..bound(object) {
            if let Some(value) = self.fast_element(object, index) {
                table = self.add_element_entry(table, index, details, value);
                self.poll()?;
            }
        }
        self.change_variant(object, ElementsKind::Dictionary, object.shape().flags());
        set_store(object, table.value());
        Ok(())
    }

    fn to_fast_elements(&mut self, object: Object, length: u32) -> Js<()> {
        let table = Table::unchecked(object.element_store());
        let least = if object.is::<Array>() { ElementsKind::HoleySmi } else { ElementsKind::Holey };
        let kind = table::entries(table).fold(least, |kind, entry| kind.union(ElementsKind::of(entry.value())));
        let store = self.allocate_elements(kind, length)?;
        table::entries(table).for_each(|entry| write_fast(store, kind, entry.index(), entry.value()));
        self.change_variant(object, kind, object.shape().flags());
        set_store(object, store);
        Ok(())
    }

    /// Removes an element that is there.
    pub(crate) fn remove_element(&mut self, object: Object, index: u32) {
        if object.shape().elements_kind().is_fast() {
            self.widen_elements(object, ElementsKind::HoleySmi);
            return write_fast(object.element_store(), object.shape().elements_kind(), index, Value::HOLE);
        }
        let table = Table::unchecked(object.element_store());
        if let Some(entry) = table::find_index(table, index) {
            entry.remove();
        }
        set_store(object, self.table_compacted(table, Keys::Indices).value());
    }

    /// Takes attributes away from every element.
    pub(crate) fn restrict_elements(&mut self, object: Object, forbidden: Attributes) {
        if object.shape().elements_kind() == ElementsKind::Dictionary {
            let table = Table::unchecked(object.element_store());
            table.set_identity_hash(STAYS_SLOW);
            for entry in table::entries(table) {
                entry.set_extra(Value::from_word(entry.extra().word() & !(u32::from(forbidden.bits()) << 1)));
            }
        }
        let mut flags = ShapeFlags::SEALED_ELEMENTS;
        flags.set(ShapeFlags::FROZEN_ELEMENTS, forbidden.contains(Attributes::WRITABLE));
        self.add_variant_flags(object, flags);
    }

    /// Sets a writable length. False if an element that cannot be deleted kept the array longer.
    pub fn set_array_length(&mut self, array: Array, length: u32) -> Js<bool> {
        let (object, old) = (*array, array.length());
        let is_sealed = object.shape().has(ShapeFlags::SEALED_ELEMENTS);
        if object.shape().elements_kind().is_fast() && (is_sealed || length > MAX_PREALLOCATED.max(capacity(object))) {
            self.to_dictionary_elements(object)?;
        }
        let kind = object.shape().elements_kind();
        if kind == ElementsKind::Dictionary {
            return Ok(self.set_dictionary_length(array, length));
        }
        if length > old {
            self.widen_elements(object, ElementsKind::HoleySmi);
            if length > capacity(object) {
                self.resize_store(object, length.max((old + old / 2).min(MAX_PREALLOCATED)))?;
            }
        } else if length * 4 + 64 < capacity(object) {
            self.resize_store(object, length + length / 2)?;
            (length..capacity(object)).for_each(|index| write_fast(array.elements(), kind, index, Value::HOLE));
        } else {
            (length..old).for_each(|index| write_fast(array.elements(), kind, index, Value::HOLE));
        }
        array.set_length_value(Value::smi(length as i32));
        Ok(true)
    }

    fn set_dictionary_length(&mut self, array: Array, wanted: u32) -> bool {
        let table = Table::unchecked(array.elements());
        let mut doomed: Vec<u32> = match array.length().saturating_sub(wanted) <= table.live() as u32 {
            true => (wanted..array.length()).collect(),
            false => table::entries(table).map(|entry| entry.index()).filter(|&index| index >= wanted).collect(),
        };
        doomed.sort_unstable();
        let mut length = wanted;
        for entry in doomed.into_iter().rev().filter_map(|index| table::find_index(table, index)) {
            if !Details::from_smi(entry.extra()).has(Attributes::CONFIGURABLE) {
                length = entry.index() + 1;
                break;
            }
            entry.remove();
        }
        array.set_length_value(self.number(length));
        length == wanted
    }
}
