//! `Intl.PluralRules`.

use cutaway_builtins::library::Members;
use cutaway_layout::{RealmSlot, Value};
use cutaway_vm::{Args, Js, Vm};
use icu_locale::LanguageIdentifier;
use icu_plurals::{PluralCategory, PluralOperands, PluralRuleType, PluralRulesWithRanges};

use crate::data::Text;
use crate::locale::Resolved;
use crate::number::{self, Amount, Notation, NumberFormat, Rounding};
use crate::object::{Class, Plain, Record, Service, service};
use crate::options::{self, OptionReader};

pub(crate) fn category_name(category: PluralCategory) -> Text {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

pub(crate) struct Rules(PluralRulesWithRanges<icu_plurals::PluralRules>);

impl Rules {
    fn new(locale: &Resolved, kind: PluralRuleType) -> Rules {
        // With a script, as in `sr-Latn`, ICU4X would go straight to the root.
        let id = LanguageIdentifier { script: None, ..locale.id().clone() };
        Rules(PluralRulesWithRanges::try_new(id.into(), kind.into()).expect("every locale falls back to the root"))
    }

    pub fn cardinal(locale: &Resolved) -> Rules {
        Rules::new(locale, PluralRuleType::Cardinal)
    }

    pub fn category(&self, operands: PluralOperands) -> PluralCategory {
        self.0.rules().category_for(operands)
    }

    pub fn range_category(&self, start: PluralCategory, end: PluralCategory) -> PluralCategory {
        self.0.resolve_range(start, end)
    }
}

/// Chooses the form that goes with a number as `format` shows it.
pub(crate) struct PluralRules {
    pub format: NumberFormat,
    kind: Text,
    rules: Rules,
}

impl PluralRules {
    pub fn for_numbers(request: number::Request, kind: Text) -> PluralRules {
        let rule_type = if kind == "ordinal" { PluralRuleType::Ordinal } else { PluralRuleType::Cardinal };
        PluralRules { rules: Rules::new(&request.locale, rule_type), format: request.into(), kind }
    }

    pub fn select(&self, amount: Amount) -> PluralCategory {
        self.format.operands(amount).map_or(PluralCategory::Other, |operands| self.rules.category(operands))
    }
}

impl Class for PluralRules {
    const TAG: Text = "Intl.PluralRules";
    const PROTOTYPE: RealmSlot = RealmSlot::PluralRulesPrototype;
}

impl Service for PluralRules {
    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<PluralRules> {
        let (locale, options) = Resolved::with_options(vm, locales, options, options::coerce)?;
        let kind = options.word_or_first(vm, "type", "cardinal ordinal")?;
        let notation = Notation::read(vm, options)?.read_display(vm, options)?;
        let rounding = Rounding::read(vm, options, (0, 3), notation.is_compact())?;
        Ok(PluralRules::for_numbers(
            number::Request { notation, rounding, ..number::Request::plain(locale, None) },
            kind,
        ))
    }

    fn resolved_options(&self, record: &mut Record) {
        let request = &self.format.request;
        request.notation.resolved_options(record.add("locale", request.locale.tag()).add("type", self.kind));
        request.rounding.resolved_digits(record);
        record.add("pluralCategories", Plain::from_iter(self.rules.0.rules().categories().map(category_name)));
        request.rounding.resolved_rounding(record);
    }
}

fn select(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, amount) = (PluralRules::receiver(vm, args.this())?, Amount::from_value(vm, args.at(0))?);
    let category = PluralRules::read(vm, this).select(amount);
    Ok(vm.name(category_name(category)).value())
}

fn select_range(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, ends) = (PluralRules::receiver(vm, args.this())?, number::range_amounts(vm, args)?);
    let own = PluralRules::read(vm, this);
    let is_one_number = own.format.operands(ends[0].clone()) == own.format.operands(ends[1].clone());
    let [start, end] = ends.map(|amount| own.select(amount));
    let category = if is_one_number { start } else { own.rules.range_category(start, end) };
    Ok(vm.name(category_name(category)).value())
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<PluralRules>(vm, intl);
    prototype.method(vm, "select", 1, select);
    prototype.method(vm, "selectRange", 2, select_range);
}
