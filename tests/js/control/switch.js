// A switch compares strictly and falls through, whether or not it is a table.
function dense(value) {
  let text = "";
  switch (value) {
    case -1: return "minus";
    case 0: return "zero";
    case 1: text += "one "; // Falls through.
    case 2: return text + "two";
    default: text += "other "; // Falls through.
    case 3: return text + "three";
    case 5: return "five";
    case 6: break;
  }
  return "six";
}
assertAfterWarming(dense, [2, "two"],
  [-1, "minus"], [-0, "zero"], [1, "one two"], [6, "six"], [new Float64Array([5])[0], "five"],
  [4, "other three"], [7, "other three"], [2.5, "other three"], ["2", "other three"], [4294967298, "other three"]);

function mixed(value) {
  switch (value) {
    case "a name of some length": return 1;
    case 1e9: return 2;
    case null: return 3;
    case NaN: return 4;
  }
  return 0;
}
assertAfterWarming(mixed, [1e9, 2], [["a name", "of some length"].join(" "), 1], [null, 3], [undefined, 0], [NaN, 0]);
