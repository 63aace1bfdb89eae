// What a typed array's methods make, until its constructor or its species changes.

class Bytes extends Uint8Array {}
const species = (holder) => Object.defineProperty(holder, Symbol.species, { value: Bytes, configurable: true });
const isMadeBy = (constructor, bytes) => [bytes.slice(), bytes.subarray()].every((made) => made.constructor === constructor);

warm(() => assertTrue(isMadeBy(Uint8Array, new Uint8Array(2))));
assertTrue(isMadeBy(Bytes, new Bytes(2)));
assertTrue(isMadeBy(Bytes, Object.assign(new Uint8Array(2), { constructor: Bytes })));
assertTrue(isMadeBy(Int8Array, Object.setPrototypeOf(new Uint8Array(2), Int8Array.prototype)));
species(Uint8Array);
assertTrue(isMadeBy(Bytes, new Uint8Array(2)));
