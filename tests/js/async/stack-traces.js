// A stack trace goes on into the calls that await the running one.
const titles = (error) => error.stack.split("\n").slice(1).map((line) => line.replace(/ \(\S*\)$/, "").trim());

async function leaf() {
  await null;
  throw new Error();
}
async function caller(start) {
  await null;
  await start();
}
async function* produce() {
  yield await leaf();
}
const traceOf = (start) => caller(start).catch((error) => titles(error).filter((title) => !title.includes(".js")));

asyncTest(async () => {
  const through = async (start, ...between) =>
    assertEquals(["at leaf", ...between, "at async caller", "at async through"], await traceOf(start));
  await through(leaf);
  await through(() => leaf().then(String));
  await through(() => new Promise((resolve, reject) => leaf().then(resolve, reject)));
  await through(() => Promise.all([0, leaf()]), "at async Promise.all (index 1)");
  await through(() => produce().next(), "at async produce");

  Error.prepareStackTrace = (_, sites) => sites;
  const [running, waiting] = await caller(leaf).catch((error) => error.stack);
  delete Error.prepareStackTrace;
  assertEquals([false, true, undefined], [running.isAsync(), waiting.isAsync(), waiting.getThis()]);
  assertEquals([10, 3], [waiting.getLineNumber(), waiting.getColumnNumber()]);
});
