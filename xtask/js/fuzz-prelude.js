// What the programs of `cargo xtask fuzz` share: their inputs, and the driver that warms a function up and surprises it.
/* oxlint-disable no-sparse-arrays, no-unused-vars, no-unused-expressions, no-eval, unicorn/no-new-array */
const floats = new Float64Array(1), words = new Int32Array(floats.buffer);
let digest = 0, state = 1, counter = 0, calls = 0;
var total = 0, kept;

function random(limit) {
  state = (Math.imul(state, 1103515245) + 12345) | 0;
  return (state >>> 8) % limit;
}
const pick = list => list[random(list.length)];
const mix = word => { digest = (Math.imul(digest, 31) + word + (digest >>> 27)) | 0; };

function see(value, depth = 2) {
  mix((typeof value).length);
  if (typeof value === "number") {
    floats[0] = value === value ? value : 0.123;
    mix(words[0]), mix(words[1]);
  } else if (typeof value === "string") {
    mix(value.length);
    if (value.length < 40) for (let i = 0; i < value.length; i++) mix(value.charCodeAt(i));
  } else if (value instanceof Error) see(value.name);
  else if (typeof value === "object" && value !== null) {
    if (Array.isArray(value)) mix(value.length);
    if (depth > 0) for (const key of Object.keys(value)) mix(key.length), see(value[key], depth - 1);
  } else if (typeof value !== "function") see(String(value));
}

class Point {
  #secret = 3;
  constructor(x, y) { this.x = x; this.y = y; }
  get z() { return this.y; }
  set z(value) { this.y = value; }
  m(value) { return this.x + value; }
  swap(value) { const old = this.#secret; this.#secret = value; return old; }
}
class Pixel extends Point {
  w = 1;
  constructor(x, y) { super(y, x); }
  m(value) { return super.m(value) - this.w; }
}
function Pair(x, y) { this.x = x; if (y) this.y = y; }
function* steps(x, y) {
  try { total = (yield x) ?? y; yield x + y; } finally { counter++; }
}
async function later(x, y) {
  if (x > y) return x - y;
  if (x === 2) throw y;
  return [x, await y];
}

const small = [0, 1, 2, 3, 4, 5, 7];
const signed = [...small, -1, -2, -3, 31, 32, 33, 255, 256, -128, 1000];
const edges = [...signed, 2 ** 30 - 1, -(2 ** 30), 2 ** 29, 46341, 65536, -65536];
const integers = [...edges, 2 ** 30, -(2 ** 30) - 1, 2 ** 31 - 1, -(2 ** 31), 2 ** 31 - 2];
const fractions = [0.5, -0.5, 1.5, -1.5, 2.5, 0.1, 0.49999999999999994, 1e9 + 0.5, 254.5];
const numbers = [...integers, ...fractions, -0, -0, NaN, 1 / 0, -1 / 0, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, -(2 ** 63), 1e21];
const strings = ["", "a", "x", "1", "-0", "abc", "\u03c0r", "length", "2.5", "a\u{1f600}b\ud800", "long enough to be sliced"];
const oddballs = [undefined, null, true, false, 0, 1, 1.5];
const sly = { valueOf() { return ++counter & 3; } };
const anything = [...numbers, ...strings, ...oddballs, ...oddballs, sly, sly, 1n];
const values = [small, small, signed, signed, edges, integers, integers, fractions, numbers, numbers, strings, oddballs, anything];

const traps = {
  get(target, key, receiver) { return key === "x" ? ++counter & 3 : Reflect.get(target, key, receiver); },
  set(target, key, value) { counter++; return Reflect.set(target, key, value); },
  has: (target, key) => key === "w" || key in target,
  apply: (target, receiver, all) => target(all[1], all[0]),
};
const objects = [
  (x, y) => ({ x, y }), (x, y) => ({ x, y, z: 1, m: Math.abs }), (x, y) => ({ y, x }), (x, y) => new Point(x, y),
  (x, y) => new Pixel(x, y), (x, y) => new Pair(x, y), (x, y) => ({ __proto__: Pair.prototype, x, y }),
  (x, y) => Object.freeze({ x, y }), (x, y) => ({ get x() { return ++counter & 7; }, y }),
  (x, y) => { const object = { w: 1, x, y }; delete object.w; return object; },
  (x, y) => ({ __proto__: null, x, y }), (x, y) => ({ __proto__: { 1: x, z: y }, 0: y, x }),
  (x, y) => new Proxy({ x, y }, traps),
];
const arrays = [
  x => [1, 2, 3, 4], x => [1, 2, 3, x, 5, 6, 7, 8], x => [0.5, 1.5, x, 2], x => [1, , 3, , x], x => [1.5, , 2.5, ,],
  x => ["a", x, null, 1], x => [], x => new Array(6), x => Object.freeze([1, x]), x => ({ 0: x, 1: 2, length: 2 }),
  x => Object.setPrototypeOf([x, , 3, ,], table), x => new Proxy([1, x, 3], traps),
];
const views = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array]
  .map(View => () => new View([1, -1, 2 ** 31, 0.5, 200, -(2 ** 30) - 1, 7, 0]));
