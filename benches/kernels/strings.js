// String methods.

const words = (random) => random.words(2000).split(" ");
const lines = (random) => random.list(1000, () => random.words(6));
const article = (random) => `${random.words(20000)} needle in the end`;

kernel("string-concat", words, (items) => {
  let text = "";
  for (let i = 0; i < items.length; i++) text += items[i] + (i % 10 === 9 ? "\n" : " ");
  return text.length + text.charCodeAt(5000);
});

kernel("string-char-codes", article, (text) => {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  return hash;
});

kernel("string-characters", (random) => random.words(1000), (text) => {
  let shifted = "";
  for (let i = 0; i < text.length; i++) {
    shifted += text[i] === " " || text.charAt(i) < "a" ? text[i] : String.fromCharCode(text.codePointAt(i) + 1);
  }
  return shifted.length + shifted.charCodeAt(100);
});

kernel("string-slices", lines, (items) => {
  let length = 0;
  for (const line of items) length += line.slice(2, 8).length + line.substring(4).length + line.slice(-3).charCodeAt(0);
  return length;
});

kernel("string-search-small", lines, (items) => {
  let total = 0;
  for (const line of items) {
    total += line.indexOf(" ") + line.lastIndexOf("e");
    if (line.includes("ridge") || line.startsWith("The") || line.endsWith("ow")) total++;
  }
  return total;
});

kernel("string-search-large", article, (text) => text.indexOf("needle") + text.indexOf("!") + text.indexOf("amber basin cedar x"));

kernel("string-split-small", lines, (items) => {
  let count = 0;
  for (const line of items) count += line.split(" ")[2].length;
  return count;
});

kernel("string-split-join-large", article, (text) => text.split(" ").join(", ").length + text.slice(0, 5000).split("").length);

kernel("string-replace-small", lines, (items) => {
  let length = 0;
  for (const line of items) length += line.replace("er", "ER!").length + line.replaceAll(" ", "%20").length;
  return length;
});

kernel("string-replace-large", article, (text) => text.replaceAll("River", "Stream").length);

kernel("string-case-small", words, (items) => {
  let total = 0;
  for (const word of items) total += (word[0].toUpperCase() + word.slice(1).toLowerCase()).charCodeAt(0);
  return total;
});

kernel("string-case-large", article, (text) => text.toUpperCase().charCodeAt(999) + text.toLowerCase().charCodeAt(9999));

kernel("string-compare", lines, (items) => {
  let score = 0;
  for (let i = 1; i < items.length; i++) {
    if (items[i] < items[i - 1]) score++;
    if (items[i].slice(0, 5) === items[i - 1].slice(0, 5)) score += 100;
  }
  return score;
});

kernel("string-locale-compare", (random) => random.list(1000, () => random.word().toLowerCase()), (items) => {
  let score = 0;
  for (let i = 1; i < items.length; i++) score += items[i].localeCompare(items[i - 1]);
  return score;
});

kernel("string-pad-trim", words, (items) => {
  let length = 0;
  for (const word of items) length += word.padStart(10).padEnd(14).trim().length + "-".repeat(word.length).length;
  return length;
});

kernel("string-two-byte", (random) => random.list(500, () => `${random.words(3)} Река 東京 ${random.word()} 🙂`), (items) => {
  let total = 0;
  for (const line of items) total += line.toLowerCase().indexOf("東京") + line.split(" ").length + [...line].length;
  return total;
});

kernel("string-uri", lines, (items) => {
  let length = 0;
  for (const line of items) length += decodeURIComponent(encodeURIComponent(`${line}/é?`)).length;
  return length;
});
