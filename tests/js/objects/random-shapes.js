// Objects whose properties, attributes, integrity and prototypes change at random behave as a model made of Maps.
const { below, pick } = seeded(1);
const INDICES = ["0", "1", "7", "5000"];
const KEYS = [..."abcdefghijkl", ...INDICES, Symbol("s")];
const VALUES = [0, 1, 2, 0.5, -0, 2 ** 31, "text", null, { x: 1 }, { y: 1 }];
const GETTERS = [() => 41, () => 42];

// Each key has sites of its own, whose caches outlive the changes.
const sites = new Map(KEYS.map((key) => {
  const access = typeof key === "symbol" ? "[key]" : INDICES.includes(key) ? `[${key}]` : `.${key}`;
  return [key, new Function("key", `return { get: (o) => o${access}, set(o, value) { o${access} = value; } }`)(key)];
}));

class Model {
  properties = new Map();
  isExtensible = true;
  parent = null;

  find(key) {
    return this.properties.get(key) ?? this.parent?.find(key);
  }
  inherits(other) {
    return this === other || Boolean(this.parent?.inherits(other));
  }
  keys() {
    const all = [...this.properties.keys()];
    const names = all.filter((key) => typeof key === "string" && !INDICES.includes(key));
    return [...INDICES.filter((key) => all.includes(key)), ...names, ...all.filter((key) => typeof key === "symbol")];
  }
  define(key, property) {
    const old = this.properties.get(key);
    if (old ? !old.configurable && !isAllowedWhenFixed(old, property) : !this.isExtensible) return false;
    this.properties.set(key, property);
    return true;
  }
  set(key, value) {
    if (this.find(key) && !this.find(key).writable) return false;
    const own = this.properties.get(key) ?? { value, writable: true, enumerable: true, configurable: true };
    return this.define(key, { ...own, value });
  }
}

function isAllowedWhenFixed(old, next) {
  if (next.configurable || next.enumerable !== old.enumerable || next.get !== old.get) return false;
  return old.writable || (!next.writable && Object.is(old.value, next.value));
}

function create() {
  return Object.assign(new Model(), { object: pick([() => ({}), () => new (class {})(), () => Object.create(null)])() });
}

function assign(model, key, value) {
  model.set(key, value);
  sites.get(key).set(model.object, value);
}

function restrict(model, method, change) {
  Object[method](model.object);
  model.isExtensible = false;
  model.properties.forEach((property) => Object.assign(property, change(property)));
}

const changes = [
  assign, assign, assign, assign,
  (model, key, value) => assertSame(model.set(key, value), Reflect.set(model.object, key, value)),
  (model, key, value) => {
    const content = below(4) ? { value, writable: below(4) > 0 } : { get: pick(GETTERS), set: undefined };
    const property = { ...content, enumerable: below(4) > 0, configurable: below(8) > 0 };
    assertSame(model.define(key, property), Reflect.defineProperty(model.object, key, property));
  },
  (model, key) => {
    // Deleting the newest property takes a shape back, where any other makes a dictionary.
    if (below(2)) key = model.keys().at(-1) ?? key;
    const isDeleted = model.properties.get(key)?.configurable ?? true;
    if (isDeleted) model.properties.delete(key);
    assertSame(isDeleted, delete model.object[key]);
  },
  (model) => {
    const parent = pick(pool), isAllowed = parent === model.parent || (model.isExtensible && !parent.inherits(model));
    if (isAllowed) model.parent = parent;
    assertSame(isAllowed, Reflect.setPrototypeOf(model.object, parent.object));
  },
  (model) => {
    const copy = Object.assign(new Model(), { object: { ...model.object } });
    for (const key of model.keys()) if (model.find(key).enumerable) copy.set(key, valueOf(model.find(key)));
    pool[below(pool.length)] = copy;
  },
];
const rareChanges = [
  (model) => restrict(model, "preventExtensions", () => ({})),
  (model) => restrict(model, "seal", () => ({ configurable: false })),
  (model) => restrict(model, "freeze", ({ get }) => (get ? { configurable: false } : { configurable: false, writable: false })),
  () => (pool[below(pool.length)] = create()),
  () => pool.forEach((_, slot) => (pool[slot] = create())),
];

const valueOf = (property) => (property?.get ? property.get() : property?.value);

function checkReads(model) {
  for (const key of KEYS) {
    assertSame(valueOf(model.find(key)), sites.get(key).get(model.object));
    assertSame(Boolean(model.find(key)), key in model.object);
  }
}

function checkReflection(model) {
  assertEquals(model.keys(), Reflect.ownKeys(model.object));
  assertSame(model.isExtensible, Object.isExtensible(model.object));
  for (const [key, property] of model.properties) assertEquals(property, Object.getOwnPropertyDescriptor(model.object, key));
  const expected = new Set(), found = [];
  for (let link = model; link; link = link.parent) {
    for (const key of link.keys()) if (typeof key === "string" && model.find(key).enumerable) expected.add(key);
  }
  for (const key in model.object) found.push(key);
  assertEquals([...expected], found);
}

const pool = Array.from({ length: 6 }, create);
for (let step = 0; step < RANDOM_STEPS; step++) {
  // With few keys, objects meet on the same shapes.
  const model = pick(pool), key = step % 500 < 250 ? KEYS[below(3)] : pick(KEYS);
  pick(below(25) ? changes : rareChanges)(model, key, pick(VALUES));
  checkReads(pick(pool));
  if (below(4) === 0) checkReflection(model);
}
