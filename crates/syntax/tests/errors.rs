//! Early errors, which must not depend on whether a function is parsed or only checked.

use cutaway_syntax::{Arena, Error, ErrorKind, Goal, Options, Source, StackLimit, parse};

fn first_error(source: &str, goal: &Goal) -> Option<Error> {
    let [lazy, eager] = [false, true].map(|is_eager| {
        let options = Options { is_eager, ..Options::new(StackLimit::below_here(500_000)) };
        parse(&Arena::default(), Source::Latin1(source.as_bytes()), goal, &options).err()
    });
    assert_eq!(lazy.as_ref().map(|error| &error.message), eager.as_ref().map(|error| &error.message), "{source}");
    lazy
}

/// In each source, `@` marks where the error is.
fn check(goal: Goal, cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let found =
            first_error(&marked.replace('@', ""), &goal).map(|error| (error.span.start as usize, error.message));
        assert_eq!(found, marked.find('@').map(|start| (start, message.to_string().into())), "{marked}");
    }
}

#[test]
fn tokens() {
    let cases = [
        ("f(1 @2)", "missing ) after argument list"),
        ("function f() { if (a) @", "Unexpected end of input"),
        ("a ?? b @|| c", "Unexpected token '||'"),
        ("a?.b@`c`", "Invalid tagged template on optional chain"),
        ("@throw\n1", "Illegal newline after throw"),
    ];
    check(Goal::Script, &cases);
}

#[test]
fn declarations() {
    let redeclared = "Identifier 'a' has already been declared";
    let cases = [
        ("let a; var @a", redeclared),
        ("function f(a) { let @a }", redeclared),
        ("function f() { { { var a } let @a } }", redeclared),
        ("try {} catch (a) { { var a; let @a } }", redeclared),
        ("try {} catch ([a]) { var @a }", redeclared),
        ("const @a", "Missing initializer in const declaration"),
        ("(a, @a) => 1", "Duplicate parameter name not allowed in this context"),
        ("function f(@eval) { 'use strict' }", "Unexpected eval or arguments in strict mode"),
    ];
    check(Goal::Script, &cases);
}

#[test]
fn targets_and_patterns() {
    let cases = [
        ("@1 = a", "Invalid left-hand side in assignment"),
        ("({a @= 1})", "Invalid shorthand property initializer"),
        ("[@...a, b] = c", "Rest element must be last element"),
    ];
    check(Goal::Script, &cases);
}

#[test]
fn context() {
    let cases = [
        ("@return", "Illegal return statement"),
        ("a: while (b) () => { break @a }", "Undefined label 'a'"),
        ("class A { constructor() { @super() } }", "'super' keyword unexpected here"),
        ("class A { f() { this.@#a } }", "Private field '#a' must be declared in an enclosing class"),
        ("function* f(a = @yield) {}", "Yield or await expression not allowed in formal parameter"),
    ];
    check(Goal::Script, &cases);
}

#[test]
fn modules() {
    let cases = [
        ("export { @a }", "Export 'a' is not defined in module"),
        ("export let a; export { @a }", "Duplicate export of 'a'"),
        ("@with (a) {}", "Strict mode code may not include a with statement"),
    ];
    check(Goal::Module, &cases);
}

#[test]
fn near_misses_are_accepted() {
    for source in [
        "try {} catch (a) { var a; { let a } }",
        "{ function a() {} function a() {} }",
        "function f(a, a) {} var yield, await, let",
        "({a = 1} = b); ({__proto__: a, __proto__: b} = c)",
        "class A { f() { this.#a } #a }",
    ] {
        assert_eq!(first_error(source, &Goal::Script), None, "{source}");
    }
}

#[test]
fn every_form_of_call_limits_its_arguments() {
    let (list, substitutions) = ("0,".repeat(65_536), "${0}".repeat(65_535));
    for source in [format!("f({list})"), format!("async({list})"), format!("f`{substitutions}`")] {
        let error = first_error(&source, &Goal::Script);
        assert!(error.is_some_and(|error| error.message.starts_with("Too many arguments")), "{source:.9}");
    }
}

#[test]
fn deep_nesting_is_an_error() {
    for opener in ["(", "[", "{", "!", "a=", "a=>", "function f(){", "new ", "class A extends "] {
        let error = first_error(&opener.repeat(100_000), &Goal::Script);
        assert_eq!(error.map(|error| error.kind), Some(ErrorKind::StackOverflow), "{opener}");
    }
}
