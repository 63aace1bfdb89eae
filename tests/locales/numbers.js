const NUMBERS = [0, 1, -1, 2, 0.256, 5.5, 1000, 1234.567, -98765.4321, 999999, 1500000, 2.5e9, 1e15, NaN, -Infinity];
const OPTIONS = [
  {},
  { maximumFractionDigits: 0 },
  { minimumFractionDigits: 2, useGrouping: false },
  { maximumSignificantDigits: 3, signDisplay: "exceptZero" },
  { minimumIntegerDigits: 2, roundingMode: "floor", maximumFractionDigits: 1 },
  { minimumFractionDigits: 2, maximumFractionDigits: 2, roundingIncrement: 5, trailingZeroDisplay: "stripIfInteger" },
  { style: "percent" },
  { style: "percent", minimumFractionDigits: 1, signDisplay: "always" },
  ...each("notation", "scientific engineering compact"),
  { notation: "compact", compactDisplay: "long" },
  ...combine([{ style: "currency" }], each("currency", "USD EUR JPY CHF"), each("currencyDisplay", "symbol narrowSymbol code name")),
  { style: "currency", currency: "USD", currencySign: "accounting" },
  ...combine([{ style: "currency", notation: "compact" }], each("currency", "EUR CHF")),
  ...combine(
    [{ style: "unit" }],
    each("unit", "kilometer-per-hour megabyte celsius day percent liter-per-second"),
    each("unitDisplay", "short narrow long"),
  ),
];

compare("toLocaleString", OPTIONS, (locale, options) => NUMBERS.map((number) => number.toLocaleString(locale, options)));
compare("formatToParts", OPTIONS, (locale, options) => showParts(new Intl.NumberFormat(locale, options).formatToParts(-12345.678)));
compare("resolvedOptions", OPTIONS, (locale, options) => new Intl.NumberFormat(locale, options).resolvedOptions());
compare("formatRange", OPTIONS, (locale, options) => {
  const format = new Intl.NumberFormat(locale, options);
  return [format.formatRange(3, 5), format.formatRange(1000, 5000), format.formatRange(-2, 7), format.formatRange(5, 5)];
});
compare("exact", [{}], (locale) => [(2n ** 70n).toLocaleString(locale), new Intl.NumberFormat(locale).format("12345678901234567890.125")]);
compare("plural", each("type", "cardinal ordinal"), (locale, options) => {
  const rules = new Intl.PluralRules(locale, options);
  return [0, 1, 2, 3, 5, 11, 21, 22, 101, 1.5, 1e6].map((number) => rules.select(number));
});
