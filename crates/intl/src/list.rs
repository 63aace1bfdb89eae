//! `Intl.ListFormat`.

use cutaway_builtins::library::{Members, iterate};
use cutaway_layout::{JsString, RealmSlot, Value};
use cutaway_vm::{Args, Js, List, Vm};

use crate::data::{Text, look_up, placeholders};
use crate::locale::Resolved;
use crate::object::{Class, Record, Service, service};
use crate::options::{OptionReader, Options};
use crate::parts::{LITERAL, create_part};

const PAIR: usize = 0;
const START: usize = 1;
const MIDDLE: usize = 2;
const END: usize = 3;

/// What joins a list's elements.
#[derive(Clone, Copy)]
pub(crate) struct Joints {
    /// The patterns for a pair, and for the start, the middle and the end of a longer list.
    patterns: [Text; 4],
    language: icu_locale::subtags::Language,
}

/// The conjunction that Spanish or Hebrew has before `next` in place of `joint`, as CLDR's specification describes:
/// <https://unicode.org/reports/tr35/tr35-general.html#ListPatterns>
fn euphonic(language: &str, joint: Text, next: impl FnOnce() -> String) -> Text {
    let starts = |text: &str, starts: Text| starts.split(' ').any(|start| text.starts_with(start));
    let (changed, applies): (Text, &dyn Fn(&str) -> bool) = match (language, joint) {
        ("es", " y ") => (" e ", &|next| starts(next, "i hi") && !starts(next, "hia hie")),
        ("es", " o ") => (" u ", &|next| next == "11" || starts(next, "o ho 8") || next.starts_with("11 ")),
        ("he", " ו") => (" ו-", &|next| next.starts_with(|first| !('\u{591}'..='\u{5f4}').contains(&first))),
        _ => return joint,
    };
    if applies(&next().to_lowercase()) { changed } else { joint }
}

impl Joints {
    pub fn new(locale: &Resolved, kind: Text, style: Text) -> Joints {
        let name = match (kind, style) {
            ("conjunction", "long") => "listPattern".into(),
            ("conjunction", _) => format!("standard-{style}"),
            ("disjunction", "long") => "or".into(),
            ("disjunction", _) => format!("or-{style}"),
            (_, "long") => "unit".into(),
            _ => format!("unit-{style}"),
        };
        let pattern = |part| look_up!(locale.data, "lists/{name}/{part}").unwrap_or_default();
        Joints { patterns: ["2", "start", "middle", "end"].map(pattern), language: locale.id().language }
    }

    /// The text before the element `index` of `count`, whose own text `element` gives. `count` itself is the end.
    pub fn before(&self, index: usize, count: usize, element: impl FnOnce() -> String) -> Text {
        let piece = |pattern: usize, index: usize| {
            let pattern = self.patterns[if count == 2 { PAIR } else { pattern }];
            placeholders(pattern).nth(index).map_or("", |piece| piece.0)
        };
        match index {
            _ if count < 2 => "",
            0 => piece(START, 0),
            _ if index == count => piece(END, 2),
            _ if index == count - 1 => euphonic(self.language.as_str(), piece(END, 1), element),
            1 => piece(START, 1),
            _ => piece(MIDDLE, 1),
        }
    }
}

struct ListFormat {
    locale: Resolved,
    kind: Text,
    style: Text,
    joints: Joints,
}

impl Class for ListFormat {
    const TAG: Text = "Intl.ListFormat";
    const PROTOTYPE: RealmSlot = RealmSlot::ListFormatPrototype;
}

impl Service for ListFormat {
    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<ListFormat> {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::new)?;
        let kind = options.word_or_first(vm, "type", "conjunction disjunction unit")?;
        let style = options.word_or_first(vm, "style", "long short narrow")?;
        Ok(ListFormat { joints: Joints::new(&locale, kind, style), locale, kind, style })
    }

    fn resolved_options(&self, record: &mut Record) {
        record.add("locale", self.locale.tag()).add("type", self.kind).add("style", self.style);
    }
}

/// Visits the kind and the text of each part.
fn for_each_part(vm: &mut Vm, args: Args, mut visit: impl FnMut(&mut Vm, Text, JsString) -> Js<()>) -> Js<()> {
    let (this, mut elements) = (ListFormat::receiver(vm, args.this())?, List::new());
    if !args.at(0).is_undefined() {
        iterate(vm, args.at(0), &mut |vm, element| match element.is_string() {
            true => elements.push(vm, element),
            false => vm.type_error("Iterable yielded a value which is not a string"),
        })?;
    }
    let (joints, count) = (ListFormat::read(vm, this).joints, elements.len());
    for index in 0..=count {
        vm.poll()?;
        let element = (index < count).then(|| JsString::unchecked(elements.get(index)));
        let joint = joints.before(index as usize, count as usize, || element.unwrap_or(JsString::EMPTY).to_string());
        if !joint.is_empty() {
            let joint = vm.string(joint);
            visit(vm, LITERAL, joint)?;
        }
        element.map_or(Ok(()), |element| visit(vm, "element", element))?;
    }
    Ok(())
}

fn format(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut whole = JsString::EMPTY;
    for_each_part(vm, args, |vm, _, text| vm.concatenate(whole, text).map(|longer| whole = longer))?;
    Ok(whole.value())
}

fn format_to_parts(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut parts = List::new();
    for_each_part(vm, args, |vm, kind, text| {
        let part = create_part(vm, kind, text);
        parts.push(vm, part)
    })?;
    Ok(vm.array_from_list(parts).value())
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<ListFormat>(vm, intl);
    prototype.method(vm, "format", 1, format);
    prototype.method(vm, "formatToParts", 1, format_to_parts);
}
