//! Scripts that ask for too much, and systems that give too little.

use crate::{Folder, Run, eval, run};

fn run_capped(cap: &str, code: &str) -> Run {
    let script = format!("ulimit {cap} && exec \"$0\" -e \"$1\"");
    Folder::with(&[]).run_program("sh", &["-c", &script, env!("CARGO_BIN_EXE_cutaway"), code], "")
}

#[test]
fn the_default_heap_limit_fits_a_cap_on_memory() {
    for hoard in ["let list; for (;;) list = { list }", "const all = []; for (;;) all.push({ all })"] {
        run_capped("-d 200000", hoard).fails(1, "cutaway: out of memory: the script reached the heap limit");
    }
}

#[test]
fn a_cage_that_cannot_be_reserved_is_an_error() {
    let run = run_capped("-v 1000000", "print(1)");
    assert!(run.status == Some(1) && run.stderr.starts_with("cutaway: cannot reserve memory for the heap"), "{run:?}");
}

/// The shell would also end a builtin that never polls, so a worker runs it, and the main thread waits for that to end.
#[test]
fn long_builtins_can_be_interrupted() {
    for (setup, endless) in [
        ("const s = 'a'.repeat(1e7), all = Array(1e6).fill(s + 'b')", "all.indexOf(s + 'c')"),
        ("const n = 1n << 80000000n, all = Array(1e6).fill(n + 1n)", "all.includes(n + 2n)"),
        ("const like = { length: 2 ** 53 - 1 }", "[].reverse.call(like)"),
        ("let tree = []; for (let i = 0; i < 60; i++) tree = [tree, tree]", "tree.flat(99)"),
        ("const text = 'a'.repeat(99)", "/(a*)*b/.test(text)"),
    ] {
        let code = format!(
            "const worker = new Worker(`{setup}; postMessage(0); {endless}`, {{ type: 'string' }});
             print(worker.getMessage());
             setTimeout(() => {{ worker.terminateAndWait(); print('ended') }}, 100)"
        );
        eval(&code).prints("0\nended\n");
    }
}

#[test]
fn a_typed_array_that_is_sorted_in_parts_comes_out_in_order() {
    let code = "const length = 2 ** 22, numbers = new Int32Array(length).map((_, i) => i * 7919 % length - 9);
                print(numbers.sort().every((number, i) => number === i - 9))";
    run(&["-e", code]).prints("true\n");
}
