// Sucrase compiles the TypeScript modules of a library to both module formats, and a large ES module to CommonJS.
library({
  input({ text }) {
    const curves = ["bls12-381", "bn254", "ed25519", "ed448", "secp256k1"];
    const parts = ["bls", "curve", "edwards", "hash-to-curve", "modular", "montgomery", "tower", "utils", "weierstrass"];
    const names = [...curves, ...parts.map((part) => `abstract/${part}`)];
    return { typed: names.map((name) => text(`@noble/curves/src/${name}.ts`)), plain: text("three/build/three.module.js") };
  },
  run({ typed, plain }, { require, emit }) {
    const { transform } = require("sucrase");
    for (const transforms of [["typescript"], ["typescript", "imports"]]) {
      for (const source of typed) emit(transform(source, { transforms }).code);
    }
    emit(transform(plain, { transforms: ["imports"] }).code);
  },
});
