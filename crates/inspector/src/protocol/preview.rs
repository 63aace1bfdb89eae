//! The one-line previews of objects. They have no effect on the program.

use cutaway_layout::*;
use cutaway_vm::{Js, Key, Property, Vm};
use serde_json::{Value as Json, json};

use super::message::Reply;
use super::{objects, properties};

const MAX_NAMES: usize = 5;
const MAX_ELEMENTS: u64 = 100;
const MAX_ENTRIES: u32 = 5;
const MAX_TEXT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Each property's value has a preview too.
    Table,
    Whole,
    /// A part of another preview, which lists no entries.
    Part,
}

fn shorten(text: &mut String) {
    if let Some((end, _)) = text.char_indices().nth(MAX_TEXT) {
        text.replace_range(end.., "…");
    }
}

fn summary_of(vm: &mut Vm, value: Value) -> Js<objects::Summary> {
    let long = value.cast::<JsString>().filter(|text| text.length() as usize > MAX_TEXT * 2);
    let value = long.map_or(value, |text| vm.substring(text, 0, MAX_TEXT as u32 * 2).value());
    objects::summarize(vm, value)
}

/// A short description, with a string in quotes.
pub fn brief(vm: &mut Vm, value: Value) -> Js<String> {
    let mut text = summary_of(vm, value)?.description;
    shorten(&mut text);
    Ok(if value.is_string() { format!("\"{text}\"") } else { text })
}

fn property(vm: &mut Vm, name: &str, value: Value, depth: Depth) -> Reply {
    let mut summary = summary_of(vm, value)?;
    if value.is_callable() {
        summary.description.clear();
    }
    shorten(&mut summary.description);
    let mut preview = summary.to_json("value");
    preview["name"] = name.into();
    if depth == Depth::Table && value.is_object() {
        preview["valuePreview"] = of(vm, value, Depth::Part)?;
    }
    Ok(preview)
}

fn keyed_property(vm: &mut Vm, object: Object, key: Key, depth: Depth) -> Reply<Option<Json>> {
    let name = properties::key_text(vm, key);
    let value = match properties::own_property(vm, object, key)? {
        Some(Property::Data { value, .. }) => Some(value),
        Some(Property::Accessor { getter, .. }) => properties::built_in_value(vm, object, key, getter)?,
        None => return Ok(None),
    };
    value.map_or(Ok(json!({"name": name, "type": "accessor"})), |value| property(vm, &name, value, depth)).map(Some)
}

/// As many as a preview has room for, and whether there are more.
fn first_properties(vm: &mut Vm, object: Object, depth: Depth) -> Reply<(Vec<Json>, bool)> {
    let is_list = matches!(object.kind(), Kind::Array | Kind::Arguments | Kind::TypedArray);
    let length = objects::size_of(vm, object).filter(|_| is_list).unwrap_or(0);
    let mut shown = Vec::new();
    for index in 0..length.min(MAX_ELEMENTS) {
        shown.extend(keyed_property(vm, object, Key::Index(index as u32), depth)?);
    }
    let room = if depth == Depth::Table { MAX_ELEMENTS as usize } else { shown.len() + MAX_NAMES };
    let mut add = |vm: &mut Vm, name: &str, value| property(vm, name, value, depth).map(|found| shown.push(found));
    properties::visit_slots(vm, object, &mut add)?;
    properties::visit_private_fields(vm, object, &mut add)?;
    // The elements and the length of these are shown in other ways.
    let is_indexed = is_list || object.kind() == Kind::Wrapper;
    for name in properties::own_keys(vm, object, !is_indexed)?.iter() {
        let key = vm.to_property_key(name)?;
        if shown.len() > room {
            break;
        } else if !is_indexed || vm.is_enumerable(object, key)? {
            shown.extend(keyed_property(vm, object, key, depth)?);
        }
    }
    let overflows = length > MAX_ELEMENTS || shown.len() > room;
    shown.truncate(room);
    Ok((shown, overflows))
}

/// The protocol's `ObjectPreview`.
pub fn of(vm: &mut Vm, value: Value, depth: Depth) -> Reply {
    let mut preview = summary_of(vm, value)?.to_json("description");
    let (mut shown, mut overflows) = (Vec::new(), false);
    // A proxy is shown by its target.
    let mut targets = std::iter::successors(Some(value), |value| value.cast().map(Proxy::target));
    if let Some(object) = targets.find(|target| !target.is::<Proxy>()).and_then(Value::cast::<Object>) {
        (shown, overflows) = first_properties(vm, object, depth)?;
        if let Some(entries) = properties::entries(vm, object, MAX_ENTRIES + 1)?.filter(|_| depth != Depth::Part) {
            overflows |= entries.len() > MAX_ENTRIES * 2;
            let pairs = (0..entries.len().min(MAX_ENTRIES * 2)).step_by(2);
            preview["entries"] = pairs.map(|at| entry(vm, entries.get(at), entries.get(at + 1))).collect::<Reply>()?;
        }
    }
    preview["overflow"] = overflows.into();
    preview["properties"] = shown.into();
    Ok(preview)
}

fn entry(vm: &mut Vm, key: Value, value: Value) -> Reply {
    let mut entry = json!({"value": of(vm, value, Depth::Part)?});
    if !key.is_hole() {
        entry["key"] = of(vm, key, Depth::Part)?;
    }
    Ok(entry)
}
