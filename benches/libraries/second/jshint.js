// JSHint lints the sources of libraries, and reports its warnings and the complexity of each function.
library({
  input({ text }) {
    const bluebird = ["promise", "debuggability", "promisify", "util", "using", "generators", "reduce", "map"];
    const others = ["chai/lib/chai/core/assertions.js", "minisearch/dist/umd/index.js", "fflate/lib/browser.cjs"];
    return [...bluebird.map((name) => `bluebird/js/release/${name}.js`), ...others].map(text);
  },
  run(sources, { require, emit }) {
    const { JSHINT } = require("jshint/dist/jshint.js");
    const options = { esversion: 11, undef: true, unused: true, eqeqeq: true, curly: true, maxerr: 10000 };
    for (const source of sources) {
      JSHINT(source, { ...options }, { require: false, module: false });
      const { errors = [], functions } = JSHINT.data();
      emit(errors.map(({ line, character, reason }) => [line, character, reason]));
      emit(functions.map(({ line, metrics }) => [line, metrics.complexity]));
    }
  },
});
