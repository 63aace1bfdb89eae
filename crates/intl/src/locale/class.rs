//! `Intl.Locale`.

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_vm::{Args, Js, Vm};
use icu_locale::subtags::{Variant, Variants};
use icu_locale::{Direction, Locale, LocaleDirectionality, LocaleExpander};

use super::preferences::{calendars, customary, hour_symbols, likely};
use super::{MAX_TAG_LENGTH, available, canonicalize, from_value, keyword, set_keyword};
use crate::date_time::{HOUR_CYCLES, WEEKDAYS, hour_cycle_name, zone_region};
use crate::object::{Class, Plain, Record};
use crate::options::{self, OptionReader, keyword_value};
use crate::{collator, number};

impl Class for Locale {
    const TAG: &'static str = "Intl.Locale";
    const PROTOTYPE: RealmSlot = RealmSlot::LocalePrototype;
}

fn parse_variants(text: &str) -> Option<Variants> {
    let subtags = Some(text).filter(|text| text.len() <= MAX_TAG_LENGTH)?.split('-');
    let mut variants: Vec<Variant> = subtags.map(|subtag| subtag.parse().ok()).collect::<Option<_>>()?;
    variants.sort();
    variants.windows(2).all(|pair| pair[0] != pair[1]).then(|| Variants::from_vec_unchecked(variants))
}

