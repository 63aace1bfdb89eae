//! Short descriptions of values and shapes. None of them allocates in the heap.

use cutaway_layout::*;

use crate::{Vm, number, table};

const MAX_CHARACTERS: u32 = 32;
const MAX_NAMES: usize = 8;
/// A longer line is shown in overlapping pieces that start this far apart.
const PIECE_STEP: u32 = 100;

/// The number and the text of the line around `position`, whose line and column count from zero.
pub(super) fn source_line(text: Units, position: u32, (line, column): (u32, u32)) -> String {
    // Neighbouring positions in a long line share one piece of it.
    let start = (position - column % PIECE_STEP) as usize;
    let rest = text.slice(start.min(text.len())..text.len());
    let is_inside = |unit: &u16| !matches!(unit, 0x0a | 0x0d | 0x2028 | 0x2029);
    let length = rest.iter().take(2 * PIECE_STEP as usize).take_while(is_inside).count();
    format!("{}: {}", line + 1, rest.slice(0..length).to_string().trim())
}

impl Vm {
    /// A function's name, or what it is if it has none.
    pub(crate) fn display_name(&self, function: SharedFunction) -> String {
        match self.debug_name(function) {
            _ if function.has(FunctionFlags::TOP_LEVEL) => "<top level>".into(),
            name if name.is_empty() => "<anonymous>".into(),
            name => name,
        }
    }
}

/// Lines up rows of cells, with two spaces between columns.
pub fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The start of a string, in quotes.
pub(super) fn excerpt(string: JsString) -> String {
    format!("{:?}{}", start_of(string, MAX_CHARACTERS), if string.length() > MAX_CHARACTERS { "..." } else { "" })
}

/// Up to `most` code units of a string.
pub(super) fn start_of(string: JsString, most: u32) -> String {
    if let Some(flat) = string.as_flat() {
        return flat.units().slice(0..most.min(string.length()) as usize).to_string();
    }
    let (mut units, mut pending) = (Vec::new(), vec![string.word()]);
    while let Some(word) = pending.pop().filter(|_| units.len() < most as usize) {
        let piece = JsString::unchecked(Value::from_word(word));
        if let Some(rope) = piece.cast::<Rope>() {
            pending.extend([rope.right().word(), rope.left().word()]);
        } else if let Some(flat) = piece.as_flat() {
            units.extend(flat.units().iter().take(most as usize - units.len()));
        }
    }
    String::from_utf16_lossy(&units)
}

/// What a value is, in lower case with hyphens.
pub(super) fn kind_name(value: Value) -> String {
    match value.kind() {
        _ if value.is_smi() => "smi".into(),
        Kind::Latin1 | Kind::Utf16 | Kind::InternedLatin1 | Kind::InternedUtf16 => "sequential".into(),
        Kind::ThinLatin1 | Kind::ThinUtf16 => "thin".into(),
        Kind::SliceLatin1 | Kind::SliceUtf16 => "slice".into(),
        Kind::RopeLatin1 | Kind::RopeUtf16 => "rope".into(),
        kind => {
            let name = format!("{kind:?}");
            let letters = name.chars().flat_map(|c| [c.is_uppercase().then_some('-'), Some(c.to_ascii_lowercase())]);
            letters.flatten().skip(1).collect()
        }
    }
}

/// A value in a few words.
pub(super) fn brief(value: Value) -> String {
    if let Some(number) = value.as_number() {
        return number::format(number);
    }
    match value.kind() {
        _ if value.is_hole() => "the hole".into(),
        _ if value.is_string() => excerpt(JsString::unchecked(value)),
        Kind::Oddball => Oddball::unchecked(value).text().to_string(),
        Kind::Symbol => Name::unchecked(value).to_string(),
        Kind::Shape => shape_text(Shape::unchecked(value)),
        Kind::Function | Kind::ClassConstructor => format!("function {}", Closure::unchecked(value).shared().name()),
        Kind::BigInt => "a BigInt".into(),
        Kind::SharedFunction => format!("SharedFunction {}", SharedFunction::unchecked(value).name()),
        Kind::Array => format!("Array({})", Array::unchecked(value).length()),
        Kind::Table => format!("Table({})", Table::unchecked(value).live()),
        _ if value.is_object() => shape_text(value.shape()),
        kind if value.shape().tail() != Tail::None => format!("{kind:?}[{}]", Sequence::unchecked(value).length()),
        kind => format!("{kind:?}"),
    }
}

/// The function in the `constructor` property of a shape's prototype.
pub(super) fn class_of(shape: Shape) -> Option<SharedFunction> {
    constructor_of(shape.prototype().cast()?)
}

/// The function in an object's own `constructor` property.
pub(super) fn constructor_of(prototype: Object) -> Option<SharedFunction> {
    let own = prototype.shape();
    let constructor = if own.has(ShapeFlags::DICTIONARY) {
        table::find_word(prototype.store().cast()?, names::CONSTRUCTOR)?.value()
    } else {
        let details = own.descriptor(own.find(names::CONSTRUCTOR)?).details;
        details.storage().has_field().then(|| prototype.field(own.location_of(details.field_index())))?
    };
    Some(constructor.cast::<Closure>()?.shared())
}

/// A shape by its class and properties, as in `Point {x, y}`.
pub(super) fn shape_text(shape: Shape) -> String {
    if shape.kind() < Kind::Object {
        return format!("{:?}", shape.kind());
    }
    let class = class_of(shape)
        .map(SharedFunction::name)
        .filter(|name| name.length() > 0 && name.value() != names::OBJECT_CLASS.value());
    let mut text = class.map(|name| format!("{name} ")).unwrap_or_default();
    let mut shown: Vec<String> = shape.properties().take(MAX_NAMES).map(|property| property.name.to_string()).collect();
    match usize::from(shape.property_count()) {
        _ if shape.has(ShapeFlags::DICTIONARY) => shown.push("<dictionary>".into()),
        count if count > MAX_NAMES => {
            let last = shape.descriptor(count as u32 - 1).name;
            shown.extend((count > MAX_NAMES + 1).then(|| format!("{} more", count - MAX_NAMES - 1)));
            shown.push(last.to_string());
        }
        _ => {}
    }
    text += &format!("{{{}}}", shown.join(", "));
    if shape.elements_kind() != ElementsKind::None {
        text += &format!(" with {:?} elements", shape.elements_kind());
    }
    let marks = [
        (ShapeFlags::FROZEN_ELEMENTS, " (frozen)"),
        (ShapeFlags::SEALED_ELEMENTS, " (sealed)"),
        (ShapeFlags::NOT_EXTENSIBLE, " (not extensible)"),
    ];
    text + marks.iter().find(|mark| shape.has(mark.0)).map_or("", |mark| mark.1)
}
