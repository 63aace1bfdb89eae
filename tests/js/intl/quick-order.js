// A collator that is numeric takes no short cut, and orders texts without digits as a plain one does.
const letters = [..."abcdefghijklmnopqrstuvwxyz"];
const languages = Intl.Collator.supportedLocalesOf(letters.flatMap((first) => letters.map((second) => first + second)));
const followers = Array.from({ length: 96 }, (_, i) => String.fromCharCode(0xa0 + i)).concat("\u0308", "\u030a", "ħ", "ž");
assertTrue(languages.length > 100);

for (const language of globalThis.isSlowMode ? ["sv"] : languages) {
  const [plain, thorough] = [false, true].map((numeric) => new Intl.Collator(language, { numeric }).compare);
  letters.forEach((letter, index) => {
    const neighbours = [letters.at(index - 1) + "zé", letters[(index + 1) % 26].toUpperCase() + "aé"];
    for (const text of followers.map((follower) => letter + follower)) {
      const wrong = neighbours.find((other) => plain(text, other) !== thorough(text, other));
      if (wrong) throw new Error(`${language} orders ${text} and ${wrong} in two ways`);
    }
  });
}
