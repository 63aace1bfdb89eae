class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}
const points = Array.from({ length: 100 }, (_, i) => new Point(i, i));
const sum = () => points.reduce((total, point) => total + point.y, 0);
for (let i = 0; i < turns; i += 100) sum();
points[0].x = 0.5; // finding: field-representation
sum();

function Reading(value) {
  this.value = value; // finding: field-representation
}
const readings = [];
for (let i = 0; i < 200; i++) readings.push(new Reading(i < 150 ? i : "broken"));
