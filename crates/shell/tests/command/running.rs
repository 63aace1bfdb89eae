//! Inputs, flags, error reports and exit statuses.

use std::io::Read;

use super::*;

#[test]
fn inputs_run_in_order_in_one_global() {
    let folder = Folder::with(&[("a.js", "let seen = ['a']"), ("b.js", "seen.push('b')")]);
    folder
        .run(&["a.js", "-e", "seen.push('e')", "b.js", "-e", "print(seen, arguments)", "--", "-x", "y"])
        .prints("a,e,b -x,y\n");
    pipe(&["-"], "print(1 +\n1)").prints("2\n");
}

#[test]
fn bash_completes_flags_and_the_subcommand() {
    let complete = |word: &str| {
        let ask = format!("COMP_CWORD=1; _cutaway cutaway '{word}'; echo \"${{COMPREPLY[@]}}\"");
        Folder::with(&[]).run_program("bash", &[], &(run(&["--completions=bash"]).stdout + &ask))
    };
    complete("--trace-o").prints("--trace-opt --trace-osr\n");
    complete("--no-sp").prints("--no-sparkplug\n");
    complete("exp").prints("explain\n");
    complete("a.js").prints("\n");
    assert_has(&run(&["--completions=zsh"]).stdout, &["'--print-ast[list each function'\\''s syntax tree]'"]);
    assert_has(&run(&["--completions=fish"]).stdout, &["complete -c cutaway -l timeout -x -d 'end the program"]);
    run(&["--completions=csh"])
        .fails(2, "cutaway: 'csh' is not a value for --completions=SHELL; the shells are bash, fish and zsh");
}

#[test]
fn source_may_be_saved_in_many_ways() {
    let (folder, text) = (Folder::with(&[]), "\u{feff}#!/usr/bin/env cutaway\r\nprint('é😀', `a\r\nb`.length)\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        folder.write("my café.js", &bytes);
        folder.run(&["my café.js"]).prints("é😀 3\n");
    }
}

#[test]
fn an_uncaught_error_shows_its_place_and_stack() {
    let run =
        Folder::with(&[("a.js", "function f() {\n\tthrow new Error('no');\n}\nf();")]).run(&["a.js", "-e", "print(1)"]);
    let report = "a.js:2: Error: no\n\tthrow new Error('no');\n\t^\nError: no\n    at f (a.js:2:8)\n    at a.js:4:1\n";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(1), "", report));
}

#[test]
fn each_kind_of_failure_names_its_line() {
    eval("\nlet 1;").fails(1, "unnamed:2: SyntaxError: Unexpected number");
    eval("\nfunction f() { f() }\nf()").fails(1, "unnamed:2: RangeError: Maximum call stack size exceeded");
    eval("\nthrow Symbol('s')").fails(1, "unnamed:2: Symbol(s)");
    eval("\nPromise.reject(7)").fails(1, "unnamed:2: 7");
    eval("(async () => {\nawait 0;\nthrow new Error('late') })()").fails(1, "unnamed:3: Error: late");
    eval("setTimeout(() => {\nthrow 'timer' })").fails(1, "unnamed:2: timer");
    run(&["--test262", "-e", "Promise.reject(7)"]).prints("");
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    run(&["--trace-otp"]).fails(2, "cutaway: unknown flag --trace-otp; the nearest is --trace-opt");
    run(&["-e"]).fails(2, "cutaway: -e needs the code to run");
    run(&["gone.js"]).fails(1, "cutaway: cannot read gone.js: No such file or directory");
    assert!(run(&["--v8-options"]).stdout.contains("--stack-size=KB\n        the stack for scripts (default: 984)"));
}

#[test]
fn limits_end_the_program() {
    for code in ["for (;;);", "setTimeout(print, 1e6)", "(function again() { queueMicrotask(again) })()"] {
        run(&["--timeout=0.2", "-e", code]).fails(1, "cutaway: timed out after 0.2 s");
    }
    let hoard = "let list; for (;;) list = { list }";
    run(&["--max-heap-size=16", "-e", hoard]).fails(1, "cutaway: out of memory: the script reached the heap limit");
}

#[test]
fn quit_gives_its_status_and_cannot_be_caught() {
    let run = eval("try { write('a'); quit(3) } finally { print('b') }");
    assert_eq!((run.status, &*run.stdout), (Some(3), "a"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutaway"));
    let mut child =
        command.args(["-e", "for (;;) print(1)"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(unix)]
fn under_the_name_d8_errors_go_to_standard_output() {
    let folder = Folder::with(&[]);
    let link = folder.0.path().join("d8");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_cutaway"), &link).unwrap();
    let run = folder.run_program(link, &["-e", "throw 1"], "");
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(1), "unnamed:1: 1\nthrow 1\n^\n", ""));
}

#[test]
fn a_program_goes_on_from_its_snapshot() {
    let setup = "const say = console.log, seen = new Map([['a', 1]]); print = text => say('>', text);
                 setTimeout(() => seen.set('late', 2))";
    let folder = Folder::with(&[("setup.js", setup)]);
    folder.run(&["--build-snapshot=ready.snap", "setup.js"]).prints("");
    let rest = "print([...seen.keys()].join()); setTimeout(print, 0, new TextEncoder().encode('é').length)";
    folder.run(&["--snapshot-blob=ready.snap", "-e", rest]).prints("> a,late\n> 2\n");
    folder
        .run(&["--snapshot-blob=setup.js", "-e", "0"])
        .fails(1, "cutaway: the snapshot cannot be used: it is another kind of file");
    folder
        .run(&["--snapshot-blob=none.snap", "-e", "0"])
        .fails(1, "cutaway: none.snap: No such file or directory (os error 2)");
}
