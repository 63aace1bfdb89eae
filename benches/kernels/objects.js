// Plain objects, reflection and allocation.

const users = (random) => random.users(1000);

kernel("object-literals", users, (people) => {
  const rows = [];
  for (const { id, name, age } of people) rows.push({ id, label: name, range: { from: age, to: age + 1 }, path: [id, 0] });
  return rows[500].range.to + rows.length;
});

kernel("object-computed-keys", users, (people) => {
  let total = 0;
  for (const { id, address } of people) total += { [address.city]: id, size() { return 1; } }[address.city];
  return total;
});

kernel("object-spread", users, (people) => {
  const updated = people.map((person) => ({ ...person, age: person.age + 1 }));
  const merged = people.map((person) => ({ role: "guest", ...person.address, ...person }));
  return updated[10].age + merged[20].id;
});

kernel("object-assign", users, (people) => {
  let total = 0;
  for (const person of people) total += Object.assign({}, person, { age: 1 }).id;
  return total;
});

kernel("object-keys-values", users, (people) => {
  let total = 0;
  for (const person of people) total += Object.keys(person).length + Object.values(person)[2];
  return total;
});

kernel("object-entries", users, (people) => {
  let total = 0;
  for (const person of people) total += Object.fromEntries(Object.entries(person)).age;
  return total;
});

kernel("object-freeze", users, (people) => {
  let total = 0;
  for (const { id, age } of people) {
    const record = Object.freeze({ id, age, pair: Object.freeze([id, age]) });
    if (Object.isFrozen(record)) total += record.pair[1];
  }
  return total;
});

const BASE = { greet() { return this.id; } };

kernel("object-create-define", users, (people) => {
  let total = 0;
  for (const person of people) {
    const view = Object.create(BASE);
    Object.defineProperty(view, "id", { value: person.id, enumerable: true });
    Object.defineProperty(view, "age", { get: () => person.age, configurable: true });
    if (Object.getPrototypeOf(view) === BASE) total += view.greet() + Object.getOwnPropertyDescriptor(view, "id").value;
  }
  return total;
});

kernel("object-has", users, (people) => {
  let count = 0;
  for (const person of people) {
    if ("age" in person && !("email" in person) && Object.hasOwn(person, "tags")) count++;
    if (Object.prototype.toString.call(person.tags) === "[object Array]") count++;
  }
  return count;
});

kernel("dictionary-small", (random) => random.words(3000).split(" "), (words) => {
  const counts = {};
  for (const word of words) counts[word] = (counts[word] || 0) + 1;
  return counts.amber + Object.keys(counts).length;
});

kernel("dictionary-large", (random) => random.keys(10000), (keys) => {
  const index = Object.create(null);
  for (let i = 0; i < keys.length; i++) index[keys[i]] = i;
  for (let i = 0; i < keys.length; i += 3) delete index[keys[i]];
  let total = 0;
  for (const key in index) total += index[key];
  return total;
});

kernel("dictionary-integers", (random) => random.ints(2000, 1e6), (ids) => {
  const byId = {};
  for (const id of ids) byId[id] = id & 15;
  let total = 0;
  for (const id of ids) total += byId[id] + (byId[id + 1] ?? 0);
  return total;
});

kernel("proxy-traps", users, (people) => {
  let reads = 0;
  const handler = {
    get(target, key, receiver) {
      reads++;
      return Reflect.get(target, key, receiver);
    },
    set(target, key, value) {
      target[key] = value;
      return true;
    },
    has: (target, key) => key in target,
  };
  let total = 0;
  for (const person of people) {
    const observed = new Proxy(person, handler);
    observed.active = "name" in observed;
    total += observed.age + observed.id;
  }
  return total + reads;
});

kernel("proxy-calls-keys", users, (people) => {
  const traced = new Proxy((a, b) => a + b, { apply: (target, self, args) => target(...args) + 1 });
  const listed = new Proxy(people[0], { ownKeys: (target) => Reflect.ownKeys(target) });
  let total = 0;
  for (const { id, age } of people) total += traced(id, age) + (id % 10 === 0 ? Object.keys(listed).length : 0);
  return total;
});

class Pair {
  constructor(left, right) {
    this.left = left;
    this.right = right;
  }
}

kernel("reflect", users, (people) => {
  let total = 0;
  for (const person of people) {
    const pair = Reflect.construct(Pair, [person.id, 0]);
    Reflect.set(pair, "right", Reflect.get(person, "age"));
    if (Reflect.has(pair, "left")) total += Reflect.apply(Math.max, null, [pair.left, pair.right]) + Reflect.ownKeys(pair).length;
  }
  return total;
});

const WEIGHT = Symbol("weight");

class Money {
  constructor(cents) {
    this[WEIGHT] = cents;
  }
  [Symbol.toPrimitive]() {
    return this[WEIGHT];
  }
}

kernel("symbols", (random) => random.ints(2000), (amounts) => {
  let total = 0;
  for (const amount of amounts) {
    const element = { kind: Symbol.for("element"), token: Symbol("token"), price: new Money(amount) };
    if (element.kind !== element.token) total += +element.price + element.price[WEIGHT];
  }
  return total;
});

const buildTree = (depth) => (depth === 0 ? new Pair(null, null) : new Pair(buildTree(depth - 1), buildTree(depth - 1)));
const countNodes = (tree) => (tree.left === null ? 1 : 1 + countNodes(tree.left) + countNodes(tree.right));

kernel("allocate-short-lived", () => 8, (depth) => {
  let count = 0;
  for (let i = 0; i < 20; i++) count += countNodes(buildTree(depth));
  return count;
});

kernel("allocate-large-tree", () => 17, (depth) => countNodes(buildTree(depth)));

kernel("allocate-long-lived", (random) => ({ cache: random.list(200000, () => null), next: 0 }), (state) => {
  let total = 0;
  for (let i = 0; i < 10000; i++) {
    const entry = { key: i, payload: [i, i + 1, i + 2], link: new Pair(i, null) };
    state.cache[state.next] = entry;
    state.next = (state.next + 7919) % state.cache.length;
    total += entry.payload.length;
  }
  return total;
});
