// The methods of iterators that make another.
//
// Each keeps the iterators that it reads in an array, `sources`, and has a function that gives the next value. No
// program can reach that array, so it also serves as the value that means "done". When the function gives that, or
// throws, the iterators that are still in the array are closed.

// The `read` that those functions are given. An iterator that ends or throws is left out of `sources`.
// @builtin "%ReadIterator%"
function read(sources, index, next, ignoresValue) {
  const iterator = sources[index];
  sources[index] = undefined;
  const result = %Call(next, iterator);
  if (!%IsObject(result)) throw %NewIteratorResultError(result);
  if (result.done) return sources;
  const value = ignoresValue ? undefined : result.value;
  sources[index] = iterator;
  return value;
}

// https://tc39.es/ecma262/#sec-iterator.prototype.map
// @builtin "Iterator.prototype.map", length = 1
function map(callback) {
  %CheckIteratorCallback(this, "map", callback);
  const sources = [this], next = this.next;
  let index = 0;
  return %CreateIteratorHelper(sources, (read) => {
    const value = read(sources, 0, next);
    return value === sources ? sources : callback(value, index++);
  });
}

// https://tc39.es/ecma262/#sec-iterator.prototype.filter
// @builtin "Iterator.prototype.filter", length = 1
function filter(callback) {
  %CheckIteratorCallback(this, "filter", callback);
  const sources = [this], next = this.next;
  let index = 0;
  return %CreateIteratorHelper(sources, (read) => {
    for (;;) {
      const value = read(sources, 0, next);
      if (value === sources || callback(value, index++)) return value;
    }
  });
}

// https://tc39.es/ecma262/#sec-iterator.prototype.flatmap
// @builtin "Iterator.prototype.flatMap", length = 1
function flatMap(callback) {
  %CheckIteratorCallback(this, "flatMap", callback);
  const sources = [this, undefined], next = this.next;
  let index = 0, innerNext;
  return %CreateIteratorHelper(sources, (read) => {
    for (;;) {
      if (sources[1] === undefined) {
        const outer = read(sources, 0, next);
        if (outer === sources) return sources;
        const inner = %FlattenableIterator(callback(outer, index++));
        innerNext = inner.next;
        sources[1] = inner;
      }
      const value = read(sources, 1, innerNext);
      if (value !== sources) return value;
    }
  });
}

// https://tc39.es/ecma262/#sec-iterator.prototype.take
// @builtin "Iterator.prototype.take", length = 1
function take(limit) {
  let left = %ToIteratorLimit(this, "take", limit);
  const sources = [this], next = this.next;
  return %CreateIteratorHelper(sources, (read) => (left-- > 0 ? read(sources, 0, next) : sources));
}

// https://tc39.es/ecma262/#sec-iterator.prototype.drop
// @builtin "Iterator.prototype.drop", length = 1
function drop(limit) {
  let left = %ToIteratorLimit(this, "drop", limit);
  const sources = [this], next = this.next;
  return %CreateIteratorHelper(sources, (read) => {
    for (; left > 0; left--) {
      if (read(sources, 0, next, true) === sources) return sources;
    }
    return read(sources, 0, next);
  });
}

// https://tc39.es/ecma262/#sec-iterator.prototype.chunks
// @builtin "Iterator.prototype.chunks", length = 1
function chunks(size) {
  %CheckChunkSize(this, "chunks", size);
  const sources = [this], next = this.next;
  return %CreateIteratorHelper(sources, (read) => {
    const chunk = [];
    while (chunk.length < size && sources[0] !== undefined) {
      const value = read(sources, 0, next);
      if (value !== sources) %DefineOwn(chunk, chunk.length, value);
    }
    return chunk.length > 0 ? chunk : sources;
  });
}

// https://tc39.es/ecma262/#sec-iterator.prototype.windows
// @builtin "Iterator.prototype.windows", length = 1
function windows(size, undersized) {
  %CheckChunkSize(this, "windows", size);
  const allowsPartial = %AllowsPartialWindow(this, "windows", undersized);
  const sources = [this], next = this.next;
  const ring = [];
  let count = 0;
  return %CreateIteratorHelper(sources, (read) => {
    if (sources[0] === undefined) return sources;
    do {
      const value = read(sources, 0, next);
      if (value === sources) return allowsPartial && count > 0 && count < size ? ring : sources;
      %DefineOwn(ring, count++ % size, value);
    } while (count < size);
    const window = [];
    for (let k = 0; k < size; k++) %DefineOwn(window, k, ring[(count + k) % size]);
    return window;
  });
}

// https://tc39.es/ecma262/#sec-iterator.concat
// @builtin "Iterator.concat"
function concat(...items) {
  const methods = [];
  for (let k = 0; k < items.length; k++) {
    const method = %IsObject(items[k]) ? %IteratorMethod(items[k], false) : undefined;
    if (method === undefined) throw %NewNotIterableError(items[k]);
    %DefineOwn(methods, k, method);
  }
  const sources = [undefined];
  let index = 0, next;
  return %CreateIteratorHelper(sources, (read) => {
    for (;;) {
      if (sources[0] === undefined) {
        if (index === items.length) return sources;
        const iterator = %Call(methods[index], items[index]);
        if (!%IsObject(iterator)) throw %NewTypeError("Result of the Symbol.iterator method is not an object");
        next = iterator.next;
        sources[0] = iterator;
        index++;
      }
      const value = read(sources, 0, next);
      if (value !== sources) return value;
    }
  });
}

// https://tc39.es/ecma262/#sec-IteratorZip
// There is padding only if the longest iterator decides, and there are keys only for `zipKeyed`.
// @builtin "%ZipIterators%"
function zip(sources, nexts, isStrict, padding, keys) {
  let open = sources.length;
  return %CreateIteratorHelper(sources, (read) => {
    const row = keys === undefined ? [] : { __proto__: null };
    for (let k = 0; k < sources.length; k++) {
      let value = sources[k] === undefined ? padding[k] : read(sources, k, nexts[k]);
      if (value === sources) {
        for (let other = 1; isStrict && other < sources.length; other++) {
          if (k > 0 || read(sources, other, nexts[other], true) !== sources) {
            throw %NewTypeError("The iterators have different lengths");
          }
        }
        if (padding === undefined || --open === 0) return sources;
        value = padding[k];
      }
      %DefineOwn(row, keys === undefined ? k : keys[k], value);
    }
    return open > 0 ? row : sources;
  });
}
