// Proxies see each internal method, and cannot contradict their targets.
const log = [];
const logging = new Proxy({}, { get: (_, trap) => (...all) => (log.push(trap), Reflect[trap](...all)) });
const trapsOf = (target, action) => {
  log.length = 0;
  action(new Proxy(target, logging));
  return log.join();
};

assertSame("set,getOwnPropertyDescriptor,defineProperty", trapsOf({}, (proxy) => (proxy.x = 1)));
assertSame("ownKeys,getOwnPropertyDescriptor,get", trapsOf({ x: 1 }, (proxy) => ({ ...proxy })));
assertSame("has,deleteProperty", trapsOf({ x: 1 }, (proxy) => "x" in proxy && delete proxy.x));
assertSame("get", trapsOf({}, (proxy) => Object.create(proxy)[0]));
assertSame("apply,construct,get", trapsOf(function () {}, (proxy) => [proxy(), new proxy()]));

const frozen = Object.freeze({ x: 1 });
assertThrows(TypeError, () => new Proxy(frozen, { get: () => 2 }).x);
assertThrows(TypeError, () => "x" in new Proxy(frozen, { has: () => false }));
assertThrows(TypeError, () => Object.keys(new Proxy(frozen, { ownKeys: () => [] })));
assertThrows(TypeError, () => Object.keys(new Proxy({}, { ownKeys: () => ["a", "a"] })));

const { proxy, revoke } = Proxy.revocable({ x: 1 }, {});
const read = (object) => object.x;
warm(() => assertSame(1, read(proxy)));
revoke();
assertThrows(TypeError, () => read(proxy));

const circular = {};
Object.setPrototypeOf(circular, new Proxy(circular, {}));
assertThrows(RangeError, () => circular.missing);
