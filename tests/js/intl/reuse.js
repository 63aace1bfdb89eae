// The locale methods keep their formatters, and each call still gets the one that it asks for.

const date = new Date(Date.UTC(2024, 0, 15, 12));
for (let round = 0; round < 2; round++) {
  assertEquals(["1,234.5", "1.234,5"], ["en", "de"].map((locale) => (1234.5).toLocaleString(locale)));
  assertEquals([-1, 1], ["de", "sv"].map((locale) => "ä".localeCompare("z", locale)));
  assertEquals([-1, 1], ["en", "cs"].map((locale) => "ch".localeCompare("d", locale)));
  assertTrue(date.toLocaleString("de").includes(":"));
  assertFalse(date.toLocaleDateString("de").includes(":"));
  assertFalse(date.toLocaleTimeString("de").includes("2024"));

  // More than are kept.
  for (let digits = 1; digits < 50; digits++) {
    assertSame(`1.${"0".repeat(digits)}`, (1).toLocaleString("en", { minimumFractionDigits: digits }));
  }
}

const options = { style: "percent" };
assertSame("50%", (0.5).toLocaleString("en", options));
options.style = "decimal";
assertSame("0.5", (0.5).toLocaleString("en", options));

// A getter may use the same method.
const reentrant = { get maximumFractionDigits() { return (1).toLocaleString("de", {}).length; } };
assertSame("0.3", (0.26).toLocaleString("en", reentrant));

// The quick comparison of ASCII agrees with the full one, which a numeric collator uses.
const pieces = ["", "a", "A", "b", " ", "-", "_", "\0", "\x01", "\x7f", "é", "\u0301"];
const words = pieces.flatMap((first) => pieces.map((second) => first + second));
for (const locale of ["en", "es", "sv"]) {
  const [quick, full] = [{}, { numeric: true }].map((settings) => new Intl.Collator(locale, settings).compare);
  words.forEach((a, index) => {
    for (const b of [words[(index * 7) % words.length], words[(index * 31 + 5) % words.length]]) assertSame(full(a, b), quick(a, b));
  });
}
