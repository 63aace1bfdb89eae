console.log(["a", "short", "script"].map((word) => word.toUpperCase()).join(" "));
