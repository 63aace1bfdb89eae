// Bitwise operators wrap to 32 bits, whatever they are given.
assertAfterWarming((a, b) => a << b, [1, 4, 16], [1, 30, 1073741824], [1, 31, -2147483648], [1, 33, 2]);
assertAfterWarming((a, b) => a >> b, [16, 2, 4], [-16, 2, -4], [4294967295, 1, -1]);
assertAfterWarming((a, b) => a >>> b, [16, 2, 4], [-1, 0, 4294967295], [-1, 1, 2147483647], [-1, 32, 4294967295]);
assertAfterWarming((a) => a | 0, [1.5, 1],
  [NaN, 0], [Infinity, 0], [-1.9, -1], [4294967301, 5], [1e21, -559939584], [undefined, 0], ["12", 12]);
assertAfterWarming((a) => ~a, [1, -2], [1073741824, -1073741825], [true, -2]);
assertAfterWarming((a, b) => (a + b) | 0, [1, 2, 3], [2147483647, 1, -2147483648], [0.5, 0.5, 1]);

// A product is rounded to a double before it is truncated, unlike Math.imul's.
assertAfterWarming((a, b) => (a * b) | 0, [3, 4, 12], [2147483647, 2147483647, 0]);
assertAfterWarming((a, b) => Math.imul(a, b), [3, 4, 12], [2147483647, 2147483647, 1]);
