// Text becomes bytes and comes back.

const encoded = new TextEncoder().encode("é😀\ud800");
assertEquals([0xc3, 0xa9, 0xf0, 0x9f, 0x98, 0x80, 0xef, 0xbf, 0xbd], [...encoded]);
assertEquals({ read: 1, written: 2 }, new TextEncoder().encodeInto("é😀", new Uint8Array(5)));

const decoder = new TextDecoder();
assertEquals("é", decoder.decode(encoded.subarray(0, 4), { stream: true }));
assertEquals("😀\ufffd", decoder.decode(encoded.subarray(4)));
assertEquals("a", new TextDecoder("utf-16le").decode(new Uint16Array([0xfeff, 97]).buffer));
assertThrows(TypeError, () => new TextDecoder("utf8", { fatal: true }).decode(new Uint8Array([0xff])));
assertThrows(RangeError, () => new TextDecoder("morse"));
assertThrows(TypeError, () => decoder.decode.call(new TextEncoder()));

assertEquals("/wA=", btoa("\xff\0"));
assertEquals(["\xff\0", "\xff\0"], [atob("/wA="), atob(" /w\nA")]);
for (const malformed of ["a", "YQ=", "Y*=="]) assertThrows(Error, () => atob(malformed));
assertThrows(Error, () => btoa("😀"));
