// CSSTree parses style sheets, checks each declaration against the grammar of CSS, and prints the sheets minified.
library({
  input({ random }) {
    const length = () => random.int(40) + random.pick(["px", "em", "%", "rem"]);
    const color = () => random.pick([`#${100 + random.int(900)}`, `rgb(${random.int(256)}, 20, 90)`, "teal", "bleu"]);
    const declarations = [
      () => `margin: ${length()} auto`,
      () => `color: ${color()}`,
      () => `border: ${length()} solid ${color()}`,
      () => `width: calc(100% - ${length()})`,
      () => `font: bold ${length()}/1.4 "Open Sans", serif`,
      () => `display: ${random.pick(["flex", "grid", "none", "blok"])}`,
    ];
    const selector = () => `.c${random.int(500)}${random.pick(["", " > li", ":hover", '[lang="en"]', " a:not(.on)"])}`;
    const rule = () => `${selector()}, ${selector()} {\n${random.list(4, () => random.pick(declarations)()).join(";\n")}\n}`;
    const section = () => `@media (min-width: ${length()}) {\n${random.list(10, rule).join("\n")}\n}`;
    return random.list(14, () => random.list(20, section).join("\n"));
  },
  run(sheets, { require, emit }) {
    const { parse, walk, generate, lexer } = require("css-tree");
    for (const sheet of sheets) {
      const tree = parse(sheet, { positions: true });
      walk(tree, (node) => {
        if (node.type === "Declaration" && lexer.matchDeclaration(node).error) emit(node.loc.start.line);
      });
      emit(generate(tree));
    }
  },
});
