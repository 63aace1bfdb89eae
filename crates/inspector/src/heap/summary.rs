//! What takes the room in one snapshot.

use std::cmp::Reverse;

use cutaway_vm::inside::columns;
use rustc_hash::FxHashMap;

use super::dominators::Dominators;
use super::file::HeapSnapshot;
use super::names::printable;
use super::paths::Paths;

/// The most that a table or a list of matches shows.
pub(super) const ROWS: usize = 10;
/// How many of a node's dominators are searched for one like it.
const KINSHIP: usize = 8;

pub(super) fn bytes(count: u64) -> String {
    match count as f64 {
        ..1e3 => format!("{count} B"),
        many @ ..1e6 => format!("{:.1} KB", many / 1e3),
        many @ ..1e9 => format!("{:.1} MB", many / 1e6),
        many => format!("{:.2} GB", many / 1e9),
    }
}

/// A title, and rows whose first `figures` cells are set to the right.
pub(super) fn table<const N: usize>(
    title: &str,
    figures: usize,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut rows: Vec<_> = [heading.map(String::from)].into_iter().chain(rows).collect();
    if rows.len() == 1 {
        return format!("\n{title}: none\n");
    }
    for row in &mut rows {
        row[..figures].iter_mut().for_each(|cell| *cell = format!("{cell:>10}"));
    }
    format!("\n{title}\n{}\n", columns(&rows))
}

/// Some objects, and the room that they take.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub count: u64,
    pub size: u64,
}

impl Total {
    pub fn of(classes: &FxHashMap<&str, Total>) -> Total {
        Total {
            count: classes.values().map(|class| class.count).sum(),
            size: classes.values().map(|class| class.size).sum(),
        }
    }
}

/// A snapshot, with what has been worked out of it.
pub(super) struct Analysis<'file> {
    pub file: &'file HeapSnapshot,
    pub paths: Paths<'file>,
    pub dominators: Dominators,
}

impl<'file> Analysis<'file> {
    pub fn new(file: &'file HeapSnapshot) -> Analysis<'file> {
        let paths = Paths::new(file);
        Analysis { file, dominators: Dominators::new(file, &paths), paths }
    }

    pub fn retained(&self, node: u32) -> u64 {
        self.dominators.retained[node as usize]
    }

    /// The program's objects that weigh most. One link of a list stands for all of it.
    pub fn heaviest(&self, weight: impl Fn(u32) -> u64) -> Vec<u32> {
        let Analysis { file, dominators, .. } = self;
        let is_link = |node: u32| {
            let above = std::iter::successors(Some(node), |&node| Some(dominators.immediate[node as usize]));
            let is_like = |other: u32| file.class(other) == file.class(node) && weight(node) > weight(other) / 10 * 9;
            above.skip(1).take(KINSHIP).any(is_like)
        };
        let mut best: Vec<u32> = Vec::new();
        for node in file.all() {
            let place = best.partition_point(|&other| weight(other) >= weight(node));
            if place < ROWS && weight(node) > 0 && !file.is_internal(node) && !is_link(node) {
                best.insert(place, node);
                best.truncate(ROWS);
            }
        }
        best
    }
}

impl HeapSnapshot {
    /// By class. Nodes that take no room are not objects.
    pub(super) fn classes(&self) -> FxHashMap<&str, Total> {
        let mut classes = FxHashMap::<_, Total>::default();
        for node in self.all().filter(|&node| self.size(node) > 0) {
            let total = classes.entry(self.class(node)).or_default();
            total.count += 1;
            total.size += self.size(node);
        }
        classes
    }

    /// The largest retainers, and the classes that take most room.
    pub fn summary(&self) -> String {
        let (analysis, classes) = (Analysis::new(self), self.classes());
        let Total { count, size } = Total::of(&classes);
        let retainers = analysis.heaviest(|node| analysis.retained(node)).into_iter();
        let retainers = retainers.map(|node| {
            [bytes(analysis.retained(node)), bytes(self.size(node)), self.title(node), analysis.paths.to(node)]
        });
        let mut classes = Vec::from_iter(classes);
        classes.sort_unstable_by_key(|&(name, total)| (Reverse(total.size), name));
        let classes = classes
            .into_iter()
            .take(ROWS)
            .map(|(name, Total { count, size })| [bytes(size), count.to_string(), printable(name)]);
        format!("{count} objects take {}.\n", bytes(size))
            + &table("Largest retainers", 2, ["retained", "own", "object", "path"], retainers)
            + &table("Largest classes", 2, ["size", "count", "class"], classes)
    }
}
