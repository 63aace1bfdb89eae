// fflate compresses source files with gzip at three levels, and unpacks them again.
library({
  input: ({ text }) => ["three/build/three.cjs", "jshint/dist/jshint.js", "bluebird/js/browser/bluebird.min.js"].map(text),
  run(sources, { require, emit }) {
    const { gzipSync, gunzipSync, strToU8 } = require("fflate/lib/browser.cjs");
    const digest = (bytes) => bytes.reduce((sum, byte) => (sum * 33 + byte) | 0, 0);
    for (const source of sources) {
      const bytes = strToU8(source);
      for (const level of [1, 6, 9]) {
        const packed = gzipSync(bytes, { level, mtime: 0 });
        const unpacked = gunzipSync(packed);
        emit([packed.length, digest(packed), unpacked.length, digest(unpacked.subarray(-4096))]);
      }
    }
  },
});
