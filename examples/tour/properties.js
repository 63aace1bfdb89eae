const field = (layout, name) => layout.fields.find((each) => each.name === name);
const storeOf = (object) => Cutaway.at(field(Cutaway.layout(object), "store").target);
const list = (layout, names) => names.map((name) => `${name} at offset ${field(layout, name).offset}`).join(", ");

const o = { a: 1, b: 2 };
for (const name of "cdefgh") o[name] = 3;
%DebugPrint(o);
print("\nin the", storeOf(o).kind + ":", list(storeOf(o), ["g", "h"]));

const { word, address } = Cutaway.layout(o);
print("tag bit:", word & 1);
print("word - 1 is the low half of the address:", word - 1 === address % 2 ** 32);

delete o.a;
print("\nafter a delete, in the", storeOf(o).kind + ":", list(storeOf(o), ["b", "h"]));
