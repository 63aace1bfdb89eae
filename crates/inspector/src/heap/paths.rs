//! The plainest path to each node, and how nodes and paths are shown.

use std::collections::VecDeque;

use cutaway_vm::inside::graph::EdgeType;

use super::file::{Edge, HeapSnapshot, ROOT};

const NONE: u32 = u32::MAX;
/// The middle of a longer path is left out.
const MAX_STEPS: usize = 12;
const MAX_CHARACTERS: usize = 60;
/// How many pieces of a rope are looked at for its text.
const MAX_PIECES: usize = 64;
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

/// Text from the heap, on one line, with no character that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    let shown = text.chars().take(MAX_CHARACTERS).flat_map(|c| {
        c.is_control().then(|| c.escape_debug()).into_iter().flatten().chain((!c.is_control()).then_some(c))
    });
    shown.chain(text.chars().nth(MAX_CHARACTERS).map_or("", |_| "...").chars()).collect()
}

impl HeapSnapshot {
    /// The engine's own, which a path passes without a word.
    pub(super) fn is_internal(&self, node: u32) -> bool {
        matches!(self.kind(node), "hidden" | "array" | "code" | "object shape" | "synthetic")
            || self.name(node).starts_with("system / ")
    }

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

    /// What is counted together.
    pub(super) fn class(&self, node: u32) -> &str {
        match self.kind(node) {
            "object" | "native" => self.name(node),
            "string" | "concatenated string" | "sliced string" => "(string)",
            "closure" => "Function",
            "regexp" => "RegExp",
            "number" => "(number)",
            "symbol" => "(symbol)",
            "bigint" => "(bigint)",
            "array" => "(array)",
            "code" => "(compiled code)",
            "object shape" => "(object shape)",
            _ => "(system)",
        }
    }

    /// The text of a number or of the start of a string, if the file has it.
    pub(super) fn text(&self, node: u32) -> Option<std::borrow::Cow<'_, str>> {
        match self.kind(node) {
            "string" => Some(self.name(node).into()),
            "number" => Some(self.name(self.follow(node, "value")?).into()),
            "concatenated string" => {
                let (mut text, mut pending) = (String::new(), vec![node]);
                for _ in 0..MAX_PIECES {
                    let Some(piece) = pending.pop() else { return Some(text.into()) };
                    match self.kind(piece) {
                        "string" => text += self.name(piece),
                        "concatenated string" => {
                            pending.extend(["second", "first"].into_iter().filter_map(|half| self.follow(piece, half)))
                        }
                        _ => break,
                    }
                }
                None
            }
            _ => None,
        }
    }

    /// As in `Point @31`, `string "hello" @33` and `smi number 9999 @34`.
    pub(super) fn title(&self, node: u32) -> String {
        let (kind, name, text) =
            (self.kind(node), printable(self.name(node)), self.text(node).map(|text| printable(&text)));
        let what = match (kind, text) {
            ("number", Some(digits)) => format!("{name} {digits}"),
            (_, Some(text)) => format!("{kind} \"{text}\""),
            ("concatenated string" | "sliced string", _) => kind.to_owned(),
            ("closure", _) => format!("function {name}").trim_end().to_owned(),
            _ if name.is_empty() => self.class(node).to_owned(),
            _ => name,
        };
        format!("{what} @{}", self.id(node))
    }
}

impl<'file> Paths<'file> {
    pub fn new(file: &'file HeapSnapshot) -> Paths<'file> {
        let count = file.all().len();
        let mut paths = Paths {
            file,
            arrivals: vec![NONE; count],
            reaches: vec![Reach::Never; count],
            is_global: vec![false; count],
        };
        paths.reaches[ROOT as usize] = Reach::Plain;
        let is_synthetic = |node: u32| file.kind(node) == "synthetic";
        let mut all = vec![ROOT];
        paths.spread(&mut all, Reach::Plain, |from, edge| {
            if from == ROOT { !is_synthetic(edge.to) } else { file.is_plain(from, edge) }
        });
        let mut pending = all[1..].to_vec();
        pending.iter().for_each(|&node| paths.is_global[node as usize] = true);
        while let Some(from) = pending.pop() {
            let edges = file
                .edges_of(from)
                .map(|edge| file.edge(edge))
                .filter(|edge| file.retains(from, edge) && !is_synthetic(edge.to));
            pending.extend(
                edges.map(|edge| edge.to).filter(|&to| !std::mem::replace(&mut paths.is_global[to as usize], true)),
            );
        }
        // The engine's roots also hold many of its own things, which are better reached from a global.
        let is_global = std::mem::take(&mut paths.is_global);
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
