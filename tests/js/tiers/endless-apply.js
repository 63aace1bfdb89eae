// The optimizer does not follow `apply` round a list that holds itself.
const apply = Function.prototype.apply;
function endless() {
  const list = [apply, null];
  list[1] = list;
  return apply.apply(apply, list);
}
for (let i = 0; i < 30; i++) assertThrows(RangeError, endless);
