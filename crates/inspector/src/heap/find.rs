//! Who holds the nodes that match a text.

use std::cmp::Reverse;

use cutaway_vm::inside::columns;
use cutaway_vm::inside::graph::EdgeType;

use super::file::HeapSnapshot;
use super::growth::ById;
use super::names::printable;
use super::paths::Reach;
use super::summary::{Analysis, ROWS, bytes};

const MAX_HOLDERS: usize = 8;
/// How many of the objects on a path are named.
const MAX_CHAIN: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Whole,
    Part,
    None,
}

impl HeapSnapshot {
    /// By node. What a property or a variable of that name holds matches too.
    fn matches(&self, wanted: &str) -> Vec<Match> {
        let id = wanted.strip_prefix('@').and_then(|digits| digits.parse().ok());
        let judge = |node: u32| {
            let text = self.text(node);
            match text.as_deref().unwrap_or(self.name(node)) {
                text if text == wanted || id == Some(self.id(node)) => Match::Whole,
                text if text.contains(wanted) && self.kind(node) != "number" => Match::Part,
                _ if self.name(node) == wanted => Match::Whole,
                _ => Match::None,
            }
        };
        let mut matches: Vec<Match> = self.all().map(judge).collect();
        for edge in self.all().flat_map(|node| self.edges_of(node)).map(|edge| self.edge(edge)) {
            if edge.name == wanted && matches!(edge.kind, EdgeType::Property | EdgeType::Context) {
                matches[edge.to as usize] = Match::Whole;
            }
        }
        matches
    }

    /// The paths to what matches: a string, a number, a class, a function, a property or an `@id`. With an `earlier`
    /// snapshot, only to what is new since then. `None` if nothing does.
    pub fn find(&self, wanted: &str, earlier: Option<&HeapSnapshot>) -> Option<String> {
        let (matches, analysis, ids) = (self.matches(wanted), Analysis::new(self), earlier.map(ById::new));
        let is_new =
            |node: u32| ids.as_ref().is_none_or(|ids| self.size(node) > 0 && ids.counterpart(self, node).is_none());
        let mut found: Vec<u32> =
            self.all().filter(|&node| matches[node as usize] != Match::None && is_new(node)).collect();
        let (total, reach) = (found.len(), |node: u32| analysis.paths.reach(node));
        // The engine's own copies, such as the source text, are shown only if the program has none.
        if found.iter().any(|&node| reach(node) < Reach::Internal) {
            found.retain(|&node| reach(node) < Reach::Internal);
        }
        let rank = |node: u32| (matches[node as usize], reach(node), Reverse(analysis.retained(node)));
        found.sort_by_key(|&node| rank(node));
        let more = found.len().saturating_sub(ROWS);
        found.truncate(ROWS);
        // Those that are alike would otherwise be in the order of their addresses.
        found.sort_by_cached_key(|&node| {
            (rank(node), analysis.paths.arrival(node).map(|edge| analysis.paths.text(edge)))
        });

        let holders = analysis.holders_of(&found);
        let entries = found.iter().zip(holders).map(|(&node, holders)| analysis.entry(node, holders));
        let rest = (more > 0).then(|| format!("{more} more match \"{}\".\n", printable(wanted)));
        (total > 0).then(|| entries.chain(rest).collect())
    }

    /// Whether numbers have nodes with their values.
    pub fn has_numbers(&self) -> bool {
        self.all().any(|node| self.name(node) == "smi number" && self.kind(node) == "number")
    }
}

impl Analysis<'_> {
    /// For each of a few nodes, the edges by which the program holds it.
    fn holders_of(&self, nodes: &[u32]) -> Vec<Vec<u32>> {
        let Analysis { file, paths, .. } = self;
        let mut holders = vec![Vec::new(); nodes.len()];
        for from in file.all().filter(|&node| paths.reach(node) < Reach::Internal && file.kind(node) != "synthetic") {
            for (index, edge) in file.edges_of(from).map(|index| (index, file.edge(index))) {
                if let Some(place) = nodes.iter().position(|&node| node == edge.to)
                    && file.is_plain(from, &edge)
                {
                    holders[place].push(index);
                }
            }
        }
        holders
    }

    /// A node's title, and a row for each path to it.
    fn entry(&self, node: u32, mut holders: Vec<u32>) -> String {
        let Analysis { file, paths, .. } = self;
        let nearest = paths.arrival(node);
        holders.retain(|&edge| Some(edge) != nearest);
        let more = holders.len().saturating_sub(MAX_HOLDERS - 1);
        let mut rows = Vec::from_iter(nearest.into_iter().chain(holders).take(MAX_HOLDERS).map(|edge| {
            let mut chain: Vec<_> =
                paths.holders(edge).take(MAX_CHAIN + 1).map(|holder| format!("in {}", file.title(holder))).collect();
            chain.iter_mut().skip(MAX_CHAIN).for_each(|last| *last = "...".into());
            [format!("  {}", paths.text(edge)), chain.join(" ")]
        }));
        rows.sort();
        rows.extend((more > 0).then(|| [format!("  and {more} more"), String::new()]));
        rows.extend(nearest.is_none().then(|| ["  (unreachable)".into(), String::new()]));
        let retained =
            Some(self.retained(node)).filter(|&size| size > 0).map(|size| format!(", retaining {}", bytes(size)));
        format!("{}{}\n{}\n", file.title(node), retained.unwrap_or_default(), columns(&rows))
    }
}
