//! The laws of a graph, checked in debug builds after it is built and after it is pruned.

use crate::graph::*;
use crate::op::{Op, Rep};

/// The form that an operation needs of an input, where only one will do.
fn wanted_rep(op: Op, input: usize) -> Option<Rep> {
    use Op::*;
    Some(match (op, input) {
        (Phi(rep), _) => rep,
        (Untag | NumberToFloat { .. } | NumberToInt | TruncateNumber | Return | Store { .. }, _) => Rep::Tagged,
        (Load(..) | StoreFloat(_) | ElementsAddress | CodeUnit | EnsureProperties(_) | Migrate, 0) => Rep::Tagged,
        (TagSmi | CheckedTagSmi | TagInt | TagUint | IntToFloat | UintToFloat | ClampInt | Switch, _) => Rep::Int,
        (Binary(_) | Checked(_) | ExactMultiply | Divide(_) | DivideByConstant { .. } | CharacterString, _) => Rep::Int,
        (LoadElement(_) | StoreElement { .. } | ByteAddress | CodeUnit, 1) => Rep::Int,
        (LoadElement(_) | StoreElement { .. } | ByteAddress, 0) => Rep::Raw,
        (TagFloat | FloatToInt { .. } | TruncateFloat | ClampFloat | FloatBinary(_) | FloatUnary(_), _) => Rep::Float,
        (CallPure(_), _) | (StoreFloat(_), 1) => Rep::Float,
        _ => return None,
    })
}

/// Panics unless blocks end as their edges say, and every value has the right form and is made before each use.
pub fn verify(graph: &Graph) {
    let mut is_made = vec![false; graph.nodes.len()];
    let is_available = |is_made: &[bool], value: NodeId, block: BlockId| {
        graph[value].op.is_constant() || (is_made[value.index()] && graph.dominates(graph[value].block, block))
    };
    for &id in &graph.order {
        let block = &graph[id];
        let successors = match graph[*block.nodes.last().expect("a block has an end")].op {
            Op::Jump => 1..=1,
            Op::Branch(_) => 2..=2,
            Op::Switch => 1..=usize::MAX,
            Op::Return | Op::Deoptimize(_) | Op::Unreachable => 0..=0,
            other => panic!("{id:?} ends in {other:?}"),
        };
        assert!(successors.contains(&block.successors.len()), "{id:?} has the wrong number of successors");
        for &next in &block.successors {
            assert!(graph[next].is_placed && graph[next].predecessors.contains(&id), "{id:?} leads nowhere");
            assert!(block.successors.len() == 1 || graph[next].predecessors.len() == 1, "{id:?} has a critical edge");
        }
        block.phis.iter().for_each(|phi| is_made[phi.index()] = true);
        for &node in &block.nodes {
            let needs = graph[node].state.iter().flat_map(|&state| &graph[state].needs);
            for &value in graph[node].inputs.iter().chain(needs) {
                assert!(is_available(&is_made, value, id), "{node:?} uses {value:?}, which may not have been made");
            }
            is_made[node.index()] = true;
        }
    }
    for block in graph.order.iter().map(|&id| &graph[id]) {
        for &phi in &block.phis {
            assert_eq!(graph[phi].inputs.len(), block.predecessors.len(), "{phi:?} needs an input for each way in");
            let mut ways = graph[phi].inputs.iter().zip(&block.predecessors);
            assert!(ways.all(|(&value, &from)| is_available(&is_made, value, from)), "{phi:?} has an unmade input");
        }
        for node in block.phis.iter().chain(&block.nodes).map(|&id| &graph[id]) {
            for (index, &input) in node.inputs.iter().enumerate() {
                let found = graph[input].rep();
                assert!(
                    wanted_rep(node.op, index).is_none_or(|rep| rep == found),
                    "{:?} is given a {found:?}",
                    node.op
                );
            }
        }
    }
}
