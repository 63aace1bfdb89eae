// Views follow a resizable buffer, and bytes that it regains are zero.
const buffer = new ArrayBuffer(8, { maxByteLength: 256 });
const tracking = new Uint16Array(buffer).fill(7), fixed = new Uint8Array(buffer, 4, 4);
buffer.resize(4);
assertEquals([2, 0, undefined], [tracking.length, fixed.length, fixed[0]]);
assertThrows(TypeError, () => fixed.fill(1));
buffer.resize(10);
assertEquals([7, 7, 0, 0, 0], [...tracking]);

// Transferring keeps the contents, whether the bytes are few or many.
for (const length of [3, 5000]) {
  const old = new Uint8Array(length).fill(9), moved = new Uint8Array(old.buffer.transfer());
  assertEquals([0, undefined, length, 9], [old.length, old[0], moved.length, moved.at(-1)]);
}

// Converting between overlapping views reads every element before it writes any.
const bytes = Uint8Array.of(1, 2, 3, 4, 0, 0, 0, 0), words = new Uint16Array(bytes.buffer);
words.set(bytes.subarray(0, 4));
assertEquals([1, 2, 3, 4], [...words]);
assertEquals([0, 5], [...new Uint8ClampedArray(Int8Array.of(-1, 5))]);

const view = new DataView(new ArrayBuffer(9));
view.setFloat64(1, -1.5);
assertEquals([0xbf, 0xf8bf, -1.5], [view.getUint8(1), view.getUint16(1, true), view.getFloat64(1)]);
assertThrows(RangeError, () => view.getInt16(8));
assertThrows(RangeError, () => new ArrayBuffer(2 ** 52));

assertEquals("666f6f62", Uint8Array.fromBase64("Zm9v Yg==").toHex());
assertEquals({ read: 4, written: 3 }, new Uint8Array(4).setFromBase64("Zm9vYmFy"));

const shared = new Int32Array(new SharedArrayBuffer(8));
assertEquals([0, -1, -1], [Atomics.sub(shared, 1, 1), Atomics.compareExchange(shared, 1, -1, -1), shared[1]]);
assertEquals(["not-equal", "timed-out"], [Atomics.wait(shared, 1, 0), Atomics.wait(shared, 0, 0, 1)]);
asyncTest(async () => {
  const { value } = Atomics.waitAsync(shared, 0, 0);
  assertSame(1, Atomics.notify(shared, 0));
  assertSame("ok", await value);
});
