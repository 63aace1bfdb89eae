//! Breakpoints, steps, scopes and exceptions, in every tier.

use super::*;

const CALLS: &str = "function add(a, b) {
  const sum = a + b;
  return sum;
}
function twice(n) {
  let first = add(n, 1);
  let second = add(first, 2);
  return +second;
}
let total = 0;
for (let i = 0; i < 50; i++) total += twice(i);
print(total);";

#[test]
fn steps_go_into_over_and_out_of_calls() {
    for flags in TIERS {
        let mut client = Client::new(flags, CALLS);
        let breakpoint = client.set_breakpoint(6, "n === 30");
        assert_eq!(client.go("Debugger.resume"), "twice:6");
        assert_eq!(client.pause["hitBreakpoints"][0], breakpoint["breakpointId"]);
        assert_eq!(client.pause["callFrames"][0]["location"]["columnNumber"], "  let ".len());
        client.call("Debugger.removeBreakpoint", json!({"breakpointId": breakpoint["breakpointId"]}));
        let mut walk =
            |steps: &str| steps.split(' ').map(|step| client.go(&format!("Debugger.step{step}"))).collect::<Vec<_>>();
        assert_eq!(walk("Into Over Out Over Over"), ["add:2", "add:3", "twice:7", "twice:8", "twice:9"], "{flags:?}");
        assert_eq!(client.pause["callFrames"][0]["returnValue"]["value"], 33);
        assert_eq!(client.go("Debugger.stepOver"), ":11");
        assert_eq!(client.leave(), "1375\n");
    }
}

#[test]
fn a_breakpoint_moves_to_the_next_statement_even_in_a_module_that_is_not_loaded() {
    let library = "export let count = 0;\nexport function bump() {\n\n  // One more.\n  count++;\n}";
    let mut client = Client::with_files(
        &[],
        &[("a.mjs", "const { bump } = await import('./main.mjs');\nbump();"), ("main.mjs", library)],
    );
    assert_eq!(client.set_breakpoint(3, "")["locations"], json!([]));
    assert_eq!(client.go("Debugger.resume"), "bump:5");
    let resolved = client.event("Debugger.breakpointResolved")["location"].take();
    assert_eq!(client.scopes(0), ["local ", "module bump=function bump() { count=0"]);
    let start = json!({"scriptId": resolved["scriptId"], "lineNumber": 1});
    let possible = client.call("Debugger.getPossibleBreakpoints", json!({"start": start}));
    assert_eq!((&possible["locations"][0], &possible["locations"][1]["type"]), (&resolved, &json!("return")));
}

#[test]
fn scopes_show_each_kind_of_variable() {
    let program = "const top = 1;
function outer(kept) {
  return function inner(a, b = 2) {
    var v = 3;
    for (let i = 4; ;) {
      try { throw 5 } catch (e) {
        with ({ __proto__: null, w: 6 }) {
          let captured = 7, a = 8;
          (() => captured + kept);
          debugger;
          let later = 9;
          return [a, b, v, i, e, w, captured, kept, later] + '';
        }
      }
    }
  };
}
print(outer(10).call({ name: 'self' }, 11));";
    for flags in TIERS {
        let mut client = Client::new(flags, program);
        assert_eq!(client.go("Debugger.resume"), "inner:10");
        let expected = [
            "block a=8 captured=7 later=",
            "with w=6",
            "catch e=5",
            "block i=4",
            "local a=11 b=2 v=3",
            "closure kept=10",
            "script top=1",
        ];
        assert_eq!(client.scopes(0), expected, "{flags:?}");
        assert_eq!(
            client.evaluate(0, "[a, b, v, i, e, w, captured, kept, top, this.name] + ''"),
            r#""8,2,3,4,5,6,7,10,1,self""#
        );
        assert_eq!(client.evaluate(0, "later"), "ReferenceError: Cannot access 'later' before initialization");
        client.evaluate(0, "a = 'a', v = 'v', captured = 'c', w = 'w'");
        for (scope, name) in [(2, "e"), (5, "kept")] {
            let set =
                json!({"callFrameId": "0", "scopeNumber": scope, "variableName": name, "newValue": {"value": name}});
            client.call("Debugger.setVariableValue", set);
        }
        assert_eq!(client.leave(), "a,2,v,4,e,w,c,kept,9\n", "{flags:?}");
    }
}

