//! `Intl.Collator` and `localeCompare`.

use std::cmp::Ordering;

use cutaway_builtins::library::{Members, compare_in_root_order, share_root_order};
use cutaway_layout::{JsString, RealmSlot, Units, Value};
use cutaway_vm::{Args, Js, Vm};
use icu_collator::CollatorBorrowed;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationCaseFirst;
use icu_locale::Locale;

use crate::data::{Data, ROOT, Text};
use crate::locale::{self, Resolved};
use crate::object::{Calling, Class, Record, Service, bound, bound_receiver, service};
use crate::options::{self, OptionReader, among};
use crate::recent::{self, Reusable};

pub(crate) const CASE_ORDERS: Text = "upper lower false";

/// The names of the orders that a locale has besides its usual one.
pub(crate) fn collations(data: &Data) -> Vec<Text> {
    let lists = [data, &ROOT].map(|data| data.get("collation/types").unwrap_or_default());
    let mut names: Vec<_> = lists.into_iter().flat_map(str::split_whitespace).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[derive(PartialEq)]
pub(crate) struct Request {
    locale: Resolved,
    usage: Text,
    collation: Option<Text>,
    is_numeric: bool,
    case_first: Option<Text>,
    sensitivity: Text,
    ignores_punctuation: Option<bool>,
}

/// For which texts the quick comparison of ASCII in the root's order is right.
#[derive(Clone, Copy, PartialEq)]
enum Shortcut {
    Always,
    WhollyAscii,
    Never,
}

pub(crate) struct Collator {
    request: Request,
    order: CollatorBorrowed<'static>,
    shortcut: Shortcut,
}

impl Reusable for Collator {
    type Request = Request;
    type Purpose = ();

    fn request(vm: &mut Vm, locales: Value, options: Value, (): ()) -> Js<Request> {
        let (requested, options) = (locale::requested(vm, locales)?, options::coerce(vm, options)?);
        let usage = options.word_or_first(vm, "usage", "sort search")?;
        options.locale_matcher(vm)?;
        let mut locale = Resolved::new(vm, requested);
        let (data, option) = (locale.data.clone(), options.keyword(vm, "collation")?);
        let collation =
            locale.choose("co", option.as_deref(), |name| collations(&data).into_iter().find(|&own| own == name));
        let option = options.flag(vm, "numeric")?.map(|flag| if flag { "true" } else { "false" });
        let is_numeric = locale.choose("kn", option, |flag| among("true false", flag)) == Some("true");
        let case_first =
            locale.choose("kf", options.word(vm, "caseFirst", CASE_ORDERS)?, |order| among(CASE_ORDERS, order));
        let sensitivity = options.word_or_first(vm, "sensitivity", "variant base accent case")?;
        let ignores_punctuation = options.flag(vm, "ignorePunctuation")?;
        Ok(Request { locale, usage, collation, is_numeric, case_first, sensitivity, ignores_punctuation })
    }

    fn build(request: Request) -> Collator {
        let collation = if request.usage == "search" { Some("search") } else { request.collation };
        let mut tag = format!("{}-u-kn-{}", request.locale.id(), request.is_numeric);
        tag.extend(collation.map(|name| format!("-co-{name}")));
        tag.extend(request.case_first.map(|order| format!("-kf-{order}")));
        let mut options = CollatorOptions::default();
        options.strength = Some(match request.sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        options.case_level = (request.sensitivity == "case").then_some(CaseLevel::On);
        let handling = |ignores| if ignores { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable };
        options.alternate_handling = request.ignores_punctuation.map(handling);
        let order = CollatorBorrowed::try_new(tag.parse().unwrap_or(Locale::UNKNOWN).into(), options);
        let is_usual = collation.is_none()
            && !request.is_numeric
            && request.case_first != Some("upper")
            && request.sensitivity == "variant"
            && request.ignores_punctuation != Some(true);
        let shortcut = match request.locale.data.get("collation/agreesWithRoot").filter(|_| is_usual) {
            Some("always") => Shortcut::Always,
            Some("ascii") => Shortcut::WhollyAscii,
            _ => Shortcut::Never,
        };
        Collator { request, order: order.expect("every locale falls back to the root"), shortcut }
    }

    fn built_from(&self) -> &Request {
        &self.request
    }
}

/// For texts that first differ in two ASCII letters. A locale may join a letter to what follows, but not to Latin-1.
#[inline]
fn compare_by_first_difference(a: Units, b: Units) -> Option<Ordering> {
    let at = (0..a.len().min(b.len())).find(|&index| a.at(index) != b.at(index) || a.at(index) > 0x7f)?;
    let letter = |text: Units| {
        let stands_alone = at + 1 == text.len() || text.at(at + 1) <= 0xff;
        let unit = u8::try_from(text.at(at)).ok().filter(|unit| unit.is_ascii_alphabetic() && stands_alone);
        unit.map(|unit| unit.to_ascii_lowercase())
    };
    Some(letter(a)?.cmp(&letter(b)?)).filter(|order| order.is_ne())
}

impl Collator {
    #[inline]
    fn compare(&self, a: Units, b: Units) -> Ordering {
        let is_ascii = |text| matches!(text, Units::Latin1(bytes) if bytes.is_ascii());
        let quick = match self.shortcut {
            Shortcut::Always => compare_in_root_order(a, b),
            Shortcut::WhollyAscii if is_ascii(a) && is_ascii(b) => compare_in_root_order(a, b),
            Shortcut::WhollyAscii => compare_by_first_difference(a, b),
            Shortcut::Never => None,
        };
        quick.unwrap_or_else(|| self.collate(a, b))
    }

    #[inline(never)]
    fn collate(&self, a: Units, b: Units) -> Ordering {
        match (a, b) {
            (Units::Latin1(a), Units::Latin1(b)) => self.order.compare_latin1(a, b),
            (Units::Latin1(a), Units::Utf16(b)) => self.order.compare_latin1_utf16(a, b),
            (Units::Utf16(a), Units::Latin1(b)) => self.order.compare_latin1_utf16(b, a).reverse(),
            (Units::Utf16(a), Units::Utf16(b)) => self.order.compare_utf16(a, b),
        }
    }
}

impl Class for Collator {
    const TAG: Text = "Intl.Collator";
    const PROTOTYPE: RealmSlot = RealmSlot::CollatorPrototype;
}

impl Service for Collator {
    const CALLING: Calling = Calling::Constructs;

    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Collator> {
        Collator::request(vm, locales, options, ()).map(Collator::build)
    }

    fn resolved_options(&self, record: &mut Record) {
        let (request, resolved) = (&self.request, self.order.resolved_options());
        let usual_case = if resolved.case_first == CollationCaseFirst::Upper { "upper" } else { "false" };
        record
            .add("locale", request.locale.tag())
            .add("usage", request.usage)
            .add("sensitivity", request.sensitivity)
            .add("ignorePunctuation", resolved.alternate_handling == AlternateHandling::Shifted)
            .add("collation", request.collation.unwrap_or("default"))
            .add("numeric", request.is_numeric)
            .add("caseFirst", request.case_first.unwrap_or(usual_case));
    }
}

fn compare(vm: &mut Vm, args: Args) -> Js<Value> {
    let (a, b) = (vm.to_string(args.at(0))?, vm.to_string(args.at(1))?);
    let (a, b) = (vm.flatten(a), vm.flatten(b));
    Ok(Value::smi(Collator::read(vm, bound_receiver(args)).compare(a.units(), b.units()) as i32))
}

/// Finds the ASCII letter from which a character differs only in case and accents, in the root's order.
#[cold]
fn base_letters() -> impl Fn(u16) -> Option<u8> {
    let mut options = CollatorOptions::default();
    options.strength = Some(Strength::Primary);
    let order = CollatorBorrowed::try_new(Default::default(), options).expect("the root has data");
    let letters: Vec<u8> = (b'a'..=b'z').collect();
    move |unit| {
        let index = letters.binary_search_by(|&letter| order.compare_latin1_utf16(&[letter], &[unit]));
        index.ok().map(|index| letters[index])
    }
}

pub(crate) fn locale_compare(vm: &mut Vm, a: JsString, b: JsString, args: Args) -> Js<Ordering> {
    let (a, b) = (vm.flatten(a), vm.flatten(b));
    let compare = |collator: &Collator| (collator.compare(a.units(), b.units()), collator.shortcut);
    let (order, shortcut) = recent::with(vm, [args.at(1), args.at(2)], (), compare)?;
    if args.len() < 2 && shortcut == Shortcut::Always {
        share_root_order(vm, base_letters);
    }
    Ok(order)
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    service::<Collator>(vm, intl).getter(vm, "compare", |vm, args| bound::<Collator>(vm, args, 2, compare));
}
