//! Writing a number, from the outside in: a unit's name, a pattern's affixes, then the digits and the exponent.

use fixed_decimal::{CompactDecimal, Decimal, Sign};
use icu_plurals::{PluralCategory, PluralOperands};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::patterns::{Affixes, CompactStep, Names, Pattern, compact_steps, currency_names, unit_names};
use super::{Amount, Notation, Numerals, Request, Style};
use crate::data::{Text, look_up, placeholders};
use crate::parts::{LITERAL, Parts};
use crate::plural_rules::Rules;

struct Symbols {
    decimal: Text,
    group: Text,
    minus: Text,
    plus: Text,
    percent: Text,
    currency: String,
    /// What separates the currency from a digit after it, and from one before it.
    currency_spacing: [Text; 2],
}

/// How the digits before the point are grouped.
#[derive(Clone, Copy)]
struct Groups {
    /// The size of the last group, and that of each before it.
    last: i16,
    others: i16,
    /// A number of a smaller magnitude has no groups.
    least_magnitude: i16,
}

pub(crate) struct NumberFormat {
    pub request: Request,
    pub numerals: Numerals,
    symbols: Symbols,
    pattern: Pattern,
    groups: Option<Groups>,
    compact: Vec<Option<CompactStep>>,
    names: Option<Names>,
    /// Only if something depends on them.
    rules: Option<Rules>,
}

/// A rounded number, with all that is chosen by its value.
#[derive(PartialEq)]
struct Rounded {
    amount: Amount,
    exponent: i16,
    plural: PluralCategory,
    has_digits: bool,
    decoration: Decoration,
}

#[derive(Clone, Copy, PartialEq)]
struct Decoration {
    affixes: Affixes,
    sign: Sign,
    is_approximate: bool,
    /// Whether the sign goes first, since the affixes have no place for it.
    leads_with_sign: bool,
}

fn is_symbol(character: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    GeneralCategoryGroup::Symbol.union(GeneralCategoryGroup::Separator).contains(category)
}

impl Symbols {
    fn new(request: &Request, numerals: Numerals) -> Symbols {
        let data = &request.locale.data;
        let symbol = |name: &str| numerals.item(data, "symbols", name);
        let [decimal, group, minus, plus, percent] =
            ["decimal", "group", "minusSign", "plusSign", "percentSign"].map(|name| symbol(name).unwrap_or_default());
        let mut own =
            Symbols { decimal, group, minus, plus, percent, currency: String::new(), currency_spacing: [""; 2] };
        if let Style::Currency { code, display, .. } = &request.style {
            let item = |name: &str| look_up!(data, "currencies/{code}/{name}");
            own.decimal = item("decimal").or_else(|| symbol("currencyDecimal")).unwrap_or(decimal);
            own.group = item("group").or_else(|| symbol("currencyGroup")).unwrap_or(group);
            let narrow = (*display == "narrowSymbol").then(|| item("symbol-narrow")).flatten();
            own.currency = narrow.or_else(|| item("symbol")).filter(|_| *display != "code").unwrap_or(code).into();
            let space = numerals.item(data, "currencyFormats", "currencySpacing/afterCurrency/insertBetween");
            let ends = [own.currency.chars().next_back(), own.currency.chars().next()];
            own.currency_spacing = ends.map(|end| space.filter(|_| !end.is_some_and(is_symbol)).unwrap_or_default());
        }
        own
    }
}

/// The pattern of a style, and the names of its unit or its currency if those are spelled out.
fn pattern_and_names(request: &Request, numerals: Numerals) -> (Pattern, Option<Names>) {
    let data = &request.locale.data;
    let pattern = |kind: &str, name: &str| {
        numerals.item(data, &format!("{kind}Formats"), format_args!("{kind}FormatLength/{name}/pattern"))
    };
    let is_compact = request.notation.is_compact();
    let (pattern, names) = match &request.style {
        Style::Decimal => (None, None),
        Style::Percent if is_compact => (None, unit_names(data, "percent", "short")),
        Style::Percent => (pattern("percent", "percentFormat"), None),
        Style::Unit { unit, display } if unit == "percent" && *display != "long" && !is_compact => {
            (pattern("percent", "percentFormat"), None)
        }
        Style::Unit { unit, display } => (None, unit_names(data, unit, display)),
        Style::Currency { code, display: "name", .. } => (None, Some(currency_names(data, numerals, code))),
        Style::Currency { code, sign, .. } => {
            (look_up!(data, "currencies/{code}/pattern").or_else(|| pattern("currency", sign)), None)
        }
    };
    let plain = || numerals.item(data, "decimalFormats", "decimalFormatLength/decimalFormat/pattern");
    (Pattern::parse(pattern.or_else(plain).unwrap_or("0")), names)
}

