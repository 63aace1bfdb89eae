// The edges of the quick ways between numbers and text.

for (const [number, count, text] of [
  [0.5, 0, "1"], [2.5, 0, "3"], [-0.5, 0, "-1"], [1.005, 2, "1.00"], [1.125, 2, "1.13"], [-0.001, 2, "-0.00"],
  [-0, 1, "0.0"], [0.1, 19, "0.1000000000000000056"], [0.1, 20, "0.10000000000000000555"], [9.995, 2, "9.99"],
  [2 ** 52 - 0.5, 0, "4503599627370496"], [2 ** 53, 1, "9007199254740992.0"], [1e-30, 3, "0.000"], [NaN, 2, "NaN"],
]) assertEquals(text, number.toFixed(count));

for (const [number, precision, text] of [
  [9.96, 2, "10"], [99.96, 3, "100"], [99.96, 2, "1.0e+2"], [123.456, 3, "123"], [123.456, 2, "1.2e+2"],
  [-1.25, 2, "-1.3"], [0.125, 2, "0.13"], [1, 21, "1.00000000000000000000"],
]) assertEquals(text, number.toPrecision(precision));

assertEquals("-" + "1".repeat(53), (1 - 2 ** 53).toString(2));
assertEquals(["0", "-ff", "z"], [(-0).toString(16), (-255).toString(16), (35).toString(36)]);

for (const text of ["0.0001", "0.00009", "0.000001", "1e-7", "2147483648", "-999999999999999.9", "1000000000000000", "1e+21"]) {
  assertEquals(text, String(Number(text)));
}
assertEquals([7, 999999999999999, 1e16, NaN, 0], ["007", "999999999999999", "9999999999999999", "1:", ""].map(Number));
assertEquals([10, 16, 2], [parseInt("010"), parseInt("10", 16), parseInt("10", 2)]);

// Products and quotients around 64 bits.
const top = 2n ** 64n - 1n;
assertEquals("340282366920938463426481119284349108225", String(top * top));
assertEquals([top / 3n, 0n, -1n], [6148914691236517205n, top % 3n, -top % 2n]);
assertThrows(RangeError, () => top % 0n);

// The ends of time, and leap days.
for (const text of ["-271821-04-20", "+275760-09-13", "0000-02-29", "1900-03-01", "1969-12-31", "2000-02-29"]) {
  assertEquals(`${text}T00:00:00.000Z`, new Date(`${text}T00:00Z`).toISOString());
}

// One word gives two, or none.
assertEquals([2n ** 65n - 2n, 2n ** 127n - 2n ** 63n, 0n, -1n], [top + top, top << 63n, top >> 64n, 1n - 2n]);
assertEquals([top, top, 0n, 0n], [top, -1n, 2n ** 64n, 0n].map((big) => BigInt.asUintN(64, big)));
