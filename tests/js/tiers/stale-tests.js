// A branch on the result of a test gets the answer from before any later store or call.
function fillHole(array, index) {
  const wasThere = index in array;
  array[index] = 1.5;
  if (wasThere) return array[index];
  return -1;
}
warm((i) => assertEquals(i & 1 ? -1 : 1.5, fillHole([1.5, , 2.5], i & 1)));

class Base {}
function orphan(object, setPrototype) {
  const wasBase = object instanceof Base;
  setPrototype(object, null);
  if (wasBase) return 1;
  return 2;
}
warm((i) => assertEquals(i & 1 ? 1 : 2, orphan(i & 1 ? new Base() : {}, Object.setPrototypeOf)));
