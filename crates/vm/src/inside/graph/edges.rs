//! An object's slots as edges.
//!
//! A property or an element is an edge of its object, though the slot is in a store or a cell.

use cutaway_layout::catalog::Encoding;
use cutaway_layout::{Cell, Context, Ephemerons, HeapNumber, HeapObject, Kind, Object, Table, Value, names};

use super::Objects;
use super::owners::elements_of;
use super::texts::Text;
use crate::inside::slots::{Content, Label, Slot, SlotReader};

/// What an edge of a heap snapshot means, in the order of [`EdgeType::NAMES`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeType {
    /// A variable.
    Context,
    Element,
    Property,
    Internal,
    /// Internal, with an index for its name.
    Hidden,
    Shortcut,
    Weak,
}

impl EdgeType {
    pub const NAMES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

    /// The type that a file calls `name`.
    pub fn named(name: &str) -> Option<EdgeType> {
        use EdgeType::*;
        let mut all = [Context, Element, Property, Internal, Hidden, Shortcut, Weak].into_iter();
        all.find(|&kind| EdgeType::NAMES[kind as usize] == name)
    }

    /// Whether such an edge has an index in place of a name.
    pub fn has_index(self) -> bool {
        matches!(self, EdgeType::Element | EdgeType::Hidden)
    }
}

/// [`EdgeType::has_index`] says which an edge has.
pub(super) enum Name {
    Index(u32),
    Text(Text),
}

pub(super) enum Target {
    Node(u32),
    Smi(i32),
    /// The text of a number.
    Digits(f64),
}

fn fixed(name: &'static str) -> Name {
    Name::Text(Text::Fixed(name))
}

/// V8's name for a field, which its tools look for.
fn field_name(kind: Kind, name: &'static str) -> &'static str {
    match name {
        "shape" => "map",
        "store" => "properties",
        "left" => "first",
        "right" => "second",
        "content" if kind == Kind::Cell => "value",
        "parent" if kind == Kind::Context => "previous",
        "parent" if kind == Kind::Shape => "back_pointer",
        "hash_field" => "actual",
        "length_value" => "length",
        _ => name,
    }
}

struct Lister<'a> {
    objects: &'a Objects<'a>,
    visit: &'a mut dyn FnMut(EdgeType, Name, Target),
}

