// Typed arrays and DataView.

const bytes = (random) => Uint8Array.from(random.ints(32768, 256));

kernel("typed-float-loop", (random) => Float64Array.from(random.list(20000, random.float)), (samples) => {
  const smoothed = new Float32Array(samples.length);
  for (let i = 1; i < samples.length - 1; i++) smoothed[i] = (samples[i - 1] + 2 * samples[i] + samples[i + 1]) / 4;
  return Math.round(smoothed[777]);
});

const CRC_TABLE = new Uint32Array(256).map((_, n) => {
  for (let bit = 0; bit < 8; bit++) n = n & 1 ? 0xedb88320 ^ (n >>> 1) : n >>> 1;
  return n;
});

kernel("typed-integer-loop", bytes, (data) => {
  let crc = -1;
  for (let i = 0; i < data.length; i++) crc = CRC_TABLE[(crc ^ data[i]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
});

kernel("typed-methods-small", bytes, (data) => {
  let total = 0;
  for (let offset = 0; offset < 8000; offset += 16) {
    const block = new Uint8Array(32);
    block.set(data.subarray(offset, offset + 16), 4);
    total += block.fill(1, 24).slice(2, 30)[5];
  }
  return total;
});

kernel("typed-methods-large", bytes, (data) => {
  const wide = new Int32Array(data);
  wide.copyWithin(100, 5000).reverse();
  return wide.indexOf(256) + wide.slice(0, 4000).sort()[2000] + data.map((n) => n >> 1).reduce((sum, n) => sum + n, 0);
});

kernel("data-view", (random) => new DataView(bytes(random).buffer), (input) => {
  const output = new DataView(new ArrayBuffer(input.byteLength));
  for (let offset = 0; offset < input.byteLength; offset += 16) {
    output.setUint32(offset, input.getUint32(offset, true));
    output.setInt16(offset + 4, input.getInt16(offset + 4) + input.getUint8(offset + 6), true);
    output.setFloat64(offset + 8, input.getInt32(offset + 8) / 3);
  }
  return output.getUint32(1600) + output.getUint16(3208);
});
