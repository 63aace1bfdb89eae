// A generator keeps its variables across yields, and can be resumed in three ways.
let cleanUps = 0;
function* accumulate(total) {
  try {
    for (;;) {
      try {
        total += yield total;
      } catch (reset) {
        total = reset;
      }
    }
  } finally {
    cleanUps++;
  }
}

const sums = accumulate(0);
sums.next();
warm((i) => assertEquals({ value: i + 1, done: false }, sums.next(1)));
assertEquals(WARM_UP_CALLS + 0.5, sums.next(0.5).value);
assertEquals("a", sums.throw("a").value);
assertEquals("ab", sums.next("b").value);
assertEquals({ value: 7, done: true }, sums.return(7));
assertEquals({ value: undefined, done: true }, sums.next());
assertEquals(1, cleanUps);

function* leaves(tree) {
  if (!Array.isArray(tree)) return yield tree;
  for (const branch of tree) yield* leaves(branch);
}
warm((i) => assertEquals([1, i, 3], [...leaves([1, [[i], 3]])]));

const reentrant = (function* () {
  yield reentrant.next();
})();
assertThrows(TypeError, () => reentrant.next());
