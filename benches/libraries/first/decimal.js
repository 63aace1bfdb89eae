// decimal.js prices loans to the cent: the monthly payment, the schedule of repayment, and the continuous rate.
library({
  input: ({ random }) =>
    random.list(850, () => ({
      principal: `${50000 + random.int(900000)}.${random.int(100)}`,
      percent: `${1 + random.int(9)}.${random.int(1000)}`,
      months: random.pick([120, 240, 360]),
    })),
  run(loans, { require, emit }) {
    const Decimal = require("decimal.js/decimal.js").clone({ precision: 40 });
    for (const { principal, percent, months } of loans) {
      const rate = new Decimal(percent).div(1200);
      const growth = rate.plus(1).pow(months);
      const payment = rate.times(principal).times(growth).div(growth.minus(1)).toDecimalPlaces(2);
      let balance = new Decimal(principal);
      let paid = new Decimal(0);
      for (let month = 0; month < months; month++) {
        const interest = balance.times(rate).toDecimalPlaces(2, Decimal.ROUND_HALF_EVEN);
        balance = balance.plus(interest).minus(payment);
        paid = paid.plus(interest);
      }
      emit([payment.toFixed(2), balance.toFixed(2), paid.toFixed(2), rate.plus(1).ln().times(12).toFixed(20)]);
    }
  },
});
