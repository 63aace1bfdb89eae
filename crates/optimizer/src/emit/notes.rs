//! Noting where code comes from as it is written: always its inlined calls, and more if the graph asks for notes.

use cutaway_masm::Assembled;

use super::*;
use crate::notes::{Expected, Guard, Notes, Origin, Subject};
use crate::op::Rep;

/// [`Notes`], with labels for its offsets.
#[derive(Default)]
pub(super) struct Draft {
    origins: Vec<(Label, Option<Origin>)>,
    guards: Vec<([Label; 2], Guard)>,
}

impl Draft {
    pub fn finish(self, code: &Assembled) -> Notes {
        let guard = |([start, exit], guard): ([Label; 2], Guard)| Guard {
            offset: code.offset_of(start),
            exit: code.offset_of(exit),
            ..guard
        };
        Notes {
            origins: self.origins.into_iter().map(|(label, origin)| (code.offset_of(label), origin)).collect(),
            guards: self.guards.into_iter().map(guard).collect(),
        }
    }
}

/// Where the code for each position starts.
#[derive(Default)]
pub(super) struct Positions {
    main: Vec<(Label, Option<Position>)>,
    /// The slow paths come after all the main ones, in the same order.
    slow: Vec<(Label, Option<Position>)>,
    slow_paths_seen: usize,
}

impl Positions {
    /// The code that follows is for `position`.
    fn change(&mut self, asm: &mut Asm, position: Option<Position>) {
        let last = self.main.last().and_then(|last| last.1);
        if last != position {
            self.slow.extend(asm.deferred_label(self.slow_paths_seen).map(|label| (label, last)));
            self.slow_paths_seen = asm.deferred_count();
            self.main.push((asm.here(), position));
        }
    }

    /// The slow paths of slow paths come last, and have no position.
    pub fn end(&mut self, asm: &mut Asm) {
        self.slow.push((asm.defer(|_| {}), None));
    }

    pub fn finish(self, code: &Assembled) -> Box<[(u32, Option<Position>)]> {
        self.main.into_iter().chain(self.slow).map(|(label, position)| (code.offset_of(label), position)).collect()
    }
}

impl Emitter<'_> {
    /// The code that follows is for this node, or for none.
    pub(super) fn note_origin(&mut self, node: Option<NodeId>) {
        self.positions.change(&mut self.asm, node.and_then(|node| self.graph.position_of(node)));
        if let Some(draft) = &mut self.notes {
            let origin = node.and_then(|node| self.graph.origin_of(node));
            if draft.origins.last().is_none_or(|last| last.1 != origin) {
                draft.origins.push((self.asm.here(), origin));
            }
        }
    }

    /// The code that follows is a guard, whose way out returns to `exit`.
    pub(super) fn note_guard(&mut self, node: &Assigned, reason: Reason, exit: Label) {
        if self.notes.is_none() || matches!(reason, Reason::Stress | Reason::Debugger) {
            return;
        }
        let expected = self.graph.expectation(node.id);
        let rep = self.graph[node.id].inputs.first().map(|&input| self.graph[input].rep());
        let rep = rep.filter(|&rep| rep != Rep::Raw && !matches!(expected, Expected::Unsaid));
        let subject = rep.and_then(|rep| Some(Subject(self.input(node, 0).place()?, rep)));
        let guard = Guard { offset: 0, exit: 0, reason, expected, subject };
        self.notes.get_or_insert_default().guards.push(([self.asm.here(), exit], guard));
    }
}
