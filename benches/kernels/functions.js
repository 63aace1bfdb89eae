// Calls, closures, parameters and code made at run time.

const numbers = (random) => random.ints(3000);

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

kernel("call-recursive", () => 20, (n) => fibonacci(n));

function makeCounter(step) {
  let count = 0;
  return { next: () => (count += step), current: () => count };
}

kernel("closure-creation", numbers, (steps) => {
  const counters = [];
  for (let i = 0; i < steps.length; i++) counters.push(makeCounter(steps[i]));
  let total = 0;
  for (let i = 0; i < counters.length; i++) total += counters[i].next() + counters[i].current();
  return total;
});

const compose = (f, g) => (x) => g(f(x));
const adding = (n) => (x) => x + n;
const masking = (mask) => (x) => x & mask;

kernel("closure-composition", numbers, (values) => {
  const pipeline = compose(compose(adding(3), masking(255)), compose(adding(7), (x) => x * 2));
  let total = 0;
  for (let i = 0; i < values.length; i++) total += pipeline(values[i]);
  return total;
});

kernel("closure-per-iteration", numbers, (values) => {
  const tasks = [];
  for (let i = 0; i < values.length; i++) tasks.push(() => values[i] + i);
  let total = 0;
  while (tasks.length > 0) total += tasks.pop()();
  return total;
});

function clamp(value, low = 100, high = low + 500, { inclusive = true } = {}) {
  return value < low ? low : value > high ? high - (inclusive ? 0 : 1) : value;
}

kernel("default-parameters", numbers, (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    total += clamp(values[i]) + clamp(values[i], 50) + clamp(values[i], 0, 9, { inclusive: false });
  }
  return total;
});

function sumRest(first, ...others) {
  for (let i = 0; i < others.length; i++) first += others[i];
  return first;
}

kernel("rest-parameters", numbers, (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += sumRest(values[i], i) + sumRest(1, values[i], 2, i);
  return total;
});

const volume = (width, height, depth) => width * height + depth;
const forwarding = (target) => (...args) => target(...args);
const forwardedVolume = forwarding(volume);

kernel("spread-calls", (random) => random.list(2000, () => random.ints(3, 100)), (boxes) => {
  let total = 0;
  for (let i = 0; i < boxes.length; i++) total += forwardedVolume(...boxes[i]) + Math.max(0, ...boxes[i]);
  return total;
});

function sumArguments() {
  let total = 0;
  for (let i = 0; i < arguments.length; i++) total += arguments[i];
  return total;
}

function countTail() {
  return Array.prototype.slice.call(arguments, 1).length;
}

kernel("arguments-object", numbers, (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += sumArguments(values[i], i, 3) + countTail(i, values[i], 1);
  return total;
});

function weigh(amount, extra) {
  return this.factor * amount + extra;
}

function weighAgain() {
  return weigh.apply(this, arguments);
}

kernel("call-apply", numbers, (values) => {
  const scale = { factor: 3 };
  let total = 0;
  for (let i = 0; i < values.length; i++) total += weighAgain.call(scale, values[i], 1) + weigh.apply(scale, [i, 2]);
  return total;
});

kernel("bind", numbers, (values) => {
  const triple = weigh.bind({ factor: 3 });
  let total = 0;
  for (let i = 0; i < values.length; i++) total += triple(values[i], 1) + weigh.bind({ factor: i }, 2)(values[i]);
  return total;
});

// Each text is new, so that no cache of compiled code can answer.
let serial = 0;

kernel("new-function", (random) => random.users(20), (users) => {
  let total = 0;
  for (const user of users) {
    const body = `// ${serial++}\nlet out = ""; for (const tag of user.tags) out += "<li>" + tag + "</li>"; return out;`;
    total += new Function("user", body)(user).length;
  }
  return total;
});

kernel("eval", (random) => random.ints(50), (values) => {
  let total = 0;
  for (const value of values) total += eval(`/* ${serial++} */ value * 2 + ${value}`) + eval("value + 1");
  return total;
});
