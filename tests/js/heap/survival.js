// What is reachable survives collections: from old objects, from frames, from closures and from tables.
function churn(count) {
  let last;
  for (let i = 0; i < count; i++) last = new Array(400).fill(last ? i : 0.5);
  return last.length;
}
function tree(depth) {
  return depth === 0 ? { weight: 0.5 } : { left: tree(depth - 1), right: tree(depth - 1) };
}
function weigh(node) {
  return node.left ? weigh(node.left) + weigh(node.right) : node.weight;
}

const old = { tree: tree(8), slots: [], byIdentity: new Map(), weak: new WeakMap() };
churn(2000);

warm((i) => {
  const onStack = { text: "item " + i };
  old.slots[i] = () => onStack;
  old.latest = [i + 0.5];
  old.byIdentity.set(onStack, i);
  old.weak.set(onStack, { index: i });
  churn(20);
  assertEquals(["item " + i, i + 0.5], [onStack.text, old.latest[0]]);
});

assertEquals(128, weigh(old.tree));
warm((i) => {
  const item = old.slots[i]();
  assertEquals(["item " + i, i, i], [item.text, old.byIdentity.get(item), old.weak.get(item).index]);
});
