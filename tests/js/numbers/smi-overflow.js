// Integer arithmetic stays exact where it leaves 31 bits, 32 bits and 53 bits.
const MAX_SMI = 1073741823;
const MIN_SMI = -1073741824;

assertAfterWarming((a, b) => a + b, [1, 2, 3],
  [MAX_SMI, 1, 1073741824], [MIN_SMI, -1, -1073741825], [2147483647, 1, 2147483648], [1, 0.5, 1.5], [1, "2", "12"]);
assertAfterWarming((a, b) => a - b, [3, 2, 1], [MIN_SMI, 1, -1073741825], [0, MIN_SMI, 1073741824]);
assertAfterWarming((a, b) => a * b, [3, 4, 12], [32768, 32768, 1073741824], [65536, 65536, 4294967296]);
assertAfterWarming((a, b) => a / b, [8, 2, 4], [7, 2, 3.5], [MIN_SMI, -1, 1073741824], [1, 0, Infinity]);
assertAfterWarming((a, b) => a % b, [7, 3, 1], [-7, 3, -1], [7, 0, NaN], [-2147483648, -1, -0]);
assertAfterWarming((a) => ++a, [1, 2], [MAX_SMI, 1073741824], ["1", 2]);
assertAfterWarming((a) => --a, [1, 0], [MIN_SMI, -1073741825]);
assertAfterWarming((a) => -a, [1, -1], [MIN_SMI, 1073741824]);
assertAfterWarming((a) => Math.abs(a), [-1, 1], [MIN_SMI, 1073741824], [-2147483648, 2147483648]);
