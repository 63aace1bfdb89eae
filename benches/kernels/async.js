// Promises, async functions and the job queue.

const numbers = (random) => random.ints(1000);
const double = async (value) => value * 2;

kernel("await-values", numbers, async (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += await values[i];
  return total;
});

async function lookUp(value) {
  const doubled = await double(value);
  return doubled + 1;
}

kernel("await-calls", numbers, async (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += await lookUp(values[i]);
  return total;
});

kernel("promise-chain", numbers, (values) => {
  let chain = Promise.resolve(0);
  for (const value of values) chain = chain.then((total) => total + value);
  return chain;
});

kernel("promise-constructor", numbers, async (values) => {
  const later = (value) => new Promise((resolve) => resolve(value));
  let total = 0;
  for (let i = 0; i < values.length; i++) total += await later(values[i]).then(later);
  return total;
});

kernel("promise-all", numbers, async (values) => {
  const doubled = await Promise.all(values.map(double));
  const settled = await Promise.allSettled(doubled.slice(0, 100).map(double));
  return doubled[500] + settled[50].value + (await Promise.race(values.slice(0, 100).map(double)));
});

kernel("promise-rejection", (random) => random.ints(200), async (values) => {
  let total = 0;
  for (const value of values) await Promise.reject(value).catch((reason) => (total += reason)).finally(() => total++);
  return total;
});

async function* stream(values) {
  for (let i = 0; i < values.length; i++) yield values[i];
}

kernel("async-generator", numbers, async (values) => {
  let total = 0;
  for await (const value of stream(values)) total += value;
  return total;
});
