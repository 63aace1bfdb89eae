//! `Intl.RelativeTimeFormat`.

use std::cell::OnceCell;

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_vm::{Args, Js, Vm};

use crate::data::{Text, look_up, placeholders};
use crate::locale::Resolved;
use crate::number::{self, PluralForms};
use crate::object::{Class, Record, Service, service};
use crate::options::{self, OptionReader};
use crate::parts::{LITERAL, Parts};
use crate::plural_rules::PluralRules;

const UNITS: Text = "second minute hour day week month quarter year";

struct Phrases {
    /// For the future and the past.
    counted: [Option<PluralForms<Text>>; 2],
    /// Such as "yesterday", from two units ago to two ahead.
    named: [Option<Text>; 5],
}

struct RelativeTimeFormat {
    plurals: PluralRules,
    style: Text,
    numeric: Text,
    phrases: [OnceCell<Phrases>; 8],
}

impl Class for RelativeTimeFormat {
    const TAG: Text = "Intl.RelativeTimeFormat";
    const PROTOTYPE: RealmSlot = RealmSlot::RelativeTimeFormatPrototype;
}

impl Service for RelativeTimeFormat {
    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Self> {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, options::coerce)?;
        let numbering_system = locale.numbering_system(vm, options)?;
        Ok(RelativeTimeFormat {
            plurals: PluralRules::for_numbers(number::Request::plain(locale, numbering_system), "cardinal"),
            style: options.word_or_first(vm, "style", "long short narrow")?,
            numeric: options.word_or_first(vm, "numeric", "always auto")?,
            phrases: Default::default(),
        })
    }

    fn resolved_options(&self, record: &mut Record) {
        let format = &self.plurals.format;
        record.add("locale", format.request.locale.tag()).add("style", self.style).add("numeric", self.numeric);
        record.add("numberingSystem", format.numerals.system);
    }
}

/// The key of a field's names in a style.
pub(crate) fn field_key(field: &str, style: Text) -> String {
    if style == "long" { format!("fields/{field}") } else { format!("fields/{field}-{style}") }
}

impl RelativeTimeFormat {
    fn phrases(&self, unit: Text) -> Phrases {
        let (data, field) = (&self.plurals.format.request.locale.data, field_key(unit, self.style));
        let counted = |tense| PluralForms::under(data, format_args!("{field}/{tense}/"), "relativeTimePattern");
        let named = |count| look_up!(data, "{field}/{count}").filter(|_| self.numeric == "auto");
        Phrases { counted: ["future", "past"].map(counted), named: [-2, -1, 0, 1, 2].map(named) }
    }

    fn write(&self, count: f64, (index, unit): (usize, Text), parts: &mut Parts) {
        let phrases = self.phrases[index].get_or_init(|| self.phrases(unit));
        let is_named = count.fract() == 0.0 && count.abs() <= 2.0;
        if let Some(name) = is_named.then(|| phrases.named[(count + 2.0) as usize]).flatten() {
            return parts.push(LITERAL, name);
        }
        let forms = phrases.counted[usize::from(count.is_sign_negative())].as_ref();
        let pattern = forms.map_or("{0}", |forms| forms.get(self.plurals.select(count.abs().into())));
        for (text, placeholder) in placeholders(pattern) {
            parts.push(LITERAL, text);
            parts.note = unit;
            placeholder.inspect(|_| self.plurals.format.write(count.abs().into(), parts));
            parts.note = "";
        }
    }
}

fn format(vm: &mut Vm, args: Args, wants_parts: bool) -> Js<Value> {
    let this = RelativeTimeFormat::receiver(vm, args.this())?;
    let (count, name) = (vm.to_number(args.at(0))?, vm.to_string(args.at(1))?.to_string());
    if !count.is_finite() {
        return vm.range_error("Value need to be finite number for Intl.RelativeTimeFormat.prototype.format()");
    }
    let singular = name.strip_suffix('s').unwrap_or(&name);
    let Some(unit) = UNITS.split(' ').enumerate().find(|unit| unit.1 == singular) else {
        return vm.range_error(format_args!("Invalid unit argument for format() '{name}'"));
    };
    let mut parts = Parts::new(wants_parts);
    RelativeTimeFormat::read(vm, this).write(count, unit, &mut parts);
    parts.into_value(vm, "unit")
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<RelativeTimeFormat>(vm, intl);
    prototype.method(vm, "format", 2, |vm, args| format(vm, args, false));
    prototype.method(vm, "formatToParts", 2, |vm, args| format(vm, args, true));
}
