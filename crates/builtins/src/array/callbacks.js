// The methods of arrays that take a callback. Each is a plain counted loop, and leaves JavaScript only for a receiver
// or a length that needs converting.

// https://tc39.es/ecma262/#sec-array.prototype.foreach
// @builtin "Array.prototype.forEach", length = 1
function forEach(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "forEach");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in object) %Call(callback, thisArg, object[k], k, object);
  }
}

// https://tc39.es/ecma262/#sec-array.prototype.every
// @builtin "Array.prototype.every", length = 1
function every(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "every");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in object && !%Call(callback, thisArg, object[k], k, object)) return false;
  }
  return true;
}

// https://tc39.es/ecma262/#sec-array.prototype.some
// @builtin "Array.prototype.some", length = 1
function some(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "some");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in object && %Call(callback, thisArg, object[k], k, object)) return true;
  }
  return false;
}

// https://tc39.es/ecma262/#sec-array.prototype.map
// @builtin "Array.prototype.map", length = 1
function map(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "map");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, length);
  for (let k = 0; k < length; k++) {
    if (k in object) %DefineOwn(result, k, %Call(callback, thisArg, object[k], k, object));
  }
  return result;
}

// https://tc39.es/ecma262/#sec-array.prototype.filter
// @builtin "Array.prototype.filter", length = 1
function filter(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "filter");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, 0);
  for (let k = 0, next = 0; k < length; k++) {
    if (!(k in object)) continue;
    const value = object[k];
    if (%Call(callback, thisArg, value, k, object)) %DefineOwn(result, next++, value);
  }
  return result;
}

// https://tc39.es/ecma262/#sec-array.prototype.flatmap
// @builtin "Array.prototype.flatMap", length = 1
function flatMap(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "flatMap");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, 0);
  for (let k = 0, next = 0; k < length; k++) {
    if (k in object) next = %AppendFlattened(result, next, %Call(callback, thisArg, object[k], k, object));
  }
  return result;
}

// https://tc39.es/ecma262/#sec-array.prototype.find
// @builtin "Array.prototype.find", length = 1
function find(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "find");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    const value = object[k];
    if (%Call(callback, thisArg, value, k, object)) return value;
  }
}

// https://tc39.es/ecma262/#sec-array.prototype.findindex
// @builtin "Array.prototype.findIndex", length = 1
function findIndex(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "findIndex");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, object[k], k, object)) return k;
  }
  return -1;
}

// https://tc39.es/ecma262/#sec-array.prototype.findlast
// @builtin "Array.prototype.findLast", length = 1
function findLast(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "findLast");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    const value = object[k];
    if (%Call(callback, thisArg, value, k, object)) return value;
  }
}

// https://tc39.es/ecma262/#sec-array.prototype.findlastindex
// @builtin "Array.prototype.findLastIndex", length = 1
function findLastIndex(callback, thisArg) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "findLastIndex");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    if (%Call(callback, thisArg, object[k], k, object)) return k;
  }
  return -1;
}

// https://tc39.es/ecma262/#sec-array.prototype.reduce
// @builtin "Array.prototype.reduce", length = 1
function reduce(callback, total) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "reduce");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  let k = 0;
  if (arguments.length < 2) {
    while (k < length && !(k in object)) k++;
    if (k >= length) throw %NewTypeError("Reduce of empty array with no initial value");
    total = object[k++];
  }
  for (; k < length; k++) {
    if (k in object) total = callback(total, object[k], k, object);
  }
  return total;
}

// https://tc39.es/ecma262/#sec-array.prototype.reduceright
// @builtin "Array.prototype.reduceRight", length = 1
function reduceRight(callback, total) {
  const object = %IsObject(this) ? this : %ToArrayReceiver(this, "reduceRight");
  let length = +object.length;
  if (length >>> 0 !== length) length = %ToLength(length);
  if (typeof callback !== "function") %RequireCallable(callback);
  let k = length - 1;
  if (arguments.length < 2) {
    while (k >= 0 && !(k in object)) k--;
    if (k < 0) throw %NewTypeError("Reduce of empty array with no initial value");
    total = object[k--];
  }
  for (; k >= 0; k--) {
    if (k in object) total = callback(total, object[k], k, object);
  }
  return total;
}
