//! The `HeapProfiler` and `Profiler` domains.

use super::*;

const PROGRAM: &str = "class Kept { constructor(number) { this.number = number; } }
    var kept = [], first = new Kept(9999);
    function keep(count) { for (let i = 0; i < count; i++) kept.push(new Kept(i)); }
    function waste(count) { for (let i = 0; i < count; i++) globalThis.last = [i, i, i]; }
    function leaf(x) { let sum = 0; for (let i = 0; i < 30; i++) sum += x / (i + 1.5); return sum; }
    function outer() { let sum = 0; for (let i = 0; i < 1000; i++) sum += leaf(i); return sum; }
    function repeat() { for (const until = Date.now() + 200; Date.now() < until;) outer(); }
    setInterval(() => {}, 1000);";

impl Client {
    fn running(flags: &[&str]) -> Client {
        let mut client = Client::new(flags, PROGRAM);
        client.call("Debugger.disable", json!({}));
        client.run("new Promise((done) => setTimeout(done))");
        client
    }

    fn run(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": expression, "awaitPromise": true}))["result"].take()
    }

    fn snapshot(&mut self, method: &str) -> Value {
        self.call(method, json!({"reportProgress": true, "captureNumericValue": true}));
        assert_eq!(self.event("HeapProfiler.reportHeapSnapshotProgress")["finished"], true);
        let (chunks, others): (VecDeque<_>, _) =
            self.events.drain(..).partition(|event| event["params"]["chunk"].is_string());
        self.events = others;
        let text: String = chunks.iter().filter_map(|event| event["params"]["chunk"].as_str()).collect();
        serde_json::from_str(&text).unwrap()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The fields of each object of a class.
fn instances<'a>(snapshot: &'a Value, class: &str) -> Vec<&'a [Value]> {
    let is_instance =
        |node: &&[Value]| node[0] == 3 && snapshot["strings"][node[1].as_u64().unwrap() as usize] == class;
    list(&snapshot["nodes"]).chunks(7).filter(is_instance).collect()
}

#[test]
fn ids_lead_from_a_snapshot_to_the_console_and_back() {
    let mut client = Client::running(&[]);
    let snapshot = client.snapshot("HeapProfiler.takeHeapSnapshot");
    assert!(["smi number", "9999"].iter().all(|text| list(&snapshot["strings"]).contains(&json!(text))));
    let id = instances(&snapshot, "Kept")[0][2].to_string();
    client.run("waste(1e6)");
    client.call("HeapProfiler.collectGarbage", json!({}));
    let found = client.call("HeapProfiler.getObjectByHeapObjectId", json!({"objectId": id}))["result"].take();
    assert_eq!(client.properties(&found)[0], "number=9999");
    assert_eq!(client.call("HeapProfiler.getHeapObjectId", found)["heapSnapshotObjectId"], id);
    client.call("HeapProfiler.addInspectedHeapObject", json!({"heapObjectId": id}));
    let same = client.call("Runtime.evaluate", json!({"expression": "$0 === first", "includeCommandLineAPI": true}));
    assert_eq!(same["result"]["value"], true);
    let context = instances(&snapshot, "system / Context")[0][2].to_string();
    for id in [&*context, "1", "4000000001", "x"] {
        assert_eq!(
            client.request("HeapProfiler.getObjectByHeapObjectId", json!({"objectId": id}))["error"]["code"],
            -32000
        );
    }
}

/// The function of a node in a snapshot's tree of allocations.
fn traced_function<'a>(snapshot: &'a Value, siblings: &Value, id: &Value) -> Option<&'a Value> {
    list(siblings).chunks(5).find_map(|node| {
        let name = &snapshot["trace_function_infos"][node[1].as_u64()? as usize * 6 + 1];
        if node[0] == *id {
            Some(&snapshot["strings"][name.as_u64()? as usize])
        } else {
            traced_function(snapshot, &node[4], id)
        }
    })
}

