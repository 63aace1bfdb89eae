// What was found on a prototype, or found missing, is looked up again after the chain changes.
const upper = { name: () => "top" };
const middle = Object.create(upper);
const bottom = Object.create(middle);
const nameOf = (object) => object.name();
const expectName = (name) => warm(() => assertEquals(name, nameOf(bottom)));

expectName("top");
upper.name = () => "replaced";
expectName("replaced");
middle.name = () => "middle";
expectName("middle");
delete middle.name;
expectName("replaced");
Object.setPrototypeOf(middle, { name: () => "other" });
expectName("other");

const extraOf = (object) => object.extra;
warm(() => assertEquals(undefined, extraOf(bottom)));
Object.prototype.extra = 1;
assertEquals(1, extraOf(bottom));
delete Object.prototype.extra;

function Animal() {}
const make = () => new Animal();
const isAnimal = (value) => value instanceof Animal;
const old = make();
warm(() => assertTrue(isAnimal(make())));
Animal.prototype = { legs: 4 };
assertFalse(isAnimal(old));
assertEquals(4, make().legs);
Object.defineProperty(Animal, Symbol.hasInstance, { value: (value) => value === 7 });
assertTrue(isAnimal(7));

// A look-up may recurse once for each exotic prototype, so it either ends or finds the stack full.
for (const makeExotic of [() => new String(""), () => (function (a) { return a && arguments; })(1)]) {
  let heir = {};
  for (let i = globalThis.isSlowMode ? 20 : 100000; i > 0; i--) heir = Object.setPrototypeOf(makeExotic(), heir);
  for (const lookUp of [() => !(5 in heir), () => heir[5] === undefined, () => Reflect.set(heir, 5, 1, {})]) {
    try {
      assertTrue(lookUp());
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
}
