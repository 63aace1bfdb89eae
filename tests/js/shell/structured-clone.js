// A clone has the original's contents and sharing, and none of its identity.

const bytes = new Uint8Array([1, 2, 3, 4]);
const original = {
  values: [1.5, -0, 2n ** 70n, "é😀", null, undefined],
  sparse: Object.assign(new Array(3), { 1: "middle", extra: true }),
  map: new Map([[bytes, new Set(["a"])]]),
  view: new DataView(bytes.buffer, 1, 2),
  others: [new Date(5), /a+/gy, Object("text"), new RangeError("far", { cause: 1 })],
};
original.self = original;

const copy = structuredClone(original);
assertSame(copy, copy.self);
assertEquals(original.values, copy.values);
assertEquals(original.sparse, copy.sparse);
const [[copiedBytes, set]] = copy.map;
assertTrue(set.has("a") && copiedBytes.buffer === copy.view.buffer && copiedBytes.buffer !== bytes.buffer);
assertEquals(0x0203, copy.view.getUint16(0));
assertEquals(original.others.map(String), copy.others.map(String));
assertEquals([original.others[3].stack, 1], [copy.others[3].stack, copy.others[3].cause]);

assertEquals(4, structuredClone(bytes, { transfer: [bytes.buffer] }).length);
assertEquals(0, bytes.length);
for (const refused of [() => {}, Symbol(), new WeakMap(), new Proxy({}, {}), bytes]) {
  assertThrows(Error, () => structuredClone({ refused }));
}
