// A NaN with the bits of the hole is still an element.
const words = new Uint32Array(2);
const floats = new Float64Array(words.buffer);
const literal = () => [floats[0], 2.5];
function stored() {
  const array = [1.5, , 2.5];
  array[0] = floats[0];
  return array;
}
floats[0] = 1.5;
warm(literal);
warm(stored);
words.fill(0xfff7ffff);
assertTrue(0 in literal());
assertTrue(0 in stored());
