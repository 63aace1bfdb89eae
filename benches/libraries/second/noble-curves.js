// @noble/curves makes keys, signs messages and verifies the signatures on two elliptic curves, in BigInt arithmetic.
library({
  input({ random }) {
    const bytes = () => Uint8Array.from(random.list(32, () => random.int(255)));
    return random.list(60, () => ({ secret: bytes(), message: bytes() }));
  },
  run(signers, { require, emit }) {
    const { secp256k1 } = require("@noble/curves/secp256k1");
    const { ed25519 } = require("@noble/curves/ed25519");
    for (const { secret, message } of signers) {
      const ecdsa = secp256k1.sign(message, secret);
      emit([ecdsa.toCompactHex(), secp256k1.verify(ecdsa, message, secp256k1.getPublicKey(secret))]);
      const eddsa = ed25519.sign(message, secret);
      emit([[...eddsa], ed25519.verify(eddsa, message, ed25519.getPublicKey(secret))]);
    }
  },
});
