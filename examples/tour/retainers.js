/* oxlint-disable no-debugger */
var _____testArray_____ = [{ value: "hello" }, { money: 9999 }];
debugger;
