const NAMES = `Zoë adam Adam Ägir Åsa Ödön Émile eve Çelik Chloé Ñuño Nora Łukasz Lena Işık İpek ivan Müller Mueller O'Neil van-Dijk
  file10 file2 _id 10 9 Борис анна Ёлка أحمد باسم अमित 佐藤 さくら サクラ 张伟 李娜 김민준 이서연 straße strasse`.split(/\s+/);
const ORDERS = [{}, { numeric: true }, { caseFirst: "upper" }, { ignorePunctuation: true }, ...each("sensitivity", "base accent case")];
compare("Collator", ORDERS, (locale, options) => NAMES.toSorted(new Intl.Collator(locale, options).compare).join(" "));
compare("localeCompare", [{}], (locale) => NAMES.toSorted((a, b) => a.localeCompare(b, locale)).join(" "));
compare("case", [{}], (locale) => ["Işık İi".toLocaleUpperCase(locale), "Işık İi".toLocaleLowerCase(locale)]);

const WIDTHS = each("style", "long short narrow");
compare("RelativeTimeFormat", combine(WIDTHS, each("numeric", "always auto")), (locale, options) => {
  const format = new Intl.RelativeTimeFormat(locale, options);
  const units = "second minute hour day week month quarter year".split(" ");
  return units.map((unit) => [-3, -1, 0, 1, 2, 1.5, 1200].map((count) => format.format(count, unit)).join("|"));
});

compare("ListFormat", combine(WIDTHS, each("type", "conjunction disjunction unit")), (locale, options) => {
  const format = new Intl.ListFormat(locale, options);
  return [["A"], ["A", "Isabel"], ["A", "B", "Oscar"], ["A", "B", "C", "D"]].map((list) => format.format(list));
});

compare("DurationFormat", each("style", "long short narrow digital"), (locale, options) => {
  const format = new Intl.DurationFormat(locale, options);
  return [{ hours: 1, minutes: 46, seconds: 40 }, { years: 2, days: 3, milliseconds: 250 }].map((duration) => format.format(duration));
});

const CODES = {
  language: "en en-US en-GB de-CH fr zh-Hant zh-Hans-CN pt-BR es-419 ja-JP",
  region: "US GB DE JP 419",
  script: "Latn Cyrl Hans",
  currency: "USD EUR JPY",
  calendar: "gregory hebrew",
  dateTimeField: "year weekOfYear dayPeriod timeZoneName",
};
compare("DisplayNames", combine(each("type", Object.keys(CODES).join(" ")), each("style", "long short")), (locale, options) => {
  const names = new Intl.DisplayNames(locale, options);
  return CODES[options.type].split(" ").map((code) => names.of(code));
});

const TEXT = "It's 3.5 km, Dr. Müller said. 👨‍👩‍👧 今日は晴れです。我们去北京吧！ สวัสดีครับ";
compare("Segmenter", each("granularity", "grapheme word sentence"), (locale, options) =>
  Array.from(new Intl.Segmenter(locale, options).segment(TEXT), (part) => part.segment + (part.isWordLike ? "*" : "")).join("|"),
);

compare("Locale", [{}], (tag) => {
  const locale = new Intl.Locale(tag);
  return [locale.maximize().toString(), locale.minimize().toString(), locale.getWeekInfo(), locale.getTextInfo(), locale.getHourCycles()];
});
