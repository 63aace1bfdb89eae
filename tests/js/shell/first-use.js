// The shell's objects and classes are made when they are first looked up, and nothing can tell.

const fresh = () => Realm.global(Realm.createAllowCrossRealmAccess());

for (const name of ["console", "Cutaway", "performance", "Realm", "TextDecoder", "TextEncoder", "Worker"]) {
  const other = fresh();
  const { value, ...attributes } = Object.getOwnPropertyDescriptor(other, name);
  assertEquals({ writable: true, enumerable: false, configurable: true }, attributes);
  assertTrue(value instanceof other.Object);
  assertSame(value, other.eval(name));

  // The first look-up may come where the stack has run out.
  const atTheBottom = fresh().eval(`(function descend() { try { return descend() } catch { return ${name} } })`);
  assertEquals(Reflect.ownKeys(globalThis[name]), Reflect.ownKeys(atTheBottom()));
}
