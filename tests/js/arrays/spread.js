// Spreading into a literal, whose kind and room each list may outgrow.

const range = (length) => Array.from({ length }, (_, index) => index);
const reversed = Object.assign([1, 2], { [Symbol.iterator]: () => [2, 1].values() });

assertAfterWarming(
  (a, b) => [...a, 0, ...b],
  [[1, 2], [3], [1, 2, 0, 3]],
  [[], [], [0]],
  [[1], ["x", {}], [1, 0, "x", {}]],
  [["x"], [1.5], ["x", 0, 1.5]],
  [[1.5], [2], [1.5, 0, 2]],
  [Array(2), [1], [undefined, undefined, 0, 1]],
  [range(40), range(1500), [...range(40), 0, ...range(1500)]],
  [reversed, "ab", [2, 1, 0, "a", "b"]],
  [new Set([1]), new Uint8Array(1), [1, 0, 0]],
);

const join = (a, b) => [...a, ...b];
warm((i) => assertEquals([{ i }, "a", i], join([{ i }, "a"], [i])));
assertThrows(TypeError, () => join([], 1));
const values = Array.prototype[Symbol.iterator];
Array.prototype[Symbol.iterator] = function* () {
  yield this.length;
};
const lengths = join(["a", "b"], ["c"]);
Array.prototype[Symbol.iterator] = values;
assertEquals([2, 1], lengths);
