//! Scripts that ask for too much, and systems that give too little.

use crate::{Folder, Run, eval, run};

const OUT_OF_MEMORY: &str = "cutaway: out of memory: the script reached the heap limit";

fn run_capped(cap: &str, flags: &str, code: &str) -> Run {
    let script = format!("ulimit {cap} && exec \"$0\" {flags} -e \"$1\"");
    Folder::with(&[]).run_program("sh", &["-c", &script, env!("CARGO_BIN_EXE_cutaway"), code], "")
}

#[test]
fn any_heap_limit_fits_a_cap_on_memory() {
    for hoard in [
        "let list; for (;;) list = { list }",
        "const all = []; for (;;) all.push({ all })",
        "Array(1e7).fill(1)[4e9] = 1",
        "const map = new WeakMap, keys = []; for (;;) map.set(keys[keys.length] = {}, keys)",
        "('a' + '\\u0301'.repeat(1.2e7)).normalize()",
    ] {
        for flags in ["", "--max-heap-size=2000"] {
            run_capped("-d 200000", flags, hoard).fails(1, OUT_OF_MEMORY);
        }
    }
}

#[test]
fn what_is_kept_outside_the_heap_counts() {
    for kept in [
        "(0, eval)(`(function () { ${'a => a;'.repeat(1e4)} })`)",
        "(pattern => (pattern.test('ж'), pattern))(RegExp('\\\\p{RGI_Emoji}' + all.length, 'v'))",
        "new ArrayBuffer(0, { maxByteLength: 60000 })",
    ] {
        run_capped("-d 200000", "", &format!("const all = []; for (;;) all.push({kept})")).fails(1, OUT_OF_MEMORY);
    }
}

#[test]
fn work_that_waits_counts() {
    for request in [
        "queueMicrotask(Object)",
        "Promise.resolve().then(Object)",
        "Promise.reject()",
        "setTimeout(Object, 1e6)",
        "Atomics.waitAsync(words, 0, 0)",
    ] {
        let code = format!("const words = new Int32Array(new SharedArrayBuffer(4)); for (;;) {request}");
        run_capped("-d 200000", "", &code).fails(1, OUT_OF_MEMORY);
    }
}

#[test]
fn one_request_that_could_never_fit_is_an_error() {
    for (request, message) in [
        ("eval('a;'.repeat(1e7))", "RangeError: The source is too large for the heap limit"),
        ("eval('a'.repeat(4e7))", "RangeError: The source is too large for the heap limit"),
        ("eval('é'.repeat(4e7))", "RangeError: The source is too large for the heap limit"),
        ("eval(`1 '${'a'.repeat(2e7)}'`)", "SyntaxError: Unexpected string"),
        ("eval(`'\\\\n${'a'.repeat(2e7)}'`)", "RangeError: The source is too large for the heap limit"),
        ("Function('a => a;'.repeat(1e6))", "RangeError: The source is too large for the heap limit"),
        ("eval(`/[${'a'.repeat(5e6)}]/`)", "SyntaxError: Invalid regular expression: /[aaaaaaaaaaaa"),
        ("RegExp('a|'.repeat(5e5)).test('')", "RangeError: Allocation failed: the heap limit is too low"),
        ("const n = 1n << 150000000n; n * n", "RangeError: Allocation failed: the heap limit is too low"),
        ("let s = 'ж'; for (;;) s += s", "RangeError: Allocation failed: the heap limit is too low"),
    ] {
        let code = format!("try {{ {request} }} catch (error) {{ print(String(error).slice(0, {})) }}", message.len());
        run_capped("-d 200000", "", &code).prints(&format!("{message}\n"));
    }
}

#[test]
fn a_resizable_buffer_takes_memory_only_for_its_length() {
    let code = "const all = Array.from({ length: 20 }, () => {
                  const buffer = new ArrayBuffer(0, { maxByteLength: 2 ** 40 }), bytes = new Uint8Array(buffer);
                  buffer.resize(3e7), bytes.fill(7, 0, 2e5), buffer.resize(9), buffer.resize(2e5);
                  return bytes;
                });
                print(all.every(bytes => bytes.lastIndexOf(7) === 8));
                for (let i = 0; i < 300; i++) new SharedArrayBuffer(8, { maxByteLength: 2 ** 40 }).grow(1e5)";
    run_capped("-d 200000", "", code).prints("true\n");
}

#[test]
fn an_array_that_cannot_grow_is_an_error() {
    let code = "const all = Array(2 ** 25).fill(0), more = Array(2 ** 16).fill(0);
                try { for (;;) all.push(...more) } catch (error) { print(error.name, all.length) }";
    run(&["--max-heap-size=3000", "-e", code]).prints("RangeError 134217728\n");
}

#[test]
fn a_cage_that_cannot_be_reserved_is_an_error() {
    let run = run_capped("-v 1000000", "", "print(1)");
    assert!(run.status == Some(1) && run.stderr.starts_with("cutaway: cannot reserve memory for the heap"), "{run:?}");
}

#[test]
fn with_no_room_for_machine_code_a_program_stays_in_the_interpreter() {
    let needed = run_capped("-v unlimited", "", r"write(read('/proc/self/status').match(/VmPeak:\s*(\d+)/)[1])");
    let cap = format!("-f 1 && ulimit -v {}", needed.stdout.parse::<u64>().unwrap() + 24_000);
    let hot = "const next = n => n + 1; let n = 0; while (n < 1e6) n = next(n); print(n, Cutaway.memoryUsage().code)";
    let run = run_capped(&cap, "--trace-opt", hot);
    assert!(run.status == Some(0) && run.stdout == "1000000 0\n", "{run:?}");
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

#[test]
fn work_that_is_done_in_steps_comes_out_whole() {
    for check in [
        "bytes.slice().copyWithin(1, 0).every((byte, i) => i === 0 || byte === bytes[i - 1])",
        "bytes.slice().copyWithin(0, 1).every((byte, i) => byte === (bytes[i + 1] ?? bytes[i]))",
        "Uint8Array.fromBase64(bytes.toBase64()).join() === new Float32Array(bytes).join()",
        "(bytes[5] = bytes[2e5] = bytes[3e5] = 255, bytes.lastIndexOf(255) === 3e5 && bytes.indexOf(255, 6) === 2e5)",
        "'ßΣ'.repeat(1e5).toLowerCase() === 'ßσ'.repeat(1e5 - 1) + 'ßς'",
        "((1n << 9000000n) - 1n) * ((1n << 8500000n) - 1n) === (1n << 17500000n) - (1n << 9000000n) - (1n << 8500000n) + 1n",
    ] {
        eval(&format!("const bytes = new Uint8Array(400_000).map((_, i) => i % 251); print({check})")).prints("true\n");
    }
}
