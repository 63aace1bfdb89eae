// Map, Set and their weak kin.

kernel("map-integers", (random) => random.ints(10000, 2000), (keys) => {
  const counts = new Map();
  for (let i = 0; i < keys.length; i++) counts.set(keys[i], (counts.get(keys[i]) ?? 0) + 1);
  return counts.size + counts.get(keys[0]);
});

kernel("map-strings-large", (random) => random.keys(50000), (keys) => {
  const index = new Map();
  for (let i = 0; i < keys.length; i++) index.set(keys[i], i);
  let total = 0;
  for (let i = 0; i < keys.length; i += 2) total += index.get(keys[i]);
  return total;
});

kernel("map-built-keys", (random) => random.ints(3000, 40), (steps) => {
  const visits = new Map();
  for (let i = 1; i < steps.length; i++) {
    const key = `${steps[i - 1]},${steps[i]}`;
    visits.set(key, visits.has(key));
  }
  return visits.size;
});

kernel("map-small", (random) => random.users(500), (users) => {
  let total = 0;
  for (const { id, age } of users) {
    const fields = new Map([["id", id], ["age", age]]);
    new Map(fields).set("extra", 1).forEach((value) => (total += value));
  }
  return total;
});

kernel("map-lru", (random) => random.ints(5000, 400), (keys) => {
  const cache = new Map();
  let hits = 0;
  for (const key of keys) {
    if (cache.delete(key)) hits++;
    else if (cache.size === 200) cache.delete(cache.keys().next().value);
    cache.set(key, hits);
  }
  return hits;
});

kernel("set-objects", (random) => random.users(3000), (users) => {
  const seen = new Set();
  let repeats = 0;
  for (let i = 0; i < 6000; i++) {
    const user = users[(i * i) % users.length];
    if (seen.has(user)) repeats++;
    else seen.add(user);
  }
  return repeats;
});

kernel("set-algebra", (random) => [random.ints(2000, 3000), random.ints(2000, 3000)], (lists) => {
  const [left, right] = lists.map((list) => new Set(list));
  return left.union(right).size + left.intersection(right).size + left.difference(right).size;
});

kernel("group-by", (random) => random.users(3000), (users) =>
  Map.groupBy(users, (user) => user.age).size + Object.groupBy(users, (user) => user.address.city).amber.length);

kernel("weak-collections", (random) => random.users(2000), (users) => {
  const [ages, marked] = [new WeakMap(), new WeakSet()];
  for (const user of users) {
    ages.set(user, user.age);
    if (user.active) marked.add(user);
  }
  let total = 0;
  for (const user of users) if (marked.has(user)) total += ages.get(user);
  return total;
});
