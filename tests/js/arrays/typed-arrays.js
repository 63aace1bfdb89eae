// Typed arrays convert what is stored, ignore what is out of bounds and share their buffers.
function roundTrip(array, index, value) {
  array[index] = value;
  return array[index];
}
const conversions = [
  [Int8Array, 200, -56],
  [Uint8Array, -1, 255],
  [Uint8ClampedArray, 2.5, 2],
  [Uint8ClampedArray, 300, 255],
  [Int16Array, 40000, -25536],
  [Uint16Array, 65537, 1],
  [Int32Array, 2147483648, -2147483648],
  [Uint32Array, -1, 4294967295],
  [Float32Array, 0.1, 0.10000000149011612],
  [Float64Array, -0, -0],
  [Float64Array, undefined, NaN],
];
for (const [Type, stored, loaded] of conversions) {
  const array = new Type(2);
  assertAfterWarming(roundTrip, [array, 1, 7, 7], [array, 1, stored, loaded], [array, 2, 7, undefined]);
}

const words = new Int32Array(2);
const bytes = new Uint8Array(words.buffer);
function overwrite(value) {
  words[0] = 0;
  bytes[0] = value;
  return words[0];
}
warm((i) => assertEquals(i & 255, overwrite(i)));

// No NaN's bits may be taken for a hole.
const doubles = new Float64Array(words.buffer);
const copy = [0.5, , 0.5];
warm((i) => {
  words[0] = words[1] = i % 2 ? -1 : 0xfff7ffff;
  copy[1] = doubles[0];
  assertEquals(NaN, copy[1]);
});
