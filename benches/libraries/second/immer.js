// Immer reduces a shop's events to frozen states through drafts, and undoes some of them with inverse patches.
library({
  input: ({ random }) =>
    random.list(7000, () => ({ cart: random.int(40), product: random.int(60), kind: random.int(6), amount: 1 + random.int(9) })),
  run(events, { require, emit }) {
    const immer = require("immer/dist/cjs/immer.cjs.production.js");
    immer.enableMapSet();
    immer.enablePatches();
    function reduce(draft, { cart, product, kind, amount }) {
      const { lines, summary } = draft.carts[cart];
      const line = lines.find((candidate) => candidate.product === product);
      if (kind === 0) draft.prices.set(product, amount * 3);
      else if (kind === 1) lines.splice(amount, 3);
      else if (line) line.amount += amount;
      else lines.push({ product, amount });
      summary.total = lines.reduce((sum, each) => sum + each.amount * (draft.prices.get(each.product) ?? 10), 0);
    }
    let state = { prices: new Map(), carts: Array.from({ length: 40 }, () => ({ lines: [], summary: { total: 0 } })) };
    for (const event of events) {
      const [next, patches, inverse] = immer.produceWithPatches(state, (draft) => reduce(draft, event));
      state = event.amount === 9 ? immer.applyPatches(next, inverse) : next;
      emit([patches.length, state.carts[event.cart].summary.total]);
    }
    emit([state.carts, [...state.prices]]);
  },
});
