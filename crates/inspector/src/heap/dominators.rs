//! What each node alone keeps alive, by the semi-NCA algorithm. Chains may be millions long, so nothing here recurses.

use super::file::{HeapSnapshot, NONE, ROOT};
use super::paths::Paths;

pub(super) struct Dominators {
    /// By node. The root stands for that of a node that nothing reaches.
    pub immediate: Vec<u32>,
    pub retained: Vec<u64>,
}

/// The nodes in the order of a depth-first search, which numbers them.
struct Search {
    nodes: Vec<u32>,
    numbers: Vec<u32>,
    parents: Vec<u32>,
}

impl Search {
    fn new(file: &HeapSnapshot, target: &impl Fn(u32, u32) -> Option<u32>) -> Search {
        let mut search = Search { nodes: vec![ROOT], numbers: vec![NONE; file.all().len()], parents: vec![0] };
        search.numbers[ROOT as usize] = 0;
        let mut open = vec![(ROOT, file.edges_of(ROOT))];
        while let Some((from, edges)) = open.last_mut() {
            let from = *from;
            match edges.find_map(|edge| target(from, edge).filter(|&to| search.numbers[to as usize] == NONE)) {
                Some(to) => {
                    search.numbers[to as usize] = search.nodes.len() as u32;
                    search.nodes.push(to);
                    search.parents.push(search.numbers[from as usize]);
                    open.push((to, file.edges_of(to)));
                }
                None => _ = open.pop(),
            }
        }
        search
    }

    /// By number: where each node's predecessors start in the second list, with one more for the end.
    fn predecessors(&self, file: &HeapSnapshot, target: &impl Fn(u32, u32) -> Option<u32>) -> (Vec<u32>, Vec<u32>) {
        let for_each = |visit: &mut dyn FnMut(u32, usize)| {
            for (number, &from) in (0..).zip(&self.nodes) {
                file.edges_of(from)
                    .filter_map(|edge| target(from, edge))
                    .for_each(|to| visit(number, self.numbers[to as usize] as usize));
            }
        };
        let (mut starts, mut total) = (vec![0u32; self.nodes.len() + 1], 0);
        for_each(&mut |_, to| starts[to] += 1);
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        let mut all = vec![0; total as usize];
        for_each(&mut |from, to| {
            starts[to] -= 1;
            all[starts[to] as usize] = from;
        });
        (starts, all)
    }
}

/// Each node's immediate dominator, where nodes are their numbers in a depth-first search.
fn immediate_dominators(parents: Vec<u32>, starts: &[u32], predecessors: &[u32]) -> Vec<u32> {
    let mut semi: Vec<u32> = (0..parents.len() as u32).collect();
    // The forest of finished nodes, with the least semidominator on the way to each one's ancestor.
    let (mut ancestors, mut least, mut path) = (parents.clone(), semi.clone(), Vec::new());
    for node in (1..parents.len()).rev() {
        for &from in &predecessors[starts[node] as usize..starts[node + 1] as usize] {
            let mut top = from as usize;
            while top > node && ancestors[top] as usize > node {
                path.push(top);
                top = ancestors[top] as usize;
            }
            while let Some(below) = path.pop() {
                (least[below], ancestors[below]) = (least[below].min(least[top]), ancestors[top]);
                top = below;
            }
            semi[node] = semi[node].min(least[from as usize]);
        }
        least[node] = semi[node];
    }
    let mut dominators = parents;
    for node in 1..dominators.len() {
        while dominators[node] > semi[node] {
            dominators[node] = dominators[dominators[node] as usize];
        }
    }
    dominators
}

impl Dominators {
    /// As in DevTools, what the program's globals reach is not also retained by the stack or by the engine's own roots.
    pub fn new(file: &HeapSnapshot, paths: &Paths) -> Dominators {
        let target = |from: u32, edge: u32| {
            let edge = file.edge(edge);
            let counts = from == ROOT || paths.is_global(from) || !paths.is_global(edge.to);
            (counts && file.retains(from, &edge)).then_some(edge.to)
        };
        let search = Search::new(file, &target);
        let (starts, predecessors) = search.predecessors(file, &target);
        let by_number = immediate_dominators(search.parents, &starts, &predecessors);
        drop((starts, predecessors));
        let mut immediate = vec![ROOT; file.all().len()];
        let mut retained: Vec<u64> = file.all().map(|node| file.size(node)).collect();
        for (&node, &dominator) in search.nodes.iter().zip(&by_number).skip(1).rev() {
            let dominator = search.nodes[dominator as usize];
            immediate[node as usize] = dominator;
            retained[dominator as usize] += retained[node as usize];
        }
        Dominators { immediate, retained }
    }
}

#[cfg(test)]
mod tests {
    use super::immediate_dominators;

    /// Whether `node` can be reached from node 0 without passing `removed`.
    fn is_reached(edges: &[(u32, u32)], removed: u32, node: u32) -> bool {
        let mut seen = vec![0];
        while let Some(edge) =
            edges.iter().find(|(from, to)| seen.contains(from) && *from != removed && !seen.contains(to))
        {
            seen.push(edge.1);
        }
        seen.contains(&node)
    }

    #[test]
    fn dominators_are_what_every_path_passes() {
        let mut state = 1u32;
        let mut random = |below: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) % below
        };
        for _ in 0..500 {
            // A search tree in preorder, and then edges that such a search allows: backward, or to a descendant.
            let (count, mut parents) = (2 + random(12), vec![0]);
            let ancestry = |parents: &[u32], node: u32| -> Vec<u32> {
                std::iter::successors(Some(node), |&at| (at != 0).then(|| parents[at as usize])).collect()
            };
            for node in 1..count {
                let open = ancestry(&parents, node - 1);
                parents.push(open[random(open.len() as u32).min(random(3)) as usize]);
            }
            let mut edges: Vec<_> = (1..count).map(|node| (parents[node as usize], node)).collect();
            let extra: Vec<_> = (0..count).map(|_| (random(count), random(count))).collect();
            edges.extend(extra.into_iter().filter(|&(from, to)| to < from || ancestry(&parents, to).contains(&from)));
            edges.sort_by_key(|edge| edge.1);
            let starts: Vec<_> = (0..=count).map(|node| edges.partition_point(|edge| edge.1 < node) as u32).collect();
            let found = immediate_dominators(parents, &starts, &edges.iter().map(|edge| edge.0).collect::<Vec<_>>());
            for node in 1..count {
                let expected = (0..node).rfind(|&other| !is_reached(&edges, other, node));
                assert_eq!(Some(found[node as usize]), expected, "{node} in {edges:?}");
            }
        }
    }
}
