// String methods give the same results for every encoding and representation of their receiver.

function forms(text) {
  const padding = "-".repeat(20);
  const wide = ("\u20ac" + text + padding).slice(1, text.length + 1);
  const sliced = (padding + text + padding).slice(20, -20);
  return [text, wide, sliced, text.slice(0, 7) + text.slice(7)];
}

for (const text of forms("the quick brown fox, the end")) {
  assertEquals(
    [21, 0, -1, 28],
    [text.indexOf("the", 1), text.lastIndexOf("the", 20), text.indexOf("\u20ac"), text.indexOf("", 99)],
  );
  assertEquals(["the quick brown fox", " the end"], text.split(","));
  assertEquals(["t", "h"], text.split("", 2));
  assertEquals("THE QUICK BROWN FOX, THE END", text.toUpperCase());
  assertEquals("[the] quick brown fox, [the] end", text.replaceAll("the", "[$&]"));
  assertEquals("0 quick brown fox, 21 end", text.replaceAll("the", (_, at) => at));
  assertTrue(text.startsWith("quick", 4) && text.endsWith("fox", 19) && text.includes("brown"));
}

assertEquals("ab".repeat(1000) + "a", "".padEnd(2001, "ab"));
assertEquals(2 ** 24, "ab".repeat(2 ** 23).length);
assertThrows(RangeError, () => "ab".repeat(2 ** 29));
assertEquals(4000, ("a".repeat(5000) + "b").indexOf("a".repeat(1000) + "b"));
assertEquals(4000, ("\u03b1".repeat(5000) + "b").indexOf("\u03b1".repeat(1000) + "b"));

assertEquals("SS\ud800\u0178", "\u00df\ud800\u00ff".toUpperCase());
assertEquals("\u03c3\u03c2", "\u03a3\u03a3".toLowerCase());
assertEquals("\u00e9\udc00", "e\u0301\udc00".normalize());
assertEquals(
  ["_", "1", "a", "A", "\u00e1", "b"],
  ["b", "\u00e1", "A", "a", "1", "_"].sort((a, b) => a.localeCompare(b)),
);
assertEquals(["a", "\u{1f600}", "\ud800"], [..."a\u{1f600}\ud800"]);

assertEquals("%F0%9F%98%80%2F", encodeURIComponent("\u{1f600}/"));
assertEquals("\u00e9%2F", decodeURI("%C3%A9%2F"));
assertThrows(URIError, () => decodeURI("%C0%80"));
