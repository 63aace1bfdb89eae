let seed = 1;
const random = (limit) => (seed = seed * 48271 % 2147483647) % limit;

// Runs, ties and noise make the merges gallop in both directions. Equal keys keep their order.
const patterns = [() => random(1000), () => random(3), (i) => i % 97, (i) => -i, (i) => (random(20) ? i : random(900))];
for (const length of [0, 1, 2, 63, 64, 65, 700]) {
  for (const key of patterns) {
    const items = Array.from({ length }, (_, index) => ({ key: key(index), index })).sort((a, b) => a.key - b.key);
    assertSame(length, new Set(items).size);
    items.slice(1).forEach((item, i) => assertTrue((items[i].key - item.key || items[i].index - item.index) < 0));
  }
}

// A comparison that contradicts itself still leaves a permutation.
const ordered = Array.from({ length: 500 }, (_, i) => i);
assertEquals(ordered, ordered.toSorted(() => random(3) - 1).sort((a, b) => a - b));

assertEquals([-1, -10, 0, 1, 10, 100, 9], [100, 9, -10, 1, 0, 10, -1].sort());
assertEquals(["a", "z", undefined, ,], ["z", undefined, , "a"].sort());
for (const Type of [Float16Array, Float32Array, Float64Array]) {
  assertEquals([-Infinity, -1, -0, 0, 2, NaN], [...Type.of(NaN, 0, 2, -0, -Infinity, -1).sort()]);
}
assertEquals([-128, -1, 0, 127], [...Int8Array.of(0, 127, -1, -128).sort()]);

// One element is in order already, so it is neither read nor written.
assertEquals([1], Object.freeze([1]).sort());

// A comparison that only subtracts is not called for numbers, but must be for anything else.
{
  const rising = (a, b) => a - b, falling = (a, b) => b - a;
  const swapped = (a, b, c) => c - a, indirectly = (a, b) => rising(a, b);
  const awkward = Array.from({ length: 200 }, (_, i) => [NaN, Infinity, -0, 0, i % 17, -i / 3][(i * i) % 6]);
  for (let turn = 0; turn < 2; turn++) {
    assertEquals([-1.5, 0, -0, 2, 10], [10, 0, -0, 2, -1.5].sort(rising));
    assertEquals([10, 2, 0, -0, -1.5], [10, 0, -0, 2, -1.5].sort(falling));
    assertEquals([3, 1, 2], [3, 1, 2].sort(swapped));
    assertEquals(["2", 3, "10"], ["10", 3, "2"].sort(rising));
    assertEquals(awkward.toSorted(indirectly), awkward.toSorted(rising));
  }
}

{
  const words = ["pear", "Apple", "éclair", "apple", "Zoo", "_x", "10", "9", "egg", "ж"];
  const [rising, falling] = [(a, b) => a.localeCompare(b), (a, b) => b.localeCompare(a)];
  const sorted = ["_x", "10", "9", "apple", "Apple", "éclair", "egg", "pear", "Zoo", "ж"];
  assertEquals([sorted, sorted.toReversed()], [words.toSorted(rising), words.toSorted(falling)]);
  const original = String.prototype.localeCompare;
  String.prototype.localeCompare = () => 0;
  assertEquals(words, words.toSorted(rising));
  String.prototype.localeCompare = original;
}
