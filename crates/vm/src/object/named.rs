//! Where an object's named properties are: fields, a dictionary, or the global object's cells. Nothing here checks
//! attributes or runs JavaScript.

use cutaway_layout::*;

use super::{Mode, PLAIN};
use crate::Vm;
use crate::shape::{VARIANT_FLAGS, fits, last_descriptor, widened};
use crate::table::{self, Entry, Keys, known_identity_hash};

/// With this many fields outside it, an object that gets a computed name becomes a dictionary.
const MAX_COMPUTED_FIELDS: u32 = 16;

/// An own named property. It is good until the object changes.
#[derive(Clone, Copy)]
pub(crate) struct Own {
    pub details: Details,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// An index into the shape's descriptors.
    Descriptor(u32),
    Entry(Entry),
    Cell(Entry),
}

/// How a program spelled a new property's name. Many computed names mean that the object is a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Literal,
    Computed,
}

impl Origin {
    fn max_out_of_line_fields(self) -> u32 {
        if self == Origin::Literal { Shape::MAX_PROPERTIES } else { MAX_COMPUTED_FIELDS }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn find_own(&mut self, object: Object, name: Name) -> Option<Own> {
        let shape = object.shape();
        if !shape.has(ShapeFlags::DICTIONARY) {
            let index = self.find_descriptor(shape, name)?;
            return Some(Own { details: shape.descriptor(index).details, place: Place::Descriptor(index) });
        }
        let entry = table::find_word(Table::unchecked(object.store()), name)?;
        let place = if shape.kind() == Kind::Global { self.global_place(name, entry) } else { Place::Entry(entry) };
        Some(Own { details: Details::from_smi(entry.extra()), place })
    }

    /// The value, or the accessor pair.
    #[inline(always)]
    pub(crate) fn read_own(&mut self, object: Object, own: Own) -> Value {
        match (own.details.storage(), own.place) {
            (Storage::Data | Storage::Accessor, Place::Descriptor(_)) => self.read_field(object, own.details),
            (Storage::Data | Storage::Accessor, Place::Entry(entry)) => entry.value(),
            (Storage::Data | Storage::Accessor, Place::Cell(entry)) => Cell::unchecked(entry.value()).content(),
            (Storage::ArrayLength, _) => Array::unchecked(object.value()).length_value(),
            (Storage::FunctionLength, _) => Value::smi(Closure::unchecked(object.value()).shared().length()),
            (Storage::FunctionName, _) => Closure::unchecked(object.value()).shared().name().value(),
            (Storage::FunctionPrototype, _) => self.function_prototype(PrototypedClosure::unchecked(object.value())),
        }
    }

    /// The value in a field that the object's shape describes with `details`. A double's box stays with its owner.
    #[inline(always)]
    pub fn read_field(&mut self, object: Object, details: Details) -> Value {
        let word = object.field(object.shape().location_of(details.field_index()));
        match details.representation() {
            Representation::Double => self.number(HeapNumber::unchecked(word).number()),
            _ => word,
        }
    }

    /// Replaces the value of a data property other than an array's length.
    #[inline]
    pub(crate) fn write_own(&mut self, object: Object, own: Own, name: Name, value: Value) {
        match own.place {
            _ if own.details.storage() == Storage::FunctionPrototype => {
                self.before_prototype_change(object, Some(name));
                self.set_function_prototype(PrototypedClosure::unchecked(object.value()), value);
            }
            Place::Descriptor(index) => self.write_field(object, index, value),
            Place::Entry(entry) => {
                self.before_prototype_change(object, Some(name));
                entry.set_value(value);
            }
            Place::Cell(entry) => self.store_cell(Cell::unchecked(entry.value()), value),
        }
    }

    #[inline]
    fn write_field(&mut self, object: Object, index: u32, value: Value) {
        let (shape, known) = (object.shape(), object.shape().descriptor(index));
        if known.details.is_constant() || !fits(known, value) || shape.has(ShapeFlags::DEPRECATED) {
            return self.write_field_widening(object, known.name, value);
        }
        let location = shape.location_of(known.details.field_index());
        match (known.details.representation(), value.as_number()) {
            (Representation::Double, Some(number)) => HeapNumber::unchecked(object.field(location)).set_number(number),
            _ => object.set_field(location, value),
        }
    }

    #[cold]
    fn write_field_widening(&mut self, object: Object, name: Name, value: Value) {
        self.migrate(object);
        if let Some(index) = object.shape().find(name) {
            let mut wider = widened(object.shape().descriptor(index), value);
            wider.details = wider.details.with_constant(false);
            self.before_prototype_change(object, Some(name));
            self.record(|recorder, _| recorder.replacing(object, index, value));
            self.widen_field(object.shape(), index, wider);
            self.migrate(object);
        }
        let own = self.find_own(object, name).expect("widening keeps the property");
        self.write_own(object, own, name, value);
    }

    /// Adds a property by a transition that was lately taken, if there is one and the content fits it. That there is
    /// one shows that the object is extensible and lacks the property.
    #[inline(always)]
    pub(crate) fn add_by_recent_transition(
        &mut self,
        object: Object,
        name: Name,
        details: Details,
        content: Value,
    ) -> bool {
        let shape = object.shape();
        let child = self.recent_child(shape, name, details);
        let child = child.filter(|child| fits(child.descriptor(shape.property_count().into()), content));
        child.inspect(|&child| self.add_field(object, child, content)).is_some()
    }

    /// Adds a property that the object does not have.
    pub(crate) fn add_own(&mut self, object: Object, name: Name, details: Details, content: Value, origin: Origin) {
        let is_within_limit =
            origin == Origin::Literal || u32::from(object.shape().field_count()) < origin.max_out_of_line_fields();
        if !(is_within_limit && self.add_by_recent_transition(object, name, details, content)) {
            self.add_own_slowly(object, name, details, content, origin);
        }
    }

    #[inline(never)]
    fn add_own_slowly(&mut self, object: Object, name: Name, details: Details, content: Value, origin: Origin) {
        self.migrate(object);
        self.before_prototype_change(object, Some(name));
        let shape = object.shape();
        if !shape.has(ShapeFlags::DICTIONARY) {
            let out_of_line = u32::from(shape.field_count()).saturating_sub(shape.in_object_capacity());
            if shape.has(ShapeFlags::PROTOTYPE) && u32::from(shape.property_count()) < Shape::MAX_PROPERTIES {
                return self.add_to_prototype(object, name, details, content);
            }
            // A function is hardly ever used as a table.
            let origin = if object.is_callable() { Origin::Literal } else { origin };
            if !shape.has(ShapeFlags::PROTOTYPE)
                && out_of_line < origin.max_out_of_line_fields()
                && let Some(target) = self.transition_for(shape, name, details, content)
            {
                return self.add_field(object, target, content);
            }
            self.to_dictionary(object);
        }
        let table = Table::unchecked(object.store());
        if name == names::ELEMENTS {
            object.set_field(Location::DICTIONARY_ELEMENTS, content);
            return self.change_variant(object, ElementsKind::Holey, object.shape().flags());
        }
        let content = if shape.kind() == Kind::Global { self.create_cell(content).value() } else { content };
        object.set_store(self.dictionary_add(table, name, content, details).value());
    }

    /// Moves the object to a shape that has one more field.
    #[inline(always)]
    fn add_field(&mut self, object: Object, target: Shape, content: Value) {
        let details = last_descriptor(target).details;
        let (location, word) = (target.location_of(details.field_index()), self.field_word(details, content));
        self.make_room(object, location);
        self.change_shape(object, target);
        object.set_field(location, word);
    }

    fn add_to_prototype(&mut self, object: Object, name: Name, details: Details, content: Value) {
        let shape = self.own_shape(object);
        let location = shape.location_of(shape.field_count().into());
        self.make_room(object, location);
        object.set_field(location, content);
        let details = details.without_field().with_constant(name != names::ELEMENTS);
        self.append_descriptor(shape, Descriptor { name, details, value_shape: None });
    }

    /// What a new field holds for this value: a box of its own, if the field is a double.
    #[inline(always)]
    pub(crate) fn field_word(&mut self, details: Details, value: Value) -> Value {
        match (details.representation(), value.as_number()) {
            (Representation::Double, Some(number)) => self.heap_number(number).value(),
            _ => value,
        }
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, object: Object, location: Location) {
        let store = object.store();
        if location.is_out_of_line() && (store.is_smi() || HeapObject::unchecked(store).size() <= location.offset()) {
            self.grow_properties_to(object, (location.offset() - PropertyArray::SIZE) / 4 + 1);
        }
    }

    fn grow_properties_to(&mut self, object: Object, least: u32) {
        let old = object.store().cast::<PropertyArray>();
        let length = old.map_or(0, |old| old.length());
        let larger = self.allocate_sequence::<PropertyArray>(least.max(PropertyArray::grown_length(length)));
        larger.set_identity_hash(known_identity_hash(object));
        if let Some(old) = old {
            larger.copy_from(0, old, 0, length);
        }
        object.set_store(larger.value());
    }

    /// Gives an existing property other attributes, or changes it between data and accessor.
    pub(crate) fn reconfigure_own(&mut self, object: Object, own: Own, name: Name, details: Details, content: Value) {
        self.before_prototype_change(object, Some(name));
        match own.place {
            Place::Descriptor(_) => {
                self.rebuild(object, Mode::of(object), object.shape().prototype(), |key, old, value| {
                    if key == name { (details, content) } else { (old, value) }
                })
            }
            Place::Entry(entry) => {
                entry.set_extra(details.smi());
                entry.set_value(content);
            }
            Place::Cell(entry) => {
                entry.set_extra(details.smi());
                self.replace_cell(entry, content);
            }
        }
    }

    pub(crate) fn remove_own(&mut self, object: Object, name: Name) {
        self.before_prototype_change(object, Some(name));
        self.to_dictionary(object);
        match self.find_own(object, name).map(|own| own.place) {
            Some(Place::Entry(entry)) => entry.remove(),
            Some(Place::Cell(entry)) => {
                self.retire_cell(Cell::unchecked(entry.value()));
                entry.remove();
            }
            _ => return,
        }
        object.set_store(self.table_compacted(Table::unchecked(object.store()), Keys::Words).value());
    }

    /// Changes the object's elements kind, or the flags that a variant edge carries.
    pub fn change_variant(&mut self, object: Object, elements_kind: ElementsKind, flags: ShapeFlags) {
        self.migrate(object);
        if !object.shape().has(ShapeFlags::PROTOTYPE) {
            let shape = self.variant(object.shape(), elements_kind, flags);
            self.record(|recorder, vm| recorder.changing_variant(vm, object, shape));
            return self.change_shape(object, shape);
        }
        let shape = self.own_shape(object);
        shape.set_elements_kind(elements_kind);
        shape.set_flags((shape.flags() - VARIANT_FLAGS) | (flags & VARIANT_FLAGS));
    }

    pub(crate) fn add_variant_flags(&mut self, object: Object, flags: ShapeFlags) {
        self.change_variant(object, object.shape().elements_kind(), object.shape().flags() | flags);
    }

    /// The value under a private name, or under one of the engine's own keys. Prototypes and proxies play no part.
    pub fn get_private(&mut self, object: Object, name: Name) -> Option<Value> {
        self.find_own(object, name).map(|own| self.read_own(object, own))
    }

    /// Adds or replaces such a value, even on a frozen object.
    pub fn set_private(&mut self, object: Object, name: Name, value: Value) {
        match self.find_own(object, name) {
            Some(own) => self.write_own(object, own, name, value),
            None => self.add_own(object, name, PLAIN, value, Origin::Literal),
        }
    }
}
