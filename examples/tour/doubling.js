const u = { money: 1237, power: 100 };
%DebugPrint(u);

const bank = new Map([["savings", u.money]]);
for (const slot of Cutaway.find(1237)) print("found at", slot.path);
