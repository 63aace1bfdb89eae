//! A CPU profile in DevTools' format, which is also that of a `.cpuprofile` file.

use std::time::{Duration, SystemTime};

use cutaway_vm::inside::{CallFrame, CpuProfile};
use serde_json::{Value, json};

/// As in Node and Chrome.
pub const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);

/// The protocol's `Runtime.CallFrame`.
pub(crate) fn call_frame(frame: &CallFrame) -> Value {
    json!({
        "functionName": frame.name,
        "scriptId": frame.script_id.to_string(),
        "url": frame.script_name,
        "lineNumber": frame.line,
        "columnNumber": frame.column,
    })
}

/// The protocol's `Profiler.Profile`, of a profile that has just ended.
pub fn to_json(profile: &CpuProfile) -> Value {
    let CpuProfile { tree, samples, line_ticks, duration } = profile;
    let mut hits = vec![0u32; tree.nodes.len()];
    samples.iter().for_each(|sample| hits[sample.0 as usize] += 1);
    let nodes = (0..).zip(tree.children()).map(|(node, children)| {
        let mut entry =
            json!({"id": node + 1, "callFrame": call_frame(tree.frame_of(node)), "hitCount": hits[node as usize]});
        let ticks =
            line_ticks.range((node, 0)..(node + 1, 0)).map(|((_, line), ticks)| json!({"line": line, "ticks": ticks}));
        let children = children.into_iter().map(|child| Value::from(child + 1));
        for (key, list) in [("children", children.collect::<Vec<_>>()), ("positionTicks", ticks.collect())] {
            if !list.is_empty() {
                entry[key] = list.into();
            }
        }
        entry
    });
    let end = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().max(*duration).as_micros() as u64;
    let mut last = 0;
    let deltas = samples.iter().map(|sample| {
        let time = (sample.1.as_micros() as u64).max(last);
        time - std::mem::replace(&mut last, time)
    });
    json!({
        "nodes": nodes.collect::<Vec<_>>(),
        "startTime": end - duration.as_micros() as u64,
        "endTime": end,
        "samples": samples.iter().map(|sample| sample.0 + 1).collect::<Vec<_>>(),
        "timeDeltas": deltas.collect::<Vec<_>>(),
    })
}
