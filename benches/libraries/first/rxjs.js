// RxJS turns an async generator of trades into moving averages for each symbol, looking up fees through promises.
library({
  input: ({ random }) =>
    random.list(3000, () =>
      random.list(50, () => ({ symbol: `S${random.int(30)}`, cents: 1000 + random.int(200), size: random.int(50) })),
    ),
  async run(batches, { require, emit }) {
    const rx = require("rxjs");
    async function* feed() {
      for (const batch of batches) yield batch;
    }
    const withFee = async (trade) => ({ ...trade, fee: await Promise.resolve(trade.size >> 3) });
    const averagesOf = (trades) =>
      trades.pipe(
        rx.map(({ cents, fee }) => cents + fee),
        rx.distinctUntilChanged(),
        rx.bufferCount(8, 2),
        rx.switchMap((prices) => rx.from(prices).pipe(rx.reduce((sum, price) => sum + price / prices.length, 0))),
        rx.pairwise(),
        rx.scan((rises, [before, after]) => rises + Number(after > before), 0),
        rx.last(),
        rx.map((rises) => [trades.key, rises]),
      );
    const report = rx.from(feed()).pipe(
      rx.concatAll(),
      rx.filter((trade) => trade.size > 0),
      rx.mergeMap(withFee),
      rx.groupBy((trade) => trade.symbol),
      rx.mergeMap(averagesOf),
      rx.toArray(),
    );
    emit(await rx.lastValueFrom(report));
  },
});
