function add(a, b) {
  return a + b; // finding: deopt
}
function getX(point) {
  return point.x; // finding: deopt
}
function at(array, index) {
  return array[index]; // finding: deopt
}
const numbers = [1, 2, 3];
for (let i = 0; i < turns + 2000; i++) add(getX({ x: i }), at(numbers, i % 3));
add("a", "b");
getX({ name: "other", x: 1 });
at(numbers, 3);
