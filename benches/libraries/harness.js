// Times one library from load to result: ENGINE harness.js SET/NAME.js -- PATH/TO/node_modules
//
// A driver calls `library({ input, run })`. `input({ random, text })` is not timed. `run(input, { require, emit })`
// may be async; it loads its library with `require` (CommonJS) and hands its results to `emit`. The checksum of those
// results is compared between engines.
(() => {
  "use strict";
  const root = (globalThis.arguments ?? globalThis.scriptArgs.slice(1))[0];

  function contentsOf(path) {
    try {
      return read(path);
    } catch {
      return undefined;
    }
  }

  function normalize(path) {
    const parts = [];
    for (const part of path.split("/")) {
      if (part === "..") parts.pop();
      else if (part !== ".") parts.push(part);
    }
    return parts.join("/");
  }

  function* candidates(base) {
    yield* [base, `${base}.js`, `${base}.json`];
    const { main } = JSON.parse(contentsOf(`${base}/package.json`) ?? "{}");
    if (main) yield* [`${base}/${main}`, `${base}/${main}.js`, `${base}/${main}/index.js`];
    yield `${base}/index.js`;
  }

  const modules = new Map();
  const requireFrom = (folder) => (name) => {
    for (const candidate of candidates(`${name.startsWith(".") ? folder : root}/${name}`)) {
      const path = normalize(candidate);
      if (modules.has(path)) return modules.get(path).exports;
      const source = contentsOf(path);
      if (source === undefined) continue;
      const module = { exports: {} };
      modules.set(path, module);
      if (path.endsWith(".json")) return (module.exports = JSON.parse(source));
      // `process` is hidden, so that a library takes the same paths in Node as in other shells.
      const body = new Function("exports", "require", "module", "global", "process", "Buffer", source);
      body.call(module.exports, module.exports, requireFrom(normalize(`${path}/..`)), module, globalThis);
      return module.exports;
    }
    throw new Error(`cannot find ${name} from ${folder}`);
  };

  let seed = 1;
  const random = {
    int: (bound) => (seed = (seed * 48271) % 2147483647) % bound,
    pick: (items) => items[random.int(items.length)],
    list: (length, make) => Array.from({ length }, (_, index) => make(index)),
  };

  globalThis.library = async ({ input, run }) => {
    const data = input({ random, text: (path) => read(`${root}/${path}`) });
    const results = [];
    const start = performance.now();
    await run(data, { require: requireFrom(root), emit: (result) => void results.push(result) });
    const elapsed = performance.now() - start;
    const text = JSON.stringify(results);
    let checksum = 0;
    for (let i = 0; i < text.length; i++) checksum = (Math.imul(checksum, 31) + text.charCodeAt(i)) >>> 0;
    print(`checksum ${checksum.toString(16)}\nms ${elapsed.toFixed(0)}`);
  };
})();
