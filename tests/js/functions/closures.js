// Closures share their variables, and each turn of a loop has its own.
function counter(step) {
  let count = 0;
  return { add: () => (count += step), read: () => count };
}
function addBetweenReads(counting) {
  const before = counting.read();
  counting.add();
  return counting.read() - before;
}
const ones = counter(1);
warm(() => assertEquals(1, addBetweenReads(ones)));
assertEquals(0.5, addBetweenReads(counter(0.5)));
assertEquals(1073741824, addBetweenReads(counter(1073741824)));
assertEquals(WARM_UP_CALLS, ones.read());

function capture(count) {
  const readers = [];
  for (let i = 0; i < count; i++) readers.push(() => i);
  return readers.map((reader) => reader());
}
warm(() => assertEquals([0, 1, 2], capture(3)));

function readLate(tooEarly) {
  const reader = () => late;
  if (tooEarly) reader();
  const late = 1;
  return reader();
}
warm(() => assertEquals(1, readLate(false)));
assertThrows(ReferenceError, () => readLate(true));
