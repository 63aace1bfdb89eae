// Generators keep their registers across suspensions, and async ones answer their requests in order.

function* runningTotal(start) {
  let total = start;
  try {
    for (;;) total += yield total;
  } finally {
    yield -total;
  }
}

warm((i) => {
  const totals = runningTotal(i + 0.5);
  totals.next();
  assertEquals({ value: i + 2.5, done: false }, totals.next(2));
  assertEquals({ value: -i - 2.5, done: false }, totals.return(7));
  assertEquals({ value: 7, done: true }, totals.next());
});
assertEquals({ value: 1, done: true }, runningTotal(0).return(1));

const reentrant = (function* () {
  yield reentrant.next();
})();
assertThrows(TypeError, () => reentrant.next());
assertTrue(reentrant.next().done);

asyncTest(async () => {
  async function* numbers() {
    yield await 1;
    yield* [Promise.resolve(2), 3];
  }
  const queue = numbers();
  const answers = await Promise.all([queue.next(), queue.next(), queue.return(Promise.resolve(9)), queue.next()]);
  assertEquals([1, 2, 9, undefined], answers.map((answer) => answer.value));

  let total = 0;
  for (let i = 0; i < 100; i++) for await (const number of numbers()) total += number;
  assertEquals(600, total);
});
