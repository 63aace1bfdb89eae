// Classes: fields, private names, accessors, inheritance and statics.

class Vector {
  x = 0;
  y = 0;
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
  scaled(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
}

kernel("class-fields", (random) => random.list(2000, () => new Vector(random.float(), random.float())), (points) => {
  const moved = [];
  let centre = new Vector(0, 0);
  for (let i = 0; i < points.length; i++) {
    centre = centre.plus(points[i].scaled(1 / points.length));
    moved.push(points[i].plus(centre));
  }
  return Math.round(moved[1000].x + centre.y);
});

class Account {
  #balance = 0;
  #changes = 0;
  #record(amount) {
    this.#balance += amount;
    this.#changes++;
  }
  deposit(amount) {
    this.#record(amount);
  }
  transfer(other, amount) {
    if (!(#balance in other) || this.#balance < amount) return;
    this.#record(-amount);
    other.#record(amount);
  }
  summary() {
    return this.#balance + this.#changes;
  }
}

kernel("class-private", (random) => random.ints(5000), (amounts) => {
  const accounts = [];
  for (let i = 0; i < 256; i++) accounts.push(new Account());
  for (let i = 0; i < amounts.length; i++) {
    accounts[i & 255].deposit(amounts[i]);
    accounts[i & 255].transfer(accounts[amounts[i] & 255], 300);
  }
  return accounts[7].summary() + accounts[200].summary();
});

class Temperature {
  constructor(celsius) {
    this._celsius = celsius;
  }
  get fahrenheit() {
    return this._celsius * 1.8 + 32;
  }
  set fahrenheit(degrees) {
    this._celsius = (degrees - 32) / 1.8;
  }
}

kernel("class-accessors", (random) => random.list(5000, () => new Temperature(random.float())), (readings) => {
  const copy = new Temperature(0.5);
  let total = 0;
  for (let i = 0; i < readings.length; i++) {
    copy.fahrenheit = readings[i].fahrenheit + 1;
    total += copy.fahrenheit;
  }
  return Math.round(total);
});

class Entity {
  constructor(id) {
    this.id = id;
  }
  cost() {
    return this.id & 7;
  }
}

class Widget extends Entity {
  constructor(id, width) {
    super(id);
    this.width = width;
  }
  cost() {
    return super.cost() + this.width;
  }
}

class Button extends Widget {
  pressed = false;
  cost() {
    return super.cost() + (this.pressed ? 2 : 1);
  }
}

kernel("class-super", (random) => random.ints(3000), (widths) => {
  const buttons = [];
  for (let i = 0; i < widths.length; i++) buttons.push(new Button(i, widths[i]));
  let total = 0;
  for (let i = 0; i < buttons.length; i++) total += buttons[i].cost();
  return total;
});

class Tickets {
  static #next = 0;
  static STEP = 3;
  static reset() {
    Tickets.#next = 0;
  }
  static take(count) {
    return (Tickets.#next += count * this.STEP);
  }
}

kernel("class-static", (random) => random.ints(10000, 10), (counts) => {
  Tickets.reset();
  let mix = 0;
  for (let i = 0; i < counts.length; i++) mix ^= Tickets.take(counts[i]);
  return mix;
});

const makeMixedObjects = (random) =>
  random.list(5000, (i) => random.pick([new Entity(i), new Widget(i, 1), new Button(i, 2), new Vector(i, i)]));

kernel("class-instanceof", makeMixedObjects, (objects) => {
  let score = 0;
  for (let i = 0; i < objects.length; i++) {
    if (objects[i] instanceof Button) score += 3;
    else if (objects[i] instanceof Entity) score += 1;
  }
  return score;
});

kernel("class-definition", () => {
  const withLabel = (Base, label) =>
    class extends Base {
      static label = label;
      describe() {
        return this.id + label;
      }
    };
  let total = 0;
  for (let i = 0; i < 100; i++) total += new (withLabel(Entity, i))(i).describe();
  return total;
});

const SHAPE_CLASSES = [
  class Square { side = 2; size = 1; area() { return this.side * this.side; } },
  class Rectangle { width = 2; height = 3; size = 2; area() { return this.width * this.height; } },
  class Triangle { size = 3; base = 4; area() { return (this.base * this.size) >> 1; } },
  class Dot { size = 0; area() { return 0; } },
  class Line { length = 9; size = 1; area() { return this.length; } },
  class Frame { outer = 5; inner = 3; size = 5; area() { return this.outer ** 2 - this.inner ** 2; } },
  class Cross { arm = 2; size = 6; area() { return 5 * this.arm; } },
  class Kite { long = 6; short = 2; size = 4; area() { return (this.long * this.short) >> 1; } },
];
const makeShapes = (kinds) => (random) => random.list(5000, () => new SHAPE_CLASSES[random.int(kinds)]());

kernel("polymorphic-calls", makeShapes(3), (shapes) => {
  let total = 0;
  for (let i = 0; i < shapes.length; i++) total += shapes[i].area() + shapes[i].size;
  return total;
});

kernel("megamorphic-calls", makeShapes(8), (shapes) => {
  let total = 0;
  for (let i = 0; i < shapes.length; i++) total += shapes[i].area();
  return total;
});

kernel("megamorphic-access", makeShapes(8), (shapes) => {
  let total = 0;
  for (let i = 0; i < shapes.length; i++) {
    const shape = shapes[i];
    total += shape.size + (shape.depth ?? 1);
    shape.visited = i;
  }
  return total;
});
