// The page's data, and making elements. Text from the program only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const { report, sources, meanings, listings, code, deopts, collections } = JSON.parse(byId("data").textContent);
const { findings, functions, shapes } = report;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== false) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("shapes").namespaceURI, tag), attributes, children);

const formatCount = (count) => count.toLocaleString("en");
const formatBytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const placeText = ({ file, line }) => `${fileName(file)}:${line}`;

function formatTime(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return milliseconds < 0.1 ? "< 0.1 ms" : `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
}

const TIERS = ["interpreted", "baseline", "optimized"];

/** The indices of the functions, the busiest first. */
const busiest = [...functions.keys()].sort(
  (a, b) =>
    functions[b].milliseconds - functions[a].milliseconds ||
    TIERS.indexOf(functions[b].tier) - TIERS.indexOf(functions[a].tier),
);
