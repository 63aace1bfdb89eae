class Figure {
  #id;
  next = null;
  weight;
  constructor(id) {
    this.#id = id;
    this.weight = id;
  }
  get id() {
    return this.#id;
  }
}
class Circle extends Figure {
  constructor(id, radius) {
    super(id);
    this.radius = radius;
  }
  area() {
    return Math.PI * this.radius ** 2;
  }
}
class Square extends Figure {
  constructor(id, side) {
    super(id);
    this.side = side;
  }
  area() {
    return this.side * this.side;
  }
}
class Particle {
  constructor(x) {
    this.x = x;
    this.speed = 0;
    this.ticks = 0;
  }
  step() {
    this.speed += 0.25;
    this.x += this.speed;
    this.ticks += 100_000;
  }
}
const figures = Array.from({ length: 100 }, (_, i) => (i % 2 ? new Circle(i, i / 4) : new Square(i, i)));
const particles = figures.map((figure) => new Particle(figure.id / 2));
let total = 0;
for (let i = 0; i < turns; i++) {
  total += figures[i % 100].area();
  particles[i % 100].step();
}
