//! A value as it lies in memory.

use std::fmt;

use cutaway_layout::catalog::Encoding;
use cutaway_layout::*;

use super::slots::{Content, Slot, SlotReader};
use super::text::{brief, columns, excerpt, kind_name};
use crate::number;

/// Past this many fields, the rest of an object counts as one.
const MAX_FIELDS: usize = 1000;
const MAX_SHOWN_BYTES: u32 = 8;
const MAX_ROPE_DEPTH: usize = 4;

/// It holds no values, so it outlives a collection; its addresses may not.
pub struct Layout {
    pub kind: String,
    pub word: u32,
    /// `None` for a Smi.
    pub address: Option<usize>,
    pub size: u32,
    pub fields: Vec<LayoutField>,
    summary: String,
    /// A line for each piece of a rope.
    pieces: Vec<String>,
}

pub struct LayoutField {
    pub name: String,
    pub offset: u32,
    /// The first four bytes, or all if there are fewer.
    pub word: u32,
    pub meaning: String,
    /// The address of the object that it points to.
    pub target: Option<usize>,
    bytes: String,
}

pub(super) fn address_of(offset: u32) -> usize {
    cage::base() + offset as usize
}

impl Layout {
    pub fn of(value: Value) -> Layout {
        Layout::with_owner(value, None)
    }

    /// See [`SlotReader::for_each`].
    pub(super) fn with_owner(value: Value, owner: Option<Object>) -> Layout {
        let (object, mut fields, mut pieces) = (value.cast::<HeapObject>(), Vec::new(), Vec::new());
        if let Some(object) = object {
            SlotReader::default().for_each(object, owner, &mut |slot| match fields.len() {
                ..MAX_FIELDS => fields.push(read_field(object, slot)),
                MAX_FIELDS => {
                    let rest = Slot { bytes: object.size() - slot.offset, content: Content::Data, ..slot };
                    fields.push(LayoutField { name: "...".into(), ..read_field(object, rest) });
                }
                _ => {}
            });
            list_pieces(value, 0, &mut pieces);
        }
        Layout {
            kind: kind_name(value),
            word: value.word(),
            address: object.map(|object| address_of(object.offset())),
            size: object.map_or(0, HeapObject::size),
            fields,
            summary: brief(value),
            pieces,
        }
    }
}

fn list_pieces(string: Value, depth: usize, lines: &mut Vec<String>) {
    let Some(rope) = string.cast::<Rope>().filter(|_| depth < MAX_ROPE_DEPTH) else { return };
    for piece in [rope.left(), rope.right()] {
        lines.push(format!("{}{} {}", "  ".repeat(depth + 1), kind_name(piece.value()), excerpt(piece)));
        list_pieces(piece.value(), depth + 1, lines);
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

fn read_field(object: HeapObject, slot: Slot) -> LayoutField {
    let at = object.offset() + slot.offset;
    let bytes: Vec<u8> = (at..at + slot.bytes.min(MAX_SHOWN_BYTES)).map(cage::read).collect();
    let word = bytes.iter().take(4).rfold(0, |word, &byte| word << 8 | u32::from(byte));
    let held = Value::from_word(word);
    let is_pointer = (slot.is_strong() || matches!(slot.content, Content::Weak)) && !held.is_smi();
    let meaning = match slot.content {
        _ if is_pointer && held.is::<HeapNumber>() => format!("-> HeapNumber {}", brief(held)),
        _ if is_pointer => format!("-> {}", brief(held)),
        Content::Declared(Encoding::Raw(describe)) => describe(at),
        Content::Declared(Encoding::Reference) => "none".into(),
        Content::Declared(_) | Content::Weak => format!("Smi {}", held.untagged()),
        Content::Double if cage::read::<u64>(at) == DoubleArray::HOLE_BITS => "the hole".into(),
        Content::Double => number::format(cage::read(at)),
        Content::Data => object.cast().map_or_else(|| format!("{} bytes", slot.bytes), excerpt),
        Content::Unused => format!("{} spare bytes", slot.bytes),
    };
    LayoutField {
        name: slot.label.to_string(),
        offset: slot.offset,
        word,
        meaning,
        target: is_pointer.then(|| address_of(held.offset())),
        bytes: hexadecimal(&bytes) + if slot.bytes > MAX_SHOWN_BYTES { " ..." } else { "" },
    }
}

/// A heading, and a table of offsets, bytes and meanings.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Layout { kind, word, size, summary, .. } = self;
        let Some(address) = self.address else {
            return write!(f, "{summary}: {kind}, word {word}, bytes {}", hexadecimal(&word.to_le_bytes()));
        };
        writeln!(f, "{summary}: {kind}, {size} bytes at {address:#x}, word {word:#x}")?;
        let mut rows = vec![["offset", "bytes", "name", "meaning"].map(String::from)];
        rows.extend(self.fields.iter().map(|field| {
            [format!("{:>6}", field.offset), field.bytes.clone(), field.name.clone(), field.meaning.clone()]
        }));
        f.write_str(&columns(&rows))?;
        if !self.pieces.is_empty() {
            write!(f, "\npieces\n{}", self.pieces.join("\n"))?;
        }
        Ok(())
    }
}
