// Shifting trims the front of the store, which must stay sound for the collector whatever its size, age and kind.
for (const size of [100, 6000]) {
  for (const wrap of [(i) => i, (i) => i + 0.5, (i) => [i]]) {
    const queue = [];
    let added = 0, removed = 0;
    while (added < size) queue.push(wrap(added++));
    while (queue.length > 0) {
      assertSame(+wrap(removed++), +queue.shift());
      if (removed % 3 === 0) queue.push(wrap(added++));
    }
    assertSame(added, removed);
  }
}
