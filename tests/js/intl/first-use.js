// Intl and Temporal are made when they are first looked up, and nothing can tell.

const fresh = () => Realm.global(Realm.createAllowCrossRealmAccess());

for (const name of ["Intl", "Temporal"]) {
  const { value, ...attributes } = Object.getOwnPropertyDescriptor(fresh(), name);
  assertEquals({ writable: true, enumerable: false, configurable: true }, attributes);
  assertSame(name, value[Symbol.toStringTag]);
  assertTrue(Object.getOwnPropertyNames(fresh()).includes(name));

  const assigned = fresh();
  assigned[name] = 1;
  assertSame(1, assigned.eval(name));

  const deleted = fresh();
  assertTrue(delete deleted[name]);
  assertSame("undefined", deleted.eval(`typeof ${name}`));

  const frozen = Object.freeze(fresh());
  assertSame(frozen.Object.prototype, Object.getPrototypeOf(frozen[name]));
  assertSame("object", fresh().eval(`var ${name}; typeof ${name}`));
}

// What needs a library works without its global.
const other = fresh();
const instant = other.eval("new Date(5).toTemporalInstant()");
assertSame(other.Temporal.Instant.prototype, Object.getPrototypeOf(instant));
assertSame("1.234,5", fresh().eval("delete globalThis.Intl; (1234.5).toLocaleString('de')"));

const stranger = fresh();
const newTarget = new stranger.Function();
newTarget.prototype = null;
const collator = Reflect.construct(Intl.Collator, [], newTarget);
assertSame(stranger.Intl.Collator.prototype, Object.getPrototypeOf(collator));

// The first look-up may come from warm code.
const late = fresh().eval("(wanted) => (wanted ? typeof Intl.Locale : 0)");
warm(() => late(false));
assertSame("function", late(true));
