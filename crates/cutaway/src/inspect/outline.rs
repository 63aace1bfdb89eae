//! What an object is called, which brackets it gets, and which of its properties are shown.

use cutaway_vm::{Key, List, Property, buffer, regexp};

use super::text::Style;
use super::{Inspect, Inspector, inspect};
use crate::raw::*;

pub(super) struct Outline {
    /// What stands before the brackets, or alone if there are no entries: `[Function: f]`.
    pub base: String,
    /// `Point {`.
    pub opening: String,
    pub closing: &'static str,
    /// What stands for the object when it lies too deep: `[Point]`.
    pub summary: String,
    pub keys: List,
    /// It has elements or internal slots to show.
    pub has_contents: bool,
}

/// The names by which an object says what it is.
struct Identity {
    /// `None` if it has no prototype.
    constructor: Option<String>,
    /// Its `Symbol.toStringTag`, where that adds something.
    tag: Option<String>,
}

impl Identity {
    fn tag_suffix(&self) -> String {
        self.tag.as_ref().map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }

    /// `Map(2)`, `Stock(2) [Map]` or `[Map(2): null prototype]`.
    fn prefix(&self, fallback: &str, size: Option<u64>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        match &self.constructor {
            Some(name) => format!("{name}{size}{}", self.tag_suffix()),
            None if self.tag.as_deref() == Some(fallback) => format!("[{fallback}{size}: null prototype]"),
            None => format!("[{fallback}{size}: null prototype]{}", self.tag_suffix()),
        }
    }

    fn is_just(&self, name: &str) -> bool {
        self.constructor.as_deref() == Some(name) && self.tag.is_none()
    }
}

