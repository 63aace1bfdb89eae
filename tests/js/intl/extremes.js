// Values at and past the ends of what can be formatted.

assertSame(`1${",000".repeat(3000)}`, (10n ** 9000n).toLocaleString("en"));
assertThrows(RangeError, () => (10n ** 40000n).toLocaleString("en"));
assertSame("5E-324", Number.MIN_VALUE.toLocaleString("en", { notation: "scientific" }));
assertEquals(["∞", "0", "16", "0.5", "NaN"], ["1e999", "1e-999", "0x10", " .5 ", "five"].map(new Intl.NumberFormat("en").format));
assertSame("1.5", new Intl.NumberFormat("en").format(`1.5${"0".repeat(40000)}`));
assertThrows(RangeError, () => new Intl.Locale(`en-x${"-a".repeat(5000)}`));

const ends = [-8.64e15, 8.64e15].map((time) => new Date(time).toLocaleDateString("en", { timeZone: "UTC", era: "short" }));
assertEquals(["4/20/271822 BC", "9/13/275760 AD"], ends);

// A rule that recurs goes on past the years that the database can name.
const far = Temporal.ZonedDateTime.from("+200000-01-01T00:00[Europe/Berlin]");
assertSame("+200000-03-26T03:00:00+02:00[Europe/Berlin]", far.getTimeZoneTransition("next").toString());
assertSame(1951, far.withTimeZone("Asia/Tokyo").getTimeZoneTransition("previous").year);

// Lone surrogates pass through.
assertSame("\ud800 and \udc00", new Intl.ListFormat("en").format(["\ud800", "\udc00"]));
const segments = new Intl.Segmenter("en").segment("a\ud800".repeat(200));
assertEquals(["\ud800", 399], [segments.containing(399).segment, segments.containing(399).index]);
assertSame(400, [...segments].length);
