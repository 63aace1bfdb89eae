// A hole reads as undefined only while no prototype has that element.
assertAfterWarming((array, i) => array[i], [[1, 2], 1, 2],
  [[1, , 3], 1, undefined], [[1], 1, undefined], [[1], -1, undefined], [[1, 2], 0.5, undefined], [[1, 2], "1", 2]);
assertAfterWarming((array, i) => array[i], [[0.5, , NaN], 0, 0.5],
  [[0.5, , NaN], 1, undefined], [[0.5, , NaN], 2, NaN]);
assertAfterWarming((array, i) => i in array, [[1, 2], 1, true], [[1, , 3], 1, false], [[undefined], 0, true]);

function sum(array, shrinkAt) {
  let total = 0;
  for (let i = 0, length = array.length; i < length; i++) {
    if (i === shrinkAt) array.length = i;
    total += array[i];
  }
  return total;
}
warm(() => assertEquals(6, sum([1, 2, 3], -1)));
assertEquals(NaN, sum([1, 2, 3], 2));

const second = (array) => array[1];
warm(() => assertEquals(undefined, second([1, , 3])));
Array.prototype[1] = "inherited";
assertEquals("inherited", second([1, , 3]));
assertEquals("inherited", second([]));
