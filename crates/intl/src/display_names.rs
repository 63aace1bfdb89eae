//! `Intl.DisplayNames`.

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_vm::{Args, Js, Vm};
use icu_locale::LanguageIdentifier;
use icu_locale::subtags::{Region, Script};

use crate::data::{Text, look_up, substitute};
use crate::date_time::calendar_type;
use crate::locale::{self, Resolved};
use crate::number::currency_code;
use crate::object::{Class, Plain, Record, Service, service};
use crate::options::{OptionReader, Options, among, keyword_value};
use crate::relative_time::field_key;

struct DisplayNames {
    locale: Resolved,
    style: Text,
    kind: Text,
    fallback: Text,
    language_display: Text,
}

impl Class for DisplayNames {
    const TAG: Text = "Intl.DisplayNames";
    const PROTOTYPE: RealmSlot = RealmSlot::DisplayNamesPrototype;
}

impl Service for DisplayNames {
    const LENGTH: u32 = 2;

    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<DisplayNames> {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::new)?;
        let style = options.word_or_first(vm, "style", "long short narrow")?;
        let Some(kind) = options.word(vm, "type", "language region script currency calendar dateTimeField")? else {
            return vm.type_error("Intl.DisplayNames needs the option type");
        };
        let fallback = options.word_or_first(vm, "fallback", "code none")?;
        let language_display = options.word_or_first(vm, "languageDisplay", "dialect standard")?;
        Ok(DisplayNames { locale, style, kind, fallback, language_display })
    }

    fn resolved_options(&self, record: &mut Record) {
        record.add("locale", self.locale.tag()).add("style", self.style).add("type", self.kind);
        record
            .add("fallback", self.fallback)
            .add("languageDisplay", (self.kind == "language").then_some(self.language_display));
    }
}

impl DisplayNames {
    fn in_table(&self, table: &str, code: &str) -> Option<Text> {
        let short = (self.style != "long").then(|| look_up!(self.locale.data, "names/{table}/{code}-short")).flatten();
        short.or_else(|| look_up!(self.locale.data, "names/{table}/{code}"))
    }

    /// <https://unicode.org/reports/tr35/tr35-general.html#locale_display_name_algorithm>
    fn language_name(&self, id: &LanguageIdentifier) -> Option<String> {
        let (script, region) = (id.script.as_ref().map(Script::as_str), id.region.as_ref().map(Region::as_str));
        let candidates = [(script, region), (None, None)];
        let mut candidates = candidates.into_iter().skip(usize::from(self.language_display != "dialect"));
        let name_or_code = |table: &str, code: &str| {
            self.in_table(table, code).or((self.fallback == "code").then_some(code)).map(String::from)
        };
        let found = candidates.find_map(|named| {
            let subtags: Vec<_> = [Some(id.language.as_str()), named.0, named.1].into_iter().flatten().collect();
            Some((self.in_table("languages", &subtags.join("_"))?.to_owned(), named))
        });
        let (name, named) = found.or_else(|| Some((name_or_code("languages", id.language.as_str())?, (None, None))))?;
        let script = script.filter(|_| named.0.is_none()).map(|code| name_or_code("scripts", code));
        let region = region.filter(|_| named.1.is_none()).map(|code| name_or_code("territories", code));
        let variants = id.variants.iter().map(|code| name_or_code("variants", &code.as_str().to_ascii_uppercase()));
        let details: Vec<_> = script.into_iter().chain(region).chain(variants).collect::<Option<_>>()?;
        let pattern = |name: &str| look_up!(self.locale.data, "names/localeDisplayPattern/{name}").unwrap_or_default();
        let Some(details) = details.into_iter().reduce(|a, b| substitute(pattern("localeSeparator"), &[&a, &b])) else {
            return Some(name);
        };
        let nested = details.replace('(', "[").replace(')', "]").replace('（', "［").replace('）', "］");
        Some(substitute(pattern("localePattern"), &[&name, &nested]))
    }

    /// The code's canonical form and its name. `None` if it is malformed.
    fn name_of(&self, code: &str) -> Option<(String, Option<String>)> {
        let data = &self.locale.data;
        let (code, name) = match self.kind {
            "language" => {
                let id = locale::parse(code).filter(|locale| locale.extensions.is_empty())?.id;
                return Some((id.to_string(), self.language_name(&id)));
            }
            "region" => code
                .parse::<Region>()
                .ok()
                .map(|code| (code.to_string(), self.in_table("territories", code.as_str())))?,
            "script" => {
                code.parse::<Script>().ok().map(|code| (code.to_string(), self.in_table("scripts", code.as_str())))?
            }
            "calendar" => {
                keyword_value(code).map(|code| (code.clone(), self.in_table("types/calendar", calendar_type(&code))))?
            }
            "currency" => {
                let code = currency_code(code)?;
                let items = ["symbol-narrow", "symbol", "displayName"];
                let items = match self.style {
                    "narrow" => &items[..2],
                    "short" => &items[1..2],
                    _ => &items[2..],
                };
                (code.clone(), items.iter().find_map(|item| look_up!(data, "currencies/{code}/{item}")))
            }
            _ => {
                let field = match code {
                    "weekOfYear" => "week",
                    "dayPeriod" => "dayperiod",
                    "timeZoneName" => "zone",
                    _ => among("era year quarter month weekday day hour minute second", code)?,
                };
                (code.into(), look_up!(data, "{}/displayName", field_key(field, self.style)))
            }
        };
        Some((code, name.map(String::from)))
    }
}

fn of(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, code) = (DisplayNames::receiver(vm, args.this())?, vm.to_string(args.at(0))?.to_string());
    let own = DisplayNames::read(vm, this);
    let Some((code, name)) = own.name_of(&code) else { return vm.range_error("invalid_argument") };
    Plain::from(name.or((own.fallback == "code").then_some(code))).into_value(vm)
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    service::<DisplayNames>(vm, intl).method(vm, "of", 1, of);
}
