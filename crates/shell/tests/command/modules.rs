//! Modules from files.

use super::*;

#[test]
fn a_graph_runs_each_file_once() {
    let folder = Folder::with(&[
        ("main.mjs", "import { n, add } from './lib/a.js'; import './lib/../lib/a.js'; add(); print(n)"),
        ("lib/a.js", "import '../main.mjs'; print('a'); export let n = await 1; export function add() { n++ }"),
    ]);
    folder.run(&["main.mjs"]).prints("a\n2\n");
}

#[test]
fn a_file_that_only_parses_as_a_module_is_one() {
    let folder =
        Folder::with(&[("a.js", "export {}; print(this)"), ("b.js", "print(this)"), ("c.js", "export {};\nlet 1")]);
    folder.run(&["a.js", "--module", "b.js", "b.js"]).prints("undefined\nundefined\n[object global]\n");
    folder.run(&["c.js"]).fails(1, "c.js:2: SyntaxError: Unexpected strict mode reserved word");
    folder.run(&["--test262", "a.js"]).fails(1, "a.js:1: SyntaxError: Unexpected token 'export'");
}

#[test]
fn each_text_that_awaits_is_a_module_of_its_own() {
    run(&["-e", "print(await 1)", "-e", "print(await 2)"]).prints("1\n2\n");
}

#[test]
fn dynamic_import_json_and_meta_work() {
    let folder = Folder::with(&[
        ("in here/main.js", "import('./b.mjs').then(console.log)"),
        (
            "in here/b.mjs",
            "export { default } from './c.json' with { type: 'json' }; export const url = import.meta.url.slice(-16)",
        ),
        ("in here/c.json", "[1]"),
    ]);
    folder.run(&["in here/main.js"]).prints("[Module: null prototype] { default: [ 1 ], url: '/in%20here/b.mjs' }\n");
}

#[test]
fn failures_name_their_cause() {
    let check = |main: &str, message: &str| {
        Folder::with(&[("m.mjs", main), ("a.js", "export let a;\nthrow 5")]).run(&["m.mjs"]).fails(1, message);
    };
    check("\nimport './b.js'", "m.mjs:2: Error: Cannot import './b.js' from m.mjs: ./b.js: No such file or directory");
    check(
        "import 'lodash'",
        "m.mjs:1: Error: Cannot import 'lodash' from m.mjs: a bare name is not looked up as a package; write a path \
         that starts with ./, ../ or /",
    );
    check(
        "import { b } from './a.js'",
        "m.mjs:1: SyntaxError: The requested module './a.js' does not provide an export named 'b'",
    );
    check("import './a.js'", "a.js:2: 5");
    check("await 0;\nnull.x", "m.mjs:2: TypeError: Cannot read properties of null (reading 'x')");
    check(
        "await new Promise(() => {})",
        "cutaway: m.mjs: a top-level await is waiting for a promise that nothing can settle",
    );
}
