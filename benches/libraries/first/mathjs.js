// math.js starts up from its whole bundle and answers a calculator's questions.
library({
  input: ({ random }) =>
    random
      .list(40, () => 2 + random.int(20))
      .flatMap((n) => [
        `det([${n}, 2, 3; 4, 5, 6; 7, 8, 10])`,
        `fraction(1, ${n}) + fraction(3, 7)`,
        `bignumber(${n + 30})!`,
        `(${n} + 2i) * (3 - 4i)`,
        `${n} km/h to m/s`,
        `median([${n}, 3, 14, 8]) + sum(1:${n})`,
        `derivative("${n} x^3 + 2 x", "x")`,
        `simplify("${n} x + x * (y + 0) + 2 x")`,
      ]),
  run(questions, { require, emit }) {
    const math = require("mathjs/lib/browser/math.js");
    for (const question of questions) emit(math.format(math.evaluate(question), { precision: 10 }));
  },
});
