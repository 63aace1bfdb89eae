//! `cutaway explain`. Each program in `explain/` marks the lines that are to have findings, and loops `turns` times.

use std::collections::BTreeSet;

use serde_json::Value;

use super::*;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/explain");
const MIXED: &str = "const all = [{ x: 1 }, { y: 1, z: 1, x: 1 }];\nfor (let i = 0; i < 500; i++) all[i % 2].x;";

fn report(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

fn kinds_and_lines(run: &Run) -> Vec<(String, u64)> {
    let pair = |finding: &Value| (finding["kind"].as_str().unwrap().to_owned(), finding["line"].as_u64().unwrap());
    report(run)["findings"].as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn each_planted_fault_is_found_on_its_line_and_nothing_else() {
    let mut kinds = BTreeSet::new();
    for path in fs::read_dir(PROGRAMS).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap();
        let mark = |(number, line): (u64, &str)| Some((line.split_once("// finding: ")?.1.to_owned(), number));
        let planted: BTreeSet<_> = (1..).zip(text.lines()).filter_map(mark).collect();
        for turns in ["var turns = 300", "var turns = 30000"] {
            let run = run(&["explain", "--json", "-e", turns, path.to_str().unwrap()]);
            assert_eq!(run.status, Some(0), "{run:?}");
            assert_eq!(BTreeSet::from_iter(kinds_and_lines(&run)), planted, "{path:?}, {turns}");
        }
        kinds.extend(planted.into_iter().map(|finding| finding.0));
    }
    assert_eq!(kinds.len(), 9);
}

#[test]
fn a_finding_counts_its_accesses_and_names_its_shapes() {
    let code = "const get = (o) => o.x;\nconst a = { x: 1 };\nconst b = { y: 1, x: 1 };
        for (let i = 0; i < 20; i++) get(a);
        for (let i = 0; i < 2500; i++) { get(b); get(a) }";
    for flag in ["--opt", "--no-opt", "--jitless", "--gc-stress"] {
        let report = report(&run(&["explain", "--json", flag, "-e", code]));
        let finding = &report["findings"][0];
        assert_eq!(
            (&report["version"], &finding["file"], &finding["column"]),
            (&1.into(), &"unnamed".into(), &22.into())
        );
        assert_eq!(finding["count"], 5000, "{flag}");
        assert_has(finding["message"].as_str().unwrap(), &["{x} (made at unnamed:2) and {y, x} (made at unnamed:3)"]);
        assert_eq!(report["functions"][finding["function"].as_u64().unwrap() as usize]["name"], "get");
        assert_eq!(report["shapes"][finding["shapes"][1].as_u64().unwrap() as usize]["text"], "{y, x}");
    }
}

#[test]
fn one_more_symbol_of_the_same_description_is_no_other_order() {
    let code = "const [s, t] = [Symbol('s'), Symbol('s')], all = [{ x: 1 }, { x: 1 }];
        all[0][s] = all[1][s] = all[1][t] = 1;
        for (let i = 0; i < 500; i++) all[i % 2].x;";
    assert_eq!(kinds_and_lines(&run(&["explain", "--json", "-e", code])), [("polymorphic".to_owned(), 3)]);
}

#[test]
fn the_costliest_comes_first() {
    let code = "const all = [...'abcdef'].map((key) => ({ [key]: 1, x: 1 }));
        const seldom = (o) => o.x;
        const often = (o) => o.x;
        for (let i = 0; i < 2e6; i++) (i < 100 ? seldom : often)(all[i % 6]);";
    let expected = [3, 2].map(|line| ("megamorphic".to_owned(), line));
    assert_eq!(kinds_and_lines(&run(&["explain", "--json", "-e", code])), expected);
}

#[test]
fn json_is_alone_on_standard_output_however_the_program_ends() {
    for (ending, status) in [("", 0), ("quit(3)", 3), ("throw 1", 1), ("for (;;);", 1)] {
        let flags = ["explain", "--json", "--timeout=2", "--trace-maps"];
        let run = run(&[&flags[..], &["-e", MIXED, "-e", "print(...arguments)", "-e", ending, "--", "hello"]].concat());
        assert_eq!((run.status, kinds_and_lines(&run)), (Some(status), vec![("polymorphic".into(), 2)]));
        assert_has(&run.stderr, &["[maps]", "\nhello\n"]);
    }
}

#[test]
fn fail_on_sets_the_status() {
    for (kinds, status) in [("polymorphic", 1), ("deopt,polymorphic", 1), ("any", 1), ("megamorphic", 0)] {
        assert_eq!(run(&["explain", "--fail-on", kinds, "-e", MIXED]).status, Some(status), "{kinds}");
    }
    run(&["explain", "--fail-on=any", "-e", "print(1)"]).prints("1\nNothing to mend.\n");
}

#[test]
fn mistakes_are_named() {
    run(&["explain"]).fails(2, "cutaway: explain needs a program to run, as in: cutaway explain FILE");
    run(&["--json", "-e", ""]).fails(2, "cutaway: --json, --html and --fail-on belong to cutaway explain");
    assert_has(&run(&["explain", "--fail-on", "slow", "-e", ""]).stderr, &["'slow' is not", "deopt-loop and any"]);
    let unwritable = run(&["explain", "--html", "absent/report.html", "-e", ""]);
    assert_eq!(unwritable.status, Some(1));
    assert_has(&unwritable.stderr, &["cannot write to absent/report.html"]);
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let text = run(&["explain", "-e", &MIXED.replace("y:", "'\x1b[2J':")]).stdout;
    assert_has(&text, &["1 finding.", "\u{fffd}[2J"]);
    assert!(!text.contains('\x1b'), "{text:?}");
}
