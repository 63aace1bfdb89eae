// Follows the TypeScript compiler, and shows that it is ready.
const { createSourceFile, isVariableStatement, ScriptTarget } = globalThis.ts;
const { statements } = createSourceFile("ready.ts", "let ready: boolean;", ScriptTarget.Latest);
if (!isVariableStatement(statements[0])) throw new Error("the compiler is not ready");
