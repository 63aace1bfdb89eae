// One small function in a hot loop. To watch it climb the tiers:
//
//   cutaway --print-bytecode examples/user-data.js
//   cutaway --trace-opt --trace-osr examples/user-data.js

class UserData {
  constructor(money, power) {
    this.money = money;
    this.power = power;
  }
}

function test(obj) {
  return obj.money + 10;
}

const u = new UserData(50, 100);
console.log(u.money, u.power);

for (let i = 0; i < 1e8; i++) {
  test(u);
}
