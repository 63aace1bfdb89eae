// Particles that bounce in a box, with two faults for `cutaway explain` to find. particles-mended.js has neither.
function makeParticle(i) {
  const [x, y] = [(i % 100) + 0.5, (i % 37) + 0.5];
  const particle = { x, y, dx: 0.25, dy: -0.25, isNew: true };
  return i % 2 === 0 ? particle : { y, x, dx: -0.75, dy: 0.75, isNew: true };
}

function launch(particle) {
  delete particle.isNew;
}

function move(particle) {
  particle.x += particle.dx;
  particle.y += particle.dy;
  if (particle.x < 0 || particle.x > 100) particle.dx = -particle.dx;
  if (particle.y < 0 || particle.y > 100) particle.dy = -particle.dy;
}

const particles = Array.from({ length: 1000 }, (_, i) => makeParticle(i));
const spread = () => particles.reduce((sum, particle) => sum + Math.abs(particle.x - 50), 0);
const before = spread();
particles.forEach(launch);
for (let step = 0; step < 5000; step++) particles.forEach(move);
print(`spread from ${before} to ${spread()}`);
