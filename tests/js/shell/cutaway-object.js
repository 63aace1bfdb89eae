// The `Cutaway` object reads the heap as it is, and changes nothing in it.
const field = (value, name) => Cutaway.layout(value).fields.find((each) => each.name === name);
const paths = (value) => Cutaway.find(value).map((slot) => slot.path);

assertEquals({ kind: "smi", word: 2474, address: null, size: 0, fields: [] }, Cutaway.layout(1237));
assertEquals([8, 2474], ((money) => [money.offset, money.word])(field({ money: 1237 }, "money")));
assertEquals("5.0", field(new Date(5), "time").meaning);

// A store this large never moves, so its address holds even under stress.
const doubles = JSON.parse(`[${"0.5,".repeat(5000)}1]`);
const store = Cutaway.at(field(doubles, "elements").target);
assertEquals(["double-array", "0.5", "..."], [store.kind, store.fields[2].meaning, store.fields.at(-1).name]);

const rope = "a long left half, " + String(Math.PI);
assertEquals(["rope", "rope"], [Cutaway.layout(rope).kind, Cutaway.layout(rope).kind]);
assertEquals(["slice", "sequential"], [Cutaway.layout(rope.slice(1)).kind, Cutaway.layout("text").kind]);

// Fields cover every kind of object from its start to its end.
const samples = [
  "text", "€uro", Symbol("s"), 1n << 70n, 0.5, null, /x/, [], Math, globalThis, field, field.bind(), new Map(),
  new WeakSet([Math]), new Proxy({}, {}), Promise.resolve(), new Uint8Array(1), new Error(), (function* () {})(),
];
for (const sample of samples) {
  const { fields, size } = Cutaway.layout(sample);
  assertEquals("shape", fields[0].name);
  assertTrue(fields.every((each, index) => each.offset < (fields[index + 1]?.offset ?? size)));
}

const player = { purse: { coins: 98765 }, list: [0, 98765], ratios: [0.5, 98765], bank: new Map([["a", 98765]]) };
const own = paths(98765).filter((path) => path.startsWith("player"));
assertEquals(['player.bank.get("a")', "player.list[1]", "player.purse.coins", "player.ratios[1]"], own.sort());
assertTrue(paths(player).includes("player"));

function holdsLocally() {
  const local = { secret: 56789 };
  const found = Cutaway.find(local.secret).find((slot) => slot.name === "secret");
  assertEquals(Cutaway.layout(local).address, Cutaway.at(found.address).address);
}
holdsLocally();

assertEquals("oddball", Cutaway.at(Cutaway.layout(true).address + 5).kind);
for (const nowhere of [0, -1, 2 ** 70, Cutaway.layout(true).address + 2 ** 31]) assertSame(null, Cutaway.at(nowhere));
assertThrows(TypeError, () => Cutaway.at("here"));

const buffer = new ArrayBuffer(1 << 20);
const usage = Cutaway.memoryUsage();
assertEquals(["heapUsed", "heapTotal", "external", "code"], Object.keys(usage));
assertTrue(usage.external >= buffer.byteLength && usage.heapUsed > 0 && usage.heapUsed <= usage.heapTotal);
