const isShared = (a, b) => Cutaway.layout(a).address === Cutaway.layout(b).address;

const a = { s: "IAmString" };
const b = { s: "IAmString" };
print("equal literals are shared:", isShared(a.s, b.s));
print("a string made at run time is:", isShared(a.s, ["IAm", "String"].join("")));

%DebugPrint(a.s + " and " + b.s);

const elephant = %FlattenString("x".repeat(67 * 2 ** 20));
print("67 MiB are in the heap:", Cutaway.memoryUsage().heapUsed > elephant.length);
