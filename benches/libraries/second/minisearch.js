// MiniSearch indexes articles, then answers exact, prefix and fuzzy queries. Scores use logarithms, so they are rounded.
library({
  input({ random }) {
    const syllable = () => random.pick([..."bdfgklmnprst"]) + random.pick([..."aeiou"]);
    const vocabulary = random.list(6000, () => random.list(2 + random.int(3), syllable).join(""));
    const words = (count) => random.list(count, () => vocabulary[random.int(1 + random.int(6000))]).join(" ");
    return {
      articles: random.list(1500, (id) => ({ id, title: words(5), body: `${words(30)}. ${words(30)}!` })),
      queries: random.list(450, () => words(2)),
    };
  },
  run({ articles, queries }, { require, emit }) {
    const MiniSearch = require("minisearch/dist/umd/index.js");
    const index = new MiniSearch({ fields: ["title", "body"], storeFields: ["title"] });
    index.addAll(articles);
    for (const query of queries) {
      for (const options of [{ boost: { title: 2 } }, { prefix: true, combineWith: "AND" }, { fuzzy: 0.2 }]) {
        const hits = index.search(query, options);
        emit([hits.length, hits.reduce((sum, hit) => sum + hit.id, 0), hits[0]?.score.toFixed(3)]);
      }
    }
  },
});
