//! Every change to an object that is more than adding a property: it takes the properties out and puts them back.

use cutaway_layout::*;

use super::PLAIN;
use crate::Vm;
use crate::shape::{Form, VARIANT_FLAGS, widened};
use crate::table::{self, known_identity_hash};

/// How an object keeps its named properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Tree,
    /// In fields, with a shape of its own.
    Prototype,
    Dictionary,
}

impl Mode {
    pub fn of(object: Object) -> Mode {
        match object.shape() {
            shape if shape.has(ShapeFlags::DICTIONARY) => Mode::Dictionary,
            shape if shape.has(ShapeFlags::PROTOTYPE) => Mode::Prototype,
            _ => Mode::Tree,
        }
    }
}

/// An object's properties in order: a name, details and content for each.
#[derive(Clone, Copy)]
struct Contents(FixedArray);

impl Contents {
    fn count(self) -> u32 {
        self.0.length() / 3
    }

    fn get(self, index: u32) -> (Name, Details, Value) {
        let slot = |offset| self.0.get(index * 3 + offset);
        (Name::unchecked(slot(0)), Details::from_smi(slot(1)), slot(2))
    }

    fn set(self, index: u32, name: Name, details: Details, content: Value) {
        self.0.set(index * 3, name);
        self.0.set(index * 3 + 1, details.smi());
        self.0.set(index * 3 + 2, content);
    }
}

impl Vm {
    /// Moves an object off a deprecated shape.
    #[inline]
    pub fn migrate(&mut self, object: Object) {
        if object.shape().has(ShapeFlags::DEPRECATED) {
            self.record(|recorder, _| recorder.migrating(object.shape()));
            let contents = self.contents_of(object);
            self.install(object, Mode::Tree, object.shape().prototype(), contents, true);
        }
    }

    pub fn to_dictionary(&mut self, object: Object) {
        if Mode::of(object) != Mode::Dictionary {
            let old = object.shape();
            self.rebuild(object, Mode::Dictionary, old.prototype(), |_, details, content| (details, content));
            self.record(|recorder, vm| recorder.became_dictionary(vm, object, old));
        }
    }

    /// Puts a dictionary's properties back in fields, unless there are too many.
    pub fn to_fast_properties(&mut self, object: Object) {
        let shape = object.shape();
        if shape.has(ShapeFlags::DICTIONARY)
            && !Self::must_be_dictionary(object, Table::unchecked(object.store()).live() as u32 + 1)
        {
            let mode = if shape.has(ShapeFlags::PROTOTYPE) { Mode::Prototype } else { Mode::Tree };
            self.rebuild(object, mode, shape.prototype(), |_, details, content| (details, content));
        }
    }

    fn must_be_dictionary(object: Object, property_count: u32) -> bool {
        object.kind() == Kind::Global || property_count > Shape::MAX_PROPERTIES
    }

    /// `edit` gives each property its new details and content. `prototype` is `null` or has been made a prototype.
    pub(crate) fn rebuild(
        &mut self,
        object: Object,
        mode: Mode,
        prototype: Value,
        mut edit: impl FnMut(Name, Details, Value) -> (Details, Value),
    ) {
        self.migrate(object);
        let (shape, contents) = (object.shape(), self.contents_of(object));
        for index in 0..contents.count() {
            let (name, details, content) = contents.get(index);
            let (details, content) = edit(name, details.without_field(), content);
            contents.set(index, name, details, content);
        }
        // Under its next shape the object's fields may change without this one's hearing of it.
        if !shape.has(ShapeFlags::PROTOTYPE) {
            self.end_constness(shape);
        }
        if let Some(validity) = shape.prototype_info().and_then(PrototypeInfo::validity) {
            self.break_chain(validity);
        }
        self.install(object, mode, prototype, contents, false);
        if shape.has(ShapeFlags::PROTOTYPE) {
            self.invalidate(Dependency::Field(shape));
        }
    }

    fn contents_of(&mut self, object: Object) -> Contents {
        let shape = object.shape();
        if !shape.has(ShapeFlags::DICTIONARY) {
            let contents = Contents(self.fixed_array(u32::from(shape.property_count()) * 3, Value::ZERO));
            for (index, Descriptor { name, details, .. }) in (0..).zip(shape.properties()) {
                let content =
                    if details.storage().has_field() { self.read_field(object, details) } else { Value::ZERO };
                contents.set(index, name, details, content);
            }
            return contents;
        }
        let table = Table::unchecked(object.store());
        let elements = Some(object.field(Location::DICTIONARY_ELEMENTS)).filter(|store| !store.is_smi());
        let contents =
            Contents(self.fixed_array((table.live() as u32 + u32::from(elements.is_some())) * 3, Value::ZERO));
        for (index, entry) in (0..).zip(table::entries(table)) {
            contents.set(index, Name::unchecked(entry.key()), Details::from_smi(entry.extra()), entry.value());
        }
        if let Some(store) = elements {
            contents.set(table.live() as u32, names::ELEMENTS, PLAIN, store);
        }
        contents
    }

