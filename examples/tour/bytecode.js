function test(obj) {
  return obj.money + 10;
}

class UserData {
  constructor(money, power) {
    this.money = money;
    this.power = power;
  }
}

test(new UserData(50, 100));
