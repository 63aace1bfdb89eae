// The methods of iterators that use them up with a callback. Leaving a loop early closes the iterator.

// https://tc39.es/ecma262/#sec-iterator.prototype.foreach
// @builtin "Iterator.prototype.forEach", length = 1
function forEach(callback) {
  let index = 0;
  for (const value of %IterableForCallback(this, "forEach", callback)) {
    callback(value, index++);
  }
}

// https://tc39.es/ecma262/#sec-iterator.prototype.every
// @builtin "Iterator.prototype.every", length = 1
function every(callback) {
  let index = 0;
  for (const value of %IterableForCallback(this, "every", callback)) {
    if (!callback(value, index++)) return false;
  }
  return true;
}

// https://tc39.es/ecma262/#sec-iterator.prototype.some
// @builtin "Iterator.prototype.some", length = 1
function some(callback) {
  let index = 0;
  for (const value of %IterableForCallback(this, "some", callback)) {
    if (callback(value, index++)) return true;
  }
  return false;
}

// https://tc39.es/ecma262/#sec-iterator.prototype.find
// @builtin "Iterator.prototype.find", length = 1
function find(callback) {
  let index = 0;
  for (const value of %IterableForCallback(this, "find", callback)) {
    if (callback(value, index++)) return value;
  }
}

// https://tc39.es/ecma262/#sec-iterator.prototype.reduce
// @builtin "Iterator.prototype.reduce", length = 1
function reduce(callback, total) {
  const hasInitial = arguments.length > 1;
  let index = 0;
  for (const value of %IterableForCallback(this, "reduce", callback)) {
    total = hasInitial || index > 0 ? callback(total, value, index) : value;
    index++;
  }
  if (!hasInitial && index === 0) throw %NewTypeError("Reduce of a done iterator with no initial value");
  return total;
}