impl From<Request> for NumberFormat {
    fn from(request: Request) -> NumberFormat {
        let data = &request.locale.data;
        let numerals = Numerals::new(data, request.numbering_system);
        let (pattern, names) = pattern_and_names(&request, numerals);
        let groups = request.grouping.zip(pattern.group_sizes()).map(|(grouping, (last, others))| {
            let least = match grouping {
                "always" => 1,
                "min2" => 2,
                _ => data.get("numbers/minimumGroupingDigits").and_then(|digits| digits.parse().ok()).unwrap_or(1),
            };
            Groups { last, others, least_magnitude: last + least - 1 }
        });
        let has_currency_sign = names.is_none() && matches!(request.style, Style::Currency { .. });
        let compact = match request.notation {
            Notation::Compact(length) => compact_steps(data, numerals, has_currency_sign, length),
            _ => Vec::new(),
        };
        let rules = (request.notation.is_compact() || names.is_some()).then(|| Rules::cardinal(&request.locale));
        NumberFormat {
            symbols: Symbols::new(&request, numerals),
            numerals,
            pattern,
            groups,
            compact,
            names,
            rules,
            request,
        }
    }
}

impl NumberFormat {
    fn compact_step(&self, magnitude: i16) -> Option<&CompactStep> {
        self.compact.get(usize::try_from(magnitude).ok()?).or(self.compact.last())?.as_ref()
    }

    fn exponent_for(&self, magnitude: i16) -> i16 {
        match self.request.notation {
            Notation::Standard => 0,
            Notation::Scientific => magnitude,
            Notation::Engineering => magnitude.div_euclid(3) * 3,
            Notation::Compact(_) => self.compact_step(magnitude).map_or(0, |step| step.exponent),
        }
    }

    /// Rounds a number to what is shown of it, and returns the power of ten that this leaves out: ComputeExponent.
    fn scale(&self, decimal: &mut Decimal) -> i16 {
        if self.request.notation == Notation::Standard || decimal.absolute.is_zero() {
            self.request.rounding.apply(decimal);
            return 0;
        }
        let (exact, magnitude) = (decimal.clone(), decimal.absolute.nonzero_magnitude_start());
        let mut exponent = 0;
        for magnitude in [magnitude, magnitude + 1] {
            (*decimal, exponent) = (exact.clone(), self.exponent_for(magnitude));
            decimal.absolute.multiply_pow10(-exponent);
            self.request.rounding.apply(decimal);
            if decimal.absolute.is_zero() || decimal.absolute.nonzero_magnitude_start() + exponent <= magnitude {
                break;
            }
        }
        exponent
    }

    /// What chooses the plural form of a number that [`Self::scale`] has left so.
    fn operands_of(decimal: &Decimal, exponent: i16) -> PluralOperands {
        match u8::try_from(exponent) {
            Ok(1..) => (&CompactDecimal::from_significand_and_exponent(decimal.clone(), exponent as u8)).into(),
            _ => (&decimal.absolute.clone().multiplied_pow10(exponent)).into(),
        }
    }

    /// `None` unless it is finite.
    pub fn operands(&self, amount: Amount) -> Option<PluralOperands> {
        let Amount::Finite(mut decimal) = amount else { return None };
        let exponent = self.scale(&mut decimal);
        Some(Self::operands_of(&decimal, exponent))
    }

