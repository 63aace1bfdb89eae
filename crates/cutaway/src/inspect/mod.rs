//! Values as text for people.
//!
//! A small value can stand for a huge text, so the text counts toward an [`Allowance`], as any conversion does.

mod arrange;
mod contents;
mod format;
mod outline;
mod table;
mod text;

use cutaway_vm::{Key, List, Property, number};
use text::{Style, quote};

use crate::Result;
use crate::convert::{Allowance, count_bytes, write_all};
use crate::raw::*;

/// The most elements, entries or bytes that are shown of one object.
const MAX_ITEMS: usize = 100;
const MAX_STRING_LENGTH: u32 = 10_000;
const LINE_WIDTH: usize = 80;
const MAX_LEVELS_ON_A_LINE: u32 = 3;
/// An array with more entries than this is set in columns.
const MAX_UNGROUPED: usize = 6;
/// A string this short keeps to one line, however far it is indented.
const MAX_UNSPLIT_LENGTH: usize = 16;
/// Past this many bytes, no more objects are opened. Shared parts can make the text exponentially long.
const MAX_OUTPUT: usize = 1 << 26;

/// How to show values to people, in the form that Node's `util.inspect` and `console` give them.
///
/// A text that would take more memory than the heap limit is a `RangeError`.
#[derive(Clone, Copy, Debug)]
pub struct Inspect {
    /// The levels of objects to open, below the outermost.
    pub depth: i32,
    /// Use the escape codes of terminals.
    pub has_colours: bool,
    /// Show the properties that are not enumerable.
    pub shows_hidden: bool,
    pub is_one_line: bool,
}

impl Default for Inspect {
    fn default() -> Inspect {
        Inspect { depth: 2, has_colours: false, shows_hidden: false, is_one_line: false }
    }
}

impl Inspect {
    /// It calls no getters or proxy traps, apart from `Symbol.toStringTag` and an error's `stack`.
    pub fn show(self, cx: &mut crate::Context, value: &crate::Value) -> Result<String> {
        cx.run(|vm| value.require_raw(vm).and_then(|value| inspect(vm, value, self)))
    }

    /// What `console.log` prints for these arguments. The first may have format specifiers, such as `%d`.
    pub fn format(self, cx: &mut crate::Context, arguments: &[crate::Value]) -> Result<String> {
        cx.run(|vm| write_all(vm, arguments.iter()).and_then(|list| format::format_all(vm, list.iter(), self)))
    }

    /// What `console.table` prints. `columns` is an array of the properties to show, or `undefined` for all.
    pub fn table(self, cx: &mut crate::Context, rows: &crate::Object, columns: &crate::Value) -> Result<String> {
        cx.run(|vm| {
            let (rows, columns) = (rows.require_as(vm)?, columns.require_raw(vm)?);
            table::draw_all(vm, rows, columns, self)
        })
    }
}

fn text_of(vm: &mut Vm, value: Value) -> Js<String> {
    vm.to_string(value).map(|text| text.to_string()).inspect(|text| count_bytes(text.len()))
}

fn inspect(vm: &mut Vm, value: Value, settings: Inspect) -> Js<String> {
    let mut inspector = Inspector {
        vm,
        settings,
        open: List::new(),
        circular: List::new(),
        indent: 0,
        deepest_level: 0,
        written: 0,
        allowance: Allowance::start(),
    };
    inspector.value(value)
}

struct Inspector<'vm> {
    vm: &'vm mut Vm,
    settings: Inspect,
    /// The objects around the current value, outermost first.
    open: List,
    /// The objects that have turned out to hold themselves.
    circular: List,
    indent: usize,
    /// The level of the object that was opened last.
    deepest_level: u32,
    /// About how many bytes of text there are so far.
    written: usize,
    allowance: Allowance,
}

