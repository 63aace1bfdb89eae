//! What holds for all code: it verifies, it is the same whether compiled early or late, and size does not break it.

use std::sync::atomic::AtomicU32;

use cutaway_bytecode::verify;
use cutaway_compiler::{ErrorKind, Function, Options, Source, StackLimit};
use cutaway_compiler::{compile_function, compile_module, compile_script, describe_function};

fn options(is_eager: bool) -> Options<'static> {
    Options { is_eager, ..Options::new(StackLimit::below_here(500_000)) }
}

fn compare(source: Source, eager: &Function, lazy: &Function) {
    let compile = || compile_function(source, &lazy.info.description, &options(false)).unwrap();
    let (early, late) = (eager.code.as_ref().unwrap(), lazy.code.as_deref().cloned().unwrap_or_else(compile));
    verify(&early.bytecode).unwrap();
    assert_eq!(early.bytecode.code, late.bytecode.code, "the function at {}", eager.info.position);
    assert_eq!(early.bytecode.constants, late.bytecode.constants);
    for function in [eager, lazy] {
        let described = describe_function(source, &function.info, &early.bytecode.code, &options(false));
        assert!(described.is_some(), "the function at {} is other code for a debugger", eager.info.position);
    }
    early.functions.iter().zip(&late.functions).for_each(|(eager, lazy)| compare(source, eager, lazy));
}

#[test]
fn scripts_compile_alike_early_and_late() {
    for text in [
        "var x; function f(a = () => x) { var x = 1; return () => x }",
        "function f(a, a) { with (a) { eval('var b'); return () => b(arguments) } }",
        "function f() { for (let i = 0, g = () => i; i < 3; i++) { function h() { return i } } return h }",
        "class A extends B { #a = 1; static #m() {} [k] = () => super.x; constructor() { (() => super())(); } }",
        "async function* f(a) { for await (const [b = yield, { c }] of a) try { return c } finally { await b } }",
        "function* f(a) { x: do { while (yield* a) continue x } while (a?.b?.(...a)) }",
    ] {
        let source = Source::Latin1(text.as_bytes());
        let [eager, lazy] = [true, false].map(|is_eager| compile_script(source, &options(is_eager)).unwrap());
        compare(source, &eager, &lazy);
    }
}

#[test]
fn modules_compile_alike_early_and_late() {
    let source = Source::Latin1(b"import a from 'a'; export let b = await a; export function f() { return a(b++) }");
    let [eager, lazy] = [true, false].map(|is_eager| compile_module(source, &options(is_eager)).unwrap().0);
    compare(source, &eager, &lazy);
}

#[test]
fn long_chains_take_no_stack() {
    for link in ["a + ", "a && ", "a ? b : ", "a, ", "if (a) b; else "] {
        let text = link.repeat(20_000) + "c";
        assert!(compile_script(Source::Latin1(text.as_bytes()), &options(true)).is_ok(), "{link}");
    }
}

#[test]
fn a_tree_too_deep_to_walk_is_an_error() {
    for link in [".b", "()", "?.b()"] {
        let text = format!("a{}", link.repeat(100_000));
        let error = compile_script(Source::Latin1(text.as_bytes()), &options(true)).err();
        assert_eq!(error.map(|error| error.kind), Some(ErrorKind::StackOverflow), "{link}");
    }
}

#[test]
fn an_interrupt_stops_the_parser_at_any_token() {
    let text = "function f() { a: for (let [b, { c = /d/g, ...e }] of `f${g}h`) { async (i, j) => i?.[j]; new.target; import(1) }
        class K extends L { static async *#m() { yield #m in await n } get o() {} static {} p = super.q }
        try { using r = s; async function t() { await using u = v } } catch { switch (w) { case 1: let x } }
        for (using y of z); label: async x => x; ({ async *[a]() {}, set b(c) {} }); }";
    let word = AtomicU32::new(1);
    let options = Options { interrupt: Some(&word), ..options(false) };
    // The parser first asks after 4,096 units.
    for place in 0..text.len() {
        let padded = " ".repeat(4096 - place) + text + " ;;";
        let error = compile_script(Source::Latin1(padded.as_bytes()), &options).err();
        assert_eq!(error.map(|error| error.kind), Some(ErrorKind::Interrupted), "{}", &text[place..]);
    }
}

#[test]
fn an_interrupt_stops_the_generator() {
    let (word, text) = (AtomicU32::new(1), "a;".repeat(1000));
    let options = Options { interrupt: Some(&word), ..options(false) };
    let error = compile_script(Source::Latin1(text.as_bytes()), &options).err();
    assert_eq!(error.map(|error| error.kind), Some(ErrorKind::Interrupted));
}
