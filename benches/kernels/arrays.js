// Array methods.

const numbers = (random) => random.ints(10000);
const shortRows = (random) => random.list(1000, () => random.ints(8));

kernel("array-push-pop", numbers, (values) => {
  const stack = [];
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    stack.push(values[i]);
    if (values[i] % 3 === 0) total += stack.pop();
  }
  return total + stack.length + stack.at(-1);
});

kernel("array-callbacks-large", numbers, (values) =>
  values.map((n) => n * 3).filter((n) => n % 2 === 0).reduce((sum, n) => sum + n, 0));

kernel("array-callbacks-small", shortRows, (rows) => {
  let total = 0;
  rows.forEach((row) => {
    total += row.map((n) => n + 1).filter((n) => n > 500).length;
  });
  return total;
});

kernel("array-find-some", (random) => random.users(500), (users) => {
  let total = 0;
  for (let id = 0; id < 500; id += 25) {
    total += users.find((user) => user.id === id).age + users.findIndex((user) => user.id > id);
    if (users.some((user) => user.age > 90) || users.every((user) => user.id < id)) total++;
  }
  return total;
});

kernel("array-sort-numbers", numbers, (values) => values.slice().sort((a, b) => a - b)[5000]);

kernel("array-sort-objects", (random) => random.users(2000), (users) =>
  users.toSorted((a, b) => a.age - b.age || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))[1000].id);

kernel("array-sort-strings", (random) => random.keys(3000), (keys) => keys.slice().sort()[1500]);

kernel("array-sort-small", shortRows, (rows) => {
  let total = 0;
  for (const row of rows) total += row.slice().sort((a, b) => b - a)[1];
  return total;
});

kernel("array-splice", (random) => random.ints(2000, 100), (places) => {
  const items = places.slice(0, 120);
  let total = 0;
  for (const place of places) {
    items.splice(place, 0, place);
    total += items.splice(99 - place, 1)[0];
  }
  return total;
});

kernel("array-slice-concat-small", shortRows, (rows) => {
  let total = 0;
  for (const row of rows) total += row.slice(2, 6).concat(row, 1).length + row.slice()[3];
  return total;
});

kernel("array-slice-concat-large", numbers, (values) => values.slice(100).concat(values, values.slice(0, 5000))[20000]);

kernel("array-shift-unshift", (random) => random.ints(3000), (values) => {
  const queue = [];
  let total = 0;
  for (const value of values) {
    if (value % 8 === 0) queue.unshift(value);
    else queue.push(value);
    if (queue.length > 50) total += queue.shift();
  }
  return total;
});

kernel("array-search-small", (random) => random.words(3000).split(" "), (words) => {
  const stopWords = ["a", "and", "in", "of", "to", "The"];
  let total = 0;
  for (const word of words) total += stopWords.includes(word) ? stopWords.indexOf(word) : 1;
  return total;
});

kernel("array-search-large", (random) => ({ values: random.ints(5000, 1e4), users: random.users(2000) }), ({ values, users }) => {
  let total = 0;
  for (let i = 0; i < 20; i++) total += values.indexOf(i * 400) + users.indexOf(users[i * 100]) + values.lastIndexOf(i);
  return total;
});

kernel("array-flat", shortRows, (rows) => rows.flat().length + rows.flatMap((row) => [row[0], row[1]])[99]);

kernel("array-from", (random) => new Set(random.ints(2000, 1e6)), (set) => {
  const items = Array.from(set);
  return Array.from({ length: 2000 }, (_, i) => i * 2)[70] + Array.from(items, (n) => n & 7)[9] + Array.from(items).length;
});

kernel("array-fill-reverse", () => 100, (size) => {
  const grid = [];
  for (let row = 0; row < size; row++) grid.push(new Array(size).fill(row).fill(0, 50).reverse());
  return grid[40][60] + grid.toReversed()[3][99];
});

kernel("array-join", (random) => random.users(500), (users) =>
  users.map(({ id, name, age, tags }) => [id, name, age, tags.join("|")].join(",")).join("\n").length);

kernel("array-matrix", (random) => random.list(40, () => random.list(40, random.float)), (matrix) => {
  const product = matrix.map(() => new Array(matrix.length));
  for (let i = 0; i < matrix.length; i++) {
    for (let j = 0; j < matrix.length; j++) {
      let sum = 0;
      for (let k = 0; k < matrix.length; k++) sum += matrix[i][k] * matrix[k][j];
      product[i][j] = sum;
    }
  }
  return Math.round(product[7][9]);
});
