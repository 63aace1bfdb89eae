//! A snapshot's table of strings. Those of the heap take one word each, and are read when they are written out.

use cutaway_layout::{JsString, Symbol, Value};
use rustc_hash::FxHashMap;

use crate::inside::text::start_of;
use crate::number;

/// As in V8.
const MAX_CHARACTERS: u32 = 1024;

pub(super) enum Text {
    Fixed(&'static str),
    Made(Box<str>),
    Number(f64),
    /// A string, or a symbol as the name of a property.
    Heap(Value),
}

#[derive(Default)]
pub(super) struct Texts {
    /// A heap object's word, which is odd, or four times an index in `own`, or that plus two for one in `numbers`.
    all: Vec<u32>,
    own: Vec<Box<str>>,
    numbers: Vec<f64>,
    /// By address and length, which is quicker than by content.
    fixed: FxHashMap<(usize, usize), u32>,
    made: FxHashMap<Box<str>, u32>,
    names: FxHashMap<u32, u32>,
}

impl Texts {
    #[inline]
    pub fn index_of(&mut self, text: Text) -> u32 {
        let Texts { all, own, numbers, fixed, made, names } = self;
        let mut add = |entry: u32| {
            all.push(entry);
            all.len() as u32 - 1
        };
        let mut add_own = |text: &str| {
            own.push(text.into());
            add((own.len() as u32 - 1) * 4)
        };
        match text {
            Text::Fixed(text) => *fixed.entry((text.as_ptr().addr(), text.len())).or_insert_with(|| add_own(text)),
            Text::Made(text) => *made.entry(text).or_insert_with_key(|text| add_own(text)),
            Text::Number(number) => {
                numbers.push(number);
                add((numbers.len() as u32 - 1) * 4 + 2)
            }
            Text::Heap(name) if name.is::<cutaway_layout::Name>() => {
                *names.entry(name.word()).or_insert_with(|| add(name.word()))
            }
            Text::Heap(string) => add(string.word()),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = String> {
        self.all.iter().map(|&entry| match entry % 4 {
            0 => self.own[entry as usize / 4].to_string(),
            2 => number::format(self.numbers[entry as usize / 4]),
            _ => heap_text(Value::from_word(entry)),
        })
    }
}

fn heap_text(value: Value) -> String {
    let Some(symbol) = value.cast::<Symbol>() else { return start_of(JsString::unchecked(value), MAX_CHARACTERS) };
    let description = start_of(symbol.description().cast().unwrap_or(JsString::EMPTY), MAX_CHARACTERS);
    if symbol.is_private() { description } else { format!("<symbol {description}>") }
}
