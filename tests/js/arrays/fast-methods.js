// A method gives the same result on fast elements of any kind as on a proxy, which takes the specification's steps.
const long = (element) => Array.from({ length: 120 }, (_, i) => element(i));
const samples = [
  () => [], () => [3, 1, 20], () => [3, , 1, ,], () => [0.5, NaN, -0, 1], () => [0.5, , 1],
  () => ["b", 1, undefined, null], () => ["b", , 1n, undefined], () => long((i) => i * 7 % 50),
  () => long((i) => i / 4), () => long((i) => "s" + i % 9),
];
const calls = [
  ["push", 1.5, "x"], ["pop"], ["shift"], ["unshift"], ["unshift", 0.5, 2], ["reverse"], ["sort"], ["join", "--"],
  ["join", ""], ["splice", 1, 1], ["splice", 2, 5, "x"], ["splice", 1, 0, 1.5, 2], ["splice", -2], ["slice", 1, -1],
  ["slice", 3, 1], ["fill", 7], ["fill", 0.5, 1], ["fill", "x", 2, 1], ["copyWithin", 1, 0], ["copyWithin", 0, 2],
  ["concat", 1, [0.5, , 2], {}], ["indexOf", 1], ["indexOf", 0], ["indexOf", NaN], ["indexOf", undefined],
  ["lastIndexOf", "s" + 3, -2], ["lastIndexOf", 1n], ["includes", NaN], ["includes", undefined], ["includes", 1, -1],
  ["toSorted"], ["toReversed"], ["toSpliced", 1, 1, 2, 3],
];
for (const sample of samples) {
  for (const [name, ...values] of calls) {
    const fast = sample(), slow = sample();
    assertEquals(new Proxy(slow, {})[name](...values), fast[name](...values));
    assertEquals(slow, fast);
    // Nothing is left behind past the end.
    const length = fast.length;
    fast.length += 2;
    assertFalse(length in fast || length + 1 in fast);
  }
}

// An argument's conversion may shrink the array after its length was read.
const shrinking = (array) => ({ valueOf: () => (array.length = 1, 0) });
let victim = [1, 2, 3];
assertEquals([1, , ,], victim.slice(shrinking(victim)));
victim = [1, 2, 3];
assertTrue(victim.includes(undefined, shrinking(victim)));
victim = [1.5, 2, 3];
assertEquals([7, 7, 7], victim.fill(7, shrinking(victim)));

const cyclic = [1];
cyclic.push(cyclic, 2);
assertEquals("1,,2", cyclic.join());
assertThrows(RangeError, () => Object.assign([], { length: 2 ** 32 - 1 }).join());
assertThrows(TypeError, () => Object.freeze([1, 2]).shift());

// Holes show what the prototype has.
Array.prototype[1] = "inherited";
assertEquals(1, [0, , 2].indexOf("inherited"));
assertTrue(Object.hasOwn([0, , 2].slice(), 1));
