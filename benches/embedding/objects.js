// Keeps ten million small objects alive. With the argument `replace`, it then replaces each of them twice, and prints
// the longest time that a thousand replacements took, in milliseconds.
const COUNT = 1e7, BATCH = 1000;
const points = [];
for (let i = 0; i < COUNT; i++) points.push({ x: i, y: -i - 1 });

function replace(first, round) {
  for (let i = first; i < first + BATCH; i++) points[i] = { x: i + round, y: -i - 1 };
}

const rounds = globalThis.arguments[0] === "replace" ? 2 : 0;
let longest = 0;
for (let round = 1; round <= rounds; round++) {
  for (let first = 0; first < COUNT; first += BATCH) {
    const started = performance.now();
    replace(first, round);
    longest = Math.max(longest, performance.now() - started);
  }
}
if (!points.every(({ x, y }) => x + y === rounds - 1)) throw new Error("an object has changed");
print(longest);
