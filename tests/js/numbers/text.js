// Numbers and dates, to text and back.

assertEquals(
  ["1.00", "3", "1e+21", "-0.00"],
  [(1.005).toFixed(2), (2.5).toFixed(), (1e21).toFixed(2), (-1e-9).toFixed(2)],
);
assertEquals(["3e+1", "0.00001", "0.00"], [(25).toPrecision(1), (1e-5).toPrecision(1), (0).toPrecision(3)]);
assertEquals(["1.5e+0", "1.0e+3"], [(1.5).toExponential(), (999).toExponential(1)]);
assertEquals(["-ff.8", "0.1"], [(-255.5).toString(16), (1 / 3).toString(3)]);
assertEquals(["-1,234,567.892", "1,000"], [(-1234567.8916).toLocaleString(), 1000n.toLocaleString()]);
assertEquals([255, 0, -0, 5, 1], [parseInt("0xff"), parseInt("0b1"), parseInt(-0.5), parseInt(5e-7), parseInt(1e21)]);
assertEquals([0.5, -Infinity, 1], [parseFloat(" .5e"), parseFloat("-Infinityx"), parseFloat("1e+")]);
assertEquals([-0, 0, 3, -2], [-0.5, 0.49999999999999994, 2.5, -2.5].map(Math.round));
assertEquals("1" + "0".repeat(100), String(10n ** 100n));

const leapDay = Date.UTC(2024, 1, 29, 12);
assertEquals("2024-02-29T12:00:00.000Z", new Date(leapDay).toISOString());
const spellings = ["2024-02-29T13:00+01:00", "Thu, 29 Feb 2024 12:00:00 GMT", "Feb 29 2024 7:00 AM EST"];
for (const text of [...spellings, String(new Date(leapDay))]) {
  assertEquals(leapDay, Date.parse(text));
}
assertEquals("-271821-04-20T00:00:00.000Z", new Date(-8.64e15).toISOString());
assertEquals(NaN, new Date(8.64e15 + 1).getTime());

assertEquals(NaN, Date.parse("1 Jan 2020 00:00 +999999:00"));