    /// A migration keeps what the old shape knew of each field, so that it is not learnt again by deprecation.
    fn install(&mut self, object: Object, mode: Mode, prototype: Value, contents: Contents, is_migration: bool) {
        let old = object.shape();
        let is_prototype = mode == Mode::Prototype || old.has(ShapeFlags::PROTOTYPE);
        let fast_shape = match mode {
            _ if mode == Mode::Dictionary || Self::must_be_dictionary(object, contents.count()) => None,
            Mode::Prototype => Some(self.prototype_shape(old, prototype, contents)),
            _ => self.tree_shape(old, prototype, contents, is_migration),
        };
        let (shape, store) = match fast_shape {
            Some(shape) => (shape, self.property_array(shape, contents)),
            None => {
                let form = Form::like(old).in_dictionary_mode(true);
                let shape = if is_prototype { self.new_root(form, prototype) } else { self.shape_for(form, prototype) };
                (shape, self.dictionary(contents).value())
            }
        };
        let shape = if is_prototype {
            shape.add_flags((old.flags() & VARIANT_FLAGS) | ShapeFlags::PROTOTYPE);
            shape.set_elements_kind(old.elements_kind());
            shape.set_prototype_info(old.prototype_info());
            if let Some(info) = old.prototype_info().filter(|_| shape.has(ShapeFlags::INHERITS_ELEMENTS)) {
                self.pass_on_elements(info);
            }
            shape
        } else {
            self.variant(shape, old.elements_kind(), old.flags())
        };

        // Nothing allocates from here on. Fillers make the rest walkable if the new shape is smaller.
        let (hash, filler) = (known_identity_hash(object), Shape::of(Kind::WordFiller).value());
        cage::fill_slots(object.offset() + u32::from(old.fields_start()), old.in_object_capacity(), filler);
        self.change_shape(object, shape);
        if store.is_smi() {
            object.set_store(Value::smi(hash));
        } else {
            Table::unchecked(store).set_identity_hash(hash);
            object.set_store(store);
        }
        for (index, Descriptor { details, .. }) in (0..).zip(shape.properties()) {
            if details.storage().has_field() {
                object.set_field(shape.location_of(details.field_index()), contents.get(index).2);
            }
        }
    }

    fn prototype_shape(&mut self, old: Shape, prototype: Value, contents: Contents) -> Shape {
        let shape = self.new_root(Form::like(old).in_dictionary_mode(false), prototype);
        for (name, details, _) in (0..contents.count()).map(|index| contents.get(index)) {
            let details = details.without_field().with_constant(name != names::ELEMENTS);
            self.append_descriptor(shape, Descriptor { name, details, value_shape: None });
        }
        shape
    }

    fn tree_shape(&mut self, old: Shape, prototype: Value, contents: Contents, is_migration: bool) -> Option<Shape> {
        let mut shape = match old.prototype() == prototype && !old.has(ShapeFlags::DICTIONARY) {
            true => old.root(),
            false => self.shape_for(Form::like(old).in_dictionary_mode(false), prototype),
        };
        for index in 0..contents.count() {
            let (name, details, content) = contents.get(index);
            shape = match is_migration {
                true => self.transition(shape, widened(old.descriptor(index), content))?,
                false => self.transition_for(shape, name, details, content)?,
            };
        }
        Some(shape)
    }

    /// Boxes the doubles in `contents`, and makes room for the fields that do not fit in the object.
    fn property_array(&mut self, shape: Shape, contents: Contents) -> Value {
        for (index, Descriptor { name, details, .. }) in (0..).zip(shape.properties()) {
            let word = self.field_word(details, contents.get(index).2);
            contents.set(index, name, details, word);
        }
        match u32::from(shape.field_count()).saturating_sub(shape.in_object_capacity()) {
            0 => Value::ZERO,
            count => self.allocate_sequence::<PropertyArray>(count).value(),
        }
    }

    fn dictionary(&mut self, contents: Contents) -> Table {
        let mut table = self.create_table(contents.count() + 1);
        for (name, details, content) in (0..contents.count()).map(|index| contents.get(index)) {
            if name == names::ELEMENTS {
                table.set_slot(Location::DICTIONARY_ELEMENTS.offset(), content);
            } else {
                table = self.dictionary_add(table, name, content, details);
            }
        }
        table
    }
}
