// An object that a loop changes stays out of the heap, with its fields as the loop's variables.
function total(list, start) {
  let sum = start;
  list.forEach((value) => (sum += value));
  return sum;
}
assertAfterWarming(total, [[1, 2, 3], 0, 6], [[1, 2.5, 3], 0, 6.5], [[1, 2, "x", 4], 0, "3x4"], [[2 ** 30, 2 ** 30, 1], 0, 2 ** 31 + 1]);

function walk(count, step, escapesAt) {
  const point = { x: 0, y: 0.5, inner: { turns: 0 } };
  let escaped = null;
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < 2; j++) point.x += step;
    point.y *= 2;
    point.inner.turns++;
    if (i === escapesAt) escaped = point;
  }
  return [point.x, point.y, point.inner.turns, escaped === point];
}
assertAfterWarming(walk, [3, 1, -1, [6, 4, 3, false]], [3, 1, 1, [6, 4, 3, true]], [2, "a", -1, ["0aaaa", 2, 2, false]]);

function swap(count) {
  const pair = { first: { value: 1 }, second: { value: 2 } };
  for (let i = 0; i < count; i++) {
    [pair.first, pair.second] = [pair.second, pair.first];
    pair.first.value += 10;
  }
  return [pair.first.value, pair.second.value];
}
assertAfterWarming(swap, [4, [21, 22]], [3, [22, 11]], [0, [1, 2]]);

function reshape(count) {
  const object = { turns: 0 };
  for (let i = 0; i < count; i++) if (++object.turns === 3) object.extra = i;
  return object;
}
assertAfterWarming(reshape, [4, { turns: 4, extra: 2 }], [2, { turns: 2 }]);
