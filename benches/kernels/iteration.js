// Loops over collections, generators and iterator helpers.

const numbers = (random) => random.ints(5000);

kernel("for-of-array", numbers, (values) => {
  let total = 0;
  for (const value of values) total += value;
  return total;
});

kernel("for-of-array-small", (random) => random.list(2000, () => random.ints(random.int(5))), (rows) => {
  let total = 0;
  for (const row of rows) for (const value of row) total += value;
  return total;
});

kernel("for-of-entries-keys", numbers, (values) => {
  let total = 0;
  for (const [index, value] of values.entries()) total += index ^ value;
  for (const index of values.keys()) total += index;
  return total;
});

kernel("for-of-typed-array", (random) => Float64Array.from(numbers(random)), (values) => {
  let total = 0;
  for (const value of values) total += value;
  return total;
});

kernel("for-of-string", (random) => random.words(1000), (text) => {
  let spaces = 0;
  for (const character of text) if (character === " ") spaces++;
  return spaces;
});

kernel("for-of-map", (random) => new Map(random.keys(3000).map((key, i) => [key, i])), (map) => {
  let total = 0;
  for (const [key, value] of map) total += key.length + value;
  for (const value of map.values()) total += value;
  return total;
});

kernel("for-of-set", (random) => new Set(random.ints(5000, 1e6)), (set) => {
  let mix = 0;
  for (const value of set) mix ^= value;
  return mix;
});

kernel("for-in", (random) => random.users(1000), (users) => {
  let count = 0;
  for (const user of users) {
    for (const key in user) {
      if (Object.prototype.hasOwnProperty.call(user, key) && typeof user[key] === "number") count += key.length;
    }
  }
  return count;
});

class Range {
  constructor(start, end) {
    this.start = start;
    this.end = end;
  }
  [Symbol.iterator]() {
    let next = this.start;
    return { next: () => (next < this.end ? { value: next++, done: false } : { value: undefined, done: true }) };
  }
}

kernel("custom-iterator", () => new Range(0, 5000), (range) => {
  let total = 0;
  for (const value of range) total += value;
  return total;
});

function* countTo(limit) {
  for (let i = 0; i < limit; i++) yield i;
}

function* mapped(items, change) {
  for (const item of items) yield change(item);
}

kernel("generator-pipeline", () => 3000, (limit) => {
  let total = 0;
  for (const value of mapped(countTo(limit), (n) => n * 3)) total += value;
  return total;
});

const makeTree = (depth) => (depth === 0 ? null : { left: makeTree(depth - 1), depth, right: makeTree(depth - 1) });

function* inOrder(tree) {
  if (tree === null) return;
  yield* inOrder(tree.left);
  yield tree.depth;
  yield* inOrder(tree.right);
}

kernel("generator-delegation", () => makeTree(9), (tree) => {
  let total = 0;
  for (const depth of inOrder(tree)) total += depth;
  return total;
});

kernel("iterator-helpers", numbers, (values) =>
  values.values().filter((n) => n % 3 !== 0).map((n) => n * 2).drop(10).take(3000).reduce((sum, n) => sum + n, 0));

kernel("spread-arrays", (random) => random.list(1000, () => random.ints(6)), (rows) => {
  let total = 0;
  for (let i = 1; i < rows.length; i++) total += [...rows[i - 1], i, ...rows[i]][8] + [...rows[i]].length;
  return total;
});

kernel("spread-collections", (random) => new Map(random.keys(2000).map((key, i) => [key, i])), (map) =>
  [...map.keys()].length + [...map][5][1] + [...new Set(map.values())].length);
