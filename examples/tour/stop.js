function lookUp(obj) {
  Math.cosh(obj);
  return obj.money;
}

lookUp({ money: 1237 });
