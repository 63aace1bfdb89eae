//! Language tags, and the choice of a locale from those that a program asks for.

mod class;
mod preferences;

use std::sync::LazyLock;

use cutaway_builtins::library::Libraries;
use cutaway_layout::Value;
use cutaway_vm::{Args, Js, Vm};
use icu_locale::extensions::unicode::{Key, Value as KeywordValue};
use icu_locale::{LanguageIdentifier, Locale, LocaleCanonicalizer};
use rustc_hash::FxHashSet;

pub(crate) use self::class::install;
pub(crate) use self::preferences::{calendars, hour_symbols, region};
use crate::data::{Data, ROOT, Text, look_up};
use crate::object::{Class, string_array};
use crate::options::{self, OptionReader, Options};

/// Longer than any tag that means something. Parsing takes time that grows with the square of a tag's subtags.
const MAX_TAG_LENGTH: usize = 2048;

/// The locale of POSIX's variables, such as `de_DE.UTF-8`.
static SYSTEM_LOCALE: LazyLock<Option<Locale>> = LazyLock::new(|| {
    let mut values = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    parse(&values.find(|value| !value.is_empty())?.split(['.', '@']).next()?.replace('_', "-"))
});

/// A keyword's value under its present name.
fn canonical_value<'a>(key: &str, value: &'a str) -> &'a str {
    look_up!(ROOT, "general/keyword/{key}/{value}").unwrap_or(value)
}

/// A keyword with no value is `true`.
fn keyword(locale: &Locale, key: &str) -> Option<String> {
    let value = locale.extensions.unicode.keywords.get(&key.parse().ok()?)?;
    Some(if value.is_empty() { "true".into() } else { value.to_string() })
}

fn set_keyword(locale: &mut Locale, key: &str, value: &str) {
    if let (Ok(key), Ok(value)) = (key.parse::<Key>(), canonical_value(key, value).parse::<KeywordValue>()) {
        locale.extensions.unicode.keywords.set(key, value);
    }
}

/// CanonicalizeUnicodeLocaleId.
fn canonicalize(mut locale: Locale) -> Locale {
    LocaleCanonicalizer::new_extended().canonicalize(&mut locale);
    for (key, value) in locale.extensions.unicode.keywords.clone().iter() {
        set_keyword(&mut locale, key.as_str(), &value.to_string());
    }
    locale
}

/// The canonical form of a well-formed tag.
pub(crate) fn parse(tag: &str) -> Option<Locale> {
    Some(tag).filter(|tag| tag.len() <= MAX_TAG_LENGTH)?.parse().ok().map(canonicalize)
}

/// What a string or an `Intl.Locale` names.
fn from_value(vm: &mut Vm, value: Value) -> Js<Locale> {
    if let Some(object) = Locale::of(value) {
        return Ok(Locale::read(vm, object).clone());
    }
    if !value.is_string() && !value.is_object() {
        return vm.type_error("Language ID should be string or object.");
    }
    let tag = vm.to_string(value)?.to_string();
    parse(&tag).map_or_else(|| vm.range_error("Incorrect locale information provided"), Ok)
}

/// CanonicalizeLocaleList.
pub(crate) fn requested(vm: &mut Vm, locales: Value) -> Js<Vec<Locale>> {
    if locales.is_undefined() {
        return Ok(Vec::new());
    }
    if locales.is_string() || Locale::of(locales).is_some() {
        return Ok(vec![from_value(vm, locales)?]);
    }
    let (object, mut seen, mut list) = (vm.to_object(locales)?, FxHashSet::default(), Vec::new());
    for index in 0..vm.length_of_array_like(object)? {
        vm.poll()?;
        let key = vm.index_key(index);
        if vm.has_property(object, key)? {
            let locale = vm.get(object, key).and_then(|element| from_value(vm, element))?;
            vm.reserve(2 * list.len() * size_of::<Locale>())?;
            list.extend(seen.insert(locale.clone()).then_some(locale));
        }
    }
    Ok(list)
}

