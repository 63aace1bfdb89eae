// Getters and setters run each time, with the right receiver, and may replace plain properties.
let reads = 0;
const thermometer = {
  get fahrenheit() {
    reads++;
    return this.celsius * 1.8 + 32;
  },
  set fahrenheit(degrees) {
    this.celsius = (degrees - 32) / 1.8;
  },
};
const room = Object.create(thermometer);
function roundTrip(object, degrees) {
  object.fahrenheit = degrees;
  return object.fahrenheit + object.fahrenheit;
}
warm(() => assertEquals(424, roundTrip(room, 212)));
assertEquals(2 * WARM_UP_CALLS, reads);
assertEquals({ celsius: 100 }, room);
Object.defineProperty(thermometer, "fahrenheit", { get: () => "hot" });
assertEquals("hothot", roundTrip(room, 32));
assertEquals(0, room.celsius);

function Box(content) {
  this.content = content;
}
warm((i) => assertEquals(i, new Box(i).content));
let intercepted;
Object.defineProperty(Box.prototype, "content", { set: (value) => (intercepted = value) });
assertEquals({}, new Box("gift"));
assertEquals("gift", intercepted);
