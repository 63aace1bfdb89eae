// Optimized loops over the built-in iterators keep no iterator, and must make one when something needs it.
function collect(iterable) {
  const all = [];
  for (const item of iterable) all.push(item);
  return all;
}
const sparse = new Set([1, 2, 3, 4, 5]);
[1, 3, 5].forEach((key) => sparse.delete(key));
assertAfterWarming(collect, [new Set([1, 2]), [1, 2]], [sparse, [2, 4]], [new Set(), []], [new Map([[1, 2]]), [[1, 2]]]);
assertAfterWarming(collect, [new Map([["a", 1]]), [["a", 1]]], [new Map([[1, 2], [3, 4]]).keys(), [1, 3]], [[7], [7]]);
assertAfterWarming(collect, [Float64Array.of(0.5, 2), [0.5, 2]], [new Float64Array(0), []], [Uint32Array.of(-1), [2 ** 32 - 1]]);
assertAfterWarming(collect, ["ab", ["a", "b"]], ["é東🙂\ud83d!\uffff", ["é", "東", "🙂", "\ud83d", "!", "\uffff"]], ["", []]);

function entries(list) {
  let text = "";
  for (const [index, value] of list.entries()) text += index + ":" + value + " ";
  return text;
}
assertAfterWarming(entries, [[5, 6], "0:5 1:6 "], [[0.5, , "x"], "0:0.5 1:undefined 2:x "], [new Set([8]), "8:8 "]);

function grow(count) {
  const set = new Set([0]);
  let total = 0;
  for (const value of set) {
    total += value;
    if (value < count) set.add(value + 1);
    if (value === 30) set.clear();
  }
  return total;
}
assertAfterWarming(grow, [2, 3], [20, 210], [50, 465]);

function shrink(count) {
  const list = [1, 2, 3, 4];
  let total = 0;
  for (const value of list.values()) {
    total += value;
    list.length = count;
  }
  return total;
}
assertAfterWarming(shrink, [4, 10], [2, 3], [5, NaN]);

function leaveEarly(map, stop) {
  const iterator = map.values();
  for (const value of iterator) if (value === stop) break;
  return [iterator.next(), iterator.next().done];
}
const numbers = new Map([[1, 1], [2, 2]]);
assertAfterWarming(leaveEarly, [numbers, 0, [{ value: undefined, done: true }, true]], [numbers, 1, [{ value: 2, done: false }, true]]);

function detachDuring(at) {
  const view = new Uint8Array(3);
  let turns = 0;
  for (const byte of view) if (++turns === at + byte) view.buffer.transfer();
  return turns;
}
warm(() => assertEquals(3, detachDuring(0)));
assertThrows(TypeError, () => detachDuring(1));

let runningTotal = 0;
for (const [key, value] of new Map(Array.from({ length: 3000 }, (_, i) => [i, 1]))) runningTotal += key + value;
for (const value of new Int16Array(3000).fill(2)) runningTotal += value;
assertEquals(4507500, runningTotal);

function* failing() {
  yield 1;
  throw new RangeError();
}
warm(() => {
  const generator = failing();
  assertEquals(1, generator.next().value);
  assertThrows(RangeError, () => generator.next());
  assertEquals({ value: undefined, done: true }, generator.next());
});
