// Chai checks records with chains of assertions and deep comparisons, and words a message for each that fails.
library({
  input: ({ random }) =>
    random.list(2300, (id) => ({
      id,
      name: `user-${random.int(5000)}`,
      roles: random.list(1 + random.int(4), () => random.pick(["read", "write", "admin"])),
      profile: { age: 15 + random.int(60), scores: random.list(6, () => random.int(100)) },
    })),
  run(users, { require, emit }) {
    const { expect, assert, AssertionError } = require("chai/chai.js");
    const tests = [
      (user) => expect(user).to.be.an("object").that.has.all.keys("id", "name", "roles", "profile"),
      (user) => expect(user.name).to.be.a("string").and.match(/^user-\d{3,}$/),
      (user) => expect(user).to.have.nested.property("profile.age").that.is.within(18, 80),
      (user) => expect(["read", "write", "admin"]).to.include.members(user.roles),
      (user) => expect(user.roles).to.not.have.lengthOf(4),
      (user) => expect(JSON.parse(JSON.stringify(user))).to.deep.equal(user),
      (user) => assert.deepEqual(user.profile.scores.filter(Boolean), user.profile.scores),
    ];
    for (const user of users) {
      for (const test of tests) {
        try {
          test(user);
        } catch (error) {
          if (!(error instanceof AssertionError)) throw error;
          emit([user.id, error.message]);
        }
      }
    }
  },
});
