//! What grew between two snapshots.

use std::cmp::Reverse;

use super::file::HeapSnapshot;
use super::names::printable;
use super::summary::{Analysis, ROWS, Total, bytes, table};

fn change(before: u64, after: u64, show: fn(u64) -> String) -> String {
    format!("{}{}", if after < before { '-' } else { '+' }, show(before.abs_diff(after)))
}

/// Finds a snapshot's nodes by their ids.
pub(super) struct ById<'file> {
    file: &'file HeapSnapshot,
    nodes: Vec<(u32, u32)>,
}

impl<'file> ById<'file> {
    pub fn new(file: &'file HeapSnapshot) -> ById<'file> {
        let mut nodes: Vec<_> = file.all().map(|node| (file.id(node), node)).collect();
        nodes.sort_unstable();
        ById { file, nodes }
    }

    /// The same object as a node of a later snapshot. Another run gives its ids to others, mostly of other classes.
    pub fn counterpart(&self, later: &HeapSnapshot, node: u32) -> Option<u32> {
        let own = self.nodes[self.nodes.binary_search_by_key(&later.id(node), |entry| entry.0).ok()?].1;
        (self.file.class(own) == later.class(node)).then_some(own)
    }
}

impl HeapSnapshot {
    /// The objects that retain more than they did in an earlier snapshot of the same run, and the classes that take more.
    pub fn growth_since(&self, earlier: &HeapSnapshot) -> String {
        let (before, after) = (earlier.classes(), self.classes());
        let (old, new) = (Total::of(&before), Total::of(&after));
        let count = |count: u64| count.to_string();
        let heading = format!(
            "{} objects ({}) take {} ({}).\n",
            new.count,
            change(old.count, new.count, count),
            bytes(new.size),
            change(old.size, new.size, bytes)
        );

        let mut classes: Vec<_> =
            after.iter().map(|(name, &now)| (*name, before.get(name).copied().unwrap_or_default(), now)).collect();
        classes.retain(|(_, then, now)| now.size > then.size);
        classes.sort_unstable_by_key(|&(name, then, now)| (Reverse(now.size - then.size), name));
        let classes = classes.into_iter().take(ROWS);
        let classes = classes.map(|(name, then, now)| {
            [change(then.size, now.size, bytes), change(then.count, now.count, count), printable(name)]
        });

        let (retained_before, ids) = (Analysis::new(earlier).dominators.retained, ById::new(earlier));
        let analysis = Analysis::new(self);
        let growth = |node: u32| {
            let before = ids.counterpart(self, node).map_or(0, |own| retained_before[own as usize]);
            analysis.retained(node).saturating_sub(before)
        };
        let growths: Vec<u64> = self.all().map(growth).collect();
        let retainers = analysis.heaviest(|node| growths[node as usize]).into_iter().map(|node| {
            let title = self.title(node) + if ids.counterpart(self, node).is_some() { "" } else { ", new" };
            [change(0, growths[node as usize], bytes), bytes(analysis.retained(node)), title, analysis.paths.to(node)]
        });
        heading
            + &table("Retainers that grew", 2, ["growth", "retained", "object", "path"], retainers)
            + &table("Classes that grew", 2, ["growth", "count", "class"], classes)
    }
}
