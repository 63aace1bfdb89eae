// A guess that fails inside inlined calls repeats no effect and loses no frame.
let effects = 0;
function inner(value) {
  effects++;
  return value + 1;
}
function Wrapper(value) {
  this.value = inner(value);
}
const holder = {
  input: 0,
  get wrapped() {
    return new Wrapper(this.input, "extra");
  },
};
function outer(value, kept) {
  const local = kept * 1.5;
  holder.input = value;
  return [holder.wrapped.value, local];
}
warm((i) => assertEquals([i + 1, 3], outer(i, 2)));
assertEquals(["a1", 3], outer("a", 2));
assertEquals(WARM_UP_CALLS + 1, effects);

// The callee breaks what its caller, further up the stack, has assumed.
const settings = { factor: 2 };
function maybeChange(change) {
  if (change) Object.defineProperty(settings, "factor", { get: () => 10 });
}
function aroundCall(change) {
  const before = settings.factor;
  maybeChange(change);
  return before + settings.factor;
}
warm(() => assertEquals(4, aroundCall(false)));
assertEquals(12, aroundCall(true));

assertAfterWarming((items) => items.map((item) => item * 2), [[1, 2, 3], [2, 4, 6]], [[1, 0.25, "4"], [2, 0.5, 8]]);
