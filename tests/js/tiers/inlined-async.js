// An inlined async function or generator runs up to its first suspension in its caller's code.
async function half(value) {
  if (value < 0) throw new RangeError();
  if (value === 7) await null;
  return typeof value === "object" ? value : value / 2;
}
function* upTo(limit, step = limit.valueOf() && 1) {
  for (let i = 0; i < limit; i += step) yield i;
}
const start = (value) => half(value);
const total = (limit) => [...upTo(limit)].length;
asyncTest(async () => {
  for (let i = 0; i < 300; i++) assertEquals([2, 3], [await start(4), total(3)]);
  assertEquals([3.5, 0.25], [await start(7), await start(0.5)]);
  assertEquals(9, await start({ then: (resolve) => resolve(9) }));
  assertTrue(await start(-1).catch((error) => error instanceof RangeError));
  assertThrows(TypeError, () => total(null));
  upTo.prototype = { [Symbol.iterator]: () => "ab"[Symbol.iterator]() };
  assertEquals(2, total(5));
});