    #[inline]
    fn round(&self, mut amount: Amount, is_approximate: bool) -> Rounded {
        let (mut exponent, mut plural, mut pattern) = (0, PluralCategory::Other, self.pattern);
        let (is_negative, is_zero) = match &mut amount {
            Amount::NotANumber => (false, true),
            Amount::Infinite(sign) => (*sign == Sign::Negative, false),
            Amount::Finite(decimal) => {
                if matches!(self.request.style, Style::Percent) {
                    decimal.absolute.multiply_pow10(2);
                }
                exponent = self.scale(decimal);
                if let Some(rules) = &self.rules {
                    plural = rules.category(Self::operands_of(decimal, exponent));
                    if let Some(step) = self.compact_step(decimal.absolute.nonzero_magnitude_start() + exponent) {
                        let exact = step.exactly_one.filter(|_| *decimal == 1.into());
                        let form = exact.unwrap_or_else(|| step.forms.get(rules.category((&*decimal).into())));
                        pattern = if form == "0" { pattern } else { Pattern::parse(form) };
                    }
                }
                (decimal.sign == Sign::Negative, decimal.absolute.is_zero())
            }
        };
        let sign = match (self.request.sign_display, is_negative) {
            ("auto", false) | ("never", _) => Sign::None,
            ("exceptZero" | "negative", _) if is_zero => Sign::None,
            (_, true) => Sign::Negative,
            ("always" | "exceptZero", false) => Sign::Positive,
            _ => Sign::None,
        };
        let has_place = |own: &Affixes| sign == Sign::Negative || own.prefix.contains('-') || own.suffix.contains('-');
        let is_marked = sign != Sign::None || is_approximate;
        let marked = pattern.negative.filter(|negative| is_marked && has_place(negative));
        let (affixes, leads_with_sign) = (marked.unwrap_or(pattern.positive), is_marked && marked.is_none());
        let decoration = Decoration { affixes, sign, is_approximate, leads_with_sign };
        Rounded { amount, exponent, plural, has_digits: !pattern.digits.is_empty(), decoration }
    }

    fn symbol(&self, name: &str) -> Text {
        self.numerals.item(&self.request.locale.data, "symbols", name).unwrap_or_default()
    }

    fn write_sign(&self, decoration: Decoration, parts: &mut Parts) {
        if decoration.is_approximate {
            parts.push_padded("approximatelySign", self.symbol("approximatelySign"));
        }
        match decoration.sign {
            Sign::Negative => parts.push_padded("minusSign", self.symbols.minus),
            Sign::Positive => parts.push_padded("plusSign", self.symbols.plus),
            _ => {}
        }
    }

    fn write_affix(&self, mut affix: Text, decoration: Decoration, parts: &mut Parts) {
        let words = if self.compact.is_empty() { LITERAL } else { "compact" };
        let mut text = String::new();
        while !affix.is_empty() {
            let end = affix.find(['\'', '-', '%', '¤']).unwrap_or(affix.len());
            let mut rest = affix[end..].chars();
            let (before, special) = (&affix[..end], rest.next());
            affix = rest.as_str();
            if special == Some('\'') {
                let quoted;
                (quoted, affix) = affix.split_once('\'').unwrap_or((affix, ""));
                text.extend([before, if quoted.is_empty() { "'" } else { quoted }]);
                continue;
            }
            if text.is_empty() {
                parts.push_padded(words, before);
            } else {
                text.push_str(before);
                parts.push_padded(words, &text);
                text.clear();
            }
            match special {
                Some('-') => self.write_sign(decoration, parts),
                Some('%') if self.request.style == Style::Percent => {
                    parts.push_padded("percentSign", self.symbols.percent)
                }
                Some('%') => parts.push_padded("unit", self.symbols.percent),
                Some(_) => parts.push_padded("currency", &self.symbols.currency),
                None => {}
            }
        }
        parts.push_padded(words, &text);
    }

    /// Writes what goes before the digits, or after them.
    #[inline]
    fn write_decoration(&self, number: &Rounded, is_after: bool, parts: &mut Parts) {
        let Decoration { affixes: Affixes { prefix, suffix }, leads_with_sign, .. } = number.decoration;
        let affix = if is_after { suffix } else { prefix };
        if leads_with_sign && !is_after {
            self.write_sign(number.decoration, parts);
        }
        if affix.is_empty() {
            return;
        }
        let is_finite = matches!(number.amount, Amount::Finite(_));
        if is_after && is_finite && affix.starts_with('¤') {
            parts.push(LITERAL, self.symbols.currency_spacing[1]);
        }
        self.write_affix(affix, number.decoration, parts);
        if !is_after && is_finite && affix.ends_with('¤') {
            parts.push(LITERAL, self.symbols.currency_spacing[0]);
        }
    }

