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

function filled(length, value) {
  const array = new Array(length);
  for (let i = 1; i < length; i++) array[i] = value;
  return array;
}
for (const usual of [1, 0.5, "text"]) {
  warm((i) => assertEquals(usual, filled(2 + (i % 3), usual)[1]));
  assertEquals([false, 7], [0 in filled(2, 7), filled(2, 7)[1]]);
  assertEquals([0, 2 ** 31], [filled(0, usual).length, (() => Array(2 ** 31))().length]);
}

const kept = Object.freeze([1, 2]);
const throughOwnArray = (Array) => Array(2);
warm(() => (throughOwnArray(Array)[0] = 0.5));
assertSame(kept, throughOwnArray(() => kept));
assertEquals([3, "text"], [throughOwnArray(() => 3), throughOwnArray(() => "text")]);

class Row extends Array {}
warm(() => assertEquals([true, 3, 0.5], [new Row(3) instanceof Row, new Row(3).length, new Row(0.5, 1)[0]]));
assertTrue(new Row(2 ** 31) instanceof Row);
