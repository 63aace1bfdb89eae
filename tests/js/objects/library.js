// No built-in object has a property that is declared twice, and every accessor can be read.
const seen = new Set();
const pending = [globalThis, [].values(), new Map().keys(), ""[Symbol.iterator](), async function* () {}];
for (const object of pending) {
  if (Object(object) !== object || seen.has(object)) continue;
  seen.add(object);
  const keys = Reflect.ownKeys(object);
  assertSame(keys.length, new Set(keys).size);
  pending.push(Object.getPrototypeOf(object));
  for (const key of keys) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
    assertTrue(get !== undefined || set === undefined);
    pending.push(value, get, set);
  }
}
assertTrue(seen.has(Array.prototype.map));
