// The child of poke.py. It earns a coin for each line of input, and says what it has.
const u = { money: 1236 };
const bank = new Map([["savings", 1236]]);

do {
  u.money++;
  bank.set("savings", bank.get("savings") + 1);
  print("money", u.money, "savings", bank.get("savings"));
} while (readline() !== undefined);
