// Acorn parses the sources of three libraries, with locations and comments, and the trees' nodes are counted by type.
library({
  input: ({ text }) => ["acorn/dist/acorn.js", "rxjs/dist/bundles/rxjs.umd.js", "zod/lib/types.js"].map(text),
  run(sources, { require, emit }) {
    const acorn = require("acorn");
    function count(node, counts) {
      if (node.type) counts.set(node.type, (counts.get(node.type) ?? 0) + 1);
      for (const [key, child] of Object.entries(node)) {
        if (key !== "loc" && typeof child === "object" && child !== null) count(child, counts);
      }
      return counts;
    }
    for (const ecmaVersion of [2020, 2022, 2024]) {
      for (const source of sources) {
        const comments = [];
        const tree = acorn.parse(source, { ecmaVersion, locations: true, onComment: comments });
        emit([[...count(tree, new Map())], comments.length, tree.body.at(-1).loc]);
      }
    }
  },
});
