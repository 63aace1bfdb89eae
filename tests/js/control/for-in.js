// for-in visits indices, then names in order, then prototypes, and skips what is deleted on the way.
function entries(object, doomed) {
  let text = "";
  for (const key in object) {
    text += key + object[key];
    if (doomed) delete object[doomed];
  }
  return text;
}
assertAfterWarming(entries, [{ a: 1, b: 2 }, "", "a1b2"],
  [{ b: 1, a: 2.5 }, "", "b1a2.5"],
  [{ a: 1, b: 2, c: 3 }, "b", "a1c3"],
  [{ z: 1, 2: "x", 1: "y" }, "", "1y2xz1"],
  [{ __proto__: { a: 0, p: 3 }, a: 1 }, "", "a1p3"],
  [["x", , "z"], "", "0x2z"],
  ["hi", "", "0h1i"],
  [null, "", ""]);

const plain = { a: 1 };
warm(() => assertEquals("a1", entries(plain)));
Object.prototype.added = 2;
assertEquals("a1added2", entries(plain));
delete Object.prototype.added;
