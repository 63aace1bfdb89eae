// Globals and builtins that looked constant can still change.
var scale = 2;
let offset = 1;
globalThis.removable = 10;
const compute = (x) => x * scale + offset + removable;

warm(() => assertEquals(17, compute(3)));
scale = 0.5;
warm(() => assertEquals(12.5, compute(3)));
offset = "!";
warm(() => assertEquals("1.5!10", compute(3)));
delete globalThis.removable;
assertThrows(ReferenceError, () => compute(3));
Object.defineProperty(globalThis, "removable", { get: () => "?" });
assertEquals("1.5!?", compute(3));

const root = (x) => Math.sqrt(x);
warm(() => assertEquals(3, root(9)));
Math.sqrt = () => "patched";
assertEquals("patched", root(9));
