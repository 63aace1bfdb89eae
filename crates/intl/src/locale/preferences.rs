//! What is customary in a locale's region.

use icu_locale::{LanguageIdentifier, Locale, LocaleExpander};

use super::keyword;
use crate::data::{ROOT, Text, look_up};
use crate::date_time::CALENDARS;
use crate::options::among;

/// Add Likely Subtags. ICU4X leaves `und` alone.
pub(super) fn likely(id: &LanguageIdentifier) -> LanguageIdentifier {
    let mut id = id.clone();
    LocaleExpander::new_extended().maximize(&mut id);
    let is_unknown = id.language.is_unknown() && id.script.is_none() && id.region.is_none();
    match is_unknown.then(|| ROOT.get("general/likeliest")?.parse().ok()).flatten() {
        Some(likeliest) => LanguageIdentifier { variants: id.variants, ..likeliest },
        None => id,
    }
}

/// Its own region, or else its likely one.
pub(crate) fn region(id: &LanguageIdentifier) -> String {
    id.region.or_else(|| likely(id).region).map_or("001".into(), |region| region.to_string())
}

/// The region of a subdivision, such as `usca`.
fn region_of_keyword(locale: &Locale, key: &str) -> Option<String> {
    let value = keyword(locale, key)?.to_ascii_uppercase();
    let length = if value.starts_with(|first: char| first.is_ascii_digit()) { 3 } else { 2 };
    Some(super::parse(&format!("und-{}", value.get(..length)?))?.id.region?.to_string())
}

/// An entry of one of CLDR's tables by region: RegionPreference.
pub(super) fn customary(locale: &Locale, table: &str) -> Text {
    let own = locale.id.region.is_none().then(|| region_of_keyword(locale, "sd")).flatten();
    let regions = [region_of_keyword(locale, "rg"), Some(own.unwrap_or_else(|| region(&locale.id)))];
    let language = locale.id.language;
    let in_region = |region: String| {
        let found = look_up!(ROOT, "general/{table}/{language}-{region}")
            .or_else(|| look_up!(ROOT, "general/{table}/{region}"));
        // A region that CLDR knows has the world's customs unless it lists its own.
        found.or_else(|| look_up!(ROOT, "general/hours/{region}").and(look_up!(ROOT, "general/{table}/001")))
    };
    regions.into_iter().flatten().chain(["001".into()]).find_map(in_region).unwrap_or_default()
}

/// The usual one comes first.
pub(crate) fn calendars(locale: &Locale) -> impl Iterator<Item = Text> + use<> {
    customary(locale, "calendars").split(' ').filter_map(|name| among(CALENDARS, name))
}

/// The letters of patterns for the hour. The usual one comes first.
pub(crate) fn hour_symbols(locale: &Locale) -> impl Iterator<Item = u8> + use<> {
    customary(locale, "hours").split(' ').filter_map(|format| format.bytes().next())
}
