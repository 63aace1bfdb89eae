//! Listings, traces, tiers and gdb, apart from what the tour shows.

use super::tour::{REPOSITORY, is_installed};
use super::*;

fn natives(code: &str) -> Run {
    run(&["--allow-natives-syntax", "-e", code])
}

#[test]
fn natives_take_a_function_through_the_tiers() {
    let code = "const f = (o) => o.x, status = () => write(%GetOptimizationStatus(f), '');
        status(); f({ x: 1 }); status(); %CompileBaseline(f); status();
        f({ x: 1 }); %OptimizeFunctionOnNextCall(f); f({ x: 1 }); status();
        %DeoptimizeFunction(f); status();
        %NeverOptimizeFunction(f); %OptimizeFunctionOnNextCall(f); f({ x: 1 }); status();";
    natives(code).prints("131073 65 16385 41 16385 16385 ");
}

#[test]
fn a_loop_is_replaced_and_left_on_request() {
    let code = "function f() {
            let sum = 0;
            for (let i = 0; i < 6; i++) { if (i === 1) %OptimizeOsr(); if (i === 4) %DeoptimizeNow(); sum += i }
            return sum;
        }
        %PrepareFunctionForOptimization(f); print(f())";
    let run = run(&["--allow-natives-syntax", "--trace-osr", "--trace-deopt", "-e", code]);
    assert_has(&run.stdout, &["[OSR - entering f", "reason: asked for", "\n15\n"]);
}

#[test]
fn cleared_feedback_is_learnt_again() {
    let code = "const f = (o) => o.x, o = { x: 1 }; f(o); f(o); %ClearFunctionFeedback(f); f(o)";
    let run = run(&["--allow-natives-syntax", "--trace-ic", "-e", code]);
    assert_eq!(run.stdout.matches("load .x: empty -> monomorphic").count(), 2, "{run:?}");
}

#[test]
fn misused_natives_throw() {
    for call in ["%CompileBaseline()", "%OptimizeFunctionOnNextCall(Math.max)", "%GetOptimizationStatus(1)"] {
        natives(call).fails(1, "unnamed:1: TypeError: This native takes a function that a script defines");
    }
}

#[test]
fn the_repl_draws_tables() {
    let run = pipe(&[], "Cutaway.layout(1237)\nvar u = { money: 1237 }\nCutaway.layout(u)\nCutaway.find(u)\n");
    let parts = ["word 2474, bytes aa 09 00 00\n", "     8  aa 09 00 00  money", "name  path\n", "  u     u\n"];
    assert_has(&run.stdout, &parts);
}

#[test]
fn scopes_say_where_variables_live() {
    let run = run(&["--print-scopes", "-e", "function f(a, b) { let c; { c = 1 } return () => a } f()"]);
    let parts = [
        "[parsing function: f]",
        "Var f: global",
        "Parameter a: context[0]",
        "Parameter b: register",
        "Let c: register, reassigned",
    ];
    assert_has(&run.stdout, &parts);
}

#[test]
fn listings_and_traces_leave_out_the_library() {
    let run = run(&["--print-ast", "--print-scopes", "--annotate", "--trace-ic", "-e", "[1].map(String)"]);
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with('[')).count(), 3, "{}", run.stdout);
}

#[test]
fn a_trace_of_shapes_says_what_changed() {
    let run = run(&["--trace-maps", "-e", "const o = { a: 1, b: 2 };\no.a = 0.5;\ndelete o.a;\n[1][0] = 'x'"]);
    let parts = [
        "{a}: a widens from Smi to Double",
        "{a, b} -> {<dictionary>}: its properties move to a dictionary",
        "with PackedSmi elements -> Array {length} with Packed elements",
    ];
    assert_has(&run.stdout, &parts);
}

#[test]
fn a_trace_of_shapes_leaves_out_the_making_of_built_in_objects() {
    run(&["--trace-maps", "-e", "new Date().toTemporalInstant(), Intl, console, TextEncoder, Realm.create()"])
        .prints("");
}

const GUARDED: &str = "let scale = 2;
function getX(o) { return o.x * scale + String(o).length + bytes[0] }
const a = { x: 1, y: 2 }, bytes = new Uint8Array(1000),
  b = { y: 2, x: 1 };
const optimize = () => { getX(a); %OptimizeFunctionOnNextCall(getX); getX(a) };
%PrepareFunctionForOptimization(getX);
optimize(); getX(b);
optimize(); scale = 3;";

#[test]
fn a_guess_that_fails_in_each_function_that_inlined_it_is_made_again() {
    let code =
        "const first = list => list[0], [a, b, c, d] = [0, 1, 2, 3].map(n => eval(`list => first(list) + ${n}`));
        const optimize = f => { %PrepareFunctionForOptimization(f); for (let i = 0; i < 9; i++) f([i]);
                                %OptimizeFunctionOnNextCall(f); f([1]) };
        [a, b, c].forEach(optimize);
        [a, b, c].forEach(f => f([0.5]));
        print('again');
        optimize(d)";
    let run = run(&["--allow-natives-syntax", "--print-opt-graph", "-e", code]);
    let last = run.stdout.split_once("again\n").map_or("", |parts| parts.1);
    assert!(last.contains("LoadElement") && !last.contains("KeyedLoadIc"), "{run:?}");
}

#[test]
fn a_trace_of_deoptimization_says_what_came_and_from_where() {
    let parts = [
        "reason: wrong map): deoptimizing getX unnamed:2, at line 2",
        "expected {x, y} (made at unnamed:3), but got {y, x} (made at unnamed:4)]",
        "reason: the global variable scale changed at unnamed:8]",
    ];
    assert_has(&run(&["--allow-natives-syntax", "--trace-deopt", "-e", GUARDED]).stdout, &parts);
}

