// Promises take the ticks that the specification gives them, on the fast paths and after those are turned off.

async function orderOfEvents() {
  const seen = [];
  const note = (name) => () => seen.push(name);
  await Promise.all([
    new Promise((resolve) => resolve(Promise.resolve())).then(note("adopted")),
    Promise.resolve().finally(() => {}).then(note("finally")),
    Promise.all([1]).then(note("all")),
    (async () => await { then: (resolve) => resolve() })().then(note("thenable")),
    (async () => await 1)().then(note("await")),
    Promise.resolve().then(note("plain")),
  ]);
  return seen;
}

asyncTest(async () => {
  const expected = ["plain", "all", "await", "adopted", "thenable", "finally"];
  assertEquals(expected, await orderOfEvents());

  const settled = await Promise.allSettled([1, Promise.reject(2)]);
  assertEquals([{ status: "fulfilled", value: 1 }, { status: "rejected", reason: 2 }], settled);
  assertEquals([1, 2], await Promise.any([Promise.reject(1), Promise.reject(2)]).catch((error) => error.errors));

  let calls = 0;
  const then = Promise.prototype.then;
  Promise.prototype.then = function (...handlers) {
    calls++;
    return then.apply(this, handlers);
  };
  await Promise.race([1]);
  assertEquals(1, calls);
  assertEquals(expected, await orderOfEvents());
});
