// Runaway recursion is an error that can be caught, in any tier.
function depth(n) {
  return n === 0 ? 0 : 1 + depth(n - 1);
}
warm(() => assertEquals(5, depth(5)));
assertThrows(RangeError, () => depth(-1));
assertEquals(1000, depth(1000));

const endless = {
  get self() {
    return this.self;
  },
};
assertThrows(RangeError, () => endless.self);
