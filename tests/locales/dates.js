const STYLES = "full long medium short";
const CLOCK = { hour: "numeric", minute: "2-digit" };
const DAY = { year: "numeric", month: "short", day: "numeric" };
const OPTIONS = combine(
  [{ timeZone: "America/New_York" }],
  [
    {},
    ...each("dateStyle", STYLES),
    ...each("timeStyle", STYLES),
    ...combine(each("dateStyle", STYLES), each("timeStyle", "long short")),
    ...combine([{ timeStyle: "short" }], [{ hour12: true }, { hour12: false }]),
    ...combine(
      [{}, { year: "numeric" }],
      each("month", "numeric 2-digit short long"),
      [{}, { day: "numeric" }, { day: "2-digit" }, { day: "numeric", weekday: "long" }, { day: "numeric", weekday: "short" }],
    ),
    ...each("weekday", "long short narrow"),
    ...each("year", "numeric 2-digit"),
    { day: "numeric" },
    { month: "narrow" },
    { ...DAY, era: "short" },
    { year: "2-digit", month: "2-digit", day: "2-digit" },
    ...combine(each("hour", "numeric 2-digit"), [{}, { minute: "2-digit" }, { minute: "2-digit", second: "2-digit" }], [{}, { hour12: true }, { hour12: false }]),
    { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 },
    { hour: "numeric", dayPeriod: "long" },
    { ...CLOCK, weekday: "short" },
    { ...CLOCK, ...DAY },
    { ...CLOCK, ...DAY, month: "long", weekday: "long", timeZoneName: "short" },
    { timeZoneName: "short" },
  ],
);

compare("format", OPTIONS, (locale, options) => DATES.map(new Intl.DateTimeFormat(locale, options).format));
compare("formatToParts", OPTIONS, (locale, options) => showParts(new Intl.DateTimeFormat(locale, options).formatToParts(DATES[0])));
compare("resolvedOptions", OPTIONS, (locale, options) => new Intl.DateTimeFormat(locale, options).resolvedOptions());
compare("toLocale", combine(each("timeZone", "UTC Asia/Kolkata"), [{}, { hour12: false }, { timeZoneName: "short" }]), (locale, options) => [
  DATES[1].toLocaleString(locale, options),
  DATES[1].toLocaleDateString(locale, options),
  DATES[1].toLocaleTimeString(locale, options),
]);

const ZONES = "UTC America/Los_Angeles America/Phoenix America/Sao_Paulo Europe/London Europe/Dublin Europe/Berlin Europe/Istanbul Asia/Kolkata Asia/Tokyo Australia/Sydney +05:30";
const NAMES = "short long shortOffset longOffset shortGeneric longGeneric";
compare("zone", combine([CLOCK], each("timeZone", ZONES), each("timeZoneName", NAMES)), (locale, options) =>
  DATES.slice(0, 2).map(new Intl.DateTimeFormat(locale, options).format),
);

const CALENDARS = "buddhist chinese hebrew islamic-umalqura japanese persian roc";
compare("calendar", combine([{ timeZone: "UTC" }], each("calendar", CALENDARS), [{}, { dateStyle: "long" }]), (locale, options) =>
  DATES.map(new Intl.DateTimeFormat(locale, options).format),
);

const HOURS_LATER = [0, 0.5, 3, 11, 48, 24 * 40, 24 * 400];
const RANGES = [{}, DAY, { month: "long", day: "numeric" }, { year: "numeric", month: "long" }, CLOCK, { ...DAY, ...CLOCK }, ...each("dateStyle", STYLES), { dateStyle: "medium", timeStyle: "short" }, { timeStyle: "medium" }];
compare("formatRange", combine([{ timeZone: "UTC" }], RANGES), (locale, options) => {
  const format = new Intl.DateTimeFormat(locale, options);
  return HOURS_LATER.map((hours) => format.formatRange(DATES[0], DATES[0].getTime() + hours * 3600e3));
});
compare("formatRangeToParts", [{ ...DAY, timeZone: "UTC" }], (locale, options) =>
  showParts(new Intl.DateTimeFormat(locale, options).formatRangeToParts(DATES[0], DATES[1])),
);
