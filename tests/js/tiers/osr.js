// Loops that become hot while they run keep their variables, and survive a change of type afterwards.
const TURNS = 60000;

function changeLate(late) {
  let total = 0;
  let step = 1;
  const untouched = { name: "kept" };
  for (let i = 0; i < TURNS; i++) {
    if (i === TURNS - 2) step = late;
    total += step;
  }
  return [total, untouched.name];
}
assertEquals([TURNS - 1, "kept"], changeLate(0.5));
assertEquals([TURNS - 2 + "xx", "kept"], changeLate("x"));

function nested() {
  let count = 0;
  rows: for (const width of [10, TURNS, 10]) {
    try {
      for (let column = 0; ; column++) {
        if (column === width) continue rows;
        count++;
      }
    } finally {
      count += 0.25;
    }
  }
  return count;
}
assertEquals(TURNS + 20.75, nested());

var atTopLevel = 1073741823 - TURNS + 5;
for (var turn = 0; turn < TURNS; turn++) atTopLevel++;
assertEquals(1073741828, atTopLevel);
