const halves = [], objects = [], cubes = [], zeros = Array.from({ length: 200 }).fill(0);
for (let i = 0; i < turns; i++) {
  halves.push(i / 4);
  objects[i] = { id: i, name: `item ${i}` };
  cubes.push(i * i * i);
  zeros[i % 200] += 0.5;
}
function sum(values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
sum(halves);
const ids = objects.filter(({ id }) => id % 2 === 0).map((object) => object.id * 1.5);
ids.sort((a, b) => b - a);
const grid = Array.from({ length: 20 }, () => Array(20).fill(0));
for (let i = 0; i < turns; i++) grid[i % 20][Math.floor(i / 20) % 20] = Math.sin(i);
const bytes = new Uint8Array(256);
for (let i = 0; i < turns; i++) bytes[i & 255] ^= i;