#[test]
fn a_variable_that_is_set_between_two_statements_is_read_again() {
    let mut client = Client::new(&[], "function f() {\n let x = 1;\n let y = x;\n return y;\n}\nprint(f())");
    client.set_breakpoint(3, "");
    client.go("Debugger.resume");
    client.evaluate(0, "x = 2");
    assert_eq!(client.leave(), "2\n");
}

#[test]
fn inlined_frames_show_and_take_values() {
    let program = "function leaf(p, n) {
  const unused = n * 2.5;
  if (n === last) debugger;
  return p.x + n;
}
function middle(n) {
  const p = { x: n };
  let scale = 2;
  return leaf(p, n) * scale + p.x;
}
function hot(n) { return middle(n) }
var last = 0;
%PrepareFunctionForOptimization(hot);
for (let i = 1; i < 40; i++) last = i % 2 * i, hot(i);
%OptimizeFunctionOnNextCall(hot);
last = 100;
print(hot(100));";
    let mut client = Client::new(&["--allow-natives-syntax", "--trace-opt", "--gc-stress", "--verify-heap"], program);
    while client.go("Debugger.resume") == "leaf:3" && client.evaluate(0, "n") != "100" {}
    assert_eq!(client.stack(), ["leaf:3", "middle:9", "hot:11", ":17"]);
    assert_eq!(client.scopes(0), ["local n=100 p=Object unused=250"]);
    assert_eq!(client.scopes(1), ["local n=100 p=Object scale=2"]);
    client.evaluate(0, "p.x = 0.5, n = 1");
    client.evaluate(1, "scale = 10");
    assert_has(&client.leave(), &["[inlined leaf main.js:2 into middle", "\n15.5\n"]);
}

#[test]
fn a_hot_loop_pauses_and_goes_on() {
    let programs = [
        "function spin() { let stop = false, n = 0.5; while (!stop) n++; return n > 1 }\nprint(spin())",
        "var stop; function fib(n) { return stop || (n < 2 ? 1 : fib(n - 1) + fib(n - 2)) }\nprint(fib(90) > 0)",
        "var stop; (function again() { stop ? print(true) : Promise.resolve().then(again) })()",
    ];
    for (flags, program) in
        [&[][..], &["--no-opt"], &["--jitless"]].into_iter().flat_map(|flags| programs.map(|program| (flags, program)))
    {
        let mut client = Client::new(flags, program);
        client.call("Debugger.resume", json!({}));
        std::thread::sleep(Duration::from_millis(100));
        assert_eq!(client.call("Runtime.evaluate", json!({"expression": "6 * 7"}))["result"]["value"], 42);
        while !client.go("Debugger.pause").ends_with(":1") || client.stack() == [":1"] {
            client.call("Debugger.resume", json!({}));
        }
        client.evaluate(0, "stop = true");
        assert_eq!(client.leave(), "true\n", "{flags:?} {program}");
    }
}

#[test]
fn a_pause_that_is_asked_for_during_a_condition_is_not_lost() {
    let mut client = Client::new(&[], "var on = true;\nwhile (on)\n  on = !!on;");
    client.set_breakpoint(3, "(() => { for (let i = 0; i < 1e5; i++); })()");
    client.call("Debugger.resume", json!({}));
    std::thread::sleep(Duration::from_millis(50));
    client.go("Debugger.pause");
    client.evaluate(0, "on = false");
    assert_eq!(client.leave(), "");
}

#[test]
fn a_variable_that_optimized_code_dropped_before_the_debugger_came_has_no_value() {
    let program =
        "(function () { let first = 5, on = first; for (let i = 0; on; ) if (i++ === 1e7) console.log(); })()";
    let mut client = Client::connect(Debuggee::start(&["--inspect=0", "--predictable"], &[("a.js", program)]));
    client.event("Runtime.consoleAPICalled");
    client.call("Debugger.enable", json!({}));
    client.go("Debugger.pause");
    assert_eq!(client.scopes(0)[1], "local first= on=5");
}

