//! Formatted text that knows what each stretch of it is.

use cutaway_layout::{Attributes, JsString, Object, Value, names};
use cutaway_vm::{Args, Js, List, Vm};

use crate::data::Text;

pub(crate) const LITERAL: Text = "literal";
/// Room for most dates and numbers.
const USUAL_BYTES: usize = 56;

struct Span {
    kind: Text,
    end: usize,
    /// The part's `source` or `unit`, if it is not empty.
    note: Text,
}

pub(crate) struct Parts {
    pub text: String,
    /// `None` if only the text is wanted.
    spans: Option<Vec<Span>>,
    /// The note of the parts that follow.
    pub note: Text,
}

/// Spaces, and the marks of writing direction.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
}

impl Parts {
    #[inline]
    pub fn new(wants_parts: bool) -> Parts {
        Parts { text: String::with_capacity(USUAL_BYTES), spans: wants_parts.then(Vec::new), note: "" }
    }

    /// Makes the text since the last part into one.
    #[inline]
    pub fn close(&mut self, kind: Text) {
        let (Some(spans), end, note) = (&mut self.spans, self.text.len(), self.note) else { return };
        match spans.last_mut() {
            Some(last) if kind == LITERAL && (last.kind, last.note) == (kind, note) => last.end = end,
            last if last.as_ref().map_or(0, |last| last.end) == end => {}
            _ => spans.push(Span { kind, end, note }),
        }
    }

    #[inline]
    pub fn push(&mut self, kind: Text, text: &str) {
        self.text.push_str(text);
        self.close(kind);
    }

    /// Padding at either end is no part of the part.
    #[inline]
    pub fn push_padded(&mut self, kind: Text, text: &str) {
        if self.spans.is_none() {
            return self.text.push_str(text);
        }
        let (before, rest) = text.split_at(text.len() - text.trim_start_matches(is_padding).len());
        let (own, after) = rest.split_at(rest.trim_end_matches(is_padding).len());
        [(LITERAL, before), (kind, own), (LITERAL, after)].into_iter().for_each(|(kind, text)| self.push(kind, text));
    }

    pub fn append(&mut self, other: &Parts) {
        let start = self.text.len();
        for span in other.spans.iter().flatten() {
            self.note = span.note;
            self.push(span.kind, &other.text[self.text.len() - start..span.end]);
        }
        self.note = "";
        self.text.push_str(&other.text[self.text.len() - start..]);
    }

    /// A string, or an array of parts whose notes are the property `note_name`.
    #[inline]
    pub fn into_value(self, vm: &mut Vm, note_name: &str) -> Js<Value> {
        let Some(spans) = self.spans else { return Ok(vm.string(&self.text).value()) };
        let (mut list, mut start) = (List::new(), 0);
        for Span { kind, end, note } in spans {
            let text = vm.string(&self.text[std::mem::replace(&mut start, end)..end]);
            let part = create_part(vm, kind, text);
            if !note.is_empty() {
                let (name, note) = (vm.name(note_name), vm.name(note));
                vm.add_property(part, name, note, Attributes::DEFAULT);
            }
            list.push(vm, part)?;
        }
        Ok(vm.array_from_list(list).value())
    }
}

pub(crate) fn create_part(vm: &mut Vm, kind: &str, text: JsString) -> Object {
    let (part, name, kind) = (vm.create_object(), vm.name("type"), vm.name(kind));
    vm.add_property(part, name, kind, Attributes::DEFAULT);
    vm.add_property(part, names::VALUE, text, Attributes::DEFAULT);
    part
}

/// The two arguments of a method for ranges, neither of which may be missing.
pub(crate) fn range_arguments(vm: &mut Vm, args: Args) -> Js<[Value; 2]> {
    match args.take::<2>() {
        ends if ends.contains(&Value::UNDEFINED) => vm.type_error("A range needs a start and an end"),
        ends => Ok(ends),
    }
}
