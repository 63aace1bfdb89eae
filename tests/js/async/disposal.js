// Resources are disposed of in reverse, and no error is lost.

const events = [];
const resource = (name, error) => ({
  [Symbol.dispose]() {
    events.push(name);
    if (error) throw error;
  },
});

function failTwice() {
  using first = resource("first"), second = resource("second", "in disposal");
  throw first === second ? "impossible" : "in body";
}

warm(() => {
  assertThrows(SuppressedError, failTwice);
  assertEquals(["second", "first"], events.splice(0));
});

asyncTest(async () => {
  const stack = new AsyncDisposableStack();
  stack.use(resource("plain"));
  stack.defer(() => Promise.reject("rejected"));
  stack.adopt("adopted", async (value) => events.push(await value));
  try {
    await using moved = stack.move();
    assertTrue(stack.disposed && !moved.disposed);
  } catch (error) {
    events.push(error);
  }
  assertEquals(["adopted", "plain", "rejected"], events);
});
