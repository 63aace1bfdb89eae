const counter = (count) => () => ++count;
const compose = (f, g) => (x) => g(f(x));
function* range(end) {
  for (let i = 0; i < end; i++) yield i;
}
function classify(n) {
  if (n < turns - 5) return n * n;
  return `${n}`.length;
}
const next = counter(0), cache = new Map(), seen = new Set();
let sum = 0;
for (const step of [(x) => x + 1, (x) => x * 2]) {
  const both = compose(step, step);
  for (const i of range(turns)) sum += both(i) + next();
}
for (let i = 0; i < turns; i++) {
  const word = `w${i % 300}`.toUpperCase();
  cache.set(word, (cache.get(word) ?? 0) + classify(i));
  seen.add(word.slice(1));
}
for (const [word, count] of cache) sum += word.length + count;
for (let i = 0; i < turns; i += 20) {
  const copy = JSON.parse(JSON.stringify({ id: i, tags: ["a", "b"], price: i / 8 }));
  sum += copy.id + copy.tags.length + (await copy.price);
}
// None of this runs often enough to matter.
const odd = [{ a: 1, b: 2 }, { b: 1, a: 2 }, { a: 1 }, { c: 1, a: 2 }, { d: 1, a: 2 }, { e: 1, a: 2 }];
for (const object of odd) sum += object.a;
delete odd[0].b;
print(sum, [1, 2, 3].push("x"));
