// The methods of typed arrays that take a callback.

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.foreach
// @builtin "%TypedArrayPrototype%.forEach", length = 1
function forEach(callback, thisArg) {
  const length = %ValidateTypedArray(this, "forEach");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    %Call(callback, thisArg, this[k], k, this);
  }
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.every
// @builtin "%TypedArrayPrototype%.every", length = 1
function every(callback, thisArg) {
  const length = %ValidateTypedArray(this, "every");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (!%Call(callback, thisArg, this[k], k, this)) return false;
  }
  return true;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.some
// @builtin "%TypedArrayPrototype%.some", length = 1
function some(callback, thisArg) {
  const length = %ValidateTypedArray(this, "some");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, this[k], k, this)) return true;
  }
  return false;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.map
// @builtin "%TypedArrayPrototype%.map", length = 1
function map(callback, thisArg) {
  const length = %ValidateTypedArray(this, "map");
  if (typeof callback !== "function") %RequireCallable(callback);
  const result = %TypedArraySpeciesCreate(this, length);
  for (let k = 0; k < length; k++) {
    result[k] = %Call(callback, thisArg, this[k], k, this);
  }
  return result;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter
// @builtin "%TypedArrayPrototype%.filter", length = 1
function filter(callback, thisArg) {
  const length = %ValidateTypedArray(this, "filter");
  if (typeof callback !== "function") %RequireCallable(callback);
  const kept = [];
  for (let k = 0; k < length; k++) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) %DefineOwn(kept, kept.length, value);
  }
  const result = %TypedArraySpeciesCreate(this, kept.length);
  for (let k = 0; k < kept.length; k++) result[k] = kept[k];
  return result;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.find
// @builtin "%TypedArrayPrototype%.find", length = 1
function find(callback, thisArg) {
  const length = %ValidateTypedArray(this, "find");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) return value;
  }
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.findindex
// @builtin "%TypedArrayPrototype%.findIndex", length = 1
function findIndex(callback, thisArg) {
  const length = %ValidateTypedArray(this, "findIndex");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, this[k], k, this)) return k;
  }
  return -1;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.findlast
// @builtin "%TypedArrayPrototype%.findLast", length = 1
function findLast(callback, thisArg) {
  const length = %ValidateTypedArray(this, "findLast");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) return value;
  }
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.findlastindex
// @builtin "%TypedArrayPrototype%.findLastIndex", length = 1
function findLastIndex(callback, thisArg) {
  const length = %ValidateTypedArray(this, "findLastIndex");
  if (typeof callback !== "function") %RequireCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    if (%Call(callback, thisArg, this[k], k, this)) return k;
  }
  return -1;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.reduce
// @builtin "%TypedArrayPrototype%.reduce", length = 1
function reduce(callback, total) {
  const length = %ValidateTypedArray(this, "reduce");
  if (typeof callback !== "function") %RequireCallable(callback);
  let k = 0;
  if (arguments.length < 2) {
    if (k >= length) throw %NewTypeError("Reduce of empty array with no initial value");
    total = this[k++];
  }
  for (; k < length; k++) {
    total = callback(total, this[k], k, this);
  }
  return total;
}

// https://tc39.es/ecma262/#sec-%typedarray%.prototype.reduceright
// @builtin "%TypedArrayPrototype%.reduceRight", length = 1
function reduceRight(callback, total) {
  const length = %ValidateTypedArray(this, "reduceRight");
  if (typeof callback !== "function") %RequireCallable(callback);
  let k = length - 1;
  if (arguments.length < 2) {
    if (k < 0) throw %NewTypeError("Reduce of empty array with no initial value");
    total = this[k--];
  }
  for (; k >= 0; k--) {
    total = callback(total, this[k], k, this);
  }
  return total;
}

// https://tc39.es/ecma262/#sec-%typedarray%.from
// @builtin "%TypedArray%.from", length = 1
function from(source, mapper, thisArg) {
  %RequireConstructor(this);
  if (mapper !== undefined) %RequireCallable(mapper);
  const values = %ListIfIterable(source), length = %ToLength(values.length);
  const result = %TypedArrayCreate(this, length);
  for (let k = 0; k < length; k++) {
    result[k] = mapper === undefined ? values[k] : %Call(mapper, thisArg, values[k], k);
  }
  return result;
}
