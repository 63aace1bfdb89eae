//! `Intl`, as <https://tc39.es/ecma402/> specifies it.
//!
//! ICU4X parses locales, collates, segments, rounds and chooses plurals. Its formatters take fewer options than
//! ECMA-402 and have no ranges, so numbers, dates and names are written here, from CLDR's patterns.

mod collator;
mod data;
mod date_time;
mod display_names;
mod duration;
mod list;
mod locale;
mod number;
mod object;
mod options;
mod parts;
mod plural_rules;
mod recent;
mod relative_time;
mod segmenter;

use cutaway_builtins::library::{Libraries, LocaleMethods, Members};
use cutaway_layout::{Object, RealmSlot, Value};
use cutaway_temporal::{LocaleFormatter, Slots};
use cutaway_vm::{Args, Js, Vm};

use crate::data::{Data, ROOT};
pub use crate::locale::has_locale;
use crate::object::string_array;

static LOCALE_METHODS: LocaleMethods = LocaleMethods {
    format_number: number::to_locale_string,
    format_date: date_time::date_to_locale_string,
    compare: collator::locale_compare,
    case_language: locale::case_language,
    zone_name: date_time::local_zone_name,
};

/// Gives the current realm `Intl`. See [`cutaway_builtins::library::add`].
pub fn announce(vm: &mut Vm) {
    vm.defer_global("Intl", install);
    vm.extension::<Libraries>().locale_methods = Some(&LOCALE_METHODS);
    vm.extension::<LocaleFormatter>().0 = Some(|vm, args| match Slots::of(args.this()) {
        Some(_) => date_time::temporal_to_locale_string(vm, args),
        None => duration::to_locale_string(vm, args),
    });
}

/// The current realm's namespace, which this makes if there is none yet.
fn install(vm: &mut Vm) -> Object {
    let realm = vm.realm();
    if !realm.intrinsic(RealmSlot::Intl).is_object() {
        let intl = Members::new(vm, RealmSlot::ObjectPrototype, Some("Intl"));
        realm.set_intrinsic(RealmSlot::Intl, intl.0);
        let description = vm.string("IntlLegacyConstructedSymbol").value();
        realm.set_intrinsic(RealmSlot::IntlFallbackSymbol, vm.create_symbol(description, 0));
        intl.method(vm, "getCanonicalLocales", 1, |vm, args| {
            let locales = locale::requested(vm, args.at(0))?;
            string_array(vm, locales.iter().map(ToString::to_string))
        });
        intl.method(vm, "supportedValuesOf", 1, supported_values_of);
        date_time::install(vm, intl);
        number::install(vm, intl);
        collator::install(vm, intl);
        plural_rules::install(vm, intl);
        relative_time::install(vm, intl);
        list::install(vm, intl);
        locale::install(vm, intl);
        display_names::install(vm, intl);
        segmenter::install(vm, intl);
        duration::install(vm, intl);
    }
    realm.object(RealmSlot::Intl)
}

/// <https://tc39.es/ecma402/#sec-intl.supportedvaluesof>
fn supported_values_of(vm: &mut Vm, args: Args) -> Js<Value> {
    let listed = |key: &str| ROOT.get(key).unwrap_or_default().split(' ').collect();
    let mut values: Vec<_> = match vm.to_string(args.at(0))?.to_string().as_str() {
        "calendar" => date_time::CALENDARS.split(' ').collect(),
        "collation" => listed("general/collations"),
        "currency" => {
            let named = Data::of("en").unwrap_or_default().entries("currencies/").into_keys();
            named.filter_map(|key| key.strip_suffix("/displayName")).collect()
        }
        "numberingSystem" => ROOT.entries("general/digits/").into_keys().collect(),
        "timeZone" => cutaway_temporal::zones::primary_names().collect(),
        "unit" => listed("general/units"),
        key => return vm.range_error(format_args!("Invalid key : {key}")),
    };
    values.sort_unstable();
    string_array(vm, values)
}
