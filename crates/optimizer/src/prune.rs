//! Removes the nodes that nothing needs, and finds what each state needs.

use cutaway_layout::Value;

use crate::deopt::{Recipe, recipe};
use crate::graph::*;
use crate::op::{Op, Target};

struct Marker {
    is_live: Vec<bool>,
    pending: Vec<NodeId>,
    unvisited: Vec<NodeId>,
    /// For each node, the last state that was found to need it.
    seen_by: Vec<Option<StateId>>,
    is_state_done: Vec<bool>,
}

impl Marker {
    fn mark(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self.is_live[id.index()], true) {
            self.pending.push(id);
        }
    }

    fn mark_state(&mut self, graph: &mut Graph, state: StateId) {
        if std::mem::replace(&mut self.is_state_done[state.index()], true) {
            return;
        }
        let mut unvisited = std::mem::take(&mut self.unvisited);
        for frame in graph.frame_chain(Some(graph[state].frame)) {
            frame.values().filter(|&id| id != DEAD).for_each(|id| unvisited.push(id));
        }
        while let Some(id) = unvisited.pop() {
            if self.seen_by[id.index()].replace(state) == Some(state) {
                continue;
            }
            match recipe(graph, id) {
                Recipe::Located(_) => {
                    self.mark(id);
                    graph[state].needs.push(id);
                }
                Recipe::Constant(_) => self.mark(id),
                Recipe::Number(_) | Recipe::Dead => {}
                Recipe::Alias(input) | Recipe::Same(input) | Recipe::Unsigned(input) | Recipe::ContextOf(input) => {
                    unvisited.push(input)
                }
                Recipe::Sum(a, b) | Recipe::Difference(a, b) => unvisited.extend([a, b]),
                Recipe::Object => match find_object(&graph[state].objects, id) {
                    Some(Object::Virtual(_, contents)) => unvisited.extend(contents.iter()),
                    Some(&Object::Allocated(real)) => unvisited.push(real),
                    None => unreachable!("a state knows each of its virtual objects"),
                },
            }
        }
        self.unvisited = unvisited;
    }
}

/// A loop's variable that no turn changes is its first value.
fn remove_redundant_phis(graph: &mut Graph) {
    let is_redundant = |&id: &NodeId| graph[id].inputs[1..] == [id];
    let redundant: Vec<NodeId> =
        graph.order.iter().flat_map(|&block| &graph[block].phis).copied().filter(is_redundant).collect();
    if redundant.is_empty() {
        return;
    }
    redundant.into_iter().for_each(|id| graph[id].op = Op::Alias);
    for index in 0..graph.nodes.len() {
        for position in 0..graph.nodes[index].inputs.len() {
            while let alias @ Node { op: Op::Alias, .. } = &graph[graph.nodes[index].inputs[position]] {
                graph.nodes[index].inputs[position] = alias.inputs[0];
            }
        }
    }
}

/// Gives the heap objects that the rest of the graph refers to.
pub fn prune(graph: &mut Graph) -> Vec<Value> {
    remove_redundant_phis(graph);
    let count = graph.nodes.len();
    let mut marker = Marker {
        unvisited: Vec::new(),
        is_live: vec![false; count],
        pending: Vec::new(),
        seen_by: vec![None; count],
        is_state_done: vec![false; graph.states.len()],
    };
    for &id in graph.order.iter().flat_map(|&block| &graph[block].nodes) {
        if graph[id].op.is_required(graph[id].state.is_some()) {
            marker.mark(id);
        }
    }
    while let Some(id) = marker.pending.pop() {
        graph[id].inputs.iter().for_each(|&input| marker.mark(input));
        graph[id].state.inspect(|&state| marker.mark_state(graph, state));
        if matches!(graph[id].op, Op::Allocate(_)) {
            let following = (id.0 + 1..count as u32).map(NodeId);
            let group = following.take_while(|&next| matches!(graph[next].op, Op::Inner(_) | Op::Initialize(_)));
            group.filter(|&next| matches!(graph[next].op, Op::Initialize(_))).for_each(|next| marker.mark(next));
        }
    }
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        graph[block].phis.retain(|id| marker.is_live[id.index()]);
        graph[block].nodes.retain(|id| marker.is_live[id.index()]);
    }
    let live = graph.nodes.iter().zip(marker.is_live).filter(|node| node.1);
    let named = live.filter_map(|(node, _)| match node.op {
        Op::Constant(value) => Some(value),
        Op::Call { target: Target::Function(function), .. } => Some(function.value()),
        _ => None,
    });
    let shapes = graph.shape_lists.iter().flatten().map(|shape| shape.value());
    named.chain(shapes).filter(|value| !value.is_static()).collect()
}
