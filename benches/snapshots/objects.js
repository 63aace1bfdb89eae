// Takes a count and a path. Keeps so many small objects alive, writes a heap snapshot there, and prints how many
// milliseconds that took.
const [count, path] = globalThis.arguments;
const points = [];
for (let i = 0; i < count; i++) points.push({ x: i, y: -i - 1 });

const { writeHeapSnapshot } = globalThis.Cutaway ?? globalThis.process.getBuiltinModule("node:v8");
const started = performance.now();
writeHeapSnapshot(path);
print(performance.now() - started);
