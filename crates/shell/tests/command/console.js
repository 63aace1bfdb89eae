const { log } = console;
class Point {
  x = 1;
}
class Corner extends Point {
  static count = 2;
}

log("plain", 1, -0, 2n, null, undefined, true, Symbol("s"), ["it's", `'"`, "\n\x01\ud800", ""]);
log(Point, Corner, new Corner(), Corner.prototype, () => {}, async function named() {}, function* make() {});
log(Object.create(null), Object.create(Object.create(null)), Object.setPrototypeOf([1], null), Math);
log({ a: { b: { c: { d: 1 } } }, e: [[[[1]]]], f: [[[[]]]] });
log({ "a-b": 1, get read() { return 1; }, set write(value) {}, [Symbol("key")]: 2, ["__proto__"]: 3, 5: 4 });
log(Object("a"), Object(1), Object(1n), Object(true), new Date(0), new Date(NaN), /a\/b/gi, new RegExp("/"));
log(new Map([[{}, new Set([1])]]), new Set(), new (class Stock extends Map {})([[1, 2]]), new WeakMap());
log(new Uint8Array(2), new ArrayBuffer(3), new DataView(new ArrayBuffer(2)), new BigInt64Array(0));
log(Promise.resolve([1]), new Promise(() => {}), new Proxy({ a: 1 }, {}), [].values(), (function* () {})());
log(new Map([[1, 2]]).entries(), new Map([[1, 2]]).keys(), new Set([1, 2]).values(), new Set().values());
log(Object.assign([1], { 3: 2, extra: true }), new Array(5), Object.assign([], { 4e9: 1 }), /(?<x>a)/.exec("ba"));
log((function () { return arguments; })(1));

const cycle = { list: [] };
cycle.list.push(cycle, cycle.list);
log(cycle);

log(Array.from({ length: 130 }, (_, i) => i * i));
log("the quick brown fox jumps over the lazy dog and then runs away".split(" "));
log(Array.from({ length: 3 }, (_, id) => ({ id, name: "someone with a rather long name", tags: ["a", "b"] })));
log({ text: "first line of a long text, which goes on for a while\nand a second line that does too\nthird" });

Error.stackTraceLimit = 0;
log(new Error("outer", { cause: 1 }), [new AggregateError([1], "many")]);
log(Object.assign(new TypeError("typed"), { code: 1 }), new (class ParseError extends Error {})("sub"));

log("%s %s %d %i %f %j %O%c|%% %x", { a: { b: 1 } }, 1n, "0x10", 1.5, "1.5x", { a: 1 }, [1], "css", 5);
log("%s and %s", "one");
log("%j", cycle);
console.dir({ a: { b: 1 } }, { depth: 0 });
console.dir([1, "a", null], { colors: true });
console.group("group");
console.count();
console.count();
console.table([{ a: 1, b: "日本" }, { a: 22, c: { d: 1 } }, 3]);
console.groupEnd();
console.table(new Map([[1, 2]]));
console.table({ row: { a: 1, b: 2 } }, ["b"]);
