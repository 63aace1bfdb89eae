// A comparison that an overflow check has settled still needs that check.
assertAfterWarming((a, b) => a * b <= 2147483647, [1, 2, true], [100000, 100000, false]);
assertAfterWarming((a, b) => a + b > 2147483647, [2 ** 30, 2, false], [2147483647, 5, true]);
