// for-of and destructuring follow the iterator protocol, even for arrays.
function sumUntil(items, stop) {
  let total = 0;
  for (const item of items) {
    if (item === stop) break;
    total += item;
  }
  return total;
}
assertAfterWarming(sumUntil, [[1, 2, 3], 3, 3],
  [[0.5, 1], 3, 1.5], [[1, , 2], 3, NaN], [new Set([4, 5]), 3, 9], ["ab", 3, "0ab"]);

const growing = [0];
for (const item of growing) if (item < 100) growing.push(item + 0.5);
assertEquals(201, growing.length);

const firstOf = ([first]) => first;
warm((i) => assertEquals([1, i], [sumUntil([1, 2], 2), firstOf([i, 0])]));

let closed = 0;
const arrayIterator = Object.getPrototypeOf([][Symbol.iterator]());
arrayIterator.return = () => ({ closed: closed++ });
sumUntil([1, 2], 2);
firstOf([1, 2]);
delete arrayIterator.return;
assertEquals(2, closed);

const original = Array.prototype[Symbol.iterator];
Array.prototype[Symbol.iterator] = function* () {
  yield 42;
};
const patched = [sumUntil([1, 2], 0), firstOf([1])];
Array.prototype[Symbol.iterator] = original;
assertEquals([42, 42], patched);
