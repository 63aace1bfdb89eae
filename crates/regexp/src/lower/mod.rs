//! [`Tree`] to [`Program`]: all of the matcher's logic.
//!
//! Each node's code falls through when it matches, jumps to the current `fail` label when it does not, and leaves in
//! `fail` the label that tries its next way of matching. So backtracking is direct jumps, and a node with one way of
//! matching costs nothing. The rules:
//!
//! - A `fail` label restores the position itself, and polls for interrupts if it tries again.
//! - A node keeps its state in slots of its own. Only a loop runs a node again while an earlier run can still be
//!   resumed, so only loops use the stack: they save their body's slots.
//! - A node that matches has written every capture inside it, so failure undoes nothing.
//!
//! Nothing recurses: what must happen after a child is lowered waits in `tasks`.

mod builder;
mod choice;
mod repeat;
mod search;
mod straight;

use crate::{
    Flags,
    case::Folding,
    charset::CharSet,
    facts::{self, Facts},
    program::{BackReference, Direction, Instruction, Label, Mark, Program, Relation, SetId, Slot, Slots, UNMATCHED},
    symbols::Symbols,
    text::Encoding,
    tree::{Look, Node, NodeId, Reference, Tree},
};
use builder::Builder;
use std::slice;

const MAX_PROGRAM_SIZE: usize = 1 << 21;

/// Returns `None` if the program would be too large, or at an interrupt.
pub(crate) fn lower(
    mut tree: Tree,
    flags: Flags,
    encoding: Encoding,
    is_interrupted: &dyn Fn() -> bool,
) -> Option<Program> {
    let has_pairs = flags.is_unicode() && encoding == Encoding::Utf16;
    for node in &mut tree.nodes {
        match node {
            _ if is_interrupted() => return None,
            Node::Set(set) if !has_pairs => *set = set.within(0, encoding.max_unit()),
            _ => {}
        }
    }
    let (facts, mut code) = (facts::analyze(&tree, has_pairs, is_interrupted)?, Builder::default());
    let mut lowering = Lowering {
        tree: &tree,
        facts: &facts,
        encoding,
        has_pairs,
        fail: code.label(),
        code,
        tasks: Vec::new(),
        room: 0,
        next_slot: 2 * tree.group_count,
        slot_count: 2 * tree.group_count,
        stack_users: 0,
        is_closed: vec![false; tree.group_count as usize],
    };
    lowering.search(flags.contains(Flags::STICKY));
    while let Some(task) = lowering.tasks.pop() {
        task(&mut lowering);
        if lowering.code.size > MAX_PROGRAM_SIZE || is_interrupted() {
            return None;
        }
    }
    Some(lowering.code.finish(encoding, lowering.slot_count))
}

/// What is known of the part of the pattern that comes after a node.
#[derive(Clone, Copy)]
struct Sequel {
    direction: Direction,
    /// It fails unless one of these symbols is next. Going backward, this is all of them.
    next: Symbols,
    /// It never fails, so the node is never resumed.
    is_certain: bool,
}

impl Sequel {
    fn accept(direction: Direction) -> Self {
        Sequel { direction, next: Symbols::ALL, is_certain: true }
    }

    fn preceded_by(self, facts: &Facts) -> Self {
        let next = if self.direction == Direction::Forward { facts.before(self.next) } else { Symbols::ALL };
        Sequel { next, is_certain: self.is_certain && facts.never_fails, ..self }
    }
}

type Task<'a> = Box<dyn FnOnce(&mut Lowering<'a>) + 'a>;

struct Lowering<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    encoding: Encoding,
    has_pairs: bool,
    code: Builder,
    tasks: Vec<Task<'a>>,
    fail: Label,
    /// How many units are known to lie ahead of the position.
    room: u32,
    next_slot: Slot,
    slot_count: u32,
    /// How many loops so far use the stack.
    stack_users: usize,
    /// The groups lowered so far. Any other has captured nothing when the code being written runs.
    is_closed: Vec<bool>,
}

impl<'a> Lowering<'a> {
    /// Tasks run last in, first out.
    fn schedule(&mut self, task: impl FnOnce(&mut Self) + 'a) {
        self.tasks.push(Box::new(task));
    }

    /// Lowers `node`, and then goes on with `rest`.
    fn lower_then(&mut self, node: NodeId, sequel: Sequel, rest: impl FnOnce(&mut Self) + 'a) {
        self.schedule(rest);
        self.schedule(move |this| this.node(node, sequel));
    }

    fn node(&mut self, node: NodeId, sequel: Sequel) {
        if self.facts[node].is_straight {
            return self.straight(&[node], sequel);
        }
        match self.tree.nodes[node] {
            Node::Set(ref set) => self.character(set, sequel.direction, self.fail),
            Node::Assertion(_) => self.straight(&[node], sequel),
            Node::Sequence(ref terms) => self.sequence(terms, sequel),
            Node::Choice(ref alternatives) => self.choice(node, alternatives, sequel),
            Node::Group { index, body } => self.group(index, body, sequel),
            Node::Repeat(repeat) => self.repeat(repeat, sequel),
            Node::Look(look) => self.look(look),
            Node::BackReference { target, folding } => self.back_reference(target, folding, sequel.direction),
        }
    }

