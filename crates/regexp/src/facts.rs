//! What is known of each node before any subject is seen. Facts may say too little, but never too much.

use crate::{
    charset::CharSet,
    symbols::Symbols,
    text::{FIRST_ASTRAL, FIRST_LEAD, LAST_TRAIL},
    tree::{Assertion, Look, Node, Repeat, Tree, UNBOUNDED},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    /// The symbols with which a forward match that is not empty may start.
    pub first: Symbols,
    /// The symbols before which the node may match the empty string.
    pub empty_before: Symbols,
    /// Lengths in code units, saturating at [`UNBOUNDED`].
    pub min_length: u32,
    pub max_length: u32,
    pub never_fails: bool,
    /// The node is a fixed row of code units and assertions.
    pub is_straight: bool,
    pub only_at_start: bool,
    pub only_at_end: bool,
    /// The first capture group inside, and the one after the last.
    pub groups: Option<(u32, u32)>,
}

/// The facts of every node. `has_pairs` tells whether surrogate pairs are single characters.
pub(crate) fn analyze(tree: &Tree, has_pairs: bool, is_interrupted: &dyn Fn() -> bool) -> Option<Vec<Facts>> {
    let mut all: Vec<Facts> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        all.push(match *node {
            _ if is_interrupted() => return None,
            Node::Set(ref set) => Facts::of_set(set, has_pairs),
            Node::Assertion(assertion) => Facts::of_assertion(assertion),
            Node::Sequence(ref terms) => terms.iter().fold(Facts::EMPTY, |facts, &term| facts.then(&all[term])),
            Node::Choice(ref nodes) => nodes[1..].iter().fold(all[nodes[0]], |facts, &node| facts.or(&all[node])),
            Node::Group { index, body } => {
                Facts { groups: cover(Some((index, index + 1)), all[body].groups), is_straight: false, ..all[body] }
            }
            Node::Repeat(repeat) => all[repeat.body].repeated(repeat),
            Node::Look(look) => all[look.body].looked_at(look),
            Node::BackReference { .. } => {
                Facts { first: Symbols::ALL - Symbols::END, max_length: UNBOUNDED, ..Facts::TEST }
            }
        });
    }
    Some(all)
}

/// Whether matching `set` takes a look at one code unit only.
pub(crate) fn is_unit_set(set: &CharSet, has_pairs: bool) -> bool {
    !has_pairs || (set.last() < Some(FIRST_ASTRAL) && !set.overlaps(FIRST_LEAD, LAST_TRAIL))
}

fn cover(a: Option<(u32, u32)>, b: Option<(u32, u32)>) -> Option<(u32, u32)> {
    a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).or(a).or(b)
}

impl Facts {
    const EMPTY: Facts = Facts { never_fails: true, is_straight: true, ..Facts::TEST };

    /// Something that consumes nothing and may fail.
    const TEST: Facts = Facts {
        first: Symbols::NONE,
        empty_before: Symbols::ALL,
        min_length: 0,
        max_length: 0,
        never_fails: false,
        is_straight: false,
        only_at_start: false,
        only_at_end: false,
        groups: None,
    };

    /// The symbols before which this node may match, when what follows it needs one of `next`.
    pub fn before(&self, next: Symbols) -> Symbols {
        self.first | (self.empty_before & next)
    }

    fn of_set(set: &CharSet, has_pairs: bool) -> Facts {
        let is_unit = is_unit_set(set, has_pairs);
        Facts {
            first: Symbols::of(set),
            empty_before: Symbols::NONE,
            min_length: 1,
            max_length: if is_unit { 1 } else { 2 },
            is_straight: is_unit || set.as_single() >= Some(FIRST_ASTRAL),
            ..Facts::TEST
        }
    }

    fn of_assertion(assertion: Assertion) -> Facts {
        Facts {
            empty_before: match assertion {
                Assertion::End => Symbols::END,
                Assertion::LineEnd => Symbols::END | Symbols::of(&CharSet::line_terminators()),
                _ => Symbols::ALL,
            },
            is_straight: true,
            only_at_start: assertion == Assertion::Start,
            only_at_end: assertion == Assertion::End,
            ..Facts::TEST
        }
    }

    fn then(&self, next: &Facts) -> Facts {
        Facts {
            first: self.before(next.first),
            empty_before: self.empty_before & next.empty_before,
            min_length: self.min_length.saturating_add(next.min_length),
            max_length: self.max_length.saturating_add(next.max_length),
            never_fails: self.never_fails && next.never_fails,
            is_straight: self.is_straight && next.is_straight,
            only_at_start: self.only_at_start || next.only_at_start,
            only_at_end: self.only_at_end || next.only_at_end,
            groups: cover(self.groups, next.groups),
        }
    }

    fn or(&self, other: &Facts) -> Facts {
        Facts {
            first: self.first | other.first,
            empty_before: self.empty_before | other.empty_before,
            min_length: self.min_length.min(other.min_length),
            max_length: self.max_length.max(other.max_length),
            never_fails: self.never_fails || other.never_fails,
            is_straight: false,
            only_at_start: self.only_at_start && other.only_at_start,
            only_at_end: self.only_at_end && other.only_at_end,
            groups: cover(self.groups, other.groups),
        }
    }

    fn repeated(&self, Repeat { min, max, .. }: Repeat) -> Facts {
        let facts = Facts {
            min_length: self.min_length.saturating_mul(min),
            max_length: self.max_length.saturating_mul(max),
            is_straight: false,
            ..*self
        };
        if min == 0 { facts.or(&Facts::EMPTY) } else { facts }
    }

    fn looked_at(&self, look: Look) -> Facts {
        let empty_before = if look.behind || look.negated { Symbols::ALL } else { self.before(Symbols::ALL) };
        Facts { empty_before, groups: self.groups, ..Facts::TEST }
    }
}
