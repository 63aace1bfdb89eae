// V8's stack trace API.
const titles = (error, count) =>
  error.stack
    .split("\n")
    .slice(0, count + 1)
    .map((line) => line.replace(/ \(.*/, "").trim());

class Failure extends Error {}
class Machine {
  constructor() {
    this.error = new Failure("built");
  }
  run() {
    return [0].map(function step() {
      return new RangeError("ran");
    })[0];
  }
}
assertEquals(["Error: built", "at new Machine"], titles(new Machine().error, 1));
warm(() => {
  assertEquals(["RangeError: ran", "at step", "at Array.map", "at Machine.run"], titles(new Machine().run(), 3));
});

function hidden(object) {
  Error.captureStackTrace(object, hidden);
  return object;
}
function shown() {
  return hidden({ name: "Plain", message: "object" });
}
assertEquals(["Plain: object", "at shown"], titles(shown(), 1));

const replaced = new Error();
replaced.stack = 7;
assertSame(7, replaced.stack);

Error.prepareStackTrace = (_, sites) => sites;
const [site] = shown().stack;
delete Error.prepareStackTrace;
assertEquals(["shown", 29, 10], [site.getFunctionName(), site.getLineNumber(), site.getColumnNumber()]);
assertTrue(site.getFileName().endsWith("stack-traces.js"));
assertThrows(TypeError, () => site.getFileName.call({}));

Error.stackTraceLimit = 0;
assertSame("Error: short", new Error("short").stack);
