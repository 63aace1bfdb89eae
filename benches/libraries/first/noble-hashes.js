// @noble/hashes takes the digests of files by five algorithms, and derives keys from a password.
library({
  input: ({ random }) => random.list(26, () => Uint8Array.from(random.list(100000, () => random.int(256)))),
  run(files, { require, emit }) {
    const { bytesToHex } = require("@noble/hashes/utils");
    const { sha256 } = require("@noble/hashes/sha256");
    const { sha512 } = require("@noble/hashes/sha512");
    const { sha3_256 } = require("@noble/hashes/sha3");
    const { blake3 } = require("@noble/hashes/blake3");
    const { ripemd160 } = require("@noble/hashes/ripemd160");
    const { pbkdf2 } = require("@noble/hashes/pbkdf2");
    const { scrypt } = require("@noble/hashes/scrypt");
    for (const file of files) {
      for (const hash of [sha256, sha512, sha3_256, blake3, ripemd160]) emit(bytesToHex(hash(file)));
    }
    const [password, salt] = files.map((file) => file.subarray(0, 16));
    emit(bytesToHex(pbkdf2(sha256, password, salt, { c: 10000, dkLen: 32 })));
    emit(bytesToHex(scrypt(password, salt, { N: 4096, r: 8, p: 1, dkLen: 32 })));
  },
});
