// Lets Node stand in for d8, running plain scripts rather than modules: node node-shell.cjs FILE... [-- ARG...]
const { readFileSync, writeSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const words = process.argv.slice(2);
const end = words.includes("--") ? words.indexOf("--") : words.length;

globalThis.arguments = words.slice(end + 1);
globalThis.print = (...values) => void writeSync(1, `${values.join(" ")}\n`);
globalThis.read = (path) => readFileSync(path, "utf8");
globalThis.load = (path) => void runInThisContext(globalThis.read(path), { filename: path });

for (const path of words.slice(0, end)) globalThis.load(path);
