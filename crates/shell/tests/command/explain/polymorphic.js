function getX(o) {
  return o.x; // finding: polymorphic
}
const all = [{ x: 1 }, { x: 2, y: 3 }];
let sum = 0;
for (let i = 0; i < turns; i++) sum += getX(all[i % 2]);
