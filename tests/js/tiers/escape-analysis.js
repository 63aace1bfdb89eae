// Objects that optimized code never made are rebuilt, each once, when it turns out that they are needed.
function cycle(value, escapes) {
  const first = { value: 0.5, next: null };
  const second = { value, next: first };
  first.next = second;
  first.value += second.value;
  return escapes ? [first, second, first] : first.value;
}
warm((i) => assertEquals(i + 0.5, cycle(i, false)));
const [first, second, again] = cycle(2, true);
assertSame(first, again);
assertSame(second, first.next);
assertSame(first, second.next);
assertEquals([2.5, 2], [first.value, second.value]);

function fibonacci(count, start) {
  let pair = { a: 0, b: start };
  for (let i = 0; i < count; i++) pair = { a: pair.b, b: pair.a + pair.b };
  return pair.a;
}
assertAfterWarming(fibonacci, [10, 1, 55], [50, 1, 12586269025], [3, "x", "x0x"]);
