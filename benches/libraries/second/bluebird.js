// Bluebird runs uploads as generator coroutines over a store with callbacks, many at once, some of them failing.
library({
  input: ({ random }) =>
    random.list(100000, (id) => ({ id, owner: random.int(300), parts: random.list(1 + random.int(6), () => random.int(1000)) })),
  async run(uploads, { require, emit }) {
    // Bluebird takes other paths where there is no `navigator`, and every engine must do the same work.
    globalThis.navigator ??= {};
    const Bluebird = require("bluebird/js/browser/bluebird.min.js");
    const rows = new Map();
    const store = Bluebird.promisifyAll({
      read: (key, done) => done(null, rows.get(key) ?? 0),
      write(key, size, done) {
        if (size % 199 === 0) return done(new RangeError(`cannot write ${key}`));
        rows.set(key, size);
        done(null, size);
      },
    });
    const upload = Bluebird.coroutine(function* ({ id, owner, parts }) {
      const sizes = yield Bluebird.map(parts, (size, index) => store.writeAsync(`${owner}/${index}`, size));
      const { used, total } = yield Bluebird.props({
        used: store.readAsync(owner),
        total: Bluebird.reduce(sizes, (sum, size) => sum + size, 0),
      });
      yield store.writeAsync(owner, (used + total) % 100000);
      return id + total;
    });
    let finished = 0;
    const attempt = (file) =>
      upload(file)
        .catch(RangeError, (error) => error.message)
        .finally(() => finished++);
    emit(await Bluebird.map(uploads, attempt, { concurrency: 32 }));
    emit([finished, [...rows]]);
  },
});
