// Async functions resume in order, with their variables, whatever they await.
async function addLater(a, b) {
  try {
    return (await a) + (await b);
  } catch (reason) {
    return "caught " + reason;
  }
}

asyncTest(async () => {
  for (let i = 0; i < WARM_UP_CALLS; i++) assertEquals(i + 1, await addLater(i, Promise.resolve(1)));
  assertEquals(1.5, await addLater(1, { then: (resolve) => resolve(0.5) }));
  assertEquals("caught no", await addLater(Promise.reject("no"), 1));
});

asyncTest(async () => {
  const log = [];
  async function worker(name) {
    for (let step = 0; step < 2; step++) {
      log.push(name + step);
      await step;
    }
  }
  const both = Promise.all([worker("a"), worker("b")]);
  log.push("started");
  await both;
  assertEquals(["a0", "b0", "started", "a1", "b1"], log);
});

asyncTest(async () => {
  async function* upTo(limit) {
    for (let i = 1; i <= limit; i++) yield i;
  }
  let total = 0;
  for await (const number of upTo(100)) total += number;
  assertEquals(5050, total);
});