impl Inspector<'_> {
    fn peek_text(&mut self, object: Object, name: Name) -> Option<String> {
        self.vm.peek(object, name)?.cast::<JsString>().map(|text| text.to_string()).filter(|text| !text.is_empty())
    }

    /// The name of the nearest constructor that the object is an instance of.
    fn constructor_name(&mut self, object: Object) -> Js<Option<String>> {
        let Some(parent) = object.direct_prototype() else { return Ok(None) };
        let chain = prototype_chain(Some(parent));
        for holder in chain.clone() {
            self.vm.poll()?;
            if let Some(Property::Data { value, .. }) =
                self.vm.ordinary_get_own_property(holder, names::CONSTRUCTOR.into())
                && let Some(constructor) = value.cast::<Object>().filter(|_| value.is_callable())
                && let Some(prototype) = self.vm.peek(constructor, names::PROTOTYPE)
                && chain.clone().any(|inherited| inherited.value() == prototype)
                && let Some(name) = self.peek_text(constructor, names::NAME)
            {
                return Ok(Some(name));
            }
        }
        let inherited = inspect(self.vm, parent.value(), Inspect { depth: -1, ..Inspect::default() })?;
        Ok(Some(format!("Object <{inherited}>")))
    }

    fn identity(&mut self, object: Object) -> Js<Identity> {
        let constructor = self.constructor_name(object)?;
        let own_tag = self.vm.ordinary_get_own_property(object, names::SYMBOL_TO_STRING_TAG.into());
        let is_listed = own_tag.is_some_and(|tag| self.settings.shows_hidden || tag.is(Attributes::ENUMERABLE));
        let tag = self.vm.get(object, names::SYMBOL_TO_STRING_TAG);
        let tag = self.vm.completion(tag)?.ok().and_then(Value::cast::<JsString>).map(|tag| tag.to_string());
        let tag = tag.filter(|tag| !is_listed && !tag.is_empty() && Some(tag) != constructor.as_ref());
        Ok(Identity { constructor, tag })
    }

    /// The keys to show as properties, which an array's indices are not.
    fn keys(&mut self, object: Object) -> Js<List> {
        let shape = object.shape();
        let has_only_length = object.is::<Array>() && !shape.has(ShapeFlags::DICTIONARY) && shape.property_count() == 1;
        let all = match object.kind() {
            _ if has_only_length => self.vm.fixed_array_of(&[names::LENGTH.value()]).into(),
            Kind::TypedArray | Kind::Wrapper => self.vm.ordinary_own_keys(object, 0)?,
            _ => self.vm.own_keys(object)?,
        };
        let mut shown = List::new();
        for name in all.iter() {
            let is_shown = match self.vm.to_property_key(name)? {
                Key::Index(_) if object.is::<Array>() => false,
                _ if self.settings.shows_hidden => true,
                _ if object.kind() == Kind::Namespace => name.is_string(),
                key => self.vm.is_enumerable(object, key)?,
            };
            if is_shown {
                shown.push(self.vm, name)?;
            }
        }
        Ok(shown)
    }

    pub(super) fn outline(&mut self, object: Object) -> Js<Outline> {
        let (identity, kind) = (self.identity(object)?, object.kind());
        let fallback = match kind {
            Kind::Array => "Array",
            Kind::Map => "Map",
            Kind::Set => "Set",
            Kind::Promise => "Promise",
            Kind::Namespace => "Module",
            _ => "Object",
        };
        let size = match kind {
            Kind::Array => Some(Array::unchecked(object.value()).length().into()),
            Kind::TypedArray => Some(buffer::view_length(View::unchecked(object.value())).unwrap_or(0)),
            Kind::Map | Kind::Set => Some(Collection::unchecked(object.value()).table().live() as u64),
            _ => None,
        };
        let name = identity.prefix(fallback, None);
        let mut outline = Outline {
            base: String::new(),
            opening: "{".to_owned(),
            closing: if matches!(kind, Kind::Array | Kind::TypedArray) { "]" } else { "}" },
            summary: if identity.constructor.is_some() { format!("[{name}]") } else { name },
            keys: self.keys(object)?,
            has_contents: size.map_or(super::contents::has_slots_to_show(kind), |size| size > 0),
        };
        match kind {
            Kind::Array if identity.is_just("Array") => outline.opening = "[".to_owned(),
            Kind::Array | Kind::TypedArray => outline.opening = format!("{} [", identity.prefix(fallback, size)),
            Kind::Arguments => outline.opening = "[Arguments] {".to_owned(),
            Kind::MapIterator | Kind::SetIterator => {
                let source = if kind == Kind::MapIterator { "Map" } else { "Set" };
                let gives_entries = builtins::preview_iterator(self.vm, object, 0)?.2;
                outline.opening = format!("[{source} {}] {{", if gives_entries { "Entries" } else { "Iterator" });
            }
            Kind::Error => outline.base = self.error(object, &identity, &mut outline.keys)?,
            Kind::Wrapper => outline.base = self.wrapper(Wrapper::unchecked(object.value()), &identity)?,
            Kind::Date | Kind::RegExp => outline.base = self.literal(object, &identity)?,
            _ if object.is_callable() => outline.base = self.function(object, &identity),
            _ if identity.is_just("Object") => {}
            _ => outline.opening = format!("{} {{", identity.prefix(fallback, size)),
        }
        Ok(outline)
    }

    fn function(&mut self, function: Object, identity: &Identity) -> String {
        let flags = function.cast::<Closure>().map_or(FunctionFlags::empty(), |closure| closure.shared().flags());
        let name = self.peek_text(function, names::NAME);
        let null_note = if identity.constructor.is_none() { " (null prototype)" } else { "" };
        let text = if function.kind() == Kind::ClassConstructor {
            let parent = function.direct_prototype().and_then(|parent| self.peek_text(parent, names::NAME));
            let heritage = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
            format!("[class {}{heritage}{null_note}]", name.as_deref().unwrap_or("(anonymous)"))
        } else {
            let prefixes = [(FunctionFlags::ASYNC, "Async"), (FunctionFlags::GENERATOR, "Generator")];
            let prefixes = prefixes.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| *word);
            let kind: String = prefixes.chain(["Function"]).collect();
            let name = name.map_or(" (anonymous)".to_owned(), |name| format!(": {name}"));
            let class = identity.constructor.as_ref().filter(|&class| *class != kind);
            format!("[{kind}{null_note}{name}]{}", class.map(|class| format!(" {class}")).unwrap_or_default())
        };
        self.paint(Style::Special, text + &identity.tag_suffix())
    }

    fn wrapper(&mut self, wrapper: Wrapper, identity: &Identity) -> Js<String> {
        let (kind, style) = match wrapper.primitive().kind() {
            Kind::HeapNumber => ("Number", Style::Number),
            Kind::BigInt => ("BigInt", Style::Number),
            Kind::Oddball => ("Boolean", Style::Number),
            Kind::Symbol => ("Symbol", Style::Text),
            _ => ("String", Style::Text),
        };
        let class = identity.constructor.as_deref().unwrap_or("null prototype");
        let class = if class == kind { String::new() } else { format!(" ({class})") };
        let content = inspect(self.vm, wrapper.primitive(), Inspect::default())?;
        Ok(self.paint(style, format_args!("[{kind}{class}: {content}]{}", identity.tag_suffix())))
    }

    fn literal(&mut self, object: Object, identity: &Identity) -> Js<String> {
        let (kind, style, text) = match object.kind() {
            Kind::Date => (
                "Date",
                Style::Date,
                builtins::Date::unchecked(object.value()).to_iso().unwrap_or("Invalid Date".to_owned()),
            ),
            _ => {
                let pattern = RegExp::unchecked(object.value()).pattern();
                let source = builtins::escape_pattern(self.vm, pattern.source())?;
                ("RegExp", Style::Pattern, format!("/{source}/{}", regexp::flags(pattern)))
            }
        };
        let text = if identity.is_just(kind) { text } else { format!("{} {text}", identity.prefix(kind, None)) };
        Ok(self.paint(style, text))
    }

    /// The error's stack. `keys` loses what that already says, and gains the errors that this one wraps.
    fn error(&mut self, error: Object, identity: &Identity, keys: &mut List) -> Js<String> {
        let stack = self.vm.get(error, names::STACK);
        let stack = self.vm.completion(stack)?.ok().and_then(Value::cast::<JsString>).filter(|text| text.length() > 0);
        let mut text = stack.map_or_else(|| self.vm.describe(error.value()), |stack| stack.to_string());
        let listed = std::mem::take(keys);
        for key in listed.iter() {
            let repeated = [names::NAME, names::MESSAGE, names::STACK].into_iter().find(|name| name.value() == key);
            if !repeated.and_then(|name| self.peek_text(error, name)).is_some_and(|part| text.contains(&part)) {
                keys.push(self.vm, key)?;
            }
        }
        for name in [names::CAUSE, names::ERRORS] {
            if self.vm.has_own_property(error, name)? && !keys.iter().any(|key| key == name.value()) {
                keys.push(self.vm, name)?;
            }
        }
        if let (Some(class), Some(name)) = (&identity.constructor, self.peek_text(error, names::NAME))
            && name.ends_with("Error")
            && text.starts_with(&name)
            && name != *class
        {
            text.replace_range(
                ..name.len(),
                &if class.contains(&name) { class.clone() } else { format!("{class} [{name}]") },
            );
        }
        if !text.contains("\n    at ") {
            text = format!("[{text}]");
        }
        Ok(text.replace('\n', &format!("\n{:1$}", "", self.indent)))
    }
}
