// `cargo xtask locales` runs each other file here in Cutaway and in Node, and compares what they print.

const LOCALES = "en-US en-GB de-DE fr-FR es-ES es-MX it-IT pt-BR nl-NL pl-PL ru-RU tr-TR ar-EG hi-IN ja-JP ko-KR zh-CN zh-TW".split(" ");
const DATES = ["2024-01-05T03:04:05.678Z", "2024-07-14T19:30:00Z", "1999-12-31T12:00:00Z"].map((text) => new Date(text));

// Prints a line for each locale and each set of options, with what `action` returns or the name of what it throws.
function compare(title, optionSets, action) {
  for (const locale of LOCALES) {
    for (const options of optionSets) {
      let result;
      try {
        result = JSON.stringify(action(locale, options));
      } catch (error) {
        result = error.name;
      }
      print(`${title} ${locale} ${JSON.stringify(options)}\t${result}`);
    }
  }
}

// Each way to take one object from each list, merged.
function combine(...lists) {
  return lists.reduce((merged, list) => merged.flatMap((first) => list.map((second) => ({ ...first, ...second }))), [{}]);
}

// A set of options for each word.
function each(name, words) {
  return words.split(" ").map((word) => ({ [name]: word }));
}

function showParts(parts) {
  return parts.map((part) => Object.values(part).join(":")).join("|");
}
