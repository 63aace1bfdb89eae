//! The REPL, from a pipe.

use super::*;

#[test]
fn results_are_printed_and_remembered() {
    pipe(&[], "1 + 1\n\n_ * 2\n'a'\n{ a: 1, b: 2 }").prints("2\n4\n'a'\n{ a: 1, b: 2 }\n");
}

#[test]
fn unfinished_input_takes_more_lines() {
    let input = "function f() {\n  return `a\nb`\n}\n/* a\nremark */ f(\n)\n{ a: 1,\n b: 2\n}\n";
    pipe(&[], input).prints("undefined\n'a\\nb'\n{ a: 1, b: 2 }\n");
}

#[test]
fn declarations_may_await_and_be_repeated() {
    let input = "let a = 1\nconst f = () => a\nconst a = await new Promise((r) => setTimeout(r, 5, 2))\nf()\nawait 3\n";
    pipe(&[], input).prints("undefined\nundefined\nundefined\n2\n3\n");
}

#[test]
fn errors_do_not_end_the_session() {
    let run = pipe(&["-e", "var a = 1", "--shell"], "b\n1 1\nawait Promise.reject(2)\na\n");
    let errors = "Uncaught ReferenceError: b is not defined\nUncaught SyntaxError: Unexpected number\nUncaught 2\n";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(0), "1\n", errors));
}
