//! A CPU profile in DevTools' format, which is also that of a `.cpuprofile` file.

use std::time::{Duration, SystemTime};

use cutaway_vm::inside::{CallFrame, CpuProfile};
use serde::Serialize;

/// As in Node and Chrome.
pub const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);

/// The protocol's `Runtime.CallFrame`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Frame<'tree> {
    function_name: &'tree str,
    script_id: String,
    url: &'tree str,
    line_number: i32,
    column_number: i32,
}

pub(crate) fn call_frame(frame: &CallFrame) -> Frame<'_> {
    Frame {
        function_name: &frame.name,
        script_id: frame.script_id.to_string(),
        url: &frame.script_name,
        line_number: frame.line,
        column_number: frame.column,
    }
}

/// The protocol's `Profiler.Profile`. It has a type, since a tree of JSON values costs more than taking the samples.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Profile<'tree> {
    nodes: Vec<Node<'tree>>,
    start_time: u64,
    end_time: u64,
    samples: Vec<u32>,
    time_deltas: Vec<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'tree> {
    id: u32,
    call_frame: Frame<'tree>,
    hit_count: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    position_ticks: Vec<LineTicks>,
}

#[derive(Serialize)]
struct LineTicks {
    line: u32,
    ticks: u32,
}

/// Describes a profile that has just ended. The protocol counts nodes from one.
pub(crate) fn describe(profile: &CpuProfile) -> Profile<'_> {
    let CpuProfile { tree, samples, line_ticks, duration } = profile;
    let mut hits = vec![0u32; tree.nodes.len()];
    samples.iter().for_each(|sample| hits[sample.0 as usize] += 1);
    let nodes = (0..).zip(tree.children()).map(|(node, children)| {
        let lines = line_ticks.range((node, 0)..(node + 1, 0));
        Node {
            id: node + 1,
            call_frame: call_frame(tree.frame_of(node)),
            hit_count: hits[node as usize],
            children: children.into_iter().map(|child| child + 1).collect(),
            position_ticks: lines.map(|(&(_, line), &ticks)| LineTicks { line, ticks }).collect(),
        }
    });
    let end_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().max(*duration).as_micros() as u64;
    let mut last = 0;
    let deltas = samples.iter().map(|sample| {
        let time = (sample.1.as_micros() as u64).max(last);
        time - std::mem::replace(&mut last, time)
    });
    Profile {
        nodes: nodes.collect(),
        start_time: end_time - duration.as_micros() as u64,
        end_time,
        samples: samples.iter().map(|sample| sample.0 + 1).collect(),
        time_deltas: deltas.collect(),
    }
}

/// The text of the file for a profile that has just ended.
pub fn to_json(profile: &CpuProfile) -> String {
    serde_json::to_string(&describe(profile)).expect("numbers and strings can be written")
}