#[test]
fn the_timeline_says_when_and_where_the_survivors_were_made() {
    for flags in [&[][..], &["--jit-fuzzing", "--gc-stress", "--verify-heap"]] {
        let mut client = Client::running(flags);
        client.call("HeapProfiler.startTrackingHeapObjects", json!({"trackAllocations": true}));
        let before = client.event("HeapProfiler.lastSeenObjectId")["lastSeenObjectId"].as_u64();
        assert_eq!(client.event("HeapProfiler.heapStatsUpdate")["statsUpdate"][0], 0);
        client.run("keep(500), waste(2000), kept.shift(), 0");
        while client.event("HeapProfiler.lastSeenObjectId")["lastSeenObjectId"].as_u64() < before.map(|id| id + 990) {}
        let snapshot = client.snapshot("HeapProfiler.stopTrackingHeapObjects");
        let new: Vec<_> = instances(&snapshot, "Kept").into_iter().filter(|node| node[2].as_u64() > before).collect();
        assert_eq!((new.len(), list(&snapshot["samples"]).len() >= 6), (499, true));
        for node in new {
            let function = traced_function(&snapshot, &snapshot["trace_tree"], &node[5]).unwrap();
            assert!(function == "keep" || function == "Kept" || function == "push", "{function}");
        }
    }
}

/// The bytes under the calls of a function.
fn sampled_bytes(node: &Value, function: &str, is_inside: bool) -> u64 {
    let is_inside = is_inside || node["callFrame"]["functionName"] == function;
    let own = node["selfSize"].as_u64().filter(|_| is_inside).unwrap_or(0);
    own + list(&node["children"]).iter().map(|child| sampled_bytes(child, function, is_inside)).sum::<u64>()
}

#[test]
fn sampling_estimates_what_each_function_has_allocated() {
    let mut client = Client::running(&[]);
    for includes_dead in [false, true] {
        client.call(
            "HeapProfiler.startSampling",
            json!({"samplingInterval": 1024, "includeObjectsCollectedByMinorGC": includes_dead}),
        );
        client.run("kept = [], keep(2e5), waste(2e5), kept = kept.slice(), 0");
        let profile = client.call("HeapProfiler.stopSampling", json!({}))["profile"].take();
        let [kept, wasted] = ["keep", "waste"].map(|function| sampled_bytes(&profile["head"], function, false));
        // An instance takes 12 bytes, and an array of three 36.
        let (kept_range, wasted_range) = if includes_dead { (3e6..8e6, 6e6..8.5e6) } else { (2e6..2.8e6, 0.0..1e5) };
        assert!(kept_range.contains(&(kept as f64)) && wasted_range.contains(&(wasted as f64)), "{kept} {wasted}");
    }
    assert_eq!(client.request("HeapProfiler.stopSampling", json!({}))["error"]["code"], -32000);
}

#[test]
fn a_profile_sees_into_code_that_was_optimized_before_it() {
    let mut client = Client::running(&["--predictable"]);
    client.run("repeat()");
    client.call("Profiler.setSamplingInterval", json!({"interval": 200}));
    client.call("Profiler.start", json!({}));
    client.run("repeat()");
    let profile = client.call("Profiler.stop", json!({}))["profile"].take();
    let functions = list(&profile["nodes"]).iter().filter(|node| node["callFrame"]["scriptId"] != "0");
    let hottest = functions.max_by_key(|node| node["hitCount"].as_u64()).unwrap();
    let is_parent = |node: &&Value| node["children"].as_array().is_some_and(|all| all.contains(&hottest["id"]));
    let parent = list(&profile["nodes"]).iter().find(is_parent).unwrap();
    assert_eq!([hottest, parent].map(|node| &node["callFrame"]["functionName"]), ["leaf", "outer"]);
    assert!(hottest["callFrame"]["url"].as_str().unwrap().starts_with("file:///"));
    assert_eq!(client.request("Profiler.stop", json!({}))["error"]["code"], -32000);
}
