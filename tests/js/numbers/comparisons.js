// Comparisons and conditions that have seen one type meet the others.
assertAfterWarming((a, b) => a < b, [1, 2, true], [1, NaN, false], ["10", "9", true], [null, 1, true]);
assertAfterWarming((a, b) => !(a >= b), [1.5, 0.5, false], [NaN, 1, true], [undefined, 0, true]);
assertAfterWarming((a, b) => a === b, [1, 1, true], [0, -0, true], [NaN, NaN, false], [1, "1", false]);
assertAfterWarming((a, b) => a === b, [1.5, 1.5, true], [undefined, undefined, true], [true, 1, false]);
assertAfterWarming((a, b) => a == b, [1, 1, true],
  [1, "1", true], [null, undefined, true], [null, 0, false], [[1], 1, true]);
assertAfterWarming((a) => (a ? 1 : 0), [7, 1], [0, 0], [-0, 0], [NaN, 0], ["", 0], ["0", 1], [{}, 1], [null, 0]);
assertAfterWarming((a) => typeof a, [1, "number"], [1.5, "number"], [null, "object"], [show, "function"]);
