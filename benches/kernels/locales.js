// Intl, through a kept formatter and through the methods that take a locale.

const amounts = (random) => random.list(300, random.float);
const dates = (random) => random.list(200, () => new Date(1.6e12 + random.int(1e9) * 100));
const names = (random) => random.list(500, () => random.words(2));
const accented = (random) => names(random).map((name) => name.replace("a", "ä").replace("e", "é").replace("l", "ł"));
const PRICE = { style: "currency", currency: "EUR" };
const APPOINTMENT = { dateStyle: "medium", timeStyle: "long", timeZone: "America/New_York" };

function totalLength(items, format) {
  let length = 0;
  for (const item of items) length += format(item).length;
  return length;
}

function keptFormatter(name, makeItems, makeFormatter) {
  const makeInput = (random) => [makeItems(random), makeFormatter()];
  kernel(name, makeInput, ([items, formatter]) => totalLength(items, (item) => formatter.format(item)));
}

keptFormatter("intl-number", amounts, () => new Intl.NumberFormat("en-US"));
keptFormatter("intl-price", amounts, () => new Intl.NumberFormat("de-DE", PRICE));
keptFormatter("intl-date", dates, () => new Intl.DateTimeFormat("en-US"));
keptFormatter("intl-date-zone", dates, () => new Intl.DateTimeFormat("en-US", APPOINTMENT));

kernel("intl-number-to-locale", amounts, (items) => totalLength(items, (item) => item.toLocaleString()));
kernel("intl-price-to-locale", amounts, (items) => totalLength(items, (item) => item.toLocaleString("de-DE", PRICE)));
kernel("intl-date-to-locale", dates, (items) => totalLength(items, (item) => item.toLocaleString("en-US")));
kernel("intl-date-zone-to-locale", dates, (items) => totalLength(items, (item) => item.toLocaleString("en-US", APPOINTMENT)));

kernel("intl-new-formatters", () => new Intl.NumberFormat("de-DE", PRICE).format(5) + new Intl.DateTimeFormat("en-GB").format(1e12).length);
kernel("intl-relative-time", (random) => [random.ints(200, 30), new Intl.RelativeTimeFormat("en")], ([counts, formatter]) =>
  totalLength(counts, (count) => formatter.format(-count, "day")),
);

const withCollator = (makeItems) => (random) => [makeItems(random), new Intl.Collator("de")];
kernel("intl-sort", withCollator(names), ([items, collator]) => items.toSorted(collator.compare)[250]);
kernel("intl-sort-accented", withCollator(accented), ([items, collator]) => items.toSorted(collator.compare)[250]);
kernel("intl-sort-locale-compare", names, (items) => items.toSorted((a, b) => a.localeCompare(b))[250]);
kernel("intl-sort-locale-compare-accented", accented, (items) => items.toSorted((a, b) => a.localeCompare(b, "sv"))[250]);
kernel("intl-sort-numeric", names, (items) => items.slice(0, 100).sort((a, b) => a.localeCompare(b, "en", { numeric: true }))[50]);
