// An access site sees one shape, a few, many, and objects whose shapes have been replaced.
function Point(x, y) {
  this.x = x;
  this.y = y;
}
const sum = (point) => point.x + point.y;

const early = new Point(1, 2);
warm((i) => assertEquals(i + 1, sum(new Point(i, 1))));
assertEquals(2.5, sum(new Point(1.5, 1)));
assertEquals(3, sum(early));
assertEquals("1b", sum(new Point(1, "b")));
assertEquals({ x: 1, y: 2 }, early);

const varied = [];
for (let count = 0; count < 12; count++) {
  const object = {};
  for (let i = 0; i < count; i++) object["padding" + i] = i;
  object.y = count;
  object.x = 100;
  varied.push(object);
}
warm((i) => assertEquals(100 + (i % 3), sum(varied[i % 3])));
warm((i) => assertEquals(100 + (i % 12), sum(varied[i % 12])));

delete early.x;
assertEquals(NaN, sum(early));
early.x = 5;
assertEquals({ y: 2, x: 5 }, early);
assertThrows(TypeError, () => sum(null));

function setX(point, x) {
  "use strict";
  point.x = x;
}
const target = new Point(0, 0);
warm((i) => setX(target, i));
Object.freeze(target);
assertThrows(TypeError, () => setX(target, -1));
assertEquals(WARM_UP_CALLS - 1, target.x);
