// Short strings are copied, compared and searched a word at a time, so every length and place must be tried.

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const withAt = (text, at, character) => text.slice(0, at) + character + text.slice(at + 1);

for (const length of [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 15, 16, 17, 24, 47, 48, 49]) {
  const text = LETTERS.slice(0, length);
  assertEquals(text, [...text].join(""));
  assertEquals(-1, text.indexOf("\0"));
  assertTrue(text < text + "\0");
  assertEquals(`"${text}"`, JSON.stringify(text));
  assertThrows(SyntaxError, () => JSON.parse(`"${text}`));
  for (let at = 0; at < length; at++) {
    assertEquals(at, text.indexOf(text[at]));
    assertEquals(at, withAt(text, at, "\0").indexOf("\0"));
    assertTrue(withAt(text, at, "\xff") > text);
    assertFalse(withAt(text, at, "\x01").startsWith(text));
    const [character, escape] = [['"', '\\"'], ["\\", "\\\\"], ["\x1f", "\\u001f"], ["\xa2", "\xa2"]][at % 4];
    assertEquals(`"${withAt(text, at, escape)}"`, JSON.stringify(withAt(text, at, character)));
    assertEquals(withAt(text, at, character), JSON.parse(`"${withAt(text, at, escape)}"`));
  }
}

// Joining strings of both widths, ropes among them.
const rope = LETTERS.slice(0, 20) + (LETTERS.slice(20, 40) + "é");
assertEquals(rope + "→" + "" + "→" + "東", [rope, "", "東"].join("→"));
assertEquals("", ["", ""].join(""));
assertEquals("a,,b", ["a", , "b"].join());

// Text that turns wide after much of it is written.
assertEquals(40006, JSON.stringify(["x".repeat(39999) + "\n", "東"]).indexOf("東"));

// Case that depends on neighbours, changes length or leaves Latin-1.
assertEquals("река 東京 🙂 𐐨\ud800", "Река 東京 🙂 𐐀\ud800".toLowerCase());
assertEquals("οδος i̇", "ΟΔΟΣ İ".toLowerCase());
assertEquals("STRASSE FI", "straße ﬁ".toUpperCase());
assertEquals("ŸΜÉ", "ÿµé".toUpperCase());

assertEquals(["a", "A", "á", "ab", "aB", "Ab", "b"], ["b", "Ab", "á", "aB", "A", "ab", "a"].sort((a, b) => a.localeCompare(b)));
assertEquals(0, "e\u0301".localeCompare("é"));

assertEquals("a%20b%2F%C3%A9%F0%9F%99%82", encodeURIComponent("a b/é🙂"));
assertEquals("東%2F é", decodeURI("東%2F%20%C3%A9"));
assertEquals(" ".repeat(63) + "-x", "x".padStart(2, "-").padStart(65));

// In wide text, a match of bytes that straddles two units is none.
assertEquals(41, ("\u0102".repeat(40) + "\u0300\u0102\u0103").indexOf("\u0102\u0103"));
assertEquals(-1, ("\u0101 ".repeat(20) + "\u0100\u0201\u0002").indexOf("\u0101\u0202"));
assertEquals(43, ("\u0101 ".repeat(20) + "\u0100\u0201\u0002\u0101\u0202").indexOf("\u0101\u0202"));
