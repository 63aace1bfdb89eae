// With one argument, `localeCompare` runs in machine code. It agrees with a collator that takes no shortcut.

const collator = new Intl.Collator("en", { numeric: true });
const check = (a, b) => {
  if (a.localeCompare(b) !== collator.compare(a, b)) assertSame(collator.compare(a, b), a.localeCompare(b), `${a}, ${b}`);
};

for (let unit = 0; unit < 0x230; unit++) {
  const character = String.fromCharCode(unit);
  for (const other of ["", " ", "a", "E", "l", "oz", "s", "z", "\xe9"]) {
    check(character, other);
    check(`${other}x`, `${character}b`);
  }
}

const long = "a-long-common-start/".repeat(20);
const words = ["", "e", "E", "\xe9", "e\u0301", "el", "e\u0142", "l\xb7l", "ll", "\xe6", "ae", "af", "\u0436", "e\0l"];
for (const a of words) {
  for (const b of words) {
    check(a, b);
    check(long + a, long + b);
    check((long + a).slice(380), (long + b).slice(380));
  }
}
