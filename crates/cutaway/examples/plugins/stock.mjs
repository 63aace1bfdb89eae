export default async function check({ item, count, cents }) {
  const stock = await stockOf(item);
  log("%s:", item, { count, stock });
  if (count > stock) return { refuse: `only ${stock} left` };
  return count >= 10 ? { discount: { cents: Math.round(cents / 10) } } : "accept";
}
