// Spread, rest and Object.assign copy whole shapes at once when they can, and must notice when they cannot.
const spread = (source) => ({ ...source });
const assign = (source) => Object.assign({}, source);

for (const copy of [spread, assign]) {
  warm((i) => assertEquals({ a: i, b: "x" }, copy({ a: i, b: "x" })));
  assertEquals({ a: 1.5, b: null }, copy({ a: 1.5, b: null }));
  assertEquals({ 0: "a", 1: "b" }, copy("ab"));
  assertEquals({ 1: 1, z: 2 }, copy({ z: 2, 1: 1 }));
  assertEquals({}, copy(null));

  // A double's box stays with its owner.
  const original = { weight: 0.5 };
  warm(() => copy(original).weight++);
  assertSame(0.5, original.weight);

  const wide = Object.fromEntries([..."abcdefghijklmnop"].map((key, index) => [key, index]));
  warm(() => assertEquals(wide, copy(wide)));

  const symbol = Symbol();
  warm(() => assertEquals(["s", symbol], Reflect.ownKeys(copy({ [symbol]: 1, s: 2 }))));

  class Secretive {
    #secret = 1;
    shown = 2;
    static has = (object) => #secret in object;
  }
  warm(() => assertFalse(Secretive.has(copy(new Secretive()))));

  const changing = {
    get first() {
      delete this.second;
      this.third = 4;
      return 1;
    },
    second: 2,
    third: 3,
  };
  assertEquals({ first: 1, third: 4 }, copy(changing));
}

warm((i) => assertEquals({ a: i, b: 2, c: 3 }, { a: 0, b: 2, ...{ a: i, c: 3 } }));

warm(() => assign({ caught: 1 }));
let seen;
Object.defineProperty(Object.prototype, "caught", { set: (value) => (seen = value), configurable: true });
assertEquals({}, assign({ caught: 7 }));
assertSame(7, seen);
assertEquals({ caught: 8 }, spread({ caught: 8 }));
delete Object.prototype.caught;
assertThrows(TypeError, () => Object.assign(Object.freeze({}), { caught: 1 }));

const { a, 1: one, ["b"]: b, ...rest } = { a: 1, b: 2, c: 3, 1: 4, 65537: 5 };
assertEquals([1, 4, 2, { 65537: 5, c: 3 }], [a, one, b, rest]);
