// Fields, private names, super and new.target in warm constructors and methods.
class Account {
  static opened = 0;
  #balance = 0;
  constructor(deposit) {
    this.#balance += deposit;
    this.kind = new.target.name;
    Account.opened++;
  }
  balance() {
    return this.#balance;
  }
  static isAccount(value) {
    return #balance in value;
  }
}
class Savings extends Account {
  rate = 2;
  balance() {
    return super.balance() * this.rate;
  }
}

warm((i) => assertEquals(2 * i, new Savings(i).balance()));
assertEquals(WARM_UP_CALLS, Account.opened);
assertEquals({ kind: "Savings", rate: 2 }, new Savings(1));
assertEquals(1, new Savings(0.5).balance());
assertThrows(TypeError, () => Account.prototype.balance.call({}));
assertThrows(TypeError, () => Savings(1));
assertFalse(Account.isAccount(Object.create(new Account(1))));
Account.prototype.balance = () => 50;
assertEquals(100, new Savings(1).balance());

class Wayward extends Account {
  constructor(callsSuper, result) {
    if (callsSuper) super(0);
    return result;
  }
}
warm(() => assertEquals("Wayward", new Wayward(true).kind));
assertSame(Math, new Wayward(false, Math));
assertThrows(ReferenceError, () => new Wayward(false));
assertThrows(TypeError, () => new Wayward(true, 1));
