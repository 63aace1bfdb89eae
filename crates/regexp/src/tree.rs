//! The parsed pattern, simplified as it is built.
//!
//! Flags are already applied: sets are closed under case. A node comes after its children, so one loop visits the
//! tree bottom up. Only sets have more than one parent.

use crate::{case::Folding, charset::CharSet};

pub(crate) type NodeId = usize;

/// The `max` of a repetition that has none.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

/// The most copies of a set that replace a repetition's minimum.
const MAX_UNROLLED: u32 = 8;

/// The longest sequence that is copied into its parent; a limit keeps deep nests linear.
const MAX_INLINED: usize = 64;

#[derive(Debug)]
pub(crate) enum Node {
    Set(CharSet),
    Assertion(Assertion),
    Sequence(Vec<NodeId>),
    Choice(Vec<NodeId>),
    Group { index: u32, body: NodeId },
    Repeat(Repeat),
    Look(Look),
    BackReference { target: Reference, folding: Folding },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Assertion {
    Start,
    End,
    LineStart,
    LineEnd,
    WordBoundary { negated: bool, folding: Folding },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeat {
    pub body: NodeId,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub body: NodeId,
    pub behind: bool,
    pub negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reference {
    Group(u32),
    /// An index into [`Tree::names`].
    Name(usize),
}

/// A name and the groups that bear it, of which at most one takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

#[derive(Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub root: NodeId,
    /// Counts the whole match, which is group 0.
    pub group_count: u32,
    pub names: Vec<GroupName>,
}

impl Tree {
    /// The node that matches the empty string.
    pub const EMPTY: NodeId = 0;

    pub fn new() -> Self {
        Tree { nodes: vec![Node::Sequence(Vec::new())], root: Self::EMPTY, group_count: 1, names: Vec::new() }
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn as_set(&self, node: NodeId) -> Option<&CharSet> {
        match &self.nodes[node] {
            Node::Set(set) => Some(set),
            _ => None,
        }
    }

    pub fn sequence(&mut self, terms: &[NodeId]) -> NodeId {
        if let [only] = *terms {
            return only;
        }
        let mut flat = Vec::with_capacity(terms.len());
        for &term in terms {
            match &self.nodes[term] {
                Node::Sequence(inner) if inner.len() <= MAX_INLINED => flat.extend(inner),
                _ => flat.push(term),
            }
        }
        self.add(Node::Sequence(flat))
    }

    pub fn choice(&mut self, alternatives: Vec<NodeId>) -> NodeId {
        if let [only] = *alternatives {
            return only;
        }
        let small_set = |&node| self.as_set(node).map(CharSet::ranges).filter(|ranges| ranges.len() <= MAX_INLINED);
        match alternatives.iter().map(small_set).collect::<Option<Vec<_>>>() {
            Some(sets) => self.add(Node::Set(sets.concat().into_iter().collect())),
            None => self.add(Node::Choice(alternatives)),
        }
    }

    pub fn repeat(&mut self, repeat: Repeat) -> NodeId {
        let Repeat { body, min, max, .. } = repeat;
        if (min, max) == (1, 1) {
            return body;
        }
        if self.as_set(body).is_none() || !(1..=MAX_UNROLLED).contains(&min) {
            return self.add(Node::Repeat(repeat));
        }
        let mut terms = vec![body; min as usize];
        if max > min {
            let max = if max == UNBOUNDED { max } else { max - min };
            terms.push(self.add(Node::Repeat(Repeat { min: 0, max, ..repeat })));
        }
        self.sequence(&terms)
    }
}
