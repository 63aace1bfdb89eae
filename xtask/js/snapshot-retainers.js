// For Node. Takes the folder with memlab, a heap snapshot and some strings. Prints a line for each string with what
// memlab finds to hold it, up to the global object, and then the bytes that the variable `club` retains.
const [modules, file, ...texts] = globalThis.arguments;
const memlab = globalThis.process.getBuiltinModule("node:module").createRequire(`${modules}/`)("@memlab/core");

const isNamed = (edge) => ["property", "element", "context"].includes(edge.type) || edge.name_or_index === "context";
const isGlobal = (node) => node.type === "object" && /^global\b/.test(node.name);

function retainers(node) {
  const edge = node.referrers.find((each) => isNamed(each) && each.fromNode.type !== "synthetic");
  if (!edge) return "nothing";
  const { name_or_index: name, fromNode: holder } = edge;
  if (isGlobal(holder)) return `${name} in global`;
  // V8 adds the number of a context's scope to its name.
  return `${name} in ${holder.type} ${holder.name.replace(/ \/ scope.*/, "")}, ${retainers(holder)}`;
}

memlab.config.muteConsole = true;
memlab.utils.getSnapshotFromFile(file, { buildNodeIdIndex: true }).then((heap) => {
  memlab.analysis.preparePathFinder(heap);
  const strings = new Map();
  let club;
  heap.nodes.forEach((node) => {
    if (node.type === "string" && texts.includes(node.name)) strings.set(node.name, node);
    if (isGlobal(node)) club ??= node.getReferenceNode("club", "property");
  });
  for (const text of texts) print(retainers(strings.get(text)));
  print(club.retainedSize);
});
