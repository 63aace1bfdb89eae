// Built-in functions that have machine code of their own agree with their definitions, hot or cold.
const piece = (text, start, end) => Array.from({ length: end - start }, (_, i) => text[start + i]).join("");
const clamp = (index, length) => Math.min(Math.max(index, 0), length);
const long = "abcdefghijklmnopqrstuvwxyz0123456789";
for (const text of ["", "a", "abcdefghijkl", long, long.slice(3, 30), long + long, "東京" + long]) {
  for (let start = -40; start <= 40; start += 3) {
    for (const end of [-50, -13, -1, 0, 1, 12, 13, 15, 99]) {
      const [from, to] = [start, end].map((index) => clamp(index < 0 ? index + text.length : index, text.length));
      assertEquals(piece(text, from, to), text.slice(start, end));
      const [low, high] = [Math.min(start, end), Math.max(start, end)].map((index) => clamp(index, text.length));
      assertEquals(piece(text, low, high), text.substring(start, end));
    }
  }
}
for (let length = 1; length < 52; length++) {
  const same = () => Array(length).fill("x");
  const text = same().join("");
  assertTrue(text === same().join("") && text <= same().join("") && text < text + "a" && [text].includes(same().join("")));
  for (let at = 0; at < length; at += 3) {
    const other = same().fill("y", at, at + 1).join("");
    assertFalse(text === other || text >= other || other < text || new Set([text]).has(other) || [1, text].indexOf(other) >= 0);
  }
}
for (let power = 1; power < 2e9; power *= 10) {
  for (const number of [power - 1, power, -power]) {
    assertEquals(number.toFixed(0), `${number}`);
    assertEquals("n" + number.toFixed(0), "n" + number);
  }
}

assertAfterWarming((list, x) => [list.indexOf(x), list.includes(x)], [[1, 2], 2, [1, true]], [["a", 2.5 - 0.5], 2, [1, true]], [[, 1], undefined, [-1, true]], [["a", NaN], NaN, [-1, true]], [["a", -0], 0, [1, true]]);
assertAfterWarming((x) => parseInt(x), [12, 12], ["7px", 7], [2.7, 2], [-0, 0], [1e21, 1]);
assertAfterWarming((x) => [Number.isInteger(x), Number.isNaN(x), isNaN(x), Boolean(x), String(x)], [1.5, [false, false, false, true, "1.5"]], [NaN, [false, true, true, false, "NaN"]], ["x", [false, false, true, true, "x"]], [Infinity, [false, false, false, true, "Infinity"]], [-0, [true, false, false, false, "0"]]);
assertAfterWarming((x) => Math.round(x), [1.5, 2], [-0.5, -0], [0.49999999999999994, 0], [-0.7, -1], [2 ** 53 - 1, 2 ** 53 - 1], [NaN, NaN]);
assertAfterWarming((list, i) => list.at(i), [[1, 2], -1, 2], [[1, 2], 2, undefined], [[1, 2], -3, undefined], [[, 1], 0, undefined]);
assertAfterWarming((text, i) => text.codePointAt(i), ["ab", 1, 98], ["🙂", 0, 0x1f642], ["a", 1, undefined]);
assertAfterWarming((o) => ["x" in o, "toString" in o, "y" in o], [{ x: 1 }, [true, true, false]], [Object.create(null), [false, false, false]], [Object.create({ y: undefined }), [false, true, true]]);
assertAfterWarming((a, b) => a == b, [null, undefined, true], [null, 0, false], [{}, null, false], [undefined, false, false]);

function bindAndCall(extra) {
  function add(a, b) {
    return this.base + a + b;
  }
  const bound = add.bind({ base: 1 }, 2);
  return extra === undefined ? [bound.name, bound.length] : bound(extra);
}
assertAfterWarming(bindAndCall, [3, 6], ["x", "3x"], [undefined, ["bound add", 1]]);

function spread(list) {
  const count = (...rest) => ((...all) => all)(0, ...rest);
  return [count(...list), [...list, 1.5, ...list].length];
}
assertAfterWarming(spread, [[1, 2], [[0, 1, 2], 5]], [[, "a"], [[0, undefined, "a"], 5]], [new Set([0.5]), [[0, 0.5], 3]], ["ab", [[0, "a", "b"], 5]]);

function values(object, removed) {
  const all = [];
  for (const key in object) {
    if (removed) delete object[key];
    all.push(Object.hasOwn(object, key) && object[key]);
  }
  return all;
}
const wide = {};
for (const key of "abcdefg") wide[key] = key;
assertAfterWarming(values, [{ a: 1, b: "x" }, false, [1, "x"]], [{ a: 0.5, get b() { return 2; } }, false, [0.5, 2]], [wide, false, [..."abcdefg"]], [{ a: 1 }, true, [false]], [[4], false, [4]], [Object.create({ a: 1 }), false, [false]]);

function roundTrip(offset, isLittleEndian) {
  const view = new DataView(new ArrayBuffer(12));
  view.setFloat64(offset, -1.5, isLittleEndian);
  const first = [view.getUint8(offset), view.getInt16(offset, isLittleEndian), view.getUint32(offset, isLittleEndian)];
  view.setFloat32(offset, 0.5);
  view.setUint16(offset + 4, 0x1234);
  return [...first, view.getFloat32(offset), view.getInt8(offset), view.getUint16(offset + 4, true)];
}
assertAfterWarming(roundTrip, [1, false, [0xbf, -0x4008, 0xbff80000, 0.5, 0x3f, 0x3412]], [4, true, [0, 0, 0, 0.5, 0x3f, 0x3412]]);
warm(() => roundTrip(1, false));
assertThrows(RangeError, () => roundTrip(5, false));
assertThrows(RangeError, () => roundTrip(-1, false));
