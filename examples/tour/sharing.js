/* oxlint-disable no-debugger */
function BasicVarGen() {
  this.s0 = "IAmString";
  this.s1 = "IAmString";
  this.smi = 1;
  this.heapNumber = 1.1;
}

let a = new BasicVarGen();
let b = new BasicVarGen();
debugger;
a.s0 = "different string";
a.s2 = a.s1 + a.s0;
a.s3 = a.s1 + a.s0;
a.heapNumber++;
debugger;