#[test]
fn exceptions_pause_as_asked() {
    let program = "function fail(n) { throw new Error(n) }
try { fail(1) } catch {}
async function later(n) { await 0; fail(n) }
later(2).catch(() => {});
(async () => { try { await later(3) } catch {} })();
Promise.reject(new Error(4)).catch(() => {});
new Promise(() => fail(5)).then(() => {}).catch(() => {});
setTimeout(() => { try { fail(6) } finally { print('finally') } });";
    for (flags, (state, expected)) in TIERS
        .into_iter()
        .flat_map(|flags| [("all", "145236"), ("uncaught", "6"), ("caught", "14523")].map(|case| (flags, case)))
    {
        let mut client = Client::new(flags, program);
        client.call("Debugger.setPauseOnExceptions", json!({"state": state}));
        for number in expected.chars() {
            client.go("Debugger.resume");
            let data = &client.pause["data"];
            assert_eq!(
                (show(data), &data["uncaught"]),
                (format!("Error: {number}"), &json!(number == '6')),
                "{flags:?} {state}"
            );
            assert!(number == '4' || client.evaluate(0, "n") == number.to_string());
        }
        client.call("Debugger.resume", json!({}));
        assert_eq!(show(&client.event("Runtime.exceptionThrown")["exceptionDetails"]["exception"]), "Error: 6");
        assert!(client.events.iter().all(|event| event["method"] != "Debugger.paused"));
    }
}

#[test]
fn a_step_follows_its_own_call_across_an_await_and_the_stack_shows_how_it_began() {
    let program = "async function work(name, delay) {
  await new Promise((resolve) => setTimeout(resolve, delay));
  print(name);
}
function start() { work('slow', 30); work('quick', 0) }
function chain() { Promise.resolve().then(start) }
setTimeout(chain);";
    for flags in TIERS {
        let mut client = Client::new(flags, program);
        client.call("Debugger.setAsyncCallStackDepth", json!({"maxDepth": 32}));
        client.set_breakpoint(2, "name === 'slow'");
        client.go("Debugger.resume");
        assert_eq!((client.go("Debugger.stepOver"), client.evaluate(0, "name")), ("work:3".into(), r#""slow""#.into()));
        let traces = std::iter::successors(client.pause.get("asyncStackTrace"), |trace| trace.get("parent"));
        let origins: Vec<_> = traces
            .map(|trace| format!("{} {}", trace["description"], trace["callFrames"][0]["functionName"]))
            .collect();
        assert_eq!(origins, [r#""await" "start""#, r#""Promise.then" "chain""#, r#""setTimeout" """#]);
    }
}

#[test]
fn steps_pass_through_ignored_code_and_source_maps_are_announced() {
    let program = "const each = eval('(f) => { f() }\\n//# sourceURL=library.js');
each(() => {
  print(1);
});
//# sourceMappingURL=main.js.map";
    let mut client = Client::new(&[], program);
    assert_eq!(client.event("Debugger.scriptParsed")["sourceMapURL"], "main.js.map");
    client.call("Debugger.setBlackboxPatterns", json!({"patterns": ["^library"]}));
    assert_eq!([(); 2].map(|()| client.go("Debugger.stepInto")), [":2", ":3"]);
    assert_eq!(client.event("Debugger.scriptParsed")["url"], "library.js");
}

#[test]
fn stepping_through_a_whole_program_changes_nothing() {
    let program = "class A { #p = 1; static s = 2; static { A.t = 3 } constructor(...all) { this.all = all } get p() { return this.#p } }
class B extends A { constructor(n) { const f = () => n; super(f()); if (n) return; } }
function* count(n) { for (let i = 0; i < n; i++) { const f = () => i; try { yield f() } finally { n += 0 } } }
async function main({ a, b: [c] = [4] }) {
  let out = [];
  for (const i of count(2)) for (;;) { let z = i; await 0; out.push(() => z); break }
  for (const key in { x: 1 }) switch (key) { case 'x': { let y = key; out.push(() => y) } }
  using resource = { [Symbol.dispose]() { print('done') } };
  eval('var extra = 5');
  print(out.map((f) => f()), new B(a).p, A.t, c, extra);
}
main({ a: 1 });
setTimeout(function end() {});";
    for flags in TIERS {
        let mut client = Client::new(flags, program);
        while !client.go("Debugger.stepInto").starts_with("end") {
            for frame in 0..client.stack().len() {
                client.scopes(frame);
                client.evaluate(frame, "[typeof z, typeof n, this]");
            }
        }
        assert_eq!(client.leave(), "0,1,x 1 3 4 5\ndone\n");
    }
}
