var _____testArray_____ = [{ value: "hello" }, { money: 9999 }];
Cutaway.writeHeapSnapshot("target/tour.heapsnapshot", { exposeNumericValues: true });
