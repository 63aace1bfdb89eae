const sparse = [1, 2, 3];
sparse[1_000_000] = 4; // finding: dictionary-elements
let sum = 0;
for (let i = 0; i < turns; i++) sum += sparse[i % 3];

const guarded = [1, 2, 3];
Object.defineProperty(guarded, 0, { writable: false }); // finding: dictionary-elements
const first = (array) => array[0];
for (let i = 0; i < turns; i++) first(guarded);
