// Interrupts a worker that repeats a long step: cutaway overrun.js -- SETUP STEP
// Prints the milliseconds of CPU time that the worker used after that, to the nearest ten.
const [setup, step] = arguments;
const source = `
  const flat = (piece, count) => { const text = piece.repeat(count); text.charCodeAt(1); return text };
  ${setup};
  postMessage(0);
  for (;;) try { ${step} } catch {}`;

function cpuTime() {
  const [user, system] = read("/proc/self/stat").split(") ").pop().split(" ").slice(11);
  return (Number(user) + Number(system)) * 10;
}

const worker = new Worker(source, { type: "string" });
worker.getMessage();
const start = cpuTime();
const timer = setInterval(() => {
  const interrupted = cpuTime();
  if (interrupted - start < 100) return;
  clearInterval(timer);
  worker.terminateAndWait();
  print(cpuTime() - interrupted);
}, 10);
