// A helper closes the iterators that it has open, innermost first, but never one that has ended or thrown.
let closed = [];
function counter(name, limit = Infinity) {
  let count = 0;
  return Iterator.from({
    next() {
      if (limit < 0) throw new RangeError();
      return { done: count >= limit, value: count++ };
    },
    return() {
      closed.push(name);
      return {};
    },
  });
}
function assertClosed(expected) {
  assertEquals(expected, closed);
  closed = [];
}

assertEquals([4, 8], counter("a").drop(1).filter((n) => n % 2 === 0).map((n) => n * 2).take(2).toArray());
assertClosed(["a"]);
assertSame(3, counter("a", 3).reduce((sum, n) => sum + n));
assertClosed([]);
assertSame(1, counter("outer").flatMap(() => counter("inner")).find((n) => n > 0));
assertClosed(["inner", "outer"]);
assertThrows(RangeError, () => counter("outer").flatMap(() => counter("inner", -1)).next());
assertClosed(["outer"]);
assertThrows(TypeError, () => counter("a").map("not a function"));
assertClosed(["a"]);
assertEquals([0, 0, 1], Iterator.concat(counter("a", 1), counter("b"), counter("c")).take(3).toArray());
assertClosed(["b"]);

const reentrant = counter("a").map(() => reentrant.next());
assertThrows(TypeError, () => reentrant.next());
assertClosed(["a"]);
