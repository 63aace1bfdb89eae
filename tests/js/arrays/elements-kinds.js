// Arrays keep their contents as they go from integers to doubles to anything.
function store(array, index, value) {
  array[index] = value;
  return array;
}
warm((i) => assertEquals([1, i], store([1, 2], 1, i)));
for (const value of [1073741824, 0.5, -0, NaN, "text", undefined]) {
  assertEquals([1, value], store([1, 2], 1, value));
  assertEquals([1.5, value], store([1.5], 1, value));
}
assertEquals(1000001, store([1], 1000000, 2).length);
assertEquals(1, store([1], -1, 2).length);
assertEquals([1], store(Object.freeze([1]), 0, 2));

function storeThenRead(written, read, value) {
  const before = read[0];
  written[0] = value;
  return [before, read[0], read[1]];
}
warm(() => assertEquals([1, 1, 2], storeThenRead([3, 4], [1, 2], 0.5)));
const aliased = [1, 2];
assertEquals([1, 0.5, 2], storeThenRead(aliased, aliased, 0.5));

const literal = () => [1, 2, 3];
warm((i) => store(literal(), 0, i % 2 ? 0.5 : "text"));
assertEquals([1, 2, 3], literal());

const queue = [];
warm((i) => queue.push(i < 100 ? i : i + 0.5));
warm((i) => assertEquals(i < 100 ? i : i + 0.5, queue.shift()));
assertEquals(undefined, queue.pop());