    fn write_digits(&self, number: &Rounded, parts: &mut Parts) {
        let digits = match &number.amount {
            Amount::NotANumber => return parts.push("nan", self.symbol("nan")),
            Amount::Infinite(_) => return parts.push("infinity", self.symbol("infinity")),
            Amount::Finite(_) if !number.has_digits => return,
            Amount::Finite(decimal) => &decimal.absolute,
        };
        let (lowest, highest) = digits.magnitude_range().into_inner();
        let groups = self.groups.filter(|groups| highest >= groups.least_magnitude);
        let mut group_end = groups.map_or(0, |Groups { last, others, .. }| last + (highest - last) / others * others);
        for magnitude in (0..=highest).rev() {
            self.numerals.push_digit(digits.digit_at(magnitude), &mut parts.text);
            if let Some(Groups { last, others, .. }) = groups.filter(|_| magnitude == group_end && magnitude > 0) {
                parts.close("integer");
                parts.push("group", self.symbols.group);
                group_end = if group_end > last { group_end - others } else { 0 };
            }
        }
        parts.close("integer");
        if lowest < 0 {
            parts.push("decimal", self.symbols.decimal);
            for magnitude in (lowest..0).rev() {
                self.numerals.push_digit(digits.digit_at(magnitude), &mut parts.text);
            }
            parts.close("fraction");
        }
        if self.has_exponent() {
            parts.push("exponentSeparator", self.symbol("exponential"));
            parts.push_padded("exponentMinusSign", if number.exponent < 0 { self.symbols.minus } else { "" });
            self.numerals.push_integer(number.exponent.unsigned_abs().into(), 1, &mut parts.text);
            parts.close("exponentInteger");
        }
    }

    fn has_exponent(&self) -> bool {
        matches!(self.request.notation, Notation::Scientific | Notation::Engineering)
    }

    fn write_decorated(&self, number: &Rounded, parts: &mut Parts) {
        self.write_decoration(number, false, parts);
        self.write_digits(number, parts);
        self.write_decoration(number, true, parts);
    }

    /// Puts the unit's name, if there is one, around what `write_number` writes.
    #[inline]
    fn write_named(&self, plural: PluralCategory, parts: &mut Parts, write_number: impl Fn(&mut Parts)) {
        let Some(names) = &self.names else { return write_number(parts) };
        let kind = if matches!(self.request.style, Style::Currency { .. }) { "currency" } else { "unit" };
        for (text, placeholder) in placeholders(names.get(plural)) {
            parts.push_padded(kind, text);
            placeholder.inspect(|_| write_number(parts));
        }
    }

    pub fn write(&self, amount: Amount, parts: &mut Parts) {
        let number = self.round(amount, false);
        self.write_named(number.plural, parts, |parts| self.write_decorated(&number, parts));
    }

    pub fn write_range(&self, [first, last]: [Amount; 2], parts: &mut Parts) {
        let (start, end) = (self.round(first.clone(), false), self.round(last, false));
        parts.note = "shared";
        if start == end {
            let number = self.round(first, true);
            return self.write_named(number.plural, parts, |parts| self.write_decorated(&number, parts));
        }
        let mut decoration = Parts::new(false);
        [false, true].into_iter().for_each(|is_after| self.write_decoration(&start, is_after, &mut decoration));
        // As in ICU, a lone sign or symbol is repeated.
        let is_shared = start.decoration == end.decoration && decoration.text.chars().count() > 1;
        let is_spaced = self.has_exponent() || (!is_shared && !decoration.text.is_empty());
        let pattern = self.numerals.item(&self.request.locale.data, "miscPatterns", "range").unwrap_or_default();
        let dash = placeholders(pattern).nth(1).map_or("", |piece| piece.0);
        let plural = self.rules.as_ref().map_or(end.plural, |rules| rules.range_category(start.plural, end.plural));
        let write_end = |number: &Rounded, note: Text, parts: &mut Parts| {
            parts.note = note;
            if is_shared {
                self.write_digits(number, parts)
            } else {
                self.write_decorated(number, parts)
            }
            parts.note = "shared";
        };
        self.write_named(plural, parts, |parts| {
            if is_shared {
                self.write_decoration(&start, false, parts);
            }
            write_end(&start, "startRange", parts);
            let space = |has_own: bool| if is_spaced && !has_own { " " } else { "" };
            parts.push(LITERAL, &[space(dash.starts_with(' ')), dash, space(dash.ends_with(' '))].concat());
            write_end(&end, "endRange", parts);
            if is_shared {
                self.write_decoration(&end, true, parts);
            }
        });
    }
}
