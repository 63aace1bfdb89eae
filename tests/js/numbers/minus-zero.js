// Code that has seen only integers still gives -0 where it is due.
assertAfterWarming((a, b) => a * b, [2, 3, 6], [0, -3, -0], [-3, 0, -0], [0, 3, 0]);
assertAfterWarming((a, b) => a / b, [6, 3, 2], [0, -3, -0]);
assertAfterWarming((a, b) => a % b, [7, 3, 1], [-6, 3, -0]);
assertAfterWarming((a) => a % 4, [7, 3], [-8, -0], [-7, -3]);
assertAfterWarming((a) => -a, [1, -1], [0, -0], [-0, 0]);
assertAfterWarming((a) => a + 0, [1, 1], [-0, 0]);
assertAfterWarming((a) => a - 0, [1, 1], [-0, -0]);
assertAfterWarming((a) => Math.round(a), [1.5, 2], [-0.2, -0], [-1.5, -1], [0.49999999999999994, 0]);
assertAfterWarming((a) => Math.floor(a), [1.5, 1], [-0, -0], [-0.5, -1], [NaN, NaN]);
assertAfterWarming((a) => Math.ceil(a), [1.5, 2], [-0.5, -0]);
assertAfterWarming((a, b) => Math.min(a, b), [1, 2, 1], [0, -0, -0], [1, NaN, NaN]);
assertAfterWarming((a, b) => Math.max(a, b), [1, 2, 2], [-0, 0, 0], [NaN, 1, NaN]);

for (const name of ["sinh", "tanh", "log2", "log10", "log1p", "expm1", "cbrt"]) {
  const inputs = [0.5, -0, 0, 8, -1, NaN, Infinity, "27"];
  const expected = inputs.map(Math[name]);
  const call = new Function("x", `return Math.${name}(x)`);
  warm(() => assertSame(expected[0], call(0.5)));
  assertEquals(expected, inputs.map(call));
}
