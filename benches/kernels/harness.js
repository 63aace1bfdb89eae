// Times the kernels of one file: ENGINE harness.js FILE.js [-- [--check] [--fastest] NAME...]
//
// A file calls `kernel(name, run)` or `kernel(name, makeInput, run)`. `run` may be async, and returns a checksum that
// must be the same on every call, so none of its work is dead. The harness prints `name calls-a-second checksum`.
//
// NAME       run only the kernels whose names hold one of these
// --check    run each kernel only briefly
// --fastest  report the fastest slice of the time, which is steadier on a busy machine but leaves out long pauses
(() => {
  "use strict";
  const words = [...(globalThis.arguments ?? globalThis.scriptArgs?.slice(1) ?? [])];
  const filters = words.filter((word) => !word.startsWith("--"));
  const [WARM_MS, TIMED_MS] = words.includes("--check") ? [2, 2] : [100, 150];
  const SLICE_MS = 2;

  const WORDS = `amber basin cedar delta ember fjord grove harbor inlet juniper kelp lagoon meadow north orchard
    prairie quarry ridge summit tundra upland valley willow yarrow zenith The Old River of and in a to`.split(/\s+/);

  function seededRandom() {
    let state = 0x2545f491;
    const random = {
      int(bound) {
        state ^= state << 13;
        state ^= state >>> 17;
        state ^= state << 5;
        return (state >>> 0) % bound;
      },
      float: () => random.int(1e9) / 1e6,
      pick: (items) => items[random.int(items.length)],
      list(length, make) {
        const items = [];
        for (let i = 0; i < length; i++) items.push(make(i));
        return items;
      },
      ints: (length, bound = 1000) => random.list(length, () => random.int(bound)),
      word: () => random.pick(WORDS),
      words: (count) => random.list(count, random.word).join(" "),
      keys: (length) => random.list(length, (i) => [random.word(), i].join("_")),
      users: (length) =>
        random.list(length, (id) => ({
          id,
          name: random.words(2),
          age: 18 + random.int(60),
          score: random.int(10000) / 100,
          active: random.int(3) > 0,
          tags: random.list(random.int(4), random.word),
          address: { city: random.word(), zip: String(10000 + random.int(89999)) },
        })),
    };
    return random;
  }

  async function measure(name, run, input) {
    const first = run(input);
    const checksum = await first;
    const verify = (found) => {
      if (found !== checksum) throw new Error(`${name} gave ${checksum} and then ${found}`);
    };
    const repeat = first instanceof Promise
      ? async (count) => {
          for (let i = 0; i < count; i++) verify(await run(input));
        }
      : (count) => {
          for (let i = 0; i < count; i++) verify(run(input));
        };

    let batch = 1;
    async function rateOver(duration) {
      let [calls, elapsed, fastest] = [0, 0, 0];
      while (elapsed < duration) {
        const start = performance.now();
        await repeat(batch);
        const slice = performance.now() - start;
        calls += batch;
        elapsed += slice;
        fastest = Math.max(fastest, batch / slice);
        if (slice < SLICE_MS / 2) batch *= 2;
      }
      return 1000 * (words.includes("--fastest") ? fastest : calls / elapsed);
    }
    await rateOver(WARM_MS);
    print(name, (await rateOver(TIMED_MS)).toFixed(1), checksum);
  }

  let queue = Promise.resolve();
  globalThis.kernel = (name, ...steps) => {
    if (filters.length > 0 && !filters.some((filter) => name.includes(filter))) return;
    const [run, makeInput] = steps.reverse();
    queue = queue.then(() => measure(name, run, makeInput?.(seededRandom())));
  };
})();