impl Inspector<'_> {
    fn paint(&self, style: Style, text: impl std::fmt::Display) -> String {
        style.paint(text, self.settings.has_colours)
    }

    fn count_text(&mut self, bytes: usize) -> Js<()> {
        self.written += bytes;
        self.allowance.spend(self.vm, bytes)
    }

    fn value(&mut self, value: Value) -> Js<String> {
        self.vm.check_stack()?;
        let text = match (value.cast::<Proxy>(), value.cast::<Object>()) {
            (Some(proxy), _) if proxy.target() == Value::NULL => self.paint(Style::Special, "<Revoked Proxy>"),
            (Some(proxy), _) => format!("Proxy({})", self.value(proxy.target())?),
            (_, Some(object)) => return self.object(object),
            _ => self.primitive(value)?,
        };
        self.count_text(text.len())?;
        Ok(text)
    }

    /// A value inside the object that is being shown.
    fn nested(&mut self, value: Value) -> Js<String> {
        self.indent += 2;
        let text = self.value(value);
        self.indent -= 2;
        text
    }

    fn primitive(&mut self, value: Value) -> Js<String> {
        Ok(match value.kind() {
            Kind::HeapNumber => self.paint(Style::Number, format_number(value.as_number().unwrap_or_default())),
            Kind::BigInt => {
                let digits = self.vm.to_string(value)?;
                self.paint(Style::Number, format_args!("{digits}n"))
            }
            Kind::Symbol => self.paint(Style::Text, Name::unchecked(value)),
            Kind::Oddball => {
                let style = match value {
                    Value::UNDEFINED => Style::Absent,
                    Value::NULL => Style::Null,
                    _ => Style::Number,
                };
                self.paint(style, Oddball::unchecked(value).text())
            }
            _ => self.string(JsString::unchecked(value)),
        })
    }

    /// A string that is too long for the line is cut at its line ends.
    fn string(&mut self, string: JsString) -> String {
        let (flat, length) = (self.vm.flatten(string), string.length().min(MAX_STRING_LENGTH) as usize);
        let units: Vec<u16> = flat.units().iter().take(length).collect();
        let is_split =
            !self.settings.is_one_line && length > MAX_UNSPLIT_LENGTH && length + self.indent + 4 > LINE_WIDTH;
        let lines = units.split_inclusive(|&unit| is_split && unit == u16::from(b'\n'));
        let mut lines: Vec<_> = lines.map(|line| self.paint(Style::Text, quote(Units::Utf16(line)))).collect();
        if lines.is_empty() {
            lines.push(self.paint(Style::Text, "''"));
        }
        let text = lines.join(&format!(" +\n{:1$}", "", self.indent + 2));
        match u64::from(string.length()) - length as u64 {
            0 => text,
            rest => text + &more(rest, "character"),
        }
    }

    fn reference_number(&self, object: Object) -> Option<usize> {
        self.circular.iter().position(|known| known == object.value()).map(|index| index + 1)
    }

    fn object(&mut self, object: Object) -> Js<String> {
        if self.open.iter().any(|outer| outer == object.value()) {
            if self.reference_number(object).is_none() {
                self.circular.push(self.vm, object)?;
            }
            let number = self.reference_number(object).unwrap_or_default();
            return Ok(self.paint(Style::Special, format_args!("[Circular *{number}]")));
        }
        let (mut outline, level) = (self.outline(object)?, self.open.len());
        self.count_text(outline.base.len() + outline.summary.len())?;
        if outline.keys.is_empty() && !outline.has_contents {
            return Ok(if outline.base.is_empty() {
                format!("{}{}", outline.opening, outline.closing)
            } else {
                outline.base
            });
        }
        if i64::from(level) > self.settings.depth.into() || self.written > MAX_OUTPUT {
            return Ok(self.paint(Style::Special, &outline.summary));
        }
        self.open.push(self.vm, object)?;
        self.deepest_level = level;
        let mut entries = self.contents(object)?;
        let has_ellipsis = entries.len() > MAX_ITEMS;
        for key in outline.keys.iter() {
            let key = self.vm.to_property_key(key)?;
            entries.extend(self.property(object, key)?);
        }
        self.open.pop();
        if let Some(number) = self.reference_number(object) {
            let label = self.paint(Style::Special, format_args!("<ref *{number}>"));
            outline.base = if outline.base.is_empty() { label } else { format!("{label} {}", outline.base) };
        }
        self.count_text(entries.len() * (self.indent + 4))?;
        let room = arrange::Room {
            indent: self.indent,
            is_one_line: self.settings.is_one_line,
            is_shallow: self.deepest_level - level < MAX_LEVELS_ON_A_LINE,
        };
        let mut rows = None;
        if outline.closing == "]" && entries.len() > MAX_UNGROUPED && !room.is_one_line {
            rows =
                arrange::columns(&entries, has_ellipsis, self.holds_only_numbers(object, entries.len()), self.indent);
        }
        Ok(arrange::enclose(&outline, rows.as_ref().unwrap_or(&entries), rows.is_some(), room))
    }

    fn holds_only_numbers(&mut self, object: Object, count: usize) -> bool {
        (0..count as u32).all(|index| match self.vm.get_own_property(object, index) {
            Ok(Some(Property::Data { value, .. })) => matches!(value.kind(), Kind::HeapNumber | Kind::BigInt),
            _ => false,
        })
    }

    /// `name: value`, unless the property has gone.
    fn property(&mut self, object: Object, key: Key) -> Js<Option<String>> {
        let found = self.vm.get_own_property(object, key);
        // Only a namespace throws here, for a binding that is not initialized.
        let (text, is_enumerable) = match self.vm.completion(found)? {
            Ok(Some(property)) => (self.property_value(property)?, property.is(Attributes::ENUMERABLE)),
            Ok(None) => return Ok(None),
            Err(_) => (self.paint(Style::Special, "<uninitialized>"), true),
        };
        let name = self.vm.key_to_value(key);
        let name = match name.cast::<JsString>().map(|name| (name.to_string(), self.vm.flatten(name))) {
            None => self.paint(Style::Text, key),
            Some((text, _)) if text == "__proto__" && is_enumerable => "['__proto__']".to_owned(),
            Some((text, _)) if text::is_plain_key(&text) => text,
            Some((_, flat)) => self.paint(Style::Text, quote(flat.units())),
        };
        self.count_text(name.len())?;
        Ok(Some(if is_enumerable { format!("{name}: {text}") } else { format!("[{name}]: {text}") }))
    }

    fn property_value(&mut self, property: Property) -> Js<String> {
        Ok(match property {
            Property::Data { value, .. } => self.nested(value)?,
            Property::Accessor { getter, setter, .. } => match (getter.is_undefined(), setter.is_undefined()) {
                (false, false) => self.paint(Style::Special, "[Getter/Setter]"),
                (false, true) => self.paint(Style::Special, "[Getter]"),
                (true, false) => self.paint(Style::Special, "[Setter]"),
                (true, true) => self.paint(Style::Absent, "undefined"),
            },
        })
    }
}

/// As JavaScript writes it, but for the sign of zero.
fn format_number(number: f64) -> String {
    if number == 0.0 && number.is_sign_negative() { "-0".to_owned() } else { number::format(number) }
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn more(count: u64, noun: &str) -> String {
    format!("... {count} more {noun}{}", plural(count))
}
