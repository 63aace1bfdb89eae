// Operators, control flow, destructuring and errors.

const numbers = (random) => random.ints(5000);
const users = (random) => random.users(2000);

kernel("integer-loops", () => 20000, (limit) => {
  const composite = new Array(limit).fill(false);
  let hash = 0;
  for (let n = 2; n < limit; n++) {
    if (composite[n]) continue;
    hash = (hash * 31 + n) % 1000003;
    for (let multiple = n * 2; multiple < limit; multiple += n) composite[multiple] = true;
  }
  return hash;
});

kernel("float-loops", () => 40, (size) => {
  let inside = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      let x = 0, y = 0, turn = 0;
      for (; turn < 50 && x * x + y * y < 4; turn++) {
        const next = x * x - y * y + (3 * column) / size - 2;
        y = 2 * x * y + (2 * row) / size - 1;
        x = next;
      }
      inside += turn;
    }
  }
  return inside;
});

kernel("switch-integers", (random) => random.ints(10000, 8), (program) => {
  let a = 1, b = 2;
  for (let pc = 0; pc < program.length; pc++) {
    switch (program[pc]) {
      case 0: a = (a + b) & 0xffff; break;
      case 1: b = (b - a) & 0xffff; break;
      case 2: a ^= pc; break;
      case 3: b >>= 1; break;
      case 4: a = (a << 1) & 0xffff; break;
      case 5: b |= 5; break;
      case 6: if (a > b) pc++; break;
      default: a++;
    }
  }
  return a + b;
});

const NODE_TYPES = ["Identifier", "Literal", "CallExpression", "MemberExpression", "BlockStatement", "IfStatement"];

kernel("switch-strings", (random) => random.list(5000, () => ({ type: random.pick(NODE_TYPES) })), (nodes) => {
  let weight = 0;
  for (let i = 0; i < nodes.length; i++) {
    switch (nodes[i].type) {
      case "Identifier": weight += 1; break;
      case "Literal": weight += 2; break;
      case "CallExpression":
      case "MemberExpression": weight += 5; break;
      case "BlockStatement": weight += 7; break;
      default: weight += 11;
    }
  }
  return weight;
});

kernel("typeof-equality", (random) => random.list(5000, (i) => random.pick([i, 0.5, "a", null, undefined, [], {}])), (values) => {
  let score = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value == null) score += 1;
    else if (typeof value === "number") score += 2;
    else if (typeof value === "string") score += 3;
    else score += Array.isArray(value) ? 4 : 5;
  }
  return score;
});

kernel("destructure-objects", users, (people) => {
  let total = 0;
  for (let i = 0; i < people.length; i++) {
    const { id, age, rank = 1, address: { city } } = people[i];
    total += id + age + rank + city.length;
  }
  return total;
});

const divide = (a, b) => [Math.floor(a / b), a % b];

kernel("destructure-arrays", numbers, (values) => {
  let low = 0, high = 1;
  for (let i = 0; i < values.length; i++) {
    const [quotient, remainder] = divide(values[i], 7);
    [low, high] = [high, (low + quotient + remainder) & 0xffff];
  }
  return low + high;
});

kernel("destructure-rest", users, (people) => {
  let total = 0;
  for (let i = 0; i < people.length; i++) {
    const { id, tags, ...details } = people[i];
    const [first = "", ...others] = tags;
    total += id + details.age + first.length + others.length;
  }
  return total;
});

const makeSettings = (random) =>
  random.list(5000, (i) => random.pick([null, { theme: null }, { theme: { size: i, scale: () => 2 } }]));

kernel("optional-chaining", makeSettings, (settings) => {
  let total = 0;
  for (let i = 0; i < settings.length; i++) total += (settings[i]?.theme?.size ?? 12) * (settings[i]?.theme?.scale?.() ?? 1);
  return total;
});

kernel("template-literals", users, (people) => {
  let length = 0;
  for (let i = 0; i < people.length; i++) {
    const { id, name, age } = people[i];
    const row = `<tr id="${id}"><td>${name}</td><td>${age}</td></tr>`;
    length += row.length + row.charCodeAt(9);
  }
  return length;
});

const html = (parts, ...values) => parts.reduce((text, part, i) => text + values[i - 1] + part);

kernel("tagged-templates", users, (people) => {
  let length = 0;
  for (let i = 0; i < people.length; i++) length += html`<b>${people[i].name}</b> of ${people[i].address.city}`.length;
  return length;
});

function checked(value, limit) {
  if (value > limit) throw value;
  return value;
}

kernel("try-finally", numbers, (values) => {
  let total = 0, depth = 0;
  for (let i = 0; i < values.length; i++) {
    try {
      depth++;
      total += checked(values[i], 1000);
    } catch {
      total = -1;
    } finally {
      depth--;
    }
  }
  return total + depth;
});

kernel("throw-catch", (random) => random.ints(500), (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    try {
      total += checked(values[i], 500);
    } catch (thrown) {
      total -= thrown;
    }
  }
  return total;
});

class ValidationError extends Error {
  constructor(field) {
    super(`${field} is not valid`);
    this.name = "ValidationError";
    this.field = field;
  }
}

const failAt = (depth, field) => (depth === 0 ? new ValidationError(field) : failAt(depth - 1, field));

kernel("error-creation", (random) => random.keys(200), (fields) => {
  let length = 0;
  for (const field of fields) length += failAt(5, field).message.length + new TypeError(field).message.length;
  return length;
});

kernel("error-stack", (random) => random.keys(50), (fields) => {
  let found = 0;
  for (const field of fields) if (failAt(5, field).stack.includes("failAt")) found++;
  return found;
});
