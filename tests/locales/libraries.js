// The argument is the folder node_modules.

globalThis.window = globalThis;
for (const file of ["luxon/build/global/luxon.js", "date-fns/cdn.js", "date-fns/locale/cdn.js"]) load(`${globalThis.arguments[0]}/${file}`);

const { DateTime, Duration, Info, Interval } = window.luxon;
const ZONES = each("zone", "America/New_York Europe/Berlin Asia/Tokyo");
const PRESETS = Object.getOwnPropertyNames(DateTime).filter((name) => /^(DATE|TIME)/.test(name));
const inZone = (locale, options) => DATES.map((date) => DateTime.fromJSDate(date, { ...options, locale }));

compare("Luxon presets", combine(ZONES, each("preset", PRESETS.join(" "))), (locale, { zone, preset }) =>
  inZone(locale, { zone }).map((time) => time.toLocaleString(DateTime[preset])),
);
compare("Luxon", ZONES, (locale, options) => {
  const [first, second] = inZone(locale, options);
  const text = first.toFormat("cccc d MMMM yyyy, h:mm a");
  return [
    first.toISO(),
    text,
    DateTime.fromFormat(text, "cccc d MMMM yyyy, h:mm a", { ...options, locale }).toISO(),
    second.toFormat("G ZZZZ ZZZZZ n ff"),
    first.plus({ months: 2, days: 5 }).startOf("week", { useLocaleWeeks: true }).toISO(),
    first.toRelative({ base: second }),
    first.toRelativeCalendar({ base: first.plus({ days: 1 }) }),
    Interval.fromDateTimes(first, second).toLocaleString(DateTime.DATE_MED),
    Duration.fromObject({ hours: 5, minutes: 1 }, { locale }).toHuman(),
    Info.months("long", { locale }),
    Info.weekdays("short", { locale }),
  ];
});
compare("date-fns", [{}], (locale) => {
  const { format, formatDistance, intlFormat, intlFormatDistance, addMonths, locale: tables } = window.dateFns;
  const own = { locale: tables[locale.replace("-", "")] ?? tables[locale.slice(0, 2)] };
  return DATES.map((date) => [
    format(addMonths(date, 5), "PPPPpppp", own),
    formatDistance(date, DATES[0], own),
    intlFormat(date, { dateStyle: "full", timeStyle: "short" }, { locale }),
    intlFormatDistance(date, DATES[0], { locale }),
  ]);
});
