// Calls with too few or too many arguments, and the ways of passing them on.
function list(a, b) {
  return [arguments.length, a, b, arguments[2]];
}
assertAfterWarming(function () { return list.apply(this, arguments); }, [1, 2, [2, 1, 2, undefined]],
  [[0, undefined, undefined, undefined]], [1, 2, 3, 4, [4, 1, 2, 3]]);
assertAfterWarming((items) => list(...items), [[1], [1, 1, undefined, undefined]], ["xyz", [3, "x", "y", "z"]]);
assertAfterWarming((a = 5, ...rest) => [a, rest], [1, 2, [1, [2]]], [[5, []]], [undefined, 2, 3, [5, [2, 3]]]);

function aliased(a) {
  arguments[0] = "changed";
  return a;
}
function unaliased(a) {
  "use strict";
  arguments[0] = "changed";
  return a;
}
warm((i) => assertEquals(["changed", i], [aliased(i), unaliased(i)]));
assertEquals(undefined, aliased());

function receiver() {
  return this;
}
const callOn = (value) => receiver.call(value);
warm(() => assertSame(Math, callOn(Math)));
assertSame(globalThis, callOn(undefined));
assertEquals("object", typeof callOn(1));

const bound = list.bind(null, "first");
warm((i) => assertEquals([2, "first", i, undefined], bound(i)));
