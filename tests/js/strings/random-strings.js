// Strings that are joined, cut, flattened and interned at random hold what plain arrays of code units hold.
const { below, pick } = seeded(1);
const ALPHABETS = [[97, 98], [48, 49, 57], [97, 0, 0xe9, 0xff], [97, 0x3c0], [97, 0xd83d, 0xde00, 0x100]];
const LONGEST = 300;
const flat = (units) => String.fromCharCode(...units);

function fresh() {
  const alphabet = pick(ALPHABETS);
  const units = Array.from({ length: below(pick([3, 16, 40])) }, () => pick(alphabet));
  return { text: flat(units), units };
}

function order(a, b) {
  const at = a.findIndex((unit, i) => unit !== b[i]);
  return Math.sign(at < 0 || at === b.length ? a.length - b.length : a[at] - b[at]);
}

const makers = [
  fresh,
  (a, b) => ({ text: a.text + b.text, units: a.units.concat(b.units) }),
  (a, b) => ({ text: `${a.text}-${b.text}`, units: a.units.concat(45, b.units) }),
  (a, b) => ({ text: [a.text, a.text].join(b.text), units: a.units.concat(b.units, a.units) }),
  (a) => ({ text: a.text.repeat(2), units: a.units.concat(a.units) }),
  (a) => ({ text: Object.keys({ [a.text]: 1 })[0], units: a.units }),
  (a) => ({ text: JSON.parse(JSON.stringify(a.text)), units: a.units }),
  (a) => {
    const start = below(a.units.length + 1), end = start + below(a.units.length + 1);
    return { text: a.text.slice(start, end), units: a.units.slice(start, end) };
  },
  // A read leaves room behind the text, which only one of the strings that extend it may take.
  (a) => {
    const unit = pick(pick(ALPHABETS));
    assertSame(a.units[0] ?? NaN, a.text.charCodeAt(0));
    return { text: a.text + flat([unit]), units: a.units.concat(unit) };
  },
];

function checkUnits({ text, units }) {
  assertSame(units.length, text.length);
  for (let i = 0; i < units.length; i++) assertSame(units[i], text.charCodeAt(i));
}

const checks = [
  checkUnits,
  (a) => assertSame(a.units.length, a.text.length),
  (a) => assertTrue(a.text === flat(a.units)),
  (a) => assertSame(1, { [a.text]: 1 }[flat(a.units)]),
  (a) => assertTrue(new Set([a.text]).has(flat(a.units))),
  (a, b) => assertSame(order(a.units, b.units), a.text < b.text ? -1 : Number(a.text !== b.text)),
  (a, b) => {
    const needle = b.units.slice(0, 1 + below(3));
    const at = a.units.findIndex((_, start) => needle.every((unit, i) => a.units[start + i] === unit));
    assertSame(needle.length ? at : 0, a.text.indexOf(b.text.slice(0, needle.length)));
  },
];

const pool = Array.from({ length: 12 }, fresh);
for (let step = 0; step < 4 * RANDOM_STEPS; step++) {
  const made = pick(makers)(pick(pool), pick(pool)), slot = below(pool.length);
  checkUnits(pool[slot]);
  pool[slot] = made.units.length > LONGEST ? fresh() : made;
  // Most checks flatten, so ropes grow deep only if some steps have none.
  if (below(3) === 0) pick(checks)(pick(pool), pick(pool));
}
