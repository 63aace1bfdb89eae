//! The plainest path to each node, and how a path is written.

use std::collections::VecDeque;

use cutaway_vm::inside::graph::EdgeType;

use super::file::{Edge, HeapSnapshot, NONE, ROOT};
use super::names::printable;

/// A path shows this many steps at each end, and leaves out the middle.
const MAX_STEPS: usize = 12;
/// In the name of the edge from a weak map's key to its value.
const WEAK_MAP_MARK: &str = "/ part of key";
/// The roots that hold things for the program. The others hold the engine's own.
const PROGRAM_ROOTS: [&str; 3] = ["(Stack roots)", "(Global handles)", "(Micro tasks)"];

/// How a node was first reached. Each is tried before the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// From a global, by what a script can name.
    Plain,
    /// Likewise from the stack or a handle.
    Rooted,
    Internal,
    Never,
}

pub(super) struct Paths<'file> {
    file: &'file HeapSnapshot,
    /// By node: the last edge of its path.
    arrivals: Vec<u32>,
    reaches: Vec<Reach>,
    is_global: Vec<bool>,
}

impl HeapSnapshot {
    /// Whether the edge is a property, an element or a variable, or leads to where those are kept.
    pub(super) fn is_plain(&self, from: u32, edge: &Edge) -> bool {
        match edge.kind {
            EdgeType::Property => edge.name != "__proto__",
            EdgeType::Context | EdgeType::Element => true,
            EdgeType::Internal => {
                matches!(
                    edge.name,
                    "context" | "previous" | "table" | "first" | "second" | "parent" | "buffer" | "global_object"
                ) || (matches!(edge.name, "key" | "value") && self.name(from) == "system / Table")
                    || edge.name.contains(WEAK_MAP_MARK)
            }
            _ => false,
        }
    }
}

/// By node: whether it is one of `pending`, or they retain it without the help of the engine's roots.
fn kept_alive_by(file: &HeapSnapshot, mut pending: Vec<u32>) -> Vec<bool> {
    let mut is_kept = vec![false; file.all().len()];
    pending.iter().for_each(|&node| is_kept[node as usize] = true);
    while let Some(from) = pending.pop() {
        for edge in file.edges_of(from).map(|edge| file.edge(edge)) {
            if !is_kept[edge.to as usize] && file.retains(from, &edge) && file.kind(edge.to) != "synthetic" {
                is_kept[edge.to as usize] = true;
                pending.push(edge.to);
            }
        }
    }
    is_kept
}

impl<'file> Paths<'file> {
    pub fn new(file: &'file HeapSnapshot) -> Paths<'file> {
        let count = file.all().len();
        let mut paths =
            Paths { file, arrivals: vec![NONE; count], reaches: vec![Reach::Never; count], is_global: Vec::new() };
        paths.reaches[ROOT as usize] = Reach::Plain;
        let is_synthetic = |node: u32| file.kind(node) == "synthetic";
        let mut all = vec![ROOT];
        paths.spread(&mut all, Reach::Plain, |from, edge| {
            if from == ROOT { !is_synthetic(edge.to) } else { file.is_plain(from, edge) }
        });
        // The engine's roots also hold many of its own things, which are better reached from a global.
        let is_global = kept_alive_by(file, all[1..].to_vec());
        paths.spread(&mut all, Reach::Rooted, |from, edge| {
            if is_synthetic(from) {
                is_synthetic(edge.to) || (!is_global[edge.to as usize] && PROGRAM_ROOTS.contains(&file.name(from)))
            } else {
                file.is_plain(from, edge)
            }
        });
        paths.spread(&mut all, Reach::Internal, |from, edge| !is_synthetic(from) || !is_global[edge.to as usize]);
        Paths { is_global, ..paths }
    }

    /// Searches on from all the nodes that have been reached, breadth first.
    fn spread(&mut self, reached: &mut Vec<u32>, reach: Reach, follows: impl Fn(u32, &Edge) -> bool) {
        let mut queue: VecDeque<u32> = reached.iter().copied().collect();
        while let Some(from) = queue.pop_front() {
            for index in self.file.edges_of(from) {
                let edge = self.file.edge(index);
                if self.reaches[edge.to as usize] == Reach::Never
                    && self.file.retains(from, &edge)
                    && follows(from, &edge)
                {
                    (self.reaches[edge.to as usize], self.arrivals[edge.to as usize]) = (reach, index);
                    reached.push(edge.to);
                    queue.push_back(edge.to);
                }
            }
        }
    }

    /// Whether some global object keeps it alive.
    pub fn is_global(&self, node: u32) -> bool {
        self.is_global[node as usize]
    }

    pub fn reach(&self, node: u32) -> Reach {
        self.reaches[node as usize]
    }

    pub fn arrival(&self, node: u32) -> Option<u32> {
        Some(self.arrivals[node as usize]).filter(|&edge| edge != NONE)
    }

    /// An edge, and then those that lead to it.
    fn edges_back(&self, last: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(last), |&edge| self.arrival(self.file.source_of(edge)))
    }

