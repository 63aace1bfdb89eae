// Arrays from iterables and array-like objects. Both functions have already read the iterator method when they start
// to loop, so they loop over a stand-in that calls it.

// https://tc39.es/ecma262/#sec-array.from
// @builtin "Array.from", length = 1
function from(items, mapper, thisArg) {
  if (mapper === undefined) {
    const copy = %TryCopyToArray(this, items);
    if (copy !== undefined) return copy;
  } else if (typeof mapper !== "function") {
    %RequireCallable(mapper);
  }
  const method = %IteratorMethod(items, false);
  let result, k = 0;
  if (method !== undefined) {
    result = %CreateArrayWith(this);
    for (const value of %IterableWith(items, method, false)) {
      %DefineOwn(result, k, mapper === undefined ? value : %Call(mapper, thisArg, value, k));
      k++;
    }
  } else {
    const source = %ToObject(items), length = %ToLength(source.length);
    result = %CreateArrayWith(this, length);
    for (; k < length; k++) {
      %DefineOwn(result, k, mapper === undefined ? source[k] : %Call(mapper, thisArg, source[k], k));
    }
  }
  result.length = k;
  return result;
}

// https://tc39.es/ecma262/#sec-array.fromasync
// @builtin "Array.fromAsync", length = 1
function fromAsync(items, mapper, thisArg) {
  return (async () => {
    if (mapper !== undefined) %RequireCallable(mapper);
    const asyncMethod = %IteratorMethod(items, true), method = asyncMethod ?? %IteratorMethod(items, false);
    let result, k = 0;
    if (method !== undefined) {
      result = %CreateArrayWith(this);
      for await (const value of %IterableWith(items, method, asyncMethod !== undefined)) {
        %DefineOwn(result, k, mapper === undefined ? value : await %Call(mapper, thisArg, value, k));
        k++;
      }
    } else {
      const source = %ToObject(items), length = %ToLength(source.length);
      result = %CreateArrayWith(this, length);
      for (; k < length; k++) {
        const value = await source[k];
        %DefineOwn(result, k, mapper === undefined ? value : await %Call(mapper, thisArg, value, k));
      }
    }
    result.length = k;
    return result;
  })();
}
