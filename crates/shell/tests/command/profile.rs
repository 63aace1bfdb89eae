//! `--cpu-prof`. A busy machine changes how many samples there are, but not which stacks they have.

use std::collections::BTreeMap;

use serde_json::Value;

use super::*;

const SUBJECT: &str = "\
function leaf(x) {
  let sum = 0;
  for (let i = 0; i < 30; i++) sum += (x + i) / (i + 1.5);
  return sum;
}
function middle(x) { return leaf(x) + 1; }
function outer() {
  let total = 0;
  for (let i = 0; i < 1000; i++) total += middle(i);
  return total;
}
function repeat(work) { for (const until = Date.now() + 150; Date.now() < until;) work(); }
";

/// Each node by its stack, as in `outer middle leaf`.
fn profile(flags: &[&str], program: &str, status: i64) -> BTreeMap<String, Value> {
    let folder = Folder::with(&[("main.js", &format!("{SUBJECT}{program}"))]);
    let run = folder.run(&[flags, &["--cpu-prof-name=p", "--cpu-prof-interval=200", "main.js"]].concat());
    assert_eq!(run.status, Some(status), "{run:?}");
    let profile: Value = serde_json::from_slice(&fs::read(folder.0.path().join("p")).unwrap()).unwrap();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let total = |values: Vec<Value>| values.iter().map(|value| value.as_u64().unwrap()).sum::<u64>();
    let (nodes, count) = (list(&profile["nodes"]), list(&profile["samples"]).len());
    assert_eq!(total(nodes.iter().map(|node| node["hitCount"].clone()).collect()), count as u64);
    assert_eq!(list(&profile["timeDeltas"]).len(), count);
    assert!(
        total(list(&profile["timeDeltas"])) + profile["startTime"].as_u64().unwrap()
            <= profile["endTime"].as_u64().unwrap()
    );
    let (mut stacks, mut open) = (BTreeMap::new(), vec![(String::new(), &nodes[0])]);
    while let Some((stack, node)) = open.pop() {
        for id in list(&node["children"]) {
            let child = nodes.iter().find(|node| node["id"] == id).unwrap();
            open.push((
                format!("{stack} {}", child["callFrame"]["functionName"].as_str().unwrap()).trim().to_owned(),
                child,
            ));
        }
        stacks.insert(stack, node.clone());
    }
    stacks
}

#[test]
fn every_tier_has_whole_stacks_and_lines() {
    for flags in [&["--jitless"][..], &["--no-opt"], &["--predictable"], &["--always-turbofan"]] {
        let stacks = profile(flags, "repeat(outer)", 0);
        let (stack, hottest) = stacks.iter().max_by_key(|(_, node)| node["hitCount"].as_u64()).unwrap();
        assert_eq!(stack, "repeat outer middle leaf", "{flags:?}");
        let frame = &hottest["callFrame"];
        assert_eq!(
            (&frame["url"], &frame["lineNumber"], &frame["columnNumber"]),
            (&"main.js".into(), &0.into(), &13.into())
        );
        let ticks = hottest["positionTicks"].as_array().unwrap();
        assert_eq!(ticks.iter().max_by_key(|tick| tick["ticks"].as_u64()).unwrap()["line"], 3, "{flags:?}");
    }
}

#[test]
fn builtins_collections_and_waits_have_their_names() {
    let program = "const text = JSON.stringify(Array(1e4).fill({ a: 1 }));
        repeat(function parsing() { JSON.parse(text); });
        repeat(function reviving() { JSON.parse('[1]', function reviver() { outer(); }); });
        repeat(gc);
        setTimeout(() => {}, 100);";
    let stacks = profile(&["--expose-gc"], program, 0);
    for stack in ["repeat parsing parse", "repeat reviving parse reviver outer", "(garbage collector)", "(idle)"] {
        assert!(stacks.contains_key(stack), "no {stack} in {:?}", stacks.keys());
    }
    assert_eq!(stacks["repeat parsing parse"]["callFrame"]["scriptId"], "0");
}

#[test]
fn the_profile_is_written_however_the_program_ends() {
    for (flags, end, status) in [(&[][..], "throw 1", 1), (&[], "quit(7)", 7), (&["--timeout=1"], "for (;;);", 1)] {
        assert!(profile(flags, &format!("repeat(outer); {end}"), status).contains_key("repeat outer"), "{end}");
    }
    run(&["--cpu-prof-name=no/such", "-e", "0"]).fails(1, "cutaway: no/such: No such file or directory (os error 2)");
}

#[test]
fn any_instruction_can_be_sampled() {
    let program = "function* counter() { for (let i = 0; ; i++) yield i; }
        const deep = (n) => (n ? deep(n - 1) + 1 : 0), steps = counter();
        let round = 0;
        function churn() {
          try { eval(`(function f${round++}(x) { return [x].map((y) => Math.sin(y) % 3)[0].no.such; })`)(round); } catch {}
          /(a|b)+c/.test('ab'.repeat(20)); steps.next(); deep(round % 1500); middle(round % 2 ? 1 : '1');
        }
        repeat(churn), repeat(churn);";
    for flags in
        [&["--jit-fuzzing", "--deopt-every-n-times=13"][..], &["--gc-stress", "--always-sparkplug"], &["explain"]]
    {
        assert!(profile(flags, program, 0).contains_key("repeat churn"), "{flags:?}");
    }
}
