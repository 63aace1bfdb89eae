//! The loop over starting positions, and the ways of passing over those where no match can start.

use super::{Lowering, Sequel};
use crate::{
    charset::CharSet,
    program::{Direction, Instruction, Label, Mark, Outcome, Probe, Relation},
    symbols::{Symbols, WIDE},
    tree::{Assertion, Look, Node, NodeId, Repeat, UNBOUNDED},
};
use std::slice;

/// How many units at the start of a match are candidates for probing.
const WINDOW: usize = u16::BITS as usize;
const MAX_PROBES: usize = 3;
/// A probe after the first must pass less than this share of ordinary text.
const MAX_PROBE_FREQUENCY: f32 = 0.4;
/// No more probes are added once they pass only this share together.
const RARE_ENOUGH: f32 = 0.0005;
const MAX_PREFIX_DEPTH: u32 = 8;

/// What each of a match's first units may be.
struct Prefix {
    symbols: [Symbols; WINDOW],
    /// Nothing is known from this offset on.
    horizon: u32,
}

/// Roughly what share of ordinary text is one of `symbols`.
fn frequency(symbols: Symbols) -> f32 {
    let per_thousand = |symbol| match u8::try_from(symbol) {
        Ok(b' ') => 120,
        Ok(b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r') => 50,
        Ok(b'a'..=b'z' | b'\n' | b'.' | b',') => 14,
        Ok(b'!'..=b'~') => 3,
        _ => u32::from(symbol == WIDE) * 10,
    };
    (symbols.iter().map(per_thousand).sum::<u32>() + 1) as f32 / 1000.0
}

impl Lowering<'_> {
    pub(super) fn search(&mut self, sticky: bool) {
        let (root, facts) = (self.tree.root, &self.facts[self.tree.root]);
        let no_match = self.fail;
        self.aside(|this| {
            this.code.bind(no_match);
            this.code.emit(Instruction::Stop(Outcome::NoMatch));
        });
        if !sticky && !facts.only_at_start {
            if facts.only_at_end && facts.max_length < i32::MAX as u32 {
                self.code.emit(Instruction::SkipToLast(facts.max_length));
            }
            let attempt = self.here();
            self.skip_to_candidate(no_match);
            let step = self.code.label();
            self.fail = self.retry_from(0, |this| {
                if let Some(set) = this.hopeless_run() {
                    this.span(&set, Direction::Forward, UNBOUNDED);
                }
                this.join(step);
                this.jump_if_position(0, Relation::Equal, Mark::End, no_match);
                this.code.emit(Instruction::Advance(1));
                this.jump(attempt);
            });
            if self.has_pairs && facts.before(Symbols::ALL).contains(WIDE) {
                self.code.emit(Instruction::IfInsidePair(step));
            }
        }
        self.code.emit(Instruction::SavePosition(0));
        self.lower_then(root, Sequel::accept(Direction::Forward), |this| {
            this.code.emit(Instruction::SavePosition(1));
            this.code.emit(Instruction::Stop(Outcome::Match));
        });
    }

    fn skip_to_candidate(&mut self, no_match: Label) {
        let facts = &self.facts[self.tree.root];
        let length = facts.min_length.min(i32::MAX as u32);
        if length == 0 {
            let hopeless = (Symbols::ALL - facts.before(Symbols::ALL)).units().within(0, WIDE - 1);
            if !hopeless.is_empty() {
                self.span(&hopeless, Direction::Forward, UNBOUNDED);
            }
            return;
        }
        let mut prefix = Prefix { symbols: [Symbols::NONE; WINDOW], horizon: length.min(WINDOW as u32) };
        self.spread(self.tree.root, 1, MAX_PREFIX_DEPTH, &mut prefix);
        prefix.symbols[0] = facts.first;
        let known = prefix.symbols.into_iter().take(prefix.horizon.max(1) as usize);
        let known = known.zip(0..).chain(self.preceding().map(|symbols| (symbols, -1)));
        let mut candidates: Vec<_> = known.map(|(symbols, at)| (frequency(symbols), at, symbols)).collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The rarest units, until together they should seldom be met by chance.
        let (mut probes, mut chance) = (Vec::new(), 1.0);
        for (frequency, offset, symbols) in candidates.into_iter().take(MAX_PROBES) {
            if probes.is_empty() || (frequency < MAX_PROBE_FREQUENCY && chance > RARE_ENOUGH) {
                probes.push(Probe { offset, set: self.unit_set(&symbols.units()) });
                chance *= frequency;
            }
        }
        let found = self.code.label();
        if probes.iter().any(|probe| probe.offset < 0) {
            let at_start = self.aside(|this| {
                this.require(length, Direction::Forward, no_match);
                this.jump(found);
            });
            self.jump_if_position(0, Relation::Equal, Mark::Start, at_start);
        }
        self.code.emit(Instruction::Seek { probes: probes.into(), length, otherwise: no_match });
        self.code.bind(found);
        self.room = length;
    }

    /// The terms with which every match starts.
    fn leading_terms(&self) -> &[NodeId] {
        let mut terms = slice::from_ref(&self.tree.root);
        loop {
            terms = match &self.tree.nodes[terms[0]] {
                Node::Sequence(terms) if !terms.is_empty() => terms,
                Node::Group { body, .. } => slice::from_ref(body),
                _ => return terms,
            };
        }
    }

    /// What the unit before a match that is not empty must be, if there is such a unit.
    fn preceding(&self) -> Option<Symbols> {
        match self.tree.nodes[self.leading_terms()[0]] {
            Node::Assertion(Assertion::LineStart) => Some(Symbols::of(&CharSet::line_terminators())),
            Node::Assertion(Assertion::WordBoundary { negated: false, .. }) => {
                let others = Symbols::of(&CharSet::word().complement());
                (self.facts[self.tree.root].first & others).is_empty().then_some(others)
            }
            Node::Look(Look { body, behind: true, negated: false }) => self.tree.as_set(body).map(Symbols::of),
            _ => None,
        }
    }

    /// Notes what `node` consumes when it starts at any of the offsets in the bit set `starts`. Returns the offsets
    /// at which it may end.
    fn spread(&self, node: NodeId, starts: u16, depth: u32, prefix: &mut Prefix) -> u16 {
        let facts = &self.facts[node];
        if starts == 0 || facts.max_length == 0 {
            return starts;
        }
        let mut note = |offsets: u16| {
            for offset in (0..WINDOW).filter(|offset| offsets >> offset & 1 != 0) {
                prefix.symbols[offset] = prefix.symbols[offset] | facts.first;
            }
        };
        match self.tree.nodes[node] {
            Node::Set(_) if facts.max_length == 1 => {
                note(starts);
                starts << 1
            }
            Node::Repeat(Repeat { body, .. }) if self.facts[body].max_length == 1 => {
                let onward = u16::MAX << starts.trailing_zeros();
                note(onward);
                onward
            }
            Node::Sequence(ref terms) if depth > 0 => {
                terms.iter().fold(starts, |starts, &term| self.spread(term, starts, depth - 1, prefix))
            }
            Node::Choice(ref nodes) if depth > 0 => {
                nodes.iter().fold(0, |ends, &node| ends | self.spread(node, starts, depth - 1, prefix))
            }
            Node::Group { body, .. } if depth > 0 => self.spread(body, starts, depth - 1, prefix),
            _ => {
                prefix.horizon = prefix.horizon.min(starts.trailing_zeros());
                0
            }
        }
    }

    /// A set such that, after a failed attempt, no match starts within or just after the run of its members.
    ///
    /// This keeps `\s+$` and `.*x` linear: from later in the run they could only try the same ends again.
    fn hopeless_run(&self) -> Option<CharSet> {
        let terms = self.leading_terms();
        let unrolled = terms.iter().take_while(|&&term| term == terms[0]).count();
        let repeat = if self.tree.as_set(terms[0]).is_some() { *terms.get(unrolled)? } else { terms[0] };
        let Node::Repeat(Repeat { body, max: UNBOUNDED, .. }) = self.tree.nodes[repeat] else { return None };
        let depends_on_start = self.tree.nodes.iter().any(|node| matches!(node, Node::BackReference { .. }));
        self.tree.as_set(body).filter(|_| (repeat == terms[0] || body == terms[0]) && !depends_on_start).cloned()
    }
}
