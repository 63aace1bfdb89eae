// Every way out of a try block runs its finally block, and handlers see the latest values.
function leave(how) {
  const log = [];
  for (let turn = 0; turn < 2; turn++) {
    try {
      try {
        if (how === "break") break;
        if (how === "continue") continue;
        if (how === "return") return log;
        if (how === "throw") throw turn;
        log.push("body");
      } finally {
        log.push("finally");
      }
    } catch (thrown) {
      log.push(thrown);
    }
  }
  return log;
}
assertAfterWarming(leave, ["fall", ["body", "finally", "body", "finally"]],
  ["break", ["finally"]], ["continue", ["finally", "finally"]], ["return", ["finally"]],
  ["throw", ["finally", 0, "finally", 1]]);

function failAbove(limit, value) {
  if (value > limit) throw new RangeError("too large");
}
function progress(limit) {
  let total = 0.5;
  try {
    for (let i = 0; i < 5; i++) failAbove(limit, (total += i));
  } catch {
    return -total;
  }
  return total;
}
assertAfterWarming(progress, [100, 10.5], [3, -3.5]);
assertAfterWarming(progress, [3, -3.5], [100, 10.5]);
