// A field that holds doubles is updated in place, and no copy of it may change with it.
function Particle(x) {
  this.x = x;
}
function move(particle) {
  const before = particle.x;
  particle.x += 1;
  return before;
}

const particle = new Particle(0.5);
const history = [];
warm(() => history.push({ value: move(particle) }));
warm((i) => assertEquals(i + 0.5, history[i].value));

warm((i) => {
  const original = new Particle(i + 0.25);
  const spread = { ...original };
  const assigned = Object.assign({}, original);
  move(original);
  assertEquals([i + 1.25, i + 0.25, i + 0.25], [original.x, spread.x, assigned.x]);
});

const literal = () => ({ x: 0.5 });
warm(() => assertEquals(0.5, move(literal())));

for (const value of [NaN, -0, 1073741824, 3, undefined, "text"]) {
  particle.x = value;
  assertEquals(value, move(particle));
}
