//! What CLDR says about writing numbers: <https://unicode.org/reports/tr35/tr35-numbers.html>

use std::borrow::Cow;
use std::fmt::Display;

use icu_plurals::PluralCategory;

use crate::data::{Data, ROOT, Text, look_up, substitute};
use crate::plural_rules::category_name;

/// A numbering system's digits.
#[derive(Clone, Copy)]
pub(crate) struct Numerals {
    pub system: Text,
    /// `None` for ASCII's.
    digits: Option<[char; 10]>,
}

impl Numerals {
    /// The locale's usual ones, unless others are `chosen`.
    pub fn new(data: &Data, chosen: Option<Text>) -> Numerals {
        let system = chosen.or_else(|| data.get("numbers/defaultNumberingSystem")).unwrap_or("latn");
        let digits = (system != "latn").then(|| look_up!(ROOT, "general/digits/{system}")).flatten();
        Numerals { system, digits: digits.and_then(|digits| Vec::from_iter(digits.chars()).try_into().ok()) }
    }

    #[inline]
    pub fn push_digit(&self, digit: u8, text: &mut String) {
        match &self.digits {
            None => text.push(char::from((b'0' + digit) & 0x7f)),
            Some(digits) => text.push(digits[usize::from(digit)]),
        }
    }

    /// With zeros before it, up to `width`.
    pub fn push_integer(&self, number: u32, width: u32, text: &mut String) {
        if number >= 10 || width > 1 {
            self.push_integer(number / 10, width.saturating_sub(1), text);
        }
        self.push_digit((number % 10) as u8, text);
    }

    /// An item of a table, such as `symbols`, that each system has.
    pub fn item(&self, data: &Data, table: &str, path: impl Display) -> Option<Text> {
        look_up!(data, "numbers/{table}-{}/{path}", self.system)
            .or_else(|| look_up!(data, "numbers/{table}-latn/{path}"))
    }
}

/// A text for each plural category.
#[derive(Clone)]
pub(crate) struct PluralForms<T>([T; 6]);

impl PluralForms<Text> {
    /// `find` takes a category's name. `None` if there is not even an `other`.
    pub fn find(find: impl Fn(Text) -> Option<Text>) -> Option<Self> {
        let mut forms = [find("other")?; 6];
        for category in PluralCategory::all().filter(|&category| category != PluralCategory::Other) {
            find(category_name(category)).inspect(|form| forms[category as usize] = form);
        }
        Some(PluralForms(forms))
    }

    /// The keys are `prefix` and then a dash and the category.
    pub fn under(data: &Data, folder: impl Display, prefix: &str) -> Option<Self> {
        let entries = data.entries(folder);
        Self::find(|category| entries.get(&*format!("{prefix}-{category}")).copied())
    }
}

impl<T> PluralForms<T> {
    pub fn get(&self, category: PluralCategory) -> &T {
        &self.0[category as usize]
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> PluralForms<U> {
        PluralForms(self.0.map(change))
    }
}

/// What a pattern has before and after its digits, with `-`, `%` and `¤` standing for symbols.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Affixes {
    pub prefix: Text,
    pub suffix: Text,
}

#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub positive: Affixes,
    pub negative: Option<Affixes>,
    /// Empty in a compact pattern that is a word alone.
    pub digits: Text,
}

fn split(pattern: Text) -> (Affixes, Text) {
    let start = pattern.find(['#', '0']).unwrap_or(pattern.len());
    let end = pattern.rfind(['#', '0']).map_or(start, |last| last + 1);
    (Affixes { prefix: &pattern[..start], suffix: &pattern[end..] }, &pattern[start..end])
}

impl Pattern {
    pub fn parse(pattern: Text) -> Pattern {
        let (positive, negative) =
            pattern.split_once(';').map_or((pattern, None), |(first, second)| (first, Some(second)));
        let (positive, digits) = split(positive);
        Pattern { positive, negative: negative.map(|negative| split(negative).0), digits }
    }

    /// The digits in the last group, and in each before it.
    pub fn group_sizes(self) -> Option<(i16, i16)> {
        let mut sizes = self.digits.split('.').next()?.split(',').skip(1).map(|group| group.len() as i16);
        let first = sizes.next()?;
        Some((sizes.last().unwrap_or(first), first))
    }
}

/// How the numbers of one magnitude are shortened.
pub(super) struct CompactStep {
    pub exponent: i16,
    pub forms: PluralForms<Text>,
    pub exactly_one: Option<Text>,
}

/// The steps by magnitude. The last serves for all above it.
pub(super) fn compact_steps(
    data: &Data,
    numerals: Numerals,
    is_currency: bool,
    length: Text,
) -> Vec<Option<CompactStep>> {
    let (table, name) = if is_currency { ("currencyFormats", "standard") } else { ("decimalFormats", "decimalFormat") };
    let places = [length, "short"].map(|length| [numerals.system, "latn"].map(|system| (system, length)));
    let mut tables = places
        .as_flattened()
        .iter()
        .map(|(system, length)| data.entries(format_args!("numbers/{table}-{system}/{length}/{name}/")));
    let entries = tables.find(|entries| !entries.is_empty()).unwrap_or_default();
    let last = entries.keys().filter_map(|key| key.find('-')).max().unwrap_or(0);
    let step = |magnitude: usize| {
        let find = |count: Text| entries.get(&*format!("1{}-{count}", "0".repeat(magnitude))).copied();
        let zeros = Pattern::parse(find("other").filter(|&other| other != "0")?).digits.len();
        Some(CompactStep {
            exponent: magnitude as i16 + 1 - zeros as i16,
            forms: PluralForms::find(find)?,
            exactly_one: find("1"),
        })
    };
    (0..last).map(step).collect()
}

/// Patterns with `{0}` for the number.
pub(super) type Names = PluralForms<Cow<'static, str>>;

pub(super) fn unit_names(data: &Data, unit: &str, width: Text) -> Option<Names> {
    let simple = |unit: &str| {
        // A width that the locale has is not filled out from another.
        let key = |category| format!("units/{width}/{unit}/unitPattern-{category}");
        PluralForms::find(|category| data.without_aliases(&key(category)))
            .or_else(|| PluralForms::find(|category| data.get(key(category))))
    };
    if let Some(forms) = simple(unit) {
        return Some(forms.map(Cow::Borrowed));
    }
    let (numerator, denominator) = unit.split_once("-per-")?;
    let per = match look_up!(data, "units/{width}/{denominator}/perUnitPattern") {
        Some(pattern) => pattern.into(),
        None => {
            let name = simple(denominator)?.get(PluralCategory::One).replace("{0}", "");
            substitute(look_up!(data, "units/{width}/per/compoundUnitPattern")?, &["{0}", name.trim()])
        }
    };
    Some(simple(numerator)?.map(|form| substitute(&per, &[form]).into()))
}

pub(super) fn currency_names(data: &Data, numerals: Numerals, code: &str) -> Names {
    let name = |suffix: &str| look_up!(data, "currencies/{code}/displayName{suffix}");
    let mut forms = PluralForms([const { Cow::Borrowed("") }; 6]);
    for category in PluralCategory::all() {
        let count = format!("-{}", category_name(category));
        let pattern = |count: &str| numerals.item(data, "currencyFormats", format_args!("unitPattern{count}"));
        let name = name(&count).or_else(|| name("-other")).or_else(|| name("")).unwrap_or(code);
        let pattern = pattern(&count).or_else(|| pattern("-other")).unwrap_or_default();
        forms.0[category as usize] = substitute(pattern, &["{0}", name]).into();
    }
    forms
}
