function getX(o) {
  return o.x;
}

getX({ x: 1, y: 2 });
getX({ x: 3, y: 4 });
getX({ y: 5, x: 6 });
getX({ x: 7 });
getX({ a: 8, x: 9 });
getX({ b: 10, x: 11 });
