//! Quantifiers. A repeated character needs two slots at most; any other body may need the stack.

use super::{Lowering, Sequel, builder::Vacancy};
use crate::{
    charset::CharSet,
    facts::is_unit_set,
    program::{Direction, Instruction, Label, Mark, Relation, Slot, Slots},
    symbols::Symbols,
    text::{FIRST_ASTRAL, FIRST_LEAD, LAST_CODE_POINT, LAST_TRAIL},
    tree::{Repeat, Tree, UNBOUNDED},
};

/// A loop over a body that is more than one character.
#[derive(Clone, Copy)]
struct Loop {
    repeat: Repeat,
    sequel: Sequel,
    outer_fail: Label,
    /// The finished iterations.
    count: Slot,
    /// Where the current iteration began. The body's slots follow this one.
    start: Slot,
    /// Decides whether to iterate.
    head: Label,
    /// Abandons the current iteration.
    undo: Label,
    /// Resumes the last finished iteration.
    retreat: Label,
    exit: Label,
    /// How the sequel resumes the loop.
    resume: Label,
    /// Wherever an iteration can begin, the sequel cannot.
    excludes_sequel: bool,
    push_state: Vacancy,
    push_captures: Vacancy,
}

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, repeat: Repeat, sequel: Sequel) {
        let Repeat { body, min, max, greedy } = repeat;
        let is_unit = |set| is_unit_set(set, self.has_pairs);
        match self.tree.as_set(body) {
            _ if max == 0 || (min == 0 && !greedy && sequel.is_certain) => self.clear_captures(body),
            _ if (min, max) == (0, 1) && self.facts[body].min_length > 0 => {
                self.choice(body, &if greedy { [body, Tree::EMPTY] } else { [Tree::EMPTY, body] }, sequel);
            }
            Some(set) if (min == 0 || is_unit(set)) && (max == UNBOUNDED || (greedy && is_unit(set))) => {
                self.exact_run(set, min, sequel.direction);
                match max {
                    _ if !greedy => self.lazy_run(set, sequel),
                    UNBOUNDED => self.greedy_run(set, max, sequel),
                    _ => self.greedy_run(set, max - min, sequel),
                }
            }
            _ => self.begin_loop(repeat, sequel),
        }
    }

    /// Steps over at most `max` members of `set`, which must be a set of units if there is a limit.
    pub(super) fn span(&mut self, set: &CharSet, direction: Direction, max: u32) {
        let missing = set.complement();
        let has_every_pair =
            !missing.overlaps(FIRST_LEAD, LAST_TRAIL) && !missing.overlaps(FIRST_ASTRAL, LAST_CODE_POINT);
        if is_unit_set(set, self.has_pairs) || has_every_pair {
            let set = self.unit_set(set);
            self.code.emit(Instruction::Span { set, direction, max });
            self.room = 0;
        } else {
            let (again, done) = (self.here(), self.code.label());
            self.span(&set.within(0, FIRST_LEAD - 1), direction, max);
            self.character(set, direction, done);
            self.jump(again);
            self.join(done);
        }
    }

    fn exact_run(&mut self, set: &CharSet, length: u32, direction: Direction) {
        if length > 0 {
            let start = self.new_slot();
            self.code.emit(Instruction::SavePosition(start));
            self.span(set, direction, length);
            self.jump_if_position(-direction.offset(length), Relation::NotEqual, Mark::Saved(start), self.fail);
            self.next_slot = start;
        }
    }

    fn greedy_run(&mut self, set: &CharSet, max: u32, sequel: Sequel) {
        let direction = sequel.direction;
        let contested = Symbols::of(set) & sequel.next;
        if max == 0 || sequel.is_certain || contested.is_empty() {
            return self.span(set, direction, max);
        }
        let (start, end) = (self.new_slot(), self.new_slot());
        self.code.emit(Instruction::SavePosition(start));
        self.span(set, direction, max);
        let proceed = self.here();
        self.code.emit(Instruction::SavePosition(end));
        self.fail = self.retry_from(end, |this| {
            let give_back = this.here();
            this.jump_if_position(0, Relation::Equal, Mark::Saved(start), this.fail);
            this.code.emit(Instruction::Advance(-direction.offset(1)));
            if contested != Symbols::of(set) {
                this.test_unit(0, &contested.units(), give_back);
            }
            if !is_unit_set(set, this.has_pairs) {
                this.code.emit(Instruction::IfInsidePair(give_back));
            }
            this.jump(proceed);
        });
    }

    fn lazy_run(&mut self, set: &CharSet, sequel: Sequel) {
        let proceed = self.here();
        let uncontested = set.within(0, FIRST_LEAD - 1).minus(&sequel.next.units());
        if !uncontested.is_empty() {
            self.span(&uncontested, sequel.direction, UNBOUNDED);
        }
        let end = self.new_slot();
        self.code.emit(Instruction::SavePosition(end));
        self.fail = self.retry_from(end, |this| {
            this.character(set, sequel.direction, this.fail);
            this.jump(proceed);
        });
    }

    fn begin_loop(&mut self, repeat: Repeat, sequel: Sequel) {
        let Repeat { body, min, max, greedy } = repeat;
        let facts = &self.facts[body];
        let [undo, retreat, exit, iterate] = [(); 4].map(|()| self.code.label());
        let is_guarded = sequel.direction == Direction::Forward && facts.min_length > 0;
        let count = self.new_slot();
        if min == 0 {
            self.clear_captures(body);
        }
        self.code.emit(Instruction::Fill(Slots { first: count, count: 1 }, 0));
        let head = self.here();
        self.code.emit(Instruction::Poll);
        let mut resume = retreat;
        if !greedy {
            let end = self.new_slot();
            self.jump_if_fewer(count, min, iterate);
            self.code.emit(Instruction::SavePosition(end));
            self.jump(exit);
            resume = self.here();
            self.code.emit(Instruction::RestorePosition(end));
        }
        let stop = match min {
            _ if !greedy => retreat,
            0 => exit,
            _ => self.aside(|this| {
                this.jump_if_fewer(count, min, retreat);
                this.jump(exit);
            }),
        };
        if max != UNBOUNDED {
            self.code.emit(Instruction::IfSlot { slot: count, is: Relation::Equal, value: max, then: stop });
        }
        self.join(iterate);
        if is_guarded {
            self.guard(facts.first, stop);
        }
        let state = Loop {
            repeat,
            sequel,
            outer_fail: self.fail,
            count,
            start: self.new_slot(),
            head,
            undo,
            retreat,
            exit,
            resume,
            excludes_sequel: greedy && is_guarded && (facts.first & sequel.next).is_empty(),
            push_state: self.code.vacancy(),
            push_captures: self.code.vacancy(),
        };
        self.code.emit(Instruction::SavePosition(state.start));
        self.fail = undo;
        let is_certain = sequel.is_certain && min <= 1 && facts.min_length > 0;
        let after_body = Sequel { next: sequel.next | facts.first, is_certain, ..sequel };
        self.lower_then(body, after_body, move |this| this.end_loop(state, is_certain));
    }

    fn end_loop(&mut self, state: Loop, body_is_final: bool) {
        let Loop { repeat: Repeat { body, min, greedy, .. }, count, start, outer_fail, retreat, .. } = state;
        let resume_body = if body_is_final { state.undo } else { self.fail };
        if self.facts[body].min_length == 0 {
            // An iteration beyond the minimum must consume something.
            let accepted = self.code.label();
            self.jump_if_fewer(count, min, accepted);
            self.jump_if_position(0, Relation::Equal, Mark::Saved(start), resume_body);
            self.code.bind(accepted);
        }
        self.code.emit(Instruction::Add(count, 1));
        self.jump(state.head);

        let has_one_way = resume_body == state.undo;
        if has_one_way {
            self.next_slot = start + 1;
        }
        let captures = self.capture_slots(body);
        // Whether a shorter run of iterations can never do better.
        let is_possessive =
            has_one_way && (!greedy || state.excludes_sequel || (state.sequel.is_certain && captures.is_none()));
        let own = Slots { first: start, count: self.next_slot - start };
        if !is_possessive {
            self.stack_users += 1;
            self.code.fill(state.push_state, Instruction::Push(own));
            captures.inspect(|&captures| self.code.fill(state.push_captures, Instruction::Push(captures)));
        }
        self.aside(|this| {
            this.code.bind(state.undo);
            let may_exit = greedy && !state.excludes_sequel;
            if may_exit {
                this.code.emit(Instruction::RestorePosition(start));
            }
            if !is_possessive {
                captures.into_iter().chain([own]).for_each(|slots| this.code.emit(Instruction::Pop(slots)));
            }
            if may_exit {
                this.jump_if_fewer(count, min, retreat);
                this.jump(state.exit);
            }
            this.code.bind(retreat);
            if is_possessive {
                return this.jump(outer_fail);
            }
            this.jump_if_fewer(count, 1, outer_fail);
            this.code.emit(Instruction::Poll);
            this.code.emit(Instruction::Add(count, -1));
            this.jump(resume_body);
        });
        self.join(state.exit);
        self.fail = if is_possessive && greedy { outer_fail } else { state.resume };
    }

    fn jump_if_fewer(&mut self, count: Slot, value: u32, then: Label) {
        if value > 0 {
            self.code.emit(Instruction::IfSlot { slot: count, is: Relation::Less, value, then });
        }
    }
}
