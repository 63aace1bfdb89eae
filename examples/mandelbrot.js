// Draws the Mandelbrot set with a new object for every step of arithmetic. To see what the optimizer is worth:
//
//   cutaway examples/mandelbrot.js
//   cutaway --jitless examples/mandelbrot.js

const COLUMNS = 78;
const ROWS = 27;
const MAX_STEPS = 10000;
const SHADES = " .:-=+*#%";

class Complex {
  constructor(re, im) {
    this.re = re;
    this.im = im;
  }

  plus(other) {
    return new Complex(this.re + other.re, this.im + other.im);
  }

  squared() {
    return new Complex(this.re * this.re - this.im * this.im, 2 * this.re * this.im);
  }

  get hasEscaped() {
    return this.re * this.re + this.im * this.im > 4;
  }
}

function shade(point) {
  let z = point;
  for (let step = 0; step < MAX_STEPS; step++) {
    if (z.hasEscaped) return SHADES[Math.min(step >> 1, SHADES.length - 1)];
    z = z.squared().plus(point);
  }
  return "@";
}

const start = Date.now();
for (let row = 0; row < ROWS; row++) {
  let line = "";
  for (let column = 0; column < COLUMNS; column++) {
    line += shade(new Complex(-2.1 + (2.8 * column) / COLUMNS, -1.2 + (2.4 * row) / (ROWS - 1)));
  }
  console.log(line);
}
console.log(`Drawn in ${Date.now() - start} ms.`);
