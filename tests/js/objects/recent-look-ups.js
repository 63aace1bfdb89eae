// The library remembers look-ups and transitions. None may outlive what it stands for.
"use strict";

// A property that was absent.
const tagOf = (value) => Object.prototype.toString.call(value);
assertEquals("[object Number]", tagOf(1));
Object.defineProperty(Number.prototype, Symbol.toStringTag, { get() { return typeof this; }, configurable: true });
assertEquals("[object object]", tagOf(1));
delete Number.prototype[Symbol.toStringTag];
assertEquals("[object Number]", tagOf(1));

// A transition that was taken, by an object that may not take it.
const copyOf = (entries) => Object.fromEntries(entries);
assertEquals({ a: 1, b: 2 }, copyOf([["a", 1], ["b", 2]]));
assertEquals({ a: 1.5, b: "two" }, copyOf([["a", 1.5], ["b", "two"]]));
assertEquals({ a: 3, b: 2 }, copyOf([["a", 1], ["b", 2], ["a", 3]]));
assertFalse(Reflect.defineProperty(Object.preventExtensions(copyOf([["a", 1]])), "b", { value: 1 }));

// Objects of one shape are frozen in turn, while their fields widen.
for (const value of [1, 2, 2.5, 3, "text", {}, 4.5, null]) {
  const sealed = Object.seal({ value, other: 0 });
  const frozen = Object.freeze({ value, other: 0 });
  const again = Object.freeze({ value, other: 0 });
  for (const object of [frozen, again]) {
    assertSame(value, object.value);
    assertThrows(TypeError, () => (object.other = 1));
    assertTrue(Object.isFrozen(object));
  }
  sealed.other = 0.5;
  assertEquals([true, false, { value, other: 0.5 }], [Object.isSealed(sealed), Object.isFrozen(sealed), sealed]);
}

for (let turn = 0; turn < 3; turn++) {
  const sparse = [];
  sparse[5000] = 1;
  for (const array of [[1], [0.5], sparse]) {
    assertFalse(Object.isFrozen(Object.seal(array.slice())));
    assertTrue(Object.isFrozen(Object.freeze(array)));
    assertThrows(TypeError, () => (array[array.length - 1] = 2));
    assertThrows(TypeError, () => (array.length = 0));
  }
}
assertTrue(Object.isFrozen(Object.preventExtensions({})));

assertEquals(0, Object.getOwnPropertySymbols({ a: 1 }).length);
assertSame(Symbol.iterator, Object.getOwnPropertySymbols(Object.freeze({ [Symbol.iterator]: 1 }))[0]);
assertSame(Symbol.iterator, Reflect.ownKeys(Object.setPrototypeOf({ [Symbol.iterator]: 1 }, null))[0]);

// A set's own methods are skipped only while they are the built-in ones.
assertEquals([2], [...new Set([1, 2]).intersection(new Set([2, 3]))]);
const has = Set.prototype.has;
Set.prototype.has = () => true;
assertEquals([1, 2], [...new Set([1, 2]).intersection(new Set([2, 3]))]);
Set.prototype.has = has;
Set.prototype.keys = () => [7].values();
assertEquals([1, 7], [...new Set([1]).union(new Set([2]))]);

// Indices come first, and one that a getter deletes is not visited.
{
  const object = { name: 1, 7: "seven", get 2() { return delete this[7]; }, 9: "nine" };
  Object.defineProperty(object, 8, { value: "hidden" });
  assertEquals(["2", "7", "9", "name"], Object.keys(object));
  assertEquals([true, "nine", 1], Object.values(object));
}

// Code that took a field for constant must notice a write after the object has left its shape, on any branch of the tree.
for (const last of ["x", "y", "z"]) {
  const sibling = { first: 1, second: 2, [last + last]: 0 };
  const object = { first: 1, second: 2, [last]: 3, doomed: 0 };
  const read = new Function("o", "s", `return () => o.second + s.second // ${last}`)(object, sibling);
  warm(read);
  delete object.doomed;
  object.second = 10;
  assertEquals(12, read());
  sibling.second = 20;
  assertEquals(30, read());
}

// A field that the library has read may then come to hold a double.
{
  const handler = { size: 1 };
  assertEquals(1, Reflect.get(handler, "size"));
  handler.size = 1.5;
  const before = Reflect.get(handler, "size");
  handler.size = 2.5;
  assertEquals([1.5, 2.5], [before, Reflect.get(handler, "size")]);
}

// A copy of a set keeps the order around its gaps.
{
  const original = new Set([1, 2, 3, 4]);
  original.delete(1);
  original.delete(3);
  assertEquals([2, 4, 3], [...new Set(original).add(3)]);
  assertEquals([2, 4], [...original]);
}
