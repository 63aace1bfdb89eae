//! The order in which blocks are allocated, where each value is live, and where it is wanted in a register.

use crate::graph::*;
use crate::op::{Op, Use};

/// A loop, by the positions of its nodes.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
    pub has_call: bool,
}

pub(super) struct Liveness {
    /// Cold blocks last. Each block but the first comes after one of its predecessors.
    pub order: Vec<BlockId>,
    /// By block. Phis are not live into their own.
    pub live_in: Vec<Vec<NodeId>>,
    pub first_position: Vec<u32>,
    pub innermost_loop: Vec<Option<Span>>,
    pub loop_depth: Vec<u32>,
    /// By node, rising: the positions where a register would serve.
    pub uses: Vec<Vec<u32>>,
    /// The constants that no instruction can hold as an immediate.
    pub wide_constants: Vec<NodeId>,
}

/// The values that a node reads, and then those that its state needs.
pub(super) fn needs(graph: &Graph, id: NodeId) -> impl Iterator<Item = NodeId> {
    let in_state = graph[id].state.iter().flat_map(|&state| &graph[state].needs);
    graph[id].inputs.iter().chain(in_state).copied().filter(|&value| !graph[value].op.is_constant())
}

/// The phis of a block's one successor, each with its input from that block.
pub(super) fn phi_inputs(graph: &Graph, from: BlockId, to: BlockId) -> impl Iterator<Item = (NodeId, NodeId)> {
    let position =
        if graph[to].phis.is_empty() { None } else { graph[to].predecessors.iter().position(|&block| block == from) };
    graph[to].phis.iter().map(move |&phi| (phi, graph[phi].inputs[position.unwrap_or(0)]))
}

impl Liveness {
    pub fn new(graph: &Graph) -> Liveness {
        let (hot, cold): (Vec<BlockId>, Vec<BlockId>) = graph.order.iter().partition(|&&block| !graph[block].is_cold);
        let count = graph.blocks.len();
        let mut liveness = Liveness {
            order: [hot, cold].concat(),
            live_in: vec![Vec::new(); count],
            first_position: vec![0; count],
            innermost_loop: vec![None; count],
            loop_depth: vec![0; count],
            uses: vec![Vec::new(); graph.nodes.len()],
            wide_constants: (0..graph.nodes.len() as u32)
                .map(NodeId)
                .filter(|&id| matches!(graph[id].op, Op::Address(_) | Op::Float(_)))
                .collect(),
        };
        liveness.find_uses(graph);
        liveness.find_loops(graph);
        liveness
    }

    fn find_uses(&mut self, graph: &Graph) {
        let mut reached: Vec<(NodeId, BlockId)> = Vec::new();
        let mut last_block = vec![None; graph.nodes.len()];
        let mut position = 0;
        for &block in &self.order {
            self.first_position[block.index()] = position;
            let mut reach = |value: NodeId| {
                if graph[value].block != block && last_block[value.index()].replace(block) != Some(block) {
                    reached.push((value, block));
                }
            };
            for &id in &graph[block].nodes {
                needs(graph, id).for_each(&mut reach);
                let wanted = graph[id]
                    .inputs
                    .iter()
                    .enumerate()
                    .filter(|input| graph[id].op.use_of(input.0) != Use::Anywhere || graph[id].op.is_call());
                wanted.for_each(|(_, input)| self.uses[input.index()].push(position));
                position += 1;
            }
            for (_, input) in graph[block].successors.iter().flat_map(|&next| phi_inputs(graph, block, next)) {
                if !graph[input].op.is_constant() {
                    reach(input);
                    self.uses[input.index()].push(position - 1);
                }
            }
        }
        // One value at a time, so that it is always the last of any list that has it.
        reached.sort_unstable();
        let mut pending = Vec::new();
        for (value, block) in reached {
            pending.push(block);
            while let Some(block) = pending.pop() {
                if block != graph[value].block && self.live_in[block.index()].last() != Some(&value) {
                    self.live_in[block.index()].push(value);
                    pending.extend(&graph[block].predecessors);
                }
            }
        }
    }

    fn find_loops(&mut self, graph: &Graph) {
        for (index, &header) in graph.order.iter().enumerate().filter(|entry| graph[*entry.1].is_loop_header) {
            let last = graph[header].predecessors[1];
            let length = graph.order[index..].iter().position(|&block| block == last).unwrap_or(0);
            let body = &graph.order[index..=index + length];
            let hot = || body.iter().filter(|&&block| graph[block].is_cold == graph[header].is_cold);
            let has_call = hot()
                .flat_map(|&block| &graph[block].nodes)
                .any(|&id| matches!(graph[id].op, Op::Call { .. } | Op::CallPure(_)));
            let end = hot()
                .map(|&block| self.first_position[block.index()] + graph[block].nodes.len() as u32)
                .max()
                .unwrap_or(0);
            let span = Span { start: self.first_position[header.index()], end, has_call };
            for block in body {
                self.innermost_loop[block.index()] = Some(span);
                self.loop_depth[block.index()] += 1;
            }
        }
    }

    /// How far off a value's next use is. In a loop, the next turn comes before what follows the loop.
    pub fn distance(&self, value: NodeId, position: u32, inside: Option<Span>) -> u32 {
        const BEYOND_LOOP: u32 = 1 << 24;
        let uses = &self.uses[value.index()];
        let first_from = |position: u32| uses.get(uses.partition_point(|&at| at < position)).copied();
        let next = first_from(position);
        let Some(span) = inside.filter(|span| position <= span.end && next.is_none_or(|next| next >= span.end)) else {
            return next.map_or(u32::MAX, |next| next - position);
        };
        match first_from(span.start).filter(|&first| first < span.end) {
            Some(first) => span.end - position + first - span.start,
            None => next.map_or(u32::MAX, |next| BEYOND_LOOP + next),
        }
    }
}