#[test]
fn optimized_code_is_listed_by_names_and_not_addresses() {
    let list = |prelude| {
        run(&["--allow-natives-syntax", "--print-opt-graph", "--print-opt-code", "-e", prelude, "-e", GUARDED])
    };
    let text = list("").stdout;
    let parts = [
        "// 2: function getX(o) {",
        "Check(has shape {x, y})",
        "; guard: wrong map, expects {x, y}",
        "Builtins_Deoptimize]",
        "; deoptimize: wrong map",
    ];
    assert_has(&text, &parts);
    list("globalThis.shifted = { all: 'the', later: 'objects' }").prints(&text);
}

#[test]
fn the_interpreter_shows_each_bytecode_with_its_inputs() {
    let text = run(&["--trace-ignition", "-e", "function f(a) { return a.x + 1000 } print([{ x: 1 }].map(f))"]).stdout;
    let lines: Vec<String> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let steps = "[f] @ 0 : GetNamedProperty a0, [0], [0] a0 = {x}
[f] @ 4 : AddSmi.Wide [1000], [1] accumulator = 1
[f] @ 10 : Return accumulator = 1001";
    assert_has(&lines.join("\n"), &[steps, "\n1001\n"]);
    assert!(!text.contains("[map]"), "{text}");
}

fn gdb(commands: &[&str], flag: &str, code: &str) -> String {
    let script = format!("{REPOSITORY}/tools/gdbinit.py");
    let mut arguments = vec!["-nx", "-batch", "-x", &script];
    arguments.extend(commands.iter().flat_map(|command| ["-ex", command]));
    arguments.extend(["--args", env!("CARGO_BIN_EXE_cutaway"), "--allow-natives-syntax", flag, "-e", code]);
    let run = Folder::with(&[]).run_program("gdb", &arguments, "");
    run.stdout + &run.stderr
}

#[test]
fn gdb_stops_at_stubs_handlers_and_builtins() {
    if is_installed("gdb") {
        let commands = [
            "tbreak Builtins_InterpreterEntryTrampoline",
            "tbreak Builtins_AddSmiHandler",
            "tbreak Builtins_MathCosh",
            "run",
            "continue",
            "jst",
            "continue",
            "backtrace",
            "job 2474",
            "job 17",
            "job 3",
        ];
        let text = gdb(&commands, "--no-gdbjit", "function f(a) { return Math.cosh(a + 1) }\nf(1)");
        let stops = ["in Builtins_InterpreterEntryTrampoline", "in Builtins_AddSmiHandler", "Builtins_MathCosh"];
        assert_has(&text, &stops);
        let values = ["1237: smi", "null: oddball", "0x3 is not a value"];
        assert_has(&text, &values);
        assert_has(&text, &["    at f\n    at <top level> (unnamed:2)", "in Builtins_JsEntry", " in main ()"]);
    }
}

#[test]
fn a_script_can_stop_gdb_in_optimized_code() {
    if is_installed("gdb") {
        let code = "function f() { %SystemBreak() }\n%OptimizeFunctionOnNextCall(f);\nf(); print('went on')";
        assert_has(
            &gdb(&["run", "jst", "continue"], "--no-gdbjit", code),
            &["SIGTRAP", "    at f (unnamed:1)\n", "went on"],
        );
    }
}

const TIERED: &str = "function inner(x) {
  if (x) Math.cosh(x);
}
function middle(x) { return inner(x) + 1 }
function outer(x) {
  return middle(x) + 1;
}
%NeverOptimizeFunction(inner); %NeverOptimizeFunction(middle); %PrepareFunctionForOptimization(outer); outer(0); %CompileBaseline(inner);
%OptimizeFunctionOnNextCall(outer); outer(1)";

#[test]
fn a_backtrace_passes_through_every_tier_and_may_name_its_functions() {
    if is_installed("gdb") {
        let backtrace = |flag| gdb(&["break Builtins_MathCosh", "run", "backtrace", "jst"], flag, TIERED);
        let (unnamed, named) = (backtrace("--no-gdbjit"), backtrace("--gdbjit"));
        for text in [&unnamed, &named] {
            assert_has(
                text,
                &["in Builtins_JsEntry", " in main ()", "    at middle (unnamed:4)\n    at outer (unnamed:6)"],
            );
        }
        assert_has(
            &named,
            &[
                "in JS:^inner () at unnamed:2",
                "in JS:^middle ()",
                "in JS:*outer () at unnamed:6",
                "in JS:^<top level> ()",
            ],
        );
        assert!(!unnamed.contains("JS:"), "{unnamed}");
    }
}

#[test]
fn perf_names_javascript_functions() {
    let folder = Folder::with(&[]);
    let perf = |arguments: &[&str]| folder.run_program("perf", arguments, "");
    let record = |command: &[&str]| {
        perf(&[&["record", "--output=perf.data", "--no-buildid", "--event=cpu-clock:u"], command].concat())
    };
    if !is_installed("perf") || record(&["true"]).status != Some(0) {
        return eprintln!("perf cannot record here");
    }
    let code = "function spin() { let x = 0; for (let i = 0; i < 1e8; i++) x = x * 3 + i | 0; return x } spin()";
    record(&[env!("CARGO_BIN_EXE_cutaway"), "--perf-basic-prof", "-e", code]);
    assert_has(&perf(&["report", "--input=perf.data", "--stdio"]).stdout, &["JS:*spin unnamed:1"]);
}
