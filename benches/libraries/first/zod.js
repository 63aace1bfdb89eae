// Zod validates the orders that an API receives, about a third of them faulty, and reports what is wrong with each.
library({
  input({ random }) {
    const item = () => ({ sku: `AB-${1000 + random.int(9000)}`, count: random.int(30), price: `${random.int(900)}.50` });
    return random.list(32000, (id) => ({
      id,
      email: `user${id}${random.int(10) ? "@" : " at "}example.com`,
      status: random.int(20) ? random.pick(["new", "paid", "sent"]) : "lost",
      payment: random.pick([{ by: "card", digits: "4242" }, { by: "transfer", days: random.int(32) }]),
      items: random.list(1 + random.int(5), item),
      note: random.pick([undefined, null, "  Ring twice "]),
    }));
  },
  run(orders, { require, emit }) {
    const { z } = require("zod");
    const item = z.object({ sku: z.string().regex(/^[A-Z]{2}-\d{4}$/), count: z.number().int().min(1), price: z.coerce.number() });
    const schema = z
      .object({
        id: z.number().nonnegative(),
        email: z.string().email(),
        status: z.enum(["new", "paid", "sent"]),
        payment: z.discriminatedUnion("by", [
          z.object({ by: z.literal("card"), digits: z.string().length(4) }),
          z.object({ by: z.literal("transfer"), days: z.number().max(30) }),
        ]),
        items: z.array(item).nonempty(),
        note: z.string().trim().nullish(),
      })
      .transform(({ items, note }) => ({ note, total: items.reduce((sum, { count, price }) => sum + count * price, 0) }))
      .refine(({ total }) => total < 40000, "over the limit");
    for (const order of orders) {
      const result = schema.safeParse(order);
      emit(result.success ? result.data : result.error.flatten());
    }
  },
});
