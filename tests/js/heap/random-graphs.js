// A graph that is rewired at random between collections matches a model in a typed array, which holds no references.
const { below, pick } = seeded(1);
const STEPS = RANDOM_STEPS, ROOTS = 16, MOST_NODES = 2 * STEPS, NONE = 0;
const ephemerons = new WeakMap();

// The ways in which a node refers to another.
const EDGES = [
  [(node) => node.field, (node, to) => (node.field = to)],
  [(node) => node.added, (node, to) => (node.added = to)],
  [(node) => node.list[0], (node, to) => (node.list[0] = to)],
  [(node) => node.list.at(-1), (node, to) => node.list.push(to)],
  [(node) => node[100000], (node, to) => (node[100000] = to)],
  [(node) => node.table?.get(node), (node, to) => (node.table ??= new Map()).set(node, to)],
  [(node) => node.read(), (node, to) => node.write(to)],
  [(node) => node.paused?.next().value, (node, to) => (node.paused = hold(to))],
  [(node) => ephemerons.get(node), (node, to) => ephemerons.set(node, to)],
];
const targets = new Int32Array(MOST_NODES * EDGES.length), rootIds = new Int32Array(ROOTS);
const weights = new Float64Array(MOST_NODES);
const weakRefs = [], islands = [];

function* hold(node) {
  for (;;) yield node;
}

function create() {
  let captured;
  const id = weakRefs.length + 1;
  // A few lists are too large for a block.
  const list = new Array(below(200) ? 2 + below(20) : 10000);
  const node = { id, name: "the node numbered " + id, weight: (weights[id] = id + 0.5), field: undefined, list };
  node.read = () => captured;
  node.write = (to) => (captured = to);
  weakRefs.push(undefined);
  return node;
}

function follow(node, edge) {
  const target = EDGES[edge][0](node);
  assertSame(targets[node.id * EDGES.length + edge], target?.id ?? NONE);
  return target;
}

function wander() {
  let node = pick(roots);
  for (let hops = below(30); hops > 0; hops--) node = follow(node, below(EDGES.length)) ?? node;
  return node;
}

function mutate() {
  const from = wander(), to = below(8) === 0 ? undefined : below(3) ? create() : wander(), edge = below(EDGES.length);
  EDGES[edge][1](from, to);
  targets[from.id * EDGES.length + edge] = to?.id ?? NONE;
  from.weight = weights[from.id] += 1;
  if (to && below(2) === 0) weakRefs[to.id - 1] = new WeakRef(to);
  if (to && below(100) === 0) {
    const slot = below(ROOTS);
    roots[slot] = to;
    rootIds[slot] = to.id;
  }
}

// Two nodes that refer to each other and into the graph, and that nothing else refers to.
function addIsland() {
  const [first, second] = [create(), create()];
  for (const [from, to] of [[first, wander()], [first, second], [second, first]]) pick(EDGES)[1](from, to);
  islands.push(new WeakRef(first));
}

function checkGraph() {
  const reached = new Set(roots);
  assertEquals([...rootIds], roots.map((root) => root.id));
  for (const node of reached) {
    assertSame("the node numbered " + node.id, node.name);
    assertSame(weights[node.id], node.weight);
    assertSame(node, weakRefs[node.id - 1] ? weakRefs[node.id - 1].deref() : node);
    EDGES.forEach((_, edge) => reached.add(follow(node, edge) ?? node));
  }
}

const roots = Array.from(rootIds, create);
roots.forEach((root, slot) => (rootIds[slot] = root.id));

asyncTest(async () => {
  let litter;
  for (let step = 1; step <= STEPS; step++) {
    if (step % 10 === 0) addIsland();
    else mutate();
    litter = new Array(2500).fill(litter?.length);
    if (step % 300 !== 0) continue;
    // A weak reference holds its target until the task ends.
    await new Promise((resolve) => setTimeout(resolve));
    if (step % 1500 === 0) gc();
    checkGraph();
  }
  await new Promise((resolve) => setTimeout(resolve));
  gc();
  checkGraph();
  // A stale word on the stack may keep a few.
  assertTrue(islands.filter((island) => island.deref()).length < islands.length / 4);
});
