// Big integers, on both sides of the sizes at which their arithmetic changes method.

function checkDivision(a, b) {
  const [quotient, remainder] = [a / b, a % b];
  assertTrue(quotient * b + remainder === a);
  assertTrue(remainder === 0n || remainder < 0n === a < 0n);
  assertTrue((remainder < 0n ? -remainder : remainder) < (b < 0n ? -b : b));
}

const edges = [0n, 63n, 64n, 126n, 127n, 128n].flatMap((bits) => [1n << bits, -(1n << bits), (2n << bits) - 1n]);
for (const a of edges) {
  for (const b of edges) {
    checkDivision(a, b);
    assertTrue(a + b - b === a && (a * b) / b === a && (a ^ b) === (a | b) - (a & b));
  }
  assertTrue(a << 1n === a + a && (a << 70n) >> 70n === a && BigInt(String(a)) === a && a ** 3n === a * a * a);
}

// Long runs of zeros, in numbers that are multiplied by transform.
checkDivision(1n << 1200000n, 3n << 560000n);
// A quotient that takes several steps, and then a divisor that does.
checkDivision((1n << 9000000n) - 12345n, 1000000007n);
checkDivision((7n << 9000000n) - 1n, (1n << 8999990n) + 1n);
checkDivision(-(7n << 9000000n), (1n << 8999990n) + 1n);

assertThrows(RangeError, () => 1n << (1n << 40n));
assertThrows(RangeError, () => 1n / 0n);

const OPERATOR_RESULTS = { "+": 10n, "-": 4n, "*": 21n, "/": 2n, "%": 1n, "**": 343n, "|": 7n, "^": 4n, "&": 3n, "<<": 56n, ">>": 0n };
for (const [operator, result] of Object.entries(OPERATOR_RESULTS)) {
  const apply = new Function("a", "b", `return a ${operator} b`);
  warm(() => assertSame(result, apply(7n, 3n)));
  assertThrows(TypeError, () => apply(7n, 3));
  assertSame(result, apply(Object(7n), 3n));
}
assertAfterWarming((a, b) => -(a * b), [2n, 3n, -6n], [1n << 64n, -1n, 1n << 64n], [2, 3, -6]);
