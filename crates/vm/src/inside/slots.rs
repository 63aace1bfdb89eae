//! Every slot of a heap object, with what it is called and how it is read.

use std::fmt;

use cutaway_layout::catalog::{DeclaredField, Encoding, declared_fields};
use cutaway_layout::*;
use rustc_hash::FxHashMap;

use super::text::brief;
use crate::table::Entry;

#[derive(Clone, Copy)]
pub(super) enum Label {
    /// One of the engine's own fields.
    Internal(&'static str),
    Property(Name),
    Element(u32),
    /// The value under this key, in a map.
    Mapped(Value),
    /// A key of a table.
    Key,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Label::Internal(name) => f.write_str(name),
            Label::Property(name) => name.fmt(f),
            Label::Element(index) => write!(f, "[{index}]"),
            Label::Mapped(key) => match key.cast::<JsString>() {
                Some(text) if text.length() < 100 => text.fmt(f),
                _ => f.write_str(&brief(key)),
            },
            Label::Key => f.write_str("key"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Declared(Encoding),
    /// A reference that does not keep its object alive.
    Weak,
    Double,
    /// All of a tail of characters, digits or bytes.
    Data,
    Unused,
}

const VALUE: Content = Content::Declared(Encoding::Value);
const INTEGER: Content = Content::Declared(Encoding::Integer);

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub offset: u32,
    pub bytes: u32,
    pub label: Label,
    pub content: Content,
}

impl Slot {
    fn word(offset: u32, label: Label, content: Content) -> Slot {
        Slot { offset, bytes: 4, label, content }
    }

    /// Whether the collector follows it.
    pub fn is_strong(self) -> bool {
        matches!(self.content, Content::Declared(Encoding::Value | Encoding::Reference))
    }
}

/// Remembers the declared fields of each kind and size, since a search asks for them at every object.
#[derive(Default)]
pub(super) struct SlotReader(FxHashMap<(Kind, u8), Vec<DeclaredField>>);

impl SlotReader {
    /// In order of offset. `owner` is the object whose store or table this is, which knows the names.
    pub fn for_each(&mut self, object: HeapObject, owner: Option<Object>, visit: &mut dyn FnMut(Slot)) {
        let shape = object.shape();
        visit(Slot::word(0, Label::Internal("shape"), Content::Declared(Encoding::Reference)));
        let declared = self.0.entry((shape.kind(), shape.fields_start())).or_insert_with(|| declared_fields(shape));
        for &DeclaredField { name, offset, bytes, encoding } in declared.iter() {
            // A thin string has a reference in a field that is otherwise raw.
            let is_traced = !(shape.raw_start().into()..shape.raw_end().into()).contains(&offset);
            let encoding =
                if is_traced && matches!(encoding, Encoding::Raw(_)) { Encoding::Reference } else { encoding };
            visit(Slot { offset, bytes, label: Label::Internal(name), content: Content::Declared(encoding) });
        }
        let (start, end) = (u32::from(shape.fields_start()), object.size());
        let indexed = |step: usize| (0..).zip((start..end).step_by(step));
        match (shape.kind(), shape.tail(), owner) {
            _ if object.is_object() => properties(shape, false, start..end, visit),
            (Kind::PropertyArray, _, Some(owner)) => properties(owner.shape(), true, start..end, visit),
            (Kind::Table, ..) => table_slots(Table::unchecked(object.value()), owner, visit),
            (Kind::DoubleArray, ..) => indexed(8).for_each(|(index, offset)| {
                visit(Slot { offset, bytes: 8, label: Label::Element(index), content: Content::Double })
            }),
            (_, Tail::Tagged, _) => {
                indexed(4).for_each(|(index, offset)| visit(Slot::word(offset, Label::Element(index), VALUE)))
            }
            (_, Tail::WeakPairs | Tail::Ephemerons, _) => indexed(8).for_each(|(index, offset)| {
                visit(Slot::word(offset, Label::Key, Content::Weak));
                visit(Slot::word(offset + 4, Label::Element(index), VALUE));
            }),
            _ if start < end => {
                let label = Label::Internal(if object.is_string() { "characters" } else { "data" });
                visit(Slot { offset: start, bytes: end - start, label, content: Content::Data });
            }
            _ => {}
        }
    }
}

/// The fields that an object of this shape has inside it, or those in its property array.
fn properties(shape: Shape, is_out_of_line: bool, offsets: std::ops::Range<u32>, visit: &mut dyn FnMut(Slot)) {
    let fields = shape.properties().filter(|property| property.details.storage().has_field());
    let mut names = fields
        .filter(|property| shape.location_of(property.details.field_index()).is_out_of_line() == is_out_of_line)
        .map(|property| property.name);
    for offset in offsets.step_by(4) {
        visit(match names.next() {
            Some(name) => Slot::word(offset, Label::Property(name), VALUE),
            None => Slot::word(offset, Label::Internal("unused"), Content::Unused),
        });
    }
}

fn table_slots(table: Table, owner: Option<Object>, visit: &mut dyn FnMut(Slot)) {
    let buckets = table.mask() as u32 + 1;
    (0..buckets).for_each(|index| visit(Slot::word(Table::offset_of(index), Label::Internal("bucket"), INTEGER)));
    let is_collection = owner.and_then(|owner| owner.cast::<Collection>()).is_some_and(|owner| owner.table() == table);
    let offset_of = |position: u32| Table::offset_of(buckets) + position * Table::ENTRY_SIZE;
    for position in 0..table.used() as u32 {
        let (entry, at) = (Entry::at(table, position), offset_of(position));
        let (key_content, label) = match entry.key() {
            key if is_collection => (VALUE, Label::Mapped(key)),
            key if key.is_smi() => (INTEGER, Label::Element(entry.index())),
            key => (VALUE, key.cast().map_or(Label::Mapped(key), Label::Property)),
        };
        visit(Slot::word(at + Table::ENTRY_KEY, Label::Key, key_content));
        visit(Slot::word(at + Table::ENTRY_VALUE, label, VALUE));
        let extra = Label::Internal(if is_collection { "hash" } else { "details" });
        visit(Slot::word(at + Table::ENTRY_EXTRA, extra, INTEGER));
        visit(Slot::word(at + Table::ENTRY_NEXT, Label::Internal("next"), INTEGER));
    }
    let offset = offset_of(table.used() as u32);
    if offset < table.size() {
        visit(Slot {
            offset,
            bytes: table.size() - offset,
            label: Label::Internal("unused"),
            content: Content::Unused,
        });
    }
}
