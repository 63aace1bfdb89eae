// The assertions that every test may use. The runner loads this file, then the test, then calls `finishTest`.

const WARM_UP_CALLS = 300;
const RANDOM_STEPS = globalThis.isSlowMode ? 600 : 15000;
let unfinishedParts = 1;

function show(value) {
  if (typeof value === "string") return '"' + value + '"';
  if (value === 0 && 1 / value < 0) return "-0";
  if (Array.isArray(value)) return "[" + value.map(show).join(", ") + "]";
  if (typeof value !== "object" || value === null) return String(value);
  return "{" + Object.keys(value).map((key) => key + ": " + show(value[key])).join(", ") + "}";
}

// Objects and arrays are equal when their keys, in order, and their values are. NaN equals NaN, but 0 is not -0.
function isEqual(a, b) {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) !== Array.isArray(b) || a.length !== b.length) return false;
  const keys = Object.keys(a);
  return keys.join() === Object.keys(b).join() && keys.every((key) => isEqual(a[key], b[key]));
}

function assertEquals(expected, actual) {
  if (!isEqual(expected, actual)) throw new Error("expected " + show(expected) + ", found " + show(actual));
}

function assertSame(expected, actual) {
  if (!Object.is(expected, actual)) throw new Error("expected " + show(expected) + " itself, found " + show(actual));
}

function assertTrue(actual) {
  assertSame(true, actual);
}

function assertFalse(actual) {
  assertSame(false, actual);
}

function assertThrows(type, action) {
  try {
    action();
  } catch (error) {
    if (error instanceof type) return;
    throw error;
  }
  throw new Error("expected a " + type.name + ", but nothing was thrown");
}

// Calls `action` with 0, 1, 2 and so on, often enough for what it calls to gather feedback.
function warm(action) {
  for (let i = 0; i < WARM_UP_CALLS; i++) action(i);
}

// Warms `f` on the first case and then tries them all. A case is the arguments followed by the result. Each case gets a
// fresh copy of `f`, so that it meets code that assumes the first; `f` can therefore use only global variables.
function assertAfterWarming(f, usual, ...unusual) {
  const check = (copy, row) => assertEquals(row[row.length - 1], copy(...row.slice(0, -1)));
  unusual.forEach((row, index) => {
    const copy = new Function("return " + f + " // " + index)();
    const usualArguments = usual.slice(0, -1);
    warm(() => copy(...usualArguments));
    check(copy, usual);
    check(copy, row);
    check(copy, usual);
  });
}

// Draws the same numbers on every run: `below(n)` an integer, and `pick(list)` an item.
function seeded(seed) {
  const below = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) | 0) >>> 8) % limit;
  return { below, pick: (list) => list[below(list.length)] };
}

// The test passes only if the promise of `action` is fulfilled.
function asyncTest(action) {
  unfinishedParts++;
  action().then(finishTest);
}

function finishTest() {
  if (--unfinishedParts === 0) print("ok");
}
