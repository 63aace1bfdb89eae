// V8's wording, which libraries match on.
function assertMessage(expected, source) {
  try {
    new Function(source)();
  } catch (error) {
    return assertSame(expected, error.message);
  }
  throw new Error(source + " did not throw");
}

assertMessage("Super constructor null of A is not a constructor", "class A extends null {} new A()");
assertMessage("Super constructor null of anonymous class is not a constructor", "new (class extends null {})()");
assertMessage(
  "Super constructor max of A is not a constructor",
  "class A extends Object { constructor() { super(new Map()); } } new (Object.setPrototypeOf(A, Math.max))()",
);
assertMessage(
  "Math.max is not a constructor",
  "new (class extends Object { constructor() { super(new Math.max()); } })()",
);
assertMessage("{} is not iterable", "[...{}]");
