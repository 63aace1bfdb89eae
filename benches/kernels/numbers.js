// Math, numbers as text, BigInt and Date.

const floats = (random) => random.list(2000, random.float);

kernel("math-rounding", floats, (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const x = values[i];
    total += Math.min(Math.floor(x), 500) + Math.max(Math.round(x / 3), 9) + Math.abs(Math.ceil(x) - 400) + Math.trunc(Math.sqrt(x));
  }
  return total;
});

kernel("math-transcendental", floats, (values) => {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const x = values[i];
    total += Math.sin(x) * Math.cos(x) + Math.log(x + 1) + Math.exp(-x / 500) + Math.atan2(x, 7) + x ** 0.3;
  }
  return Math.round(total);
});

kernel("math-random-imul", () => 5000, (count) => {
  let hash = 0x811c9dc5, inRange = 0;
  for (let i = 0; i < count; i++) {
    hash = Math.imul(hash ^ Math.clz32(i), 0x01000193);
    if (Math.random() < 1) inRange++;
  }
  return (hash >>> 0) + inRange;
});

kernel("integer-to-string", (random) => random.list(2000, (i) => random.int(i % 2 ? 100 : 1e9)), (values) => {
  let length = 0;
  for (const value of values) length += String(value).length + value.toString(16).length;
  return length;
});

kernel("float-to-string", (random) => random.list(20000, () => random.float() / 7), (values) => {
  let length = 0;
  for (const value of values) length += String(value).length;
  return length;
});

kernel("number-to-fixed", floats, (values) => {
  let length = 0;
  for (const value of values) length += value.toFixed(2).length + value.toPrecision(5).length;
  return length;
});

kernel("number-parsing", (random) => random.list(2000, () => [`${random.int(1e6)}`, random.float().toFixed(3)]), (rows) => {
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const whole = rows[i][0], fraction = rows[i][1];
    total += parseInt(whole, 10) + Number(whole) + parseFloat(fraction) + +fraction;
  }
  return Math.round(total);
});

kernel("bigint-small", (random) => random.ints(1000), (values) => {
  let hash = 0xcbf29ce484222325n, modular = 1n;
  for (const value of values) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(value)) * 0x100000001b3n);
    modular = (modular * 48271n + (hash >> 40n)) % 2147483647n;
  }
  return Number(modular);
});

kernel("bigint-large", () => 600n, (count) => {
  let factorial = 1n;
  for (let n = 2n; n <= count; n++) factorial *= n;
  const modulus = (1n << 1279n) - 1n;
  let power = factorial % modulus;
  for (let i = 0; i < 100; i++) power = (power * power + 1n) % modulus;
  return (factorial / power).toString().slice(0, 12);
});

const instants = (random) => random.list(500, () => 1.5e12 + random.int(1e9) * 200);

kernel("date-fields", instants, (times) => {
  let total = 0;
  for (const time of times) {
    const date = new Date(time);
    date.setDate(date.getDate() + 30);
    total += date.getFullYear() + date.getMonth() + date.getDay() + date.getUTCHours();
    total += new Date(2020, date.getMonth(), 1) < date ? 1 : Date.UTC(2020, 1, date.getDate()) % 7;
  }
  return total;
});

kernel("date-text", instants, (times) => {
  let total = 0;
  for (const time of times) total += Date.parse(new Date(time).toISOString()) % 1000;
  return total;
});
