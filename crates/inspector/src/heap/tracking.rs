//! The allocation timeline, and the profile of sampled allocations.

use std::time::{Duration, Instant};

use cutaway_vm::Vm;
use cutaway_vm::inside::{CallTree, SampledAllocations};
use serde_json::json;

use crate::profile::call_frame;

/// The objects that got their ids at one update.
struct Fragment {
    time: Duration,
    last_id: u32,
    /// The count and the bytes of those that were alive at the last update.
    alive: (u64, u64),
}

/// What is still alive of what was allocated in each stretch of time.
pub struct Timeline {
    started: Instant,
    fragments: Vec<Fragment>,
}

pub struct TimelineUpdate {
    pub last_id: u32,
    /// For each fragment that has changed: its index, its objects and their bytes.
    pub changes: Vec<[u64; 3]>,
}

impl Default for Timeline {
    fn default() -> Timeline {
        Timeline { started: Instant::now(), fragments: Vec::new() }
    }
}

impl Timeline {
    /// Ends a fragment. This collects garbage.
    pub fn update(&mut self, vm: &mut Vm) -> TimelineUpdate {
        let last_id = vm.assign_object_ids();
        self.fragments.push(Fragment { time: self.started.elapsed(), last_id, alive: (0, 0) });
        let mut totals = vec![(0, 0); self.fragments.len()];
        for (id, bytes) in vm.identified_objects() {
            let index = self.fragments.partition_point(|fragment| fragment.last_id < id);
            totals.get_mut(index).into_iter().for_each(|total| *total = (total.0 + 1, total.1 + u64::from(bytes)));
        }
        let changes = (0..).zip(&mut self.fragments).zip(totals).filter_map(|((index, fragment), alive)| {
            (std::mem::replace(&mut fragment.alive, alive) != alive).then_some([index, alive.0, alive.1])
        });
        TimelineUpdate { last_id, changes: changes.collect() }
    }

    /// Each fragment's microseconds and last id.
    pub(super) fn samples(&self) -> impl Iterator<Item = [u64; 2]> {
        self.fragments.iter().map(|fragment| [fragment.time.as_micros() as u64, fragment.last_id.into()])
    }
}

/// The protocol's `SamplingHeapProfile`, as JSON. It nests as deeply as the stacks, so it is written by a loop.
pub fn sampling_profile(SampledAllocations { tree, samples }: &SampledAllocations) -> String {
    let (mut own, mut is_used) = (vec![0; tree.nodes.len()], vec![false; tree.nodes.len()]);
    samples.iter().for_each(|sample| own[sample.node as usize] += sample.weight);
    for (node, &(parent, _)) in tree.nodes.iter().enumerate().rev() {
        is_used[node] |= own[node] > 0;
        is_used[parent as usize] |= is_used[node] || node == 0;
    }
    let (children, mut text) = (tree.children(), String::from(r#"{"head":"#));
    let mut open = vec![[CallTree::ROOT].iter()];
    while let Some(siblings) = open.last_mut() {
        if let Some(&node) = siblings.find(|&&node| is_used[node as usize]) {
            let (comma, frame) = (if text.ends_with('}') { "," } else { "" }, json!(call_frame(tree.frame_of(node))));
            text += &format!(
                r#"{comma}{{"callFrame":{frame},"selfSize":{},"id":{},"children":["#,
                own[node as usize],
                node + 1
            );
            open.push(children[node as usize].iter());
        } else if open.pop().is_some() && !open.is_empty() {
            text += "]}";
        }
    }
    let samples = samples.iter().map(|sample| {
        json!({"size": sample.weight, "nodeId": sample.node + 1, "ordinal": sample.ordinal + 1}).to_string()
    });
    format!(r#"{text},"samples":[{}]}}"#, samples.collect::<Vec<_>>().join(","))
}
