// Entries survive growth, removals and their keys' moves.
const map = new WeakMap(), keys = Array.from({ length: 600 }, (_, i) => (i % 5 ? {} : Symbol()));
keys.forEach((key, i) => {
  map.set(key, [i]).set({}, "garbage");
  if (i % 2) assertTrue(map.delete(keys[i - 1]));
});
keys.forEach((key, i) => assertEquals(i % 2 ? [i] : undefined, map.get(key)));
assertThrows(TypeError, () => map.set(Symbol.for("registered"), 1));
assertFalse(new WeakSet().has(0));

// A target is kept until the running jobs end.
const references = keys.map((_, i) => new WeakRef([i]));
references.forEach((reference, i) => assertEquals([i], reference.deref()));

const registry = new FinalizationRegistry(() => {}), token = {};
keys.forEach((key) => registry.register(key, "held", token));
assertEquals([true, false], [registry.unregister(token), registry.unregister(token)]);
