// A `throw` whose handler is in the same optimized code is a jump.
function classify(values) {
  const log = [];
  const check = (value) => {
    try {
      if (value < 0) throw { value };
    } finally {
      log.push("checked");
    }
    return value;
  };
  let total = 0;
  for (const value of values) {
    try {
      total += check(value);
    } catch (thrown) {
      total -= thrown.value;
    }
  }
  return [total, log.length];
}
assertAfterWarming(classify, [[1, -2, 3], [6, 3]], [[-0.5, "a"], ["0.5a", 2]], [[], [0, 0]]);

function escapes(value) {
  let cleaned = false;
  try {
    try {
      if (value) throw value;
    } finally {
      cleaned = true;
    }
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
  }
  return cleaned;
}
warm((i) => assertTrue(escapes(i & 1)));
assertThrows(RangeError, () => escapes(new RangeError()));
