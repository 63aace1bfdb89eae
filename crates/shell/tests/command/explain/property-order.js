function literal(x, y) {
  if (x % 2 === 0) return { x, y };
  return { // finding: property-order
    y: y + 1,
    x: x + 1,
  };
}
function stepwise(i) {
  const size = {};
  if (i % 3 === 0) {
    size.width = i;
    size.height = 1;
  } else {
    size.height = 1; // finding: property-order
    size.width = i;
  }
  return size;
}
const left = (point) => point.x; // finding: polymorphic
const area = (size) => size.width * size.height; // finding: polymorphic
for (let i = 0; i < turns; i++) left(literal(i, i), area(stepwise(i)));
