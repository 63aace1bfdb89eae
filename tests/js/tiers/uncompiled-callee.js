// A callee that had not run when its caller was optimized still gets `undefined` for its missing arguments.
const callee = (a, b, c, d, e, f) => [a, b, c, d, e, f];
{
  const known = callee;
  const caller = (value) => known(value);
  warm((i) => assertEquals([i, undefined, undefined, undefined, undefined, undefined], caller(i)));
}
