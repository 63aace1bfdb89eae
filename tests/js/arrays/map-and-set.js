// Equal keys find each other whatever their representation, and order survives changes.
const map = new Map();
const get = (key) => map.get(key);
warm((i) => map.set(i, "value " + i));
warm((i) => assertEquals("value " + i, get(i)));
assertEquals("value 3", get(new Float64Array([3])[0]));
assertEquals("value 0", get(-0));
assertEquals(undefined, get("3"));

const half = "a key that is long enough ";
map.set(NaN, "nan").set(half + half, "rope").set(map, "itself").set(2 ** 31, "wide");
assertEquals(["nan", "rope", "itself", "wide"], [0 / 0, [half, half].join(""), map, 2147483648].map(get));

const recent = new Set();
warm((i) => {
  recent.add(i);
  if (recent.size > 3) recent.delete(recent.values().next().value);
});
assertEquals([WARM_UP_CALLS - 3, WARM_UP_CALLS - 2, WARM_UP_CALLS - 1], [...recent]);

const growing = new Set([0]);
let visits = 0;
for (const item of growing) {
  assertEquals(visits++, item);
  growing.delete(item);
  if (item < 99) growing.add(item + 1);
}
assertEquals(100, visits);
