export const all = [];
for (let i = 0; i < 8; i++) all.push({ [`key${i}`]: i, value: i });
let sum = 0;
for (let i = 0; i < turns; i++) {
  sum = (sum + all[i % all.length].value) | 0; // finding: megamorphic
}
print(sum);
