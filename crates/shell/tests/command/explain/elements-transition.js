const scores = [];
for (let i = 0; i < 100; i++) scores.push(i);
scores.push(0.5); // finding: elements-transition
scores[3] = "absent"; // finding: elements-transition

function row(i) {
  const cells = [i, 2, 3];
  cells[1] = 2.5; // finding: elements-transition
  return cells;
}
for (let i = 0; i < turns; i++) row(i);

const short = [1, 2, 3];
short[7] = 4; // finding: elements-transition
const second = (array) => array[1];
for (let i = 0; i < turns; i++) second(short);
