function twice(value) {
  return value + value; // finding: deopt-loop
}
for (const value of [1, 1.5, "a", 1n]) {
  for (let i = 0; i < turns + 5000; i++) twice(value);
}
