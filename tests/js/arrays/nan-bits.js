// A NaN has the same bytes in a typed array however it gets there.
const nans = ["mixed", NaN, 0 / 0, -(0 / 0), Math.pow(-1, 0.5), -Math.pow(-1, 0.5)];
nans.shift();
const constructed = new Float64Array(nans);
const assigned = new Float64Array(nans.length);
for (let index = 0; index < nans.length; index++) assigned[index] = nans[index];
assertEquals([...new Uint8Array(constructed.buffer)], [...new Uint8Array(assigned.buffer)]);
