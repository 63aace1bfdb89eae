//! Stack slots. Values that are never live in the same stretch of blocks share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cutaway_layout::frame;
use rustc_hash::FxHashSet;

use super::liveness::Liveness;
use crate::graph::*;
use crate::op::Op;

/// Gives each node's offset in the frame, and the frame's size.
pub(super) fn assign(graph: &Graph, liveness: &Liveness, has_slot: &[bool]) -> (Vec<i32>, i32) {
    let mut rank = vec![0; graph.blocks.len()];
    graph.order.iter().enumerate().for_each(|(index, block)| rank[block.index()] = index);
    let mut extents = vec![(usize::MAX, 0); graph.nodes.len()];
    let mut extend = |value: NodeId, block: BlockId| {
        let (extent, rank) = (&mut extents[value.index()], rank[block.index()]);
        *extent = (extent.0.min(rank), extent.1.max(rank));
    };
    for &block in &graph.order {
        graph[block].nodes.iter().for_each(|&value| extend(value, block));
        // What is live into a block is live to the end of its predecessors, which also write its phis.
        for &value in graph[block].phis.iter().chain(&liveness.live_in[block.index()]) {
            graph[block].predecessors.iter().chain([&block]).for_each(|&block| extend(value, block));
        }
    }
    let mut spilled: Vec<usize> = (0..graph.nodes.len()).filter(|&index| has_slot[index]).collect();
    spilled.sort_unstable_by_key(|&index| extents[index].0);

    let mut slots: Vec<i32> =
        graph.nodes.iter().map(|node| if let Op::FrameSlot(offset) = node.op { offset } else { 0 }).collect();
    let mut size = graph.inherited_frame.map_or(-frame::OPTIMIZED_NEW_TARGET, |size| size as i32);
    let mut taken: BinaryHeap<Reverse<(usize, i32)>> = BinaryHeap::new();
    for index in spilled {
        let is_free = taken.peek().is_some_and(|earliest| earliest.0.0 < extents[index].0);
        let reused = is_free.then(|| taken.pop()).flatten();
        size += if reused.is_some() { 0 } else { 8 };
        slots[index] = reused.map_or(-size, |slot| slot.0.1);
        taken.push(Reverse((extents[index].1, slots[index])));
    }
    (slots, (size + 15) & !15)
}

/// The dead slots of a frame that on-stack replacement took over, if `block` leads into an outermost loop. Such a loop
/// runs long, and the collector would keep all that came after a list's node that is left in one.
pub(super) fn stale_after(block: BlockId, graph: &Graph, liveness: &Liveness, slots: &[i32], size: i32) -> Vec<i32> {
    let is_outside = graph.inherited_frame.is_some() && liveness.loop_depth[block.index()] == 0;
    let [header] = graph[block].successors[..] else { return Vec::new() };
    if !is_outside || !graph[header].is_loop_header {
        return Vec::new();
    }
    let live = graph[header].phis.iter().chain(&liveness.live_in[header.index()]);
    let used: FxHashSet<i32> = live.map(|value| slots[value.index()]).collect();
    (-size..-frame::HEADER_SIZE).step_by(8).filter(|offset| !used.contains(offset)).collect()
}
