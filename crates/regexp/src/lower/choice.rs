//! Alternatives.
//!
//! The next symbol rules most alternatives out. One that shares no symbol with a later one needs no way back, and
//! if that holds for all, the choice leaves no state behind.

use super::{Lowering, Sequel, builder::Vacancy};
use crate::{
    program::{Direction, Instruction, Label, Slot, Slots},
    symbols::{END, Symbols},
    tree::NodeId,
};

/// From this many alternatives on, a table picks the first to try.
const MIN_SWITCHED: usize = 5;

/// How many alternatives are searched for one that fits; a limit keeps huge choices linear.
const MAX_SKIPPED: usize = 64;

struct Alternative {
    node: NodeId,
    entry: Label,
    /// The symbols before which it may lead to a match.
    viable: Symbols,
    /// The same for it and all later ones together.
    viable_onward: Symbols,
    /// The symbols that may be next when it is entered.
    arriving: Symbols,
}

struct Choice {
    alternatives: Vec<Alternative>,
    sequel: Sequel,
    outer_fail: Label,
    done: Label,
    room: u32,
    position: Slot,
    save_position: Vacancy,
    /// Holds the index of the alternative that matched.
    taken: Slot,
    /// For each alternative so far: where it can record that it matched, and how it is resumed.
    exits: Vec<(Vacancy, Label)>,
    slots_end: Slot,
}

impl Choice {
    /// Where to go when the alternatives before `from` are ruled out and one of `symbols` is next.
    fn route(&mut self, from: usize, symbols: Symbols) -> Label {
        let rest = &mut self.alternatives[from..];
        let symbols = symbols & rest.first().map_or(Symbols::NONE, |next| next.viable_onward);
        if symbols.is_empty() {
            return self.outer_fail;
        }
        let fitting = rest.iter().take(MAX_SKIPPED).position(|other| !(other.viable & symbols).is_empty());
        let target = &mut rest[fitting.unwrap_or(MAX_SKIPPED)];
        target.arriving = target.arriving | symbols;
        target.entry
    }

    fn switch_table(&mut self) -> Box<[Label]> {
        let (mut table, mut unclaimed) = (vec![self.outer_fail; END as usize + 1], Symbols::ALL);
        for alternative in &mut self.alternatives {
            alternative.arriving = alternative.viable & unclaimed;
            alternative.arriving.iter().for_each(|symbol| table[symbol as usize] = alternative.entry);
            unclaimed = unclaimed - alternative.viable;
        }
        table.into()
    }
}

impl Lowering<'_> {
    /// `whole` is a node that holds the captures of all the alternatives.
    pub(super) fn choice(&mut self, whole: NodeId, nodes: &[NodeId], sequel: Sequel) {
        let (mut alternatives, mut viable_onward) = (Vec::with_capacity(nodes.len()), Symbols::NONE);
        for &node in nodes.iter().rev() {
            let (entry, viable) = (self.code.label(), sequel.preceded_by(&self.facts[node]).next);
            viable_onward = viable_onward | viable;
            alternatives.push(Alternative { node, entry, viable, viable_onward, arriving: Symbols::NONE });
        }
        alternatives.reverse();
        self.clear_captures(whole);
        let mut choice = Box::new(Choice {
            alternatives,
            sequel,
            outer_fail: self.fail,
            done: self.code.label(),
            room: self.room,
            position: self.new_slot(),
            save_position: self.code.vacancy(),
            taken: self.new_slot(),
            exits: Vec::new(),
            slots_end: self.next_slot,
        });
        if nodes.len() >= MIN_SWITCHED && sequel.direction == Direction::Forward {
            self.code.emit(Instruction::SwitchOnSymbol(choice.switch_table()));
        } else {
            choice.alternatives[0].arriving = Symbols::ALL;
        }
        self.alternative(choice);
    }

    /// Lowers the next alternative, and schedules the rest.
    ///
    /// An alternative may be entered with a symbol that is not in `arriving`, but only with one for which it and all
    /// later ones are bound to fail, and so where it goes next does not matter.
    fn alternative(&mut self, mut choice: Box<Choice>) {
        let index = choice.exits.len();
        let Some(&Alternative { node, entry, viable, arriving, .. }) = choice.alternatives.get(index) else {
            return self.end_choice(*choice);
        };
        self.code.bind(entry);
        (self.room, self.next_slot) = (choice.room, choice.taken + 1);
        let (sequel, is_straight) = (choice.sequel, self.facts[node].is_straight);
        let is_own_guard = is_straight && self.facts[node].min_length > 0;
        let passed_over = choice.route(index + 1, arriving - viable);
        if passed_over != choice.outer_fail && !is_own_guard {
            self.guard(viable, passed_over);
        }
        if is_straight {
            self.fail = choice.route(index + 1, if is_own_guard { arriving } else { arriving & viable });
            self.straight(&[node], sequel);
        }
        self.fail = choice.route(index + 1, arriving & viable);
        if self.fail != choice.outer_fail && !(is_straight && sequel.is_certain) {
            self.code.fill(choice.save_position, Instruction::SavePosition(choice.position));
            self.fail = self.retry_from(choice.position, |this| {
                this.clear_captures(node);
                this.jump(this.fail);
            });
        }
        self.schedule(move |this| {
            choice.exits.push((this.code.vacancy(), this.fail));
            choice.slots_end = choice.slots_end.max(this.next_slot);
            this.jump(choice.done);
            this.alternative(choice);
        });
        if !is_straight {
            self.schedule(move |this| this.node(node, sequel));
        }
    }

    fn end_choice(&mut self, Choice { sequel, outer_fail, done, position, taken, exits, slots_end, .. }: Choice) {
        self.join(done);
        if sequel.is_certain || exits.iter().all(|&(_, resume)| resume == outer_fail) {
            (self.fail, self.next_slot) = (outer_fail, position);
            return;
        }
        for (&(exit, _), index) in exits.iter().zip(0..) {
            self.code.fill(exit, Instruction::Fill(Slots { first: taken, count: 1 }, index));
        }
        let resumes = exits.iter().map(|&(_, resume)| resume).collect();
        self.fail = self.aside(|this| this.code.emit(Instruction::SwitchOnSlot(taken, resumes)));
        self.next_slot = slots_end;
    }
}
