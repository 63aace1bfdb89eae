// The direct searches of a pristine regular expression agree with the specification's path through `exec`.

class Observed extends RegExp {}

const subjects = ["", "abc", "aXbxc ab12", "\u{1f600}a\u{1f600}", "a\nab"];
const sources = ["", "a|(b)", "(?<letter>[a-c])(\\d)?", "x*", "$", "(?<=a)."];
const operations = [
  (text, regexp) => text.match(regexp),
  (text, regexp) => text.search(regexp),
  (text, regexp) => text.split(regexp),
  (text, regexp) => text.split(regexp, 2),
  (text, regexp) => text.replace(regexp, "-"),
  (text, regexp) => text.replace(regexp, "[$1|$02|$10|$<letter>|$`|$'|$$|$<]"),
  (text, regexp) => text.replace(regexp, (...parts) => JSON.stringify(parts)),
  (text, regexp) => regexp.test(text),
];
for (const source of sources) {
  for (const flags of ["", "gi", "y", "gu"]) {
    for (const text of subjects) {
      for (const operation of operations) {
        const outcome = (regexp) => [operation(text, regexp), regexp.lastIndex];
        assertEquals(outcome(new Observed(source, flags)), outcome(new RegExp(source, flags)));
      }
    }
  }
}

// A match's result is an ordinary array.
warm((i) => {
  const match = /(?<year>\d{4})-(\d\d)/d.exec("in 2024-05");
  assertEquals([3, "2024", [8, 10]], [match.index, match.groups.year, match.indices[2]]);
  match.index = i + 0.5;
  match.push(i);
  assertEquals(["2024-05", "2024", "05", i], [...match]);
});

/(b)(x)?(c)/.test("abcd");
/z/.test("failing searches change nothing");
assertEquals(
  ["b", "", "c", "a", "d", "abcd"],
  ["$1", "$2", "lastParen", "$`", "$'", "input"].map((key) => RegExp[key]),
);

assertEquals("\\/[/]\\n", new RegExp("/[/]\n").source);
assertThrows(SyntaxError, () => new RegExp("("));
assertThrows(TypeError, () => Object.freeze(/a/g).test("a"));

// A change to the prototype is seen at once.
warm(() => assertEquals("-b", "ab".replace(/a/, "-")));
RegExp.prototype.exec = () => null;
assertEquals("ab", "ab".replace(/a/, "-"));
