for (const oddball of [undefined, null, false, true]) print(oddball, "is the word", Cutaway.layout(oddball).word);

const o = { x: 42, y: 4.2 };
%DebugPrint(o);

const box = () => Cutaway.layout(o).fields.find((field) => field.name === "y").target;
const before = box();
o.y += 1;
print("y is", o.y, "in the same box:", box() === before);

for (const n of [2 ** 30 - 1, 2 ** 30, -(2 ** 30)]) print(n, "is a", Cutaway.layout(n).kind);
