// Gives every built-in function deep, endless and cyclic operands, in a worker: cutaway probe.js
// Prints each call that did not stop soon after an interrupt, and then the number of calls. A crash ends the run.
const PATIENCE = 30;
const MAX_OVERRUN = 100;

function probe(progress, first) {
  const DEPTH = 30_000;
  const nest = (seed, wrap) => Array.from({ length: DEPTH }).reduce(wrap, seed);
  const cycle = (holder) => ((holder[0] = holder.cause = holder), holder);
  const again = { toString: () => `${again}`, valueOf: () => +again, toJSON: () => [again], then: (go) => go(again) };
  const never = { next: () => ({ value: ["a", "b"] }), [Symbol.iterator]: () => never, keys: () => never, has: () => true, size: Infinity };
  const odd = Object.entries({
    "nested arrays": nest([], (inner) => [inner]),
    "nested causes": nest({}, (cause) => ({ cause, errors: [cause], calendar: cause, timeZone: cause, relativeTo: cause })),
    "a chain of proxies": nest(function () {}, (inner) => new Proxy(inner, {})),
    "a chain of handlers": nest({}, (inner) => new Proxy([], inner)),
    "a chain of bound functions": nest(function () {}, (inner) => Object.defineProperty(inner.bind(), "name", { value: "" })),
    "a chain of prototypes": nest({}, (inner) => Object.create(inner)),
    "an endless chain of prototypes": ((endless) => (endless = new Proxy({}, { getPrototypeOf: () => endless })))(),
    "a chain of iterators": nest(Iterator.from([]), (inner) => inner.drop(0)),
    "nested brackets": "[(".repeat(DEPTH) + "a" + ")]".repeat(DEPTH),
    "a rope": nest("a".repeat(20), (inner) => "(" + inner),
    "a cyclic array": cycle([]),
    "conversions that recurse": again,
    "a vast length": { length: 2 ** 53 - 1, raw: { length: 2 ** 53 - 1 }, [Symbol.isConcatSpreadable]: true },
    "a sparse array": Object.assign([], { length: 2 ** 32 - 1 }),
    "an endless iterator": never,
  });

  const receivers = () => [
    [1, 2], "ab", 1.5, 1n, /a/, new Map([[1, 2]]), new Set([1]), new WeakMap(), new WeakSet(), new Date(0), function () {},
    new Uint8Array(2), new ArrayBuffer(2), new DataView(new ArrayBuffer(8)), [1].values(), new Error(), Promise.resolve(),
    new DisposableStack(), (function* () {})(), {},
    ...Object.getOwnPropertyNames(globalThis.Intl ?? {}).map((name) => attempt(() => new Intl[name]("en", { type: "region" }))),
    ...["Instant", "Duration", "PlainDate", "PlainTime", "PlainDateTime", "PlainYearMonth", "PlainMonthDay", "ZonedDateTime"].map(
      (name) => attempt(() => Temporal[name].from(name === "Duration" ? "P1D" : "2020-01-01T00:00+00:00[UTC]"))),
  ];
  function attempt(work) {
    try {
      return work();
    } catch {}
  }

  // These wait, end the program or reach outside it.
  const skipped = /^(quit|read.*|load|print.*|write|console|d8|Worker|Realm|Cutaway|postMessage|close|set(Timeout|Interval)|wait)$/;
  const [found, seen] = [[], new Set([globalThis])];
  function visit(holder, path) {
    const receiver = receivers().findIndex((each) => each && Object.prototype.isPrototypeOf.call(holder, Object(each)));
    for (const key of Reflect.ownKeys(holder).filter((each) => !skipped.test(String(each)) && each !== "constructor")) {
      for (const value of Object.values(Reflect.getOwnPropertyDescriptor(holder, key))) {
        if (Object(value) !== value || seen.has(value) || value === probe) continue;
        seen.add(value);
        if (typeof value === "function") found.push({ name: path + String(key), callee: value, holder, receiver });
        if (typeof value !== "function" || value.prototype) visit(value, `${path}${String(key)}.`);
      }
    }
  }
  visit(globalThis, "");
  visit({ TypedArray: Object.getPrototypeOf(Int8Array), Helper: Object.getPrototypeOf([].values().drop(0)) }, "");

  // Frozen, the operands and the library are the same for every call.
  [...seen, ...odd.map((entry) => entry[1])].forEach((each) => each !== globalThis && attempt(() => Object.freeze(each)));
  const make = receivers();
  const ways = Object.entries({
    "as this": ({ callee }, value) => callee.call(value, () => {}, 1),
    "first": ({ callee, holder, receiver }, value) => callee.call(make[receiver] ?? holder, value, value, value),
    "second": ({ callee, holder, receiver }, value) => callee.call(make[receiver] ?? holder, "en", value, value),
    "with new": ({ callee }, value) => new callee(value, value),
  });
  const count = found.length * odd.length * ways.length;
  const parts = (index) => [found[Math.floor(index / odd.length / ways.length)], odd[Math.floor(index / ways.length) % odd.length], ways[index % ways.length]];
  const describe = ([target, [what], [how]]) => `${target.name} with ${what} ${how}`;
  postMessage({ count, previous: first > 0 && describe(parts(first - 1)) });
  for (let index = first; index <= count; index++) {
    Atomics.store(progress, 0, index);
    const [target, [, value], [, call]] = parts(index % count);
    if (index < count) attempt(() => call(target, value)?.catch?.(() => {}));
  }
  Atomics.wait(progress, 1, 0);
}

function cpuTime() {
  const [user, system] = read("/proc/self/stat").split(") ").pop().split(" ").slice(11);
  return (Number(user) + Number(system)) * 10;
}

const progress = new Int32Array(new SharedArrayBuffer(8));
for (let next = 0, overrun = 0; ; next = progress[0] + 1) {
  progress[0] = next;
  const worker = new Worker(probe, { type: "function", arguments: [progress, next] });
  const { count, previous } = worker.getMessage();
  if (overrun > MAX_OVERRUN) print(`${previous} ran for ${overrun} ms after the interrupt`);
  for (let index = -1, since; index < count && (index !== progress[0] || cpuTime() - since < PATIENCE); ) {
    if (index !== progress[0]) [index, since] = [progress[0], cpuTime()];
    Atomics.wait(progress, 1, 0, 5);
  }
  const interrupted = cpuTime();
  worker.terminateAndWait();
  overrun = cpuTime() - interrupted;
  if (progress[0] >= count) {
    print(count);
    break;
  }
}
