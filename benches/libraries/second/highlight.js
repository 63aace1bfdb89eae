// highlight.js marks up files in known languages, and guesses the language of snippets among its common ones.
library({
  input({ random, text }) {
    const files = [
      ["javascript", "chai/lib/chai/core/assertions.js"],
      ["javascript", "immer/dist/cjs/immer.cjs.development.js"],
      ["typescript", "@noble/curves/src/abstract/weierstrass.ts"],
      ["markdown", "minisearch/README.md"],
      ["json", "three/package.json"],
      ["css", "highlight.js/styles/github.css"],
    ].map(([language, path]) => ({ language, code: text(path) }));
    return { files, snippets: files.map(({ code }) => code.slice(random.int(500)).slice(0, 600)) };
  },
  run({ files, snippets }, { require, emit }) {
    const hljs = require("highlight.js/lib/common");
    for (const { language, code } of files) emit(hljs.highlight(code, { language }).value);
    for (const snippet of snippets) {
      const { language, relevance, value } = hljs.highlightAuto(snippet);
      emit([language, relevance, value]);
    }
  },
});
