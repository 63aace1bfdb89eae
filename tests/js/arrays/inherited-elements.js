// A prototype's elements show through holes, whether it gets them before or after it has heirs.
const read = (list, index) => list[index];
function write(list, index) {
  list[index] = 1;
  return Object.hasOwn(list, index);
}
const keys = (object) => {
  const all = [];
  for (const key in object) all.push(key);
  return all;
};
warm(() => [read([, 1], 0), write([], 0), keys({})]);

class Early extends Array {}
Object.defineProperty(Early.prototype, 0, { get: () => "early", set() {} });
class Below extends Early {}
const ofArray = Object.create(Object.create(["inherited"]));
warm(() => {
  for (const list of [new Early(2), new Below(2), new Below()]) {
    assertEquals(["early", false], [read(list, 0), write(list, 0)]);
  }
  assertEquals(["inherited", ["0"], true], [read(ofArray, 0), keys(ofArray), 0 in ofArray]);
  assertEquals(undefined, read([, 1], 0));
});

class Moved extends Array {}
const moved = new Moved(1);
warm(() => assertEquals(undefined, read(moved, 0)));
Object.setPrototypeOf(Moved.prototype, Early.prototype);
assertEquals("early", read(moved, 0));
String.prototype[3] = "text";
assertEquals("text", read("ab", 3));