    /// The objects that a path passes, from its end back.
    pub fn holders(&self, last: u32) -> impl Iterator<Item = u32> {
        self.edges_back(last).map(|edge| self.file.source_of(edge)).filter(|&node| !self.file.is_internal(node))
    }

    fn step(&self, edge: u32) -> Option<String> {
        let (file, from, Edge { kind, name, index, to }) = (self.file, self.file.source_of(edge), self.file.edge(edge));
        let is_word = !name.starts_with(|c: char| c.is_numeric())
            && !name.is_empty()
            && name.chars().all(|c| c.is_alphanumeric() || "_$#".contains(c));
        let (name, is_entry) = (printable(name), file.name(from) == "system / Table");
        Some(match kind {
            _ if file.kind(from) == "synthetic" => {
                return Some(printable(file.name(from)))
                    .filter(|name| !name.is_empty() && file.kind(to) != "synthetic");
            }
            EdgeType::Property if is_entry => format!(".get(\"{name}\")"),
            EdgeType::Element if is_entry => format!(".get({index})"),
            EdgeType::Property | EdgeType::Context if is_word => format!(".{name}"),
            EdgeType::Property | EdgeType::Context => format!("[\"{name}\"]"),
            EdgeType::Element => format!("[{index}]"),
            EdgeType::Hidden => format!(".<{index}>"),
            _ if name == "context" && file.kind(from) == "closure" => ".<context>".into(),
            _ if matches!(&*name, "context" | "previous" | "table" | "global_object") => return None,
            _ if name.contains(WEAK_MAP_MARK) => ".<value in a WeakMap>".into(),
            _ => format!(".<{name}>"),
        })
    }

    /// The path that ends with an edge, as in `users[0].name`.
    pub fn text(&self, last: u32) -> String {
        let mut steps: Vec<String> = Vec::new();
        let edges: Vec<u32> = self.edges_back(last).collect();
        let (end, start) = edges.split_at(edges.len().saturating_sub(MAX_STEPS));
        let end = &end[..end.len().min(MAX_STEPS)];
        steps.extend(start.iter().rev().filter_map(|&edge| self.step(edge)));
        steps.extend(
            (start.len() + end.len() < edges.len()).then(|| format!(".<{} more>", edges.len() - 2 * MAX_STEPS)),
        );
        steps.extend(end.iter().rev().filter_map(|&edge| self.step(edge)));
        match steps.concat() {
            path if path.is_empty() || path.starts_with('[') || path.starts_with(".<") => format!("globalThis{path}"),
            path => path.trim_start_matches('.').to_owned(),
        }
    }

    pub fn to(&self, node: u32) -> String {
        self.arrival(node).map_or_else(|| "(unreachable)".into(), |edge| self.text(edge))
    }
}