    fn sequence(&mut self, terms: &'a [NodeId], mut sequel: Sequel) {
        let facts = self.facts;
        let mut parts: Vec<_> = terms.chunk_by(|&a, &b| facts[a].is_straight && facts[b].is_straight).collect();
        if sequel.direction == Direction::Forward {
            parts.reverse();
        }
        for part in parts {
            self.schedule(move |this| match *part {
                [term] => this.node(term, sequel),
                _ => this.straight(part, sequel),
            });
            sequel = part.iter().rfold(sequel, |sequel, &term| sequel.preceded_by(&facts[term]));
        }
    }

    fn group(&mut self, index: u32, body: NodeId, sequel: Sequel) {
        let entered = 2 * index + u32::from(sequel.direction == Direction::Backward);
        self.code.emit(Instruction::SavePosition(entered));
        self.lower_then(body, sequel, move |this| {
            this.code.emit(Instruction::SavePosition(entered ^ 1));
            this.is_closed[index as usize] = true;
        });
    }

    fn look(&mut self, Look { body, behind, negated }: Look) {
        let sequel = Sequel::accept(if behind { Direction::Backward } else { Direction::Forward });
        let (outer_fail, room, stack_users) = (self.fail, self.room, self.stack_users);
        let mismatch = if negated { self.code.label() } else { outer_fail };
        if self.facts[body].is_straight {
            self.test_straight(&[body], sequel, mismatch);
            if negated {
                self.jump(outer_fail);
                self.code.bind(mismatch);
            }
            self.room = room;
            return;
        }
        let (position, height) = (self.new_slot(), self.new_slot());
        self.code.emit(Instruction::SavePosition(position));
        let save_height = self.code.vacancy();
        self.fail = mismatch;
        self.lower_then(body, sequel, move |this| {
            if this.stack_users != stack_users {
                this.code.fill(save_height, Instruction::SaveStackHeight(height));
                this.code.emit(Instruction::RestoreStackHeight(height));
            }
            if negated {
                this.jump(outer_fail);
                this.code.bind(mismatch);
                this.clear_captures(body);
            }
            this.code.emit(Instruction::RestorePosition(position));
            (this.fail, this.room, this.next_slot) = (outer_fail, room, position);
        });
    }

    fn back_reference(&mut self, target: Reference, folding: Folding, direction: Direction) {
        let groups = match &target {
            Reference::Group(group) => slice::from_ref(group),
            Reference::Name(name) => &self.tree.names[*name].groups,
        };
        for &group in groups.iter().filter(|&&group| self.is_closed[group as usize]) {
            let reference = BackReference { group, folding, direction, has_pairs: self.has_pairs };
            self.code.emit(Instruction::BackReference { reference, otherwise: self.fail });
        }
        self.room = 0;
    }

    fn new_slot(&mut self) -> Slot {
        self.next_slot += 1;
        self.slot_count = self.slot_count.max(self.next_slot);
        self.next_slot - 1
    }

    fn capture_slots(&self, node: NodeId) -> Option<Slots> {
        self.facts[node].groups.map(|(first, after)| Slots { first: 2 * first, count: 2 * (after - first) })
    }

    fn clear_captures(&mut self, node: NodeId) {
        if let Some(slots) = self.capture_slots(node) {
            self.code.emit(Instruction::Fill(slots, UNMATCHED));
        }
    }

    /// Interns the members of `set` that are code units.
    fn unit_set(&mut self, set: &CharSet) -> SetId {
        self.code.intern(set.within(0, self.encoding.max_unit()))
    }

    fn jump(&mut self, label: Label) {
        self.code.emit(Instruction::Jump(label));
    }

    fn jump_if_position(&mut self, offset: i32, is: Relation, mark: Mark, then: Label) {
        self.code.emit(Instruction::IfPosition { offset, is, mark, then });
    }

    /// Binds a label that other paths may reach with less room.
    fn join(&mut self, label: Label) {
        self.code.bind(label);
        self.room = 0;
    }

    fn here(&mut self) -> Label {
        let label = self.code.label();
        self.join(label);
        label
    }

    /// Writes code out of line, and returns its label. The code must end with a jump.
    fn aside(&mut self, write: impl FnOnce(&mut Self)) -> Label {
        let room = self.room;
        self.code.swap_sections();
        let label = self.here();
        write(self);
        self.code.swap_sections();
        self.room = room;
        label
    }

    /// Writes code out of line that goes back to a saved position to try something else.
    fn retry_from(&mut self, position: Slot, write: impl FnOnce(&mut Self)) -> Label {
        self.aside(|this| {
            this.code.emit(Instruction::Poll);
            this.code.emit(Instruction::RestorePosition(position));
            write(this);
        })
    }
}
