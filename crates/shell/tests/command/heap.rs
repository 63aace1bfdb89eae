//! Heap snapshots, and `cutaway heap`.

use serde_json::Value;

use super::*;

const SUBJECT: &str = r#"
    class Holder { #hidden = "in a private field"; constructor() { this[Symbol("tag")] = "under a symbol"; } }
    const holder = new Holder(), key = { is: "key" };
    var map = new Map([["name", "in a map"], [7, "at a number"]]), set = new Set(["in a set"]), sparse = [];
    var weak = new WeakMap([[key, { big: Array(9999).fill(0) }]]), buffer = new ArrayBuffer(3e6);
    var later = ((captured) => () => captured)("in a context"), odd = { "a b": "\x1b[2J\ud800 \"escapes\"" };
    var dictionary = { gone: 0, stays: "in a dictionary", 3: "its element" }, list = null, numbers = { half: 0.5 };
    delete dictionary.gone;
    sparse[4e9] = "far away";
    for (let i = 0; i < 1e5; i++) list = { next: list };
    (function () { const local = ["on the stack"]; Cutaway.writeHeapSnapshot("s", { exposeNumericValues: true }); return local; })();
"#;

fn snapshot_of(source: &str, flags: &[&str]) -> Folder {
    let folder = Folder::with(&[("main.js", source)]);
    folder.run(&[flags, &["main.js"]].concat()).prints("");
    folder
}

impl Folder {
    fn heap(&self, arguments: &[&str]) -> String {
        let run = self.run(&[&["heap"], arguments].concat());
        assert_eq!((run.status, &*run.stderr), (Some(0), ""), "{arguments:?}");
        run.stdout
    }

    fn id_of(&self, file: &str, text: &str) -> String {
        let report = self.heap(&[file, "--find", text]);
        report.split('@').nth(1).unwrap().split([',', '\n']).next().unwrap().to_owned()
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[test]
fn paths_lead_through_every_kind_of_holder() {
    let folder = snapshot_of(SUBJECT, &[]);
    for (text, path) in [
        ("in a private field", "holder.#hidden  in Holder @"),
        ("under a symbol", "holder[\"<symbol tag>\"]"),
        ("in a map", "map.get(\"name\")  in Map @"),
        ("at a number", "map.get(7)"),
        ("in a set", "set.<key>  in Set @"),
        ("in a context", "later.<context>.captured"),
        ("in a dictionary", "dictionary.stays"),
        ("its element", "dictionary[3]"),
        ("far away", "sparse[4000000000]"),
        ("on the stack", "(Stack roots)[0]"),
        ("escapes", "string \"\\u{1b}[2J\u{fffd} \"escapes\"\""),
        ("big", "key.<value in a WeakMap>.big"),
        ("half", "heap number 0.5 @"),
        ("0.5", "numbers.half"),
    ] {
        assert_has(&folder.heap(&["s", "--find", text]), &[path]);
    }
    assert_has(&folder.heap(&["s", "--find", "key"]), &["retaining 40."]);
}

#[test]
fn the_largest_retainers_come_first_and_a_list_counts_once() {
    let report = snapshot_of(SUBJECT, &[]).heap(&["s"]);
    let rows: Vec<Vec<&str>> = report.lines().skip(4).take(4).map(|row| row.split_whitespace().collect()).collect();
    let seen: Vec<_> = rows.iter().map(|row| (row[4], row[6])).collect();
    assert_eq!(seen[..3], [("global", "globalThis"), ("ArrayBuffer", "buffer"), ("Object", "list")], "{report}");
    assert_eq!((&rows[1][..2], seen[3].1.starts_with("list")), (&["3.0", "MB"][..], false), "{report}");
}

#[test]
fn ids_follow_moves_and_trims_and_are_never_reused() {
    let source = r#"
        var kept = { name: "kept" }, queue = Array.from({ length: 3000 }, (_, i) => i), leak = [], gone = { old: {} };
        var ballast = Array.from({ length: 2e4 }, (_, i) => ({ i }));
        Cutaway.writeHeapSnapshot("a");
        ballast = ballast.filter((_, i) => i % 50 === 0);
        for (let round = 0; round < 3; round++) queue.shift(), gc();
        gone = { old: {} };
        class Leak {}
        for (let i = 0; i < 5000; i++) leak.push(new Leak());
        Cutaway.writeHeapSnapshot("b");
    "#;
    for flags in [&["--expose-gc"][..], &["--expose-gc", "--gc-stress"]] {
        let folder = snapshot_of(source, flags);
        for (text, is_same) in [("kept", true), ("queue", true), ("old", false)] {
            assert_eq!(folder.id_of("a", text) == folder.id_of("b", text), is_same, "{text}");
        }
        let [before, after] = ["a", "b"].map(|file| store_id(&folder, file, "queue"));
        assert_eq!(before, after);
        let growth = folder.heap(&["a", "b"]);
        assert!(growth.lines().nth(4).unwrap().ends_with(" leak") && growth.contains("+5000  Leak"), "{growth}");
        assert_has(&folder.heap(&["a", "b", "--find", "Leak"]), &["leak[0]", "more match"]);
        folder.run(&["heap", "a", "b", "--find", "kept"]).fails(1, "cutaway: nothing new matches \"kept\"");
    }
}

/// The id of the elements of the array in a variable.
fn store_id(folder: &Folder, file: &str, variable: &str) -> u64 {
    let snapshot: Value = serde_json::from_slice(&fs::read(folder.0.path().join(file)).unwrap()).unwrap();
    let [nodes, edges] =
        ["nodes", "edges"].map(|key| serde_json::from_value::<Vec<usize>>(snapshot[key].clone()).unwrap());
    let id: usize = folder.id_of(file, variable).parse().unwrap();
    let array = nodes.chunks(7).position(|node| node[2] == id).unwrap();
    let first: usize = nodes.chunks(7).take(array).map(|node| node[4]).sum();
    let mut own = edges.chunks(3).skip(first).take(nodes[array * 7 + 4]);
    nodes[own.find(|edge| edge[0] == 3 && snapshot["strings"][edge[1]] == "elements").unwrap()[2] + 2] as u64
}

#[test]
fn a_file_is_written_whole_or_not_at_all() {
    let folder = Folder::with(&[("old", "earlier")]);
    let attempt = |path: &str| {
        folder.run(&["-e", &format!("try {{ Cutaway.writeHeapSnapshot({path}) }} catch (e) {{ print(e) }}")])
    };
    attempt("'no/such'").prints("Error: no/such: No such file or directory (os error 2)\n");
    attempt("'.'").prints("Error: .: Is a directory (os error 21)\n");
    attempt("'/dev/full'").prints("Error: /dev/full: No space left on device (os error 28)\n");
    attempt("").prints("TypeError: Cutaway.writeHeapSnapshot takes the path of a file\n");
    let limited = "trap '' XFSZ; ulimit -f 20; exec \"$0\" -e 'Cutaway.writeHeapSnapshot(\"old\")'";
    assert_has(
        &folder.run_program("sh", &["-c", limited, env!("CARGO_BIN_EXE_cutaway")], "").stderr,
        &["old: File too large"],
    );
    assert_eq!(
        (folder.names(), fs::read_to_string(folder.0.path().join("old")).unwrap()),
        (vec!["old".into()], "earlier".into())
    );
}

#[test]
fn a_snapshot_obeys_the_time_limit() {
    let source = "const all = Array.from({ length: 3e5 }, () => ({})); for (;;) try { Cutaway.writeHeapSnapshot('/dev/null') } catch {}";
    run(&["--timeout=0.5", "-e", source]).fails(1, "cutaway: timed out after 0.5 s");
}

#[test]
fn wrong_files_are_named() {
    let folder = snapshot_of("Cutaway.writeHeapSnapshot('s')", &[]);
    let text = fs::read_to_string(folder.0.path().join("s")).unwrap();
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, format!("\u{feff}{}", text.replace('\n', "\r\n")).into()] {
        folder.write("other", &bytes);
        assert_eq!(folder.heap(&["other"]), folder.heap(&["s"]));
    }
    for (contents, problem) in [
        (String::new(), "the file is empty"),
        (text[..text.len() / 2].into(), "the snapshot is cut short"),
        ("print(1)".into(), "it is not a heap snapshot, or is damaged: expected value at line 1 column 1"),
        ("{\"nodes\": []}".into(), "missing field `snapshot`"),
        (text.replacen("\"node_count\":", "\"node_count\":1", 1), "damaged: it should have 1"),
        (text.replacen("\"self_size\"", "\"size\"", 1), "its meta lists no field self_size"),
        (text.replacen("\"nodes\":[9,", "\"nodes\":[99,", 1), "node 0 has an unknown type or name"),
        (text.replacen("\"edges\":[1,1,7", "\"edges\":[1,1,8", 1), "edge 0 leads to no node"),
    ] {
        folder.write("bad", contents.as_bytes());
        let run = folder.run(&["heap", "bad"]);
        assert_eq!((run.status, &*run.stdout), (Some(1), ""));
        assert_has(&run.stderr, &["cutaway: cannot read bad: ", problem]);
    }
    folder.run(&["heap", "missing"]).fails(1, "cutaway: cannot read missing: No such file or directory");
    assert_has(&folder.run(&["heap", "s", "--find", "987654"]).stderr, &["taken with exposeNumericValues"]);
    assert_eq!([folder.run(&["heap"]).status, folder.run(&["--find", "x", "s"]).status], [Some(2); 2]);
}

#[test]
fn each_debugger_statement_leaves_a_snapshot() {
    let source = "function stop(local) { debugger; return local; } stop({ is: 'first' }); stop({ is: 'second' });";
    for tier in ["--jitless", "--always-sparkplug", "--always-turbofan"] {
        let folder = Folder::with(&[]);
        let run = folder.run(&[tier, "--heap-snapshot-on-debugger", "-e", source]);
        assert_eq!(run.stderr, "Wrote debugger-1.heapsnapshot\nWrote debugger-2.heapsnapshot\n");
        assert_has(&folder.heap(&["debugger-2.heapsnapshot", "--find", "second"]), &["(Stack roots).is"]);
    }
}
