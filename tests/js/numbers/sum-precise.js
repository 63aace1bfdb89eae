// `Math.sumPrecise` rounds once, whatever the sign.
const { MAX_VALUE, MIN_VALUE, EPSILON } = Number;
const sums = [
  [1, [1]],
  [MAX_VALUE, [MAX_VALUE]],
  [MAX_VALUE, [MAX_VALUE, MAX_VALUE, -MAX_VALUE]],
  [Infinity, [MAX_VALUE, 2 ** 970]],
  [MAX_VALUE, [MAX_VALUE, 2 ** 970, -MIN_VALUE]],
  [3 * MIN_VALUE, [1, MIN_VALUE, 2 * MIN_VALUE, -1]],
  [1, [1, EPSILON / 2]],
  [1 + EPSILON, [1, EPSILON / 2, MIN_VALUE]],
  [1 + 2 * EPSILON, [1 + EPSILON, EPSILON / 2]],
  [Infinity, [Infinity, -MAX_VALUE]],
  [NaN, [Infinity, -Infinity]],
];
for (const [sum, terms] of sums) {
  assertSame(sum, Math.sumPrecise(terms));
  assertSame(-sum, Math.sumPrecise(terms.map((term) => -term)));
}
assertEquals([-0, -0, 0, 0], [[], [-0], [-0, 0], [-1, 1]].map(Math.sumPrecise));

// The machine's addition rounds once too.
for (let exponent = -1074; exponent < 1024; exponent += 7) {
  const a = Math.sin(exponent) * 2 ** exponent;
  const b = Math.cos(exponent) * 2 ** (exponent - (exponent & 63));
  assertSame(a + b, Math.sumPrecise([a, b]));
}