fn parse_weekday(text: &str) -> Option<String> {
    match text.as_bytes() {
        [digit @ b'0'..=b'7'] => WEEKDAYS.split(' ').nth(usize::from(digit - b'0') % 7).map(String::from),
        _ => keyword_value(text),
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale>
fn construct(vm: &mut Vm, args: Args) -> Js<Value> {
    let prototype = Locale::prototype(vm, args, true)?;
    let is_text = args.at(0).is_object() && Locale::of(args.at(0)).is_none();
    let tag = if is_text { vm.to_string(args.at(0))?.value() } else { args.at(0) };
    let options = options::coerce(vm, args.at(1))?;
    let mut locale = from_value(vm, tag)?;
    let id = &mut locale.id;
    id.language = options.parsed(vm, "language", |text| text.parse().ok())?.unwrap_or(id.language);
    id.script = options.parsed(vm, "script", |text| text.parse().ok())?.or(id.script);
    id.region = options.parsed(vm, "region", |text| text.parse().ok())?.or(id.region);
    id.variants = options.parsed(vm, "variants", parse_variants)?.unwrap_or_else(|| id.variants.clone());
    let mut set =
        |key: &str, value: Option<&str>| value.into_iter().for_each(|value| set_keyword(&mut locale, key, value));
    set("ca", options.keyword(vm, "calendar")?.as_deref());
    set("co", options.keyword(vm, "collation")?.as_deref());
    set("fw", options.parsed(vm, "firstDayOfWeek", parse_weekday)?.as_deref());
    set("hc", options.word(vm, "hourCycle", HOUR_CYCLES)?);
    set("kf", options.word(vm, "caseFirst", collator::CASE_ORDERS)?);
    set("kn", options.flag(vm, "numeric")?.map(|flag| flag.to_string()).as_deref());
    set("nu", options.keyword(vm, "numberingSystem")?.as_deref());
    Ok(canonicalize(locale).into_object(vm, prototype).value())
}

fn inspect<T: Into<Plain>>(vm: &mut Vm, args: Args, read: impl FnOnce(&Locale) -> T) -> Js<Value> {
    let this = Locale::receiver(vm, args.this())?;
    read(Locale::read(vm, this)).into().into_value(vm)
}

/// A keyword's value as it is written, which is empty for `true`.
fn written(vm: &mut Vm, args: Args, key: &str) -> Js<Value> {
    inspect(vm, args, |locale| keyword(locale, key).map(|value| if value == "true" { String::new() } else { value }))
}

/// Adds the likely subtags, and then perhaps removes those that can be inferred.
fn transform(vm: &mut Vm, args: Args, minimizes: bool) -> Js<Value> {
    let this = Locale::receiver(vm, args.this())?;
    let mut locale = Locale::read(vm, this).clone();
    locale.id = likely(&locale.id);
    if minimizes {
        LocaleExpander::new_extended().minimize(&mut locale.id);
    }
    Ok(locale.into_object(vm, vm.realm().intrinsic(Locale::PROTOTYPE)).value())
}

/// The value of the keyword if the locale has it, or else what is usual.
fn preferred<T: Into<Plain>>(vm: &mut Vm, args: Args, key: &str, usual: fn(&Locale) -> Vec<T>) -> Js<Value> {
    inspect(vm, args, |locale| {
        keyword(locale, key).map_or_else(|| Plain::from_iter(usual(locale)), |own| Plain::from_iter([own]))
    })
}

fn week_info(locale: &Locale) -> Record {
    // ISO counts from Monday, as one.
    let number =
        |day: &str| (0..).zip(WEEKDAYS.split(' ')).find(|entry| entry.1 == day).map(|entry| (entry.0 + 6) % 7 + 1u16);
    let [first, start, end] = ["firstDay", "weekendStart", "weekendEnd"].map(|table| number(customary(locale, table)));
    let mut record = Record::default();
    record.add("firstDay", keyword(locale, "fw").and_then(|day| number(&day)).or(first));
    record.add("weekend", Plain::from_iter(start.unwrap_or(6)..=end.unwrap_or(7)));
    record
}

fn text_info(locale: &Locale) -> Record {
    let (mut record, direction) = (Record::default(), LocaleDirectionality::new_extended().get(&locale.id));
    record.add("direction", direction.map(|direction| if direction == Direction::RightToLeft { "rtl" } else { "ltr" }));
    record
}

fn time_zones(locale: &Locale) -> Option<Plain> {
    let region = locale.id.region?;
    let mut zones: Vec<_> =
        cutaway_temporal::zones::primary_names().filter(|zone| zone_region(zone) == Some(region.as_str())).collect();
    zones.sort_unstable();
    Some(Plain::from_iter(zones))
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let (_, prototype) = intl.class(vm, Locale::TAG, 1, Locale::PROTOTYPE, construct);
    prototype.method(vm, "toString", 0, |vm, args| inspect(vm, args, Locale::to_string));
    prototype.method(vm, "maximize", 0, |vm, args| transform(vm, args, false));
    prototype.method(vm, "minimize", 0, |vm, args| transform(vm, args, true));
    prototype.getter(vm, "baseName", |vm, args| inspect(vm, args, |own| own.id.to_string()));
    prototype.getter(vm, "language", |vm, args| inspect(vm, args, |own| own.id.language.to_string()));
    prototype.getter(vm, "script", |vm, args| inspect(vm, args, |own| own.id.script.map(|tag| tag.to_string())));
    prototype.getter(vm, "region", |vm, args| inspect(vm, args, |own| own.id.region.map(|tag| tag.to_string())));
    prototype.getter(vm, "variants", |vm, args| {
        inspect(vm, args, |own| Some(own.id.variants.to_string()).filter(|variants| !variants.is_empty()))
    });
    prototype.getter(vm, "calendar", |vm, args| written(vm, args, "ca"));
    prototype.getter(vm, "caseFirst", |vm, args| written(vm, args, "kf"));
    prototype.getter(vm, "collation", |vm, args| written(vm, args, "co"));
    prototype.getter(vm, "firstDayOfWeek", |vm, args| written(vm, args, "fw"));
    prototype.getter(vm, "hourCycle", |vm, args| written(vm, args, "hc"));
    prototype.getter(vm, "numberingSystem", |vm, args| written(vm, args, "nu"));
    prototype.getter(vm, "numeric", |vm, args| {
        inspect(vm, args, |own| keyword(own, "kn").is_some_and(|flag| flag == "true"))
    });
    prototype.method(vm, "getCalendars", 0, |vm, args| preferred(vm, args, "ca", |own| calendars(own).collect()));
    prototype.method(vm, "getCollations", 0, |vm, args| {
        preferred(vm, args, "co", |own| collator::collations(&available(&own.id).unwrap_or_default()))
    });
    prototype.method(vm, "getHourCycles", 0, |vm, args| {
        preferred(vm, args, "hc", |own| hour_symbols(own).take(1).map(hour_cycle_name).collect())
    });
    prototype.method(vm, "getNumberingSystems", 0, |vm, args| {
        preferred(vm, args, "nu", |own| {
            vec![number::Numerals::new(&available(&own.id).unwrap_or_default(), None).system]
        })
    });
    prototype.method(vm, "getTextInfo", 0, |vm, args| inspect(vm, args, text_info));
    prototype.method(vm, "getTimeZones", 0, |vm, args| inspect(vm, args, time_zones));
    prototype.method(vm, "getWeekInfo", 0, |vm, args| inspect(vm, args, week_info));
}
