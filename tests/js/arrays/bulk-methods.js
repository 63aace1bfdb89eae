// Methods that read or copy a whole store at once.

// `flat` appends whole rows where it can.
assertEquals([1, 2, 0.5, "a", [3], 4], [[1, 2], [0.5], ["a", [3]], [, 4]].flat());
assertEquals([0.5, 1, "a", 3], [[0.5], [1], ["a", [3]]].flat(2));

// Searches go a chunk at a time.
for (const length of [0, 15, 16, 17, 40]) {
  const integers = Array.from({ length }, (_, i) => i);
  for (const items of [integers, integers.map((i) => i + 0.5), integers.map((i) => ({ i })), Int16Array.from(integers)]) {
    items.forEach((item, i) => {
      assertEquals([i, i, -1], [items.indexOf(item), items.lastIndexOf(item), items.indexOf(item, i + 1)]);
    });
    assertFalse(items.includes(0.25));
  }
}
assertEquals([-1, 2], [[0.5, , NaN].indexOf(NaN), [0.5, , -0].indexOf(0)]);
assertEquals([-1, 0, -1], [255, -1, -1.5].map((wanted) => Int8Array.of(-1).indexOf(wanted)));
assertEquals([-1, 0, 1], [0.1, Math.fround(0.1), 0].map((wanted) => Float32Array.of(0.1, -0).indexOf(wanted)));
assertEquals(-1, Uint8ClampedArray.of(255).indexOf(300));

// The copying methods start from a copy of the store, unless converting an argument has changed it.
assertEquals([1, "x", 3], [1, 2, 3].with(1, "x"));
assertEquals([0.5, {}, 1, 2.5], [0.5, 1.5, 2.5].toSpliced(1, 1, {}, 1));
assertEquals([3, undefined, 1], [1, , 3].toReversed());
{
  const items = [1, 2, 3];
  assertEquals([9, undefined, undefined], items.with({ valueOf: () => (items.length = 0) }, 9));
}

// A slice of `arguments` sees what its parameters now hold.
assertEquals([5, 3], (function (a, b) { b += a + 2; assertEquals(5, b); return [].slice.call(arguments, 1); })(1, 2, 3));
assertEquals([1, , 3], (function (a) { delete arguments[a]; return [].slice.call(arguments); })(1, 2, 3));
assertEquals("hi", String.fromCharCode.apply(null, Uint8Array.of(104, 105)));
