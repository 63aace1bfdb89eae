function add(a, b) {
  return a + b;
}

%PrepareFunctionForOptimization(add);
add(1, 2);
%OptimizeFunctionOnNextCall(add);
print(add(3, 4));
print(add("3", 4));
