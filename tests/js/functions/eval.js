// The same text may be evaluated many times, in different scopes.
function twoScopes(text) {
  const x = "outer";
  const first = eval(text);
  {
    const x = "inner";
    return [first, eval(text), (0, eval)("typeof " + text)];
  }
}
warm(() => assertEquals(["outer", "inner", "undefined"], twoScopes("x")));

const capture = (value) => eval("() => value");
const closures = [];
warm((i) => closures.push(capture(i)));
warm((i) => assertSame(i, closures[i]()));

const tag = (strings) => strings;
const template = () => eval("tag`a`");
assertFalse(template() === template());

function declares() {
  eval("var added = 1");
  return [added, delete added, typeof added];
}
assertEquals([1, true, "undefined"], declares());

assertSame("function anonymous(a,b\n) {\nreturn a\n}", String(new Function("a", "b", "return a")));
assertFalse(new Function("") === new Function(""));
assertThrows(SyntaxError, () => new Function("/*", "*/) {"));
