//! The entries that come before an object's properties: its elements, or what its internal slots hold.

use builtins::promise::Promise;
use cutaway_vm::{Key, buffer, table};

use super::text::Style;
use super::{Inspector, MAX_ITEMS, more, plural};
use crate::raw::*;

pub(super) fn has_slots_to_show(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Promise | ArrayBuffer | DataView | WeakMap | WeakSet | MapIterator | SetIterator)
}

fn with_remainder(mut entries: Vec<String>, omitted: u64) -> Vec<String> {
    entries.extend((omitted > 0).then(|| more(omitted, "item")));
    entries
}

impl Inspector<'_> {
    pub(super) fn contents(&mut self, object: Object) -> Js<Vec<String>> {
        let value = object.value();
        match object.kind() {
            Kind::Array => self.elements(Array::unchecked(value)),
            Kind::TypedArray => self.typed_elements(View::unchecked(value)),
            Kind::Map | Kind::Set => self.entries(Collection::unchecked(value)),
            Kind::MapIterator | Kind::SetIterator => {
                let (items, count, _) = builtins::preview_iterator(self.vm, object, MAX_ITEMS as u32)?;
                let entries = items.iter().map(|item| self.nested(item)).collect::<Js<_>>()?;
                Ok(with_remainder(entries, count - u64::from(items.len())))
            }
            Kind::ArrayBuffer => Ok(self.bytes(ArrayBuffer::unchecked(value))),
            Kind::DataView => {
                let view = View::unchecked(value);
                Ok(vec![
                    self.count("byteLength", buffer::view_length(view).unwrap_or(0)),
                    self.count("byteOffset", view.byte_offset()),
                    format!("[buffer]: {}", self.nested(view.buffer().value())?),
                ])
            }
            Kind::WeakMap | Kind::WeakSet => Ok(vec![self.paint(Style::Special, "<items unknown>")]),
            Kind::Promise => Ok(vec![match Promise::unchecked(value).outcome() {
                None => self.paint(Style::Special, "<pending>"),
                Some(Ok(value)) => self.nested(value)?,
                Some(Err(reason)) => format!("{} {}", self.paint(Style::Special, "<rejected>"), self.nested(reason)?),
            }]),
            _ => Ok(Vec::new()),
        }
    }

    fn count(&self, name: &str, count: u64) -> String {
        format!("[{name}]: {}", self.paint(Style::Number, count))
    }

    /// The first indices that the array has, enough to fill the entries.
    fn first_indices(&mut self, array: Array) -> Js<Vec<u32>> {
        let vm = &mut *self.vm;
        if array.shape().elements_kind().is_fast() {
            let present = (0..array.length()).filter(|&index| vm.fast_element(*array, index).is_some());
            return Ok(present.take(MAX_ITEMS).collect());
        }
        let keys = vm.own_keys(*array)?.iter().map_while(|key| match vm.string_key(key.cast()?) {
            Key::Index(index) => Some(index),
            Key::Name(_) => None,
        });
        Ok(keys.take(MAX_ITEMS).collect())
    }

    fn elements(&mut self, array: Array) -> Js<Vec<String>> {
        let (mut entries, mut next, length) = (Vec::new(), 0, array.length());
        for index in self.first_indices(array)?.into_iter().chain([length]) {
            if index > next && entries.len() < MAX_ITEMS {
                let holes = u64::from(index - next);
                entries.push(self.paint(Style::Absent, format_args!("<{holes} empty item{}>", plural(holes))));
                next = index;
            }
            if index < length && entries.len() < MAX_ITEMS {
                let property = self.vm.get_own_property(*array, index)?;
                entries.extend(property.map(|property| self.property_value(property)).transpose()?);
                next = index + 1;
            }
        }
        Ok(with_remainder(entries, (length - next).into()))
    }

    fn typed_elements(&mut self, view: View) -> Js<Vec<String>> {
        let (mut entries, length) = (Vec::new(), buffer::view_length(view).unwrap_or(0));
        while let Some(element) =
            self.vm.typed_element(view, entries.len() as u64).filter(|_| entries.len() < MAX_ITEMS)
        {
            entries.push(self.value(element)?);
        }
        Ok(with_remainder(entries, length.saturating_sub(MAX_ITEMS as u64)))
    }

    fn entries(&mut self, collection: Collection) -> Js<Vec<String>> {
        let (mut entries, size) = (Vec::new(), collection.table().live() as u64);
        for entry in table::entries(collection.table()).take(MAX_ITEMS) {
            let (value, key) = (entry.value(), self.nested(entry.key())?);
            entries.push(if collection.kind() == Kind::Map {
                format!("{key} => {}", self.nested(value)?)
            } else {
                key
            });
        }
        Ok(with_remainder(entries, size.saturating_sub(MAX_ITEMS as u64)))
    }

    fn bytes(&mut self, buffer: ArrayBuffer) -> Vec<String> {
        let length = buffer::byte_length(buffer);
        let shown = self.vm.buffer_span(buffer).iter().take(MAX_ITEMS).map(|byte| format!("{byte:02x}"));
        let omitted = Some(length.saturating_sub(MAX_ITEMS as u64)).filter(|&count| count > 0);
        let words: Vec<_> = shown.chain(omitted.map(|count| more(count, "byte"))).collect();
        let contents = match buffer::is_detached(buffer) {
            true => self.paint(Style::Special, "(detached)"),
            false => format!("{}: <{}>", self.paint(Style::Special, "[Uint8Contents]"), words.join(" ")),
        };
        vec![contents, self.count("byteLength", length)]
    }
}
