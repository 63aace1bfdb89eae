//! What a report calls a node: its class, its text and its title.

use std::borrow::Cow;

use super::file::HeapSnapshot;

/// A longer text is cut.
const MAX_CHARACTERS: usize = 60;
/// How many pieces of a rope are looked at for its text.
const MAX_PIECES: usize = 64;

/// Text from the heap, on one line, with no character that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (index, c) in text.chars().enumerate() {
        match c {
            _ if index == MAX_CHARACTERS => return shown + "...",
            c if c.is_control() => shown.extend(c.escape_debug()),
            c => shown.push(c),
        }
    }
    shown
}

impl HeapSnapshot {
    /// The engine's own, which a path passes without a word.
    pub(super) fn is_internal(&self, node: u32) -> bool {
        matches!(self.kind(node), "hidden" | "array" | "code" | "object shape" | "synthetic")
            || self.name(node).starts_with("system / ")
    }

    /// What is counted together.
    pub(super) fn class(&self, node: u32) -> &str {
        match self.kind(node) {
            "object" | "native" => self.name(node),
            "string" | "concatenated string" | "sliced string" => "(string)",
            "closure" => "Function",
            "regexp" => "RegExp",
            "number" => "(number)",
            "symbol" => "(symbol)",
            "bigint" => "(bigint)",
            "array" => "(array)",
            "code" => "(compiled code)",
            "object shape" => "(object shape)",
            _ => "(system)",
        }
    }

    /// The text of a number or of the start of a string, if the file has it.
    pub(super) fn text(&self, node: u32) -> Option<Cow<'_, str>> {
        match self.kind(node) {
            "string" => Some(self.name(node).into()),
            "number" => Some(self.name(self.follow(node, "value")?).into()),
            "concatenated string" => {
                let (mut text, mut pending) = (String::new(), vec![node]);
                for _ in 0..MAX_PIECES {
                    let Some(piece) = pending.pop() else { return Some(text.into()) };
                    match self.kind(piece) {
                        "string" => text += self.name(piece),
                        "concatenated string" => {
                            pending.extend(["second", "first"].into_iter().filter_map(|half| self.follow(piece, half)))
                        }
                        _ => break,
                    }
                }
                None
            }
            _ => None,
        }
    }

    /// As in `Point @31`, `string "hello" @33` and `smi number 9999 @34`.
    pub(super) fn title(&self, node: u32) -> String {
        let (kind, name, text) =
            (self.kind(node), printable(self.name(node)), self.text(node).map(|text| printable(&text)));
        let what = match (kind, text) {
            ("number", Some(digits)) => format!("{name} {digits}"),
            (_, Some(text)) => format!("{kind} \"{text}\""),
            ("concatenated string" | "sliced string", _) => kind.to_owned(),
            ("closure", _) => format!("function {name}").trim_end().to_owned(),
            _ if name.is_empty() => self.class(node).to_owned(),
            _ => name,
        };
        format!("{what} @{}", self.id(node))
    }
}