/// The data of the longest prefix of the tag that has any.
fn available(id: &LanguageIdentifier) -> Option<Data> {
    let tag = id.to_string();
    std::iter::successors(Some(tag.as_str()), |tag| Some(tag.rsplit_once('-')?.0)).find_map(Data::of)
}

/// Whether a tag is well formed, and there is data for it or for its language.
pub fn has_locale(tag: &str) -> bool {
    parse(tag).is_some_and(|locale| available(&locale.id).is_some())
}

/// An isolate's default locale, once it has been needed.
#[derive(Default)]
struct DefaultLocale(Option<Data>);

fn default_locale(vm: &mut Vm) -> Data {
    if let Some(known) = &vm.extension::<DefaultLocale>().0 {
        return known.clone();
    }
    let chosen = vm.extension::<Libraries>().locale.as_deref().and_then(parse).or_else(|| SYSTEM_LOCALE.clone());
    let data = chosen.and_then(|locale| available(&locale.id)).or_else(|| Data::of("en-US")).unwrap_or_default();
    vm.extension::<DefaultLocale>().0.insert(data).clone()
}

/// The locale that a service uses: ResolveLocale.
#[derive(Clone, PartialEq)]
pub(crate) struct Resolved {
    pub data: Data,
    /// What was asked for, with only the keywords that are heeded.
    locale: Locale,
    asked: Locale,
}

impl Resolved {
    pub fn new(vm: &mut Vm, requested: Vec<Locale>) -> Resolved {
        let found = requested.into_iter().find_map(|locale| Some((available(&locale.id)?, locale)));
        let (data, asked) = found.unwrap_or_else(|| (default_locale(vm), Locale::UNKNOWN));
        Resolved { locale: data.tag().parse().unwrap_or(Locale::UNKNOWN), data, asked }
    }

    /// How every constructor starts. `open` is its way to take the options.
    pub fn with_options(
        vm: &mut Vm,
        locales: Value,
        options: Value,
        open: fn(&mut Vm, Value) -> Js<Options>,
    ) -> Js<(Resolved, Options)> {
        let (requested, options) = (requested(vm, locales)?, open(vm, options)?);
        options.locale_matcher(vm)?;
        Ok((Resolved::new(vm, requested), options))
    }

    pub fn id(&self) -> &LanguageIdentifier {
        &self.locale.id
    }

    pub fn tag(&self) -> String {
        self.locale.to_string()
    }

    /// A setting that an option or else a keyword may give. `supported` returns the values that can be heeded.
    pub fn choose(
        &mut self,
        key: &str,
        option: Option<&str>,
        supported: impl Fn(&str) -> Option<Text>,
    ) -> Option<Text> {
        let by_keyword = keyword(&self.asked, key).and_then(|value| supported(&value));
        let chosen = option.and_then(|value| supported(canonical_value(key, value))).or(by_keyword)?;
        if Some(chosen) == by_keyword {
            set_keyword(&mut self.locale, key, chosen);
        }
        Some(chosen)
    }

    /// The numbering system that the option or a keyword asks for, if any.
    pub fn numbering_system(&mut self, vm: &mut Vm, options: Options) -> Js<Option<Text>> {
        static SYSTEMS: LazyLock<Vec<Text>> = LazyLock::new(|| ROOT.entries("general/digits/").into_keys().collect());
        let option = options.keyword(vm, "numberingSystem")?;
        Ok(self.choose("nu", option.as_deref(), |name| SYSTEMS.iter().copied().find(|&system| system == name)))
    }
}

/// <https://tc39.es/ecma402/#sec-filterlocales>
pub(crate) fn supported_locales_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let requested = requested(vm, args.at(0))?;
    options::coerce(vm, args.at(1))?.locale_matcher(vm)?;
    string_array(vm, requested.iter().filter(|locale| available(&locale.id).is_some()).map(Locale::to_string))
}

pub(crate) fn case_language(vm: &mut Vm, locales: Value) -> Js<LanguageIdentifier> {
    Ok(match requested(vm, locales)?.into_iter().next() {
        Some(locale) => locale.id,
        None => Resolved::new(vm, Vec::new()).locale.id,
    })
}
