// It spins on the first order, fills its heap on the second, and answers the third.
export default function check({ item }) {
  if (item === "tea") for (;;);
  if (item === "teapot") for (const hoard = []; ; ) hoard.push(new Float64Array(100_000));
  return "accept";
}