const surprises = [
  () => { Pair.prototype.y = random(9); }, () => { Pair.prototype.m = Math.sign; }, () => { Point.prototype.w = 1.5; },
  () => { Point.prototype.m = function (value) { return value - this.y; }; }, () => { delete Pair.prototype.y; },
  () => { Object.defineProperty(Pair.prototype, "w", { get() { return 4; }, set(value) { counter++; }, configurable: true }); },
  () => { Object.setPrototypeOf(Pair.prototype, random(2) ? Point.prototype : Object.prototype); },
  () => { if (random(8) === 0) Array.prototype[1] = 9; }, () => { if (random(8) === 0) Object.prototype[3] = 8; },
  () => { setting = pick(numbers); }, () => { fixed.x = pick(anything); }, () => { fixed.z = 2; },
  () => { table[random(6)] = pick(numbers); }, () => { table.length = random(6); },
  () => { delete fixed.y; fixed.y = random(9); }, () => { Object.freeze(pick([fixed, table])); },
  () => { Object.defineProperty(fixed, "x", { get: () => 6, configurable: true }); }, () => { fixed.y = pick(anything); },
  () => { Pair.prototype = { y: 1 }; }, () => { Math.abs = Math.floor; }, () => { heap.buffer.transfer(); },
  () => { Object.setPrototypeOf(Pixel.prototype, Pair.prototype); }, () => { Object.setPrototypeOf(fixed, Point.prototype); },
  () => { Object.defineProperty(Point.prototype, "z", { value: 1, configurable: true }); },
  () => { Object.defineProperty(table, "length", { writable: false }); }, () => { setting = pick(anything); },
  (o, u) => { o.x = pick(anything); }, (o, u) => { o.w = 0.5; }, (o, u) => { u[1] = pick(anything); }, (o, u) => { u.length = 1; },
  (o, u) => { Object.freeze(o), Object.seal(u); }, (o, u) => { u[2000] = 1, u.length = 5; }, (o, u) => { u.x = 1; },
  (o, u) => { new o.constructor(pick(anything), 0.5); }, (o, u) => { delete o.y; o.y = 2; },
  () => { Pair.prototype[random(3)] = 7; }, () => { elastic.buffer.resize(random(5) * 8); }, () => { map.clear(), set.add(0.5); },
  () => { Object.getPrototypeOf(pick([[], set, map]).values()).return = () => ({ done: ++counter }); },
];
var setting = 2;
const fixed = { x: 1, y: 2.5 }, table = [1, 2, 3, 4, 5], heap = new Int32Array(16), map = new Map([[1, 2], ["a", 3], [0, 4], [NaN, 5]]);
const set = new Set([1, "a", 2.5]), view = new DataView(new ArrayBuffer(12));
const elastic = new Int16Array(new ArrayBuffer(16, { maxByteLength: 32 })), bigs = BigInt64Array.of(1n, -2n, 3n << 40n, 4n);
const weak = new WeakMap();

// Tests call this, so that what they assume also changes while they run.
function jolt(o, u) {
  if (random(40) !== 0) return;
  try { pick(surprises)(o, u); } catch {}
}

function drive(seed, test) {
  state = seed, kept = undefined;
  const kinds = [values, values, values, objects, objects, arrays, arrays, views, [strings]];
  const chosen = kinds.map(pick);
  for (let phase = 0; phase < 6; phase++) {
    for (let round = 0; round < (seed % 16 ? 20 : 300); round++) {
      const a = pick(chosen[0]), b = pick(chosen[1]), c = pick(chosen[2]);
      const o = chosen[3](a, b), p = random(4) ? chosen[4](b, c) : o;
      const u = chosen[5](a), v = random(4) ? chosen[6](b) : u, t = chosen[7]();
      total = counter = calls = 0;
      try { see(test(a, b, c, o, p, u, v, t, pick(chosen[8]))); } catch (error) { see(error); }
      try { see([o, p, u, v, total, counter, t[0], t[1], t[2], t[3]]); } catch (error) { see(error); }
    }
    try { see([fixed, table, [...map.values()]], 3); } catch (error) { see(error); }
    print(seed, phase, digest);
    for (const key of [...map.keys()].slice(6)) map.delete(key);
    for (const key of [...set].slice(6)) set.delete(key);
    const changed = random(kinds.length + 3) % kinds.length;
    chosen[changed] = pick(kinds[changed]);
    for (let i = 0; i < 12; i++) jolt({}, []);
  }
}

setTimeout(() => print("after the jobs", digest));

// Where it is allowed, the optimizer's time goes to the tests rather than to their driver.
try {
  eval("%NeverOptimizeFunction(drive), %NeverOptimizeFunction(see), %NeverOptimizeFunction(jolt)");
} catch {}
