// Hides strings in several kinds of place, and writes a heap snapshot to the path that it is given.
var _____testArray_____ = [{ value: "hello" }, { money: 9999 }];

class Member {
  constructor(name) {
    this.name = name;
  }
}
var club = { members: [new Member(null), new Member(["a member's", "name"].join(" "))] };

var reveal = ((secret) => () => secret)({ text: "a captured secret" });

var wide = {};
for (const key of "abcdefgh") wide[key] = key;
wide.last = "an outer property";

(globalThis.Cutaway ?? globalThis.process.getBuiltinModule("node:v8")).writeHeapSnapshot(globalThis.arguments[0]);
