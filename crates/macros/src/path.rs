//! The headings by which the specification names built-in functions.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{format_ident, quote};

pub struct Heading<'a> {
    /// `"get "`, `"set "` or nothing.
    prefix: &'a str,
    /// The realm slot where the path starts, in place of the global object.
    root: Option<&'a str>,
    /// The properties that lead from the root to the object that has the function.
    steps: Vec<&'a str>,
    key: Option<Key<'a>>,
}

enum Key<'a> {
    Text(&'a str),
    /// A well-known symbol, such as `toPrimitive`.
    Symbol(&'a str),
}

impl<'a> Heading<'a> {
    pub fn parse(text: &'a str) -> Option<Heading<'a>> {
        let (prefix, text) = text.split_at(if text.starts_with("get ") || text.starts_with("set ") { 4 } else { 0 });
        let (root, text) = match text.strip_prefix('%') {
            Some(text) => text.split_once('%').map(|(slot, rest)| (Some(slot), rest))?,
            None => (None, text),
        };
        let (text, symbol) = match text.split_once("[@@") {
            Some((path, symbol)) => (path, Some(symbol.strip_suffix(']')?)),
            None => (text, None),
        };
        let mut steps: Vec<_> = text.split('.').filter(|step| !step.is_empty()).collect();
        let key = symbol.map(Key::Symbol).or_else(|| steps.pop().map(Key::Text));
        (key.is_some() || root.is_some()).then_some(Heading { prefix, root, steps, key })
    }

    pub fn function_name(&self) -> String {
        match self.key {
            Some(Key::Text(text)) => format!("{}{text}", self.prefix),
            Some(Key::Symbol(symbol)) => format!("{}[Symbol.{symbol}]", self.prefix),
            None => self.root.unwrap_or_default().to_owned(),
        }
    }

    /// In V8's style: `Builtins_MathCosh`, `Builtins_MapPrototypeGetSize`.
    pub fn symbol(&self) -> String {
        let key = match self.key {
            Some(Key::Text(text)) => ["", text],
            Some(Key::Symbol(symbol)) => ["Symbol", symbol],
            None => ["", ""],
        };
        let words = self.root.into_iter().chain(self.steps.iter().copied()).chain([self.prefix.trim()]).chain(key);
        let letters = words.flat_map(|word| {
            word.char_indices().map(|(index, letter)| if index == 0 { letter.to_ascii_uppercase() } else { letter })
        });
        let spell =
            |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.into() } else { format!("_{:x}", u32::from(c)) };
        format!("Builtins_{}", letters.map(spell).collect::<String>())
    }

    /// The slot that holds a function which is no property.
    pub fn own_slot(&self) -> Option<Ident> {
        self.root.filter(|_| self.key.is_none()).map(|slot| format_ident!("{slot}"))
    }

    /// An expression of the type `Option<Place>`.
    pub fn place(&self) -> Tokens {
        let key = match self.key {
            Some(Key::Text(text)) => quote!(PropertyName::Text(#text)),
            Some(Key::Symbol(symbol)) => {
                let constant = format_ident!("SYMBOL_{}", upper_snake_case(symbol));
                quote!(PropertyName::Symbol(names::#constant))
            }
            None => return quote!(None),
        };
        let root = self.root.map(|slot| format_ident!("{slot}"));
        let root = root.map_or(quote!(None), |slot| quote!(Some(RealmSlot::#slot)));
        let steps: String = self.steps.iter().flat_map(|step| [step, "."]).collect();
        let part = match self.prefix {
            "get " => quote!(Getter),
            "set " => quote!(Setter),
            _ => quote!(Value),
        };
        quote!(Some(Place { holder: Holder { root: #root, steps: #steps }, key: #key, part: Part::#part }))
    }
}

fn upper_snake_case(camel_case: &str) -> String {
    let letters = camel_case.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_uppercase())]);
    letters.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_give_symbols() {
        let symbol = |text| Heading::parse(text).unwrap().symbol();
        assert_eq!(symbol("Math.cosh"), "Builtins_MathCosh");
        assert_eq!(symbol("get Map.prototype.size"), "Builtins_MapPrototypeGetSize");
        assert_eq!(symbol("%RegExpPrototype%[@@split]"), "Builtins_RegExpPrototypeSymbolSplit");
    }

    #[test]
    fn headings_give_function_names() {
        let name = |text| Heading::parse(text).map(|heading| heading.function_name());
        assert_eq!(name("parseInt").as_deref(), Some("parseInt"));
        assert_eq!(name("set Object.prototype.__proto__").as_deref(), Some("set __proto__"));
        assert_eq!(name("get Map[@@species]").as_deref(), Some("get [Symbol.species]"));
        assert_eq!(name("%GeneratorPrototype%.next").as_deref(), Some("next"));
        assert_eq!(name("%TypedArray%").as_deref(), Some("TypedArray"));
        assert_eq!(name("%Unclosed"), None);
        assert_eq!(name("Map[@@species"), None);
    }
}
