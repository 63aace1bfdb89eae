// Optimized code reads a known dictionary where its entry was, calls a known object's getter, and unrolls short loops.
const table = Object.create(null);
table.before = 0;
table.limit = 1;
const limit = () => table.limit;
const changes = [
  [2, () => (table.limit = 2)],
  [2, () => Array.from("abcdefghij", (key) => (table[key] = 0))],
  [undefined, () => delete table.limit],
  [3, () => (table.limit = 3)],
  [4, () => Object.defineProperty(table, "limit", { get: () => 4 })],
];
for (const [expected, change] of changes) {
  warm(limit);
  change();
  assertEquals(expected, limit());
}

const exported = Object.defineProperty({}, "value", { get: () => 1, configurable: true });
const value = () => exported.value;
warm(() => assertEquals(1, value()));
Object.defineProperty(exported, "value", { get: () => 2 });
assertEquals(2, value());

function unrolled(a, b, stop) {
  const sum = (...terms) => {
    let total = 0;
    for (let i = 0; i < terms.length && i !== stop; i++) total += terms[i];
    return total;
  };
  let product = 1;
  for (let i = 1; i <= 3; i++) product *= sum(a, b, i % 2);
  return product;
}
assertAfterWarming(unrolled, [1, 2, -1, 48], [1, 2, 1, 1], [0.5, 0.5, -1, 4], ["1", 0, 0, 0]);

function fill(list, item) {
  for (let i = 0; i < 20; i++) list[list.length] = i < 10 ? i : item;
  return [list.length, list[9], list[19]];
}
warm(() => assertEquals([20, 9, "x"], fill([], "x")));
assertEquals([20, 9, 0.5], fill([], 0.5));
assertEquals([22, 7, null], fill(new Array(2), null));

function spill(key) {
  const object = {};
  const table = new Map([[object, "found"]].slice(0, key ? 1 : 0));
  object.a = object.b = object.c = object.d = object.e = object.f = object.g = object.h = object.i = object.j = key;
  return [Object.values(object).join(""), table.get(object)];
}
assertAfterWarming(spill, [0, ["0000000000", undefined]], [1, ["1111111111", "found"]], ["x", ["xxxxxxxxxx", "found"]]);

assertAfterWarming((a, b, c) => [c + a * b, c - a * b], [2, -3, 1, [-5, 7]], [0, -3, 0, [0, 0]], [0, -3, -0, [-0, 0]]);

function tail(first, second) {
  if (second > first) second = "changed";
  return Array.prototype.slice.call(arguments, 1);
}
warm(() => assertEquals([["changed", 3], []], [tail(1, 2, 3), tail(1)]));

const nextMatch = () => {
  const pattern = /a/g;
  return [pattern.test("aa"), pattern.lastIndex];
};
warm(() => assertEquals([true, 1], nextMatch()));

function afterDetaching(view) {
  return view[0] + view.length;
}
new ArrayBuffer(1).transfer();
const bytes = new Uint8Array(2);
warm(() => assertEquals(2, afterDetaching(bytes)));
bytes.buffer.transfer();
assertEquals(NaN, afterDetaching(bytes));
