// Regular expressions.

const logLines = (random) =>
  random.list(500, () => `2024-0${1 + random.int(9)}-1${random.int(9)} ${random.word()}@${random.word()}.org ${random.words(5)}`);
const log = (random) => logLines(random).join("\n");

kernel("regexp-test", (random) => random.keys(3000), (names) => {
  let count = 0;
  for (const name of names) if (/^[a-z]+_\d*[05]$/.test(name) || /^the/i.test(name)) count++;
  return count;
});

kernel("regexp-exec", logLines, (lines) => {
  let total = 0;
  for (const line of lines) {
    const match = /(\w+)@(\w+)\.org/.exec(line);
    total += match.index + match[1].length + match[2].length;
  }
  return total;
});

kernel("regexp-named-groups", logLines, (lines) => {
  let total = 0;
  for (const line of lines) {
    const { year, month, day } = line.match(/^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/).groups;
    total += year.length + month.charCodeAt(1) + day.charCodeAt(1);
  }
  return total;
});

kernel("regexp-sticky-lexer", log, (text) => {
  const token = /\s+|(\d+)|([A-Za-z_]\w*)|[-@.]/y;
  let count = 0;
  for (let match; (match = token.exec(text)) !== null; ) count += match[1] ? 2 : match[2] ? 3 : 1;
  return count;
});

kernel("regexp-match-all", log, (text) => {
  let total = text.match(/\b[A-Z]\w+/g).length;
  for (const match of text.matchAll(/(\d+)-(\d+)/g)) total += match[2].length;
  return total;
});

kernel("regexp-replace-small", logLines, (lines) => {
  let length = 0;
  for (const line of lines) length += line.replace(/\s+/g, "-").length + line.replace(/(\w+)@(\w+)/, "$2 at $1").length;
  return length;
});

const ESCAPES = { "@": "&#64;", "-": "&ndash;", ".": "&period;" };

kernel("regexp-replace-callback", log, (text) =>
  text.replace(/[@.-]/g, (character) => ESCAPES[character]).replace(/ (\w)/g, (_, letter) => letter.toUpperCase()).length);

kernel("regexp-split", logLines, (lines) => {
  let count = 0;
  for (const line of lines) count += line.split(/[\s@]+/).length;
  return count;
});

kernel("regexp-scan-large", log, (text) =>
  text.search(/error|warning|fatal/i) + text.search(/\d{5,}/) + text.search(/\p{Lu}\p{Ll}+ \p{Lu}{2}/u));

kernel("regexp-construction", (random) => random.words(300).split(" "), (words) => {
  let count = 0;
  for (const word of words) if (new RegExp(`\\b${word}\\b`, "i").test("the old river of the north valley")) count++;
  return count;
});
