// Makes one kind of thing and drops it, over and over: cutaway --expose-gc soak.js -- KIND SECONDS
// Prints the peak of resident memory, in kilobytes, half way and at the end.
const makers = {
  objects: n => Array.from({ length: 1000 }, (_, i) => new Map([[`${n} ${i}`, { bytes: new Uint8Array(100) }]])),
  shapes: n => Object.assign(Object.create({ n }), { [`a${n}`]: 1, b: 0.5 }, { ...{ [`c${n}`]: n } }),
  code: n => new Function(`let sum = 0; for (let i = 0; i < 20000; i++) sum += i ^ ${n}; return sum`)(),
  regexps: n => "ab1 ".repeat(2000).replace(new RegExp(`[a-c]+(\\d|x${n})`, "g"), "$1"),
  realms(n) {
    const realm = Realm.create();
    Realm.eval(realm, `[${n}].map(String)`);
    Realm.dispose(realm);
  },
  workers(n) {
    const worker = new Worker(`postMessage([${n}])`, { type: "string" });
    worker.getMessage();
    worker.terminateAndWait();
  },
};

const [kind, seconds] = arguments;
let made = 0;
for (const share of [0.5, 1]) {
  while (performance.now() < seconds * 1000 * share) {
    makers[kind](made++);
    // The peak should show what is kept, not how late a collection comes.
    if (made % 1000 === 0) gc();
  }
  print(/VmHWM:\s*(\d+)/.exec(read("/proc/self/status"))[1]);
}
