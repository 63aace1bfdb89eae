// A string behaves the same whether it is flat, concatenated or sliced, narrow or wide.
const flat = "the quick brown fox jumps over the lazy dog";
const forms = [
  () => flat,
  () => flat.slice(0, 20) + flat.slice(20),
  () => ("<<" + flat + ">>").slice(2, -2),
  () => ("\u20ac" + flat).slice(1),
];
const table = { [flat]: "found" };
const inspect = (text) => [text.length, text.charCodeAt(4), text[42], text === flat, table[text]];
for (const form of forms) warm(() => assertEquals([43, 113, "g", true, "found"], inspect(form())));

assertAfterWarming((text, i) => text.charCodeAt(i), ["abc", 1, 98], ["abc", 3, NaN], ["a\u20ac", 1, 0x20ac]);
assertAfterWarming((text, i) => text[i], ["abc", 1, "b"], ["abc", 3, undefined], ["\xe9", 0, "\xe9"]);
assertAfterWarming((a, b) => a + b, ["a", "b", "ab"], ["", "b", "b"], ["a", 1.5, "a1.5"], ["a", null, "anull"]);

// Appending to a string leaves alone the strings that share its characters.
let text = flat;
const versions = [];
warm((i) => {
  versions.push(text);
  text += i === 200 ? "\u20ac" : "x";
  assertEquals(i === 200 ? 0x20ac : 120, text.charCodeAt(text.length - 1));
});
warm((i) => assertEquals(text.slice(0, flat.length + i) + "!", versions[i] + "!"));
assertEquals("x", text[flat.length]);