impl Lister<'_> {
    #[inline]
    fn reference(&mut self, kind: EdgeType, name: Name, value: Value) {
        if !value.is_smi()
            && !value.is_hole()
            && let Some(node) = self.objects.node_of(value)
        {
            (self.visit)(kind, name, Target::Node(node));
        }
    }

    /// For what a script has stored, which may be a Smi.
    #[inline]
    fn value(&mut self, kind: EdgeType, name: Name, value: Value) {
        match value.as_smi() {
            Some(integer) if self.objects.shows_numbers => (self.visit)(kind, name, Target::Smi(integer)),
            _ => self.reference(kind, name, value),
        }
    }

    /// A slot of a JavaScript object or of its stores, if it is a property or an element.
    #[inline]
    fn member(&mut self, label: Label, value: Value) {
        let value = value.cast().map_or(value, Cell::content);
        match label {
            Label::Property(name) if name == names::ELEMENTS => {
                self.reference(EdgeType::Internal, fixed("elements"), value)
            }
            Label::Property(name) => self.value(EdgeType::Property, Name::Text(Text::Heap(name.value())), value),
            Label::Element(index) => self.value(EdgeType::Element, Name::Index(index), value),
            _ => {}
        }
    }

    /// Any slot, as one of the engine's own.
    #[inline]
    fn internal(&mut self, object: HeapObject, slot: Slot, value: Value) {
        match (slot.label, slot.content) {
            (_, Content::Weak) => self.reference(EdgeType::Weak, fixed("key"), value),
            (Label::Internal(name), _) => {
                self.reference(EdgeType::Internal, fixed(field_name(object.kind(), name)), value)
            }
            (Label::Key, _) => self.reference(EdgeType::Internal, fixed("key"), value),
            _ => self.reference(EdgeType::Hidden, Name::Index(slot.offset / 4), value),
        }
    }

    fn javascript_object(&mut self, reader: &mut SlotReader, object: Object) {
        for_each_value(reader, *object, None, |slot, value| match slot.label {
            Label::Internal("prototype") => self.reference(EdgeType::Property, fixed("prototype"), value),
            Label::Internal(_) => self.internal(*object, slot, value),
            label => self.member(label, value),
        });
        let stores = [Some(object.store()), elements_of(object)].into_iter().flatten();
        for store in stores.filter(|store| !store.is_static() && store.kind() != Kind::DoubleArray) {
            for_each_value(reader, HeapObject::unchecked(store), Some(object), |slot, value| {
                self.member(slot.label, value)
            });
        }
        if object.kind() == Kind::Global
            && let Some(lexicals) = self.objects.owners.lexicals_of(object)
        {
            self.reference(EdgeType::Internal, fixed("context"), lexicals);
        }
    }

    fn context(&mut self, reader: &mut SlotReader, context: Context) {
        let variables = self.objects.variables_of(context);
        for_each_value(reader, **context, None, |slot, value| {
            let name = if let Label::Element(index) = slot.label {
                variables.get(index as usize).copied().flatten()
            } else {
                None
            };
            match name {
                Some(name) => self.variable(Text::Made(String::from_utf16_lossy(name).into()), slot, value),
                None => self.internal(**context, slot, value),
            }
        });
    }

    fn variable(&mut self, name: Text, slot: Slot, value: Value) {
        let cell = value.cast::<Cell>();
        self.value(EdgeType::Context, Name::Text(name), cell.map_or(value, Cell::content));
        cell.inspect(|cell| self.reference(EdgeType::Hidden, Name::Index(slot.offset / 4), cell.value()));
    }

    fn table(&mut self, reader: &mut SlotReader, table: Table) {
        let (object, owner) = (**table, self.objects.owner_of(**table));
        let holds_variables = owner.is_some_and(|owner| owner.kind() == Kind::Realm);
        let owner = owner.and_then(Value::cast::<Object>);
        let is_collection =
            owner.is_some_and(|owner| owner.store() != table.value() && elements_of(owner) != Some(table.value()));
        let is_set = is_collection && owner.is_some_and(|owner| owner.kind() == Kind::Set);
        for_each_value(reader, object, owner, |slot, value| match slot.label {
            Label::Property(name) if holds_variables => self.variable(Text::Heap(name.value()), slot, value),
            Label::Key if is_collection => self.value(EdgeType::Internal, fixed("key"), value),
            Label::Mapped(key) if is_set || key.is_hole() => {}
            Label::Mapped(key) if key.is_string() => self.value(EdgeType::Property, Name::Text(Text::Heap(key)), value),
            Label::Mapped(key) => match key.as_smi().and_then(|index| u32::try_from(index).ok()) {
                Some(index) => self.value(EdgeType::Element, Name::Index(index), value),
                None => self.value(EdgeType::Internal, fixed("value"), value),
            },
            // The owner has the edge.
            Label::Property(_) | Label::Element(_) if owner.is_some() && !value.is::<Cell>() => {}
            _ => self.internal(object, slot, value),
        });
    }

    /// Both the key and the table have this edge. DevTools knows it by its name, and lets only the key's retain.
    fn ephemeron(&mut self, table: Value, key: Value, value: Value) {
        let [table, key_id, value_id] =
            [table, key, value].map(|object| self.objects.vm.object_id(object).unwrap_or(0));
        let name =
            format!("1 / part of key (key @{key_id}) -> value (value @{value_id}) pair in WeakMap (table @{table})");
        self.reference(EdgeType::Internal, Name::Text(Text::Made(name.into())), value);
    }
}

/// The slots that may hold a value, with what they hold.
#[inline]
fn for_each_value(
    reader: &mut SlotReader,
    object: HeapObject,
    owner: Option<Object>,
    mut visit: impl FnMut(Slot, Value),
) {
    reader.for_each(object, owner, &mut |slot| {
        if matches!(slot.content, Content::Declared(Encoding::Value | Encoding::Reference) | Content::Weak) {
            visit(slot, object.slot(slot.offset));
        }
    });
}

impl Objects<'_> {
    pub(super) fn for_each_edge(
        &self,
        reader: &mut SlotReader,
        object: HeapObject,
        visit: &mut dyn FnMut(EdgeType, Name, Target),
    ) {
        let (mut lister, value) = (Lister { objects: self, visit }, object.value());
        match object.kind() {
            kind if kind >= Kind::Object => lister.javascript_object(reader, Object::unchecked(value)),
            Kind::Context => lister.context(reader, Context::unchecked(value)),
            Kind::Table => lister.table(reader, Table::unchecked(value)),
            Kind::Ephemerons => {
                let table = Ephemerons::unchecked(value);
                for (key, held) in (0..table.length()).map(|index| (table.get(index * 2), table.get(index * 2 + 1))) {
                    lister.reference(EdgeType::Weak, fixed("key"), key);
                    match key.is_static() || held.is_static() {
                        true => lister.reference(EdgeType::Internal, fixed("value"), held),
                        false => lister.ephemeron(value, key, held),
                    }
                }
            }
            // The owner has their edges.
            Kind::FixedArray | Kind::PropertyArray if self.owner_of(object).is_some() => {}
            Kind::DoubleArray => {}
            _ => for_each_value(reader, object, None, |slot, value| lister.internal(object, slot, value)),
        }
        if self.shows_numbers
            && let Some(number) = value.cast::<HeapNumber>()
        {
            (lister.visit)(EdgeType::Internal, fixed("value"), Target::Digits(number.number()));
        }
        self.owners.ephemerons_of(object).for_each(|(table, held)| lister.ephemeron(table, value, held));
    }
}
