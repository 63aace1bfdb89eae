const first = { x: 1, y: 2 };
const second = { y: 2, x: 1 };
print("one shape:", %HaveSameMap(first, second));

const array = ["#jsconfeu"];
%DebugPrint(array);
Object.defineProperty(array, "0", { writable: false });
