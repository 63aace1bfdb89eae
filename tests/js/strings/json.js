// JSON's guesses about shapes never show in its results.

const texts = [
  '{"a":1,"b":2}',
  '{"a":1.5,"b":2}',
  '{"a":1,"b":"two"}',
  '{"a":{"a":null},"b":[1,2.5]}',
  '{"a":1}',
  '{"a":1,"b":2,"c":3}',
  '{"a":1,"c":2}',
  '{"0":1,"a":2}',
  '{"__proto__":1,"\\"":"\\n\\u0001\\ud800\u20ac"}',
];
for (const first of texts) {
  for (const second of texts) {
    const text = `[${first},${first},${second},${second}]`;
    assertEquals(text, JSON.stringify(JSON.parse(text)));
  }
}
assertEquals({ a: 3, b: 2 }, JSON.parse('{"a":1,"b":2,"a":3}'));
assertEquals([-0, 1073741824, 100, "/"], JSON.parse('[-0, 1073741824, 1e2, "\\/"]'));

// Objects of one shape do not share a number's box.
const [one, other] = JSON.parse('[{"x":0.5},{"x":0.5}]');
one.x++;
assertEquals(0.5, other.x);

for (const text of ["", "01", "1.", "[1,]", '{"a":1,}', '"\\x"', '"\n"', "nul", "1 2", "\0"]) {
  assertThrows(SyntaxError, () => JSON.parse(text));
}

const sources = [];
JSON.parse('[1.0, {"a": "\\u0061"}]', (_, value, { source }) => sources.push(source) && value);
assertEquals(["1.0", '"\\u0061"', undefined, undefined], sources);

// A getter may change the object, or add a `toJSON`, while it is being written.
const changing = {
  get a() {
    delete this.b;
    Array.prototype.toJSON = () => "array";
    return 1;
  },
  b: 2,
  c: [],
};
assertEquals('{"first":[],"changing":{"a":1,"c":"array"}}', JSON.stringify({ first: [], changing }));
delete Array.prototype.toJSON;

assertEquals('{\n "a": [\n  1\n ],\n "b": {}\n}', JSON.stringify({ a: [1], b: {} }, null, 1));
const cycle = [];
cycle.push({ cycle });
assertThrows(TypeError, () => JSON.stringify(cycle));
assertEquals(1, JSON.parse("[".repeat(20000) + "]".repeat(20000)).length);
const endless = { toJSON: () => [endless] };
assertThrows(RangeError, () => JSON.stringify(endless));
