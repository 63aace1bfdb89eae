//! Machine code for an allocated graph: the frame, the blocks, moves, and the ways out.

mod conditions;
mod nodes;
mod notes;

use cutaway_codegen::asm::*;
use cutaway_codegen::{CALL_COST, LOOP_COST};
use cutaway_layout::{Entry, SharedFunction, Stub, frame, isolate};
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::{FReg, Label, Reg, Src};

use crate::allocate::{ALLOCATABLE, ALLOCATABLE_FLOATS, Allocation, Assigned, Location, Step};
use crate::deopt::{Place, Point, Reason};
use crate::graph::*;
use crate::notes::Notes;
use crate::op::Op;

/// Where a value is, with its slot known.
#[derive(Clone, Copy, PartialEq)]
enum Spot {
    Reg(Reg),
    Float(FReg),
    Frame(i32),
    Bits(u64),
}

struct Emitter<'a> {
    asm: Asm,
    graph: &'a Graph,
    allocation: &'a Allocation,
    labels: Vec<Label>,
    /// Each with the label of its return address.
    points: Vec<(Label, Point)>,
    /// The way out that the last guard took, which the next shares if nothing has moved and no notes tell them apart.
    last_exit: Option<(StateId, Reason, &'a [Location], Label)>,
    stresses_guards: bool,
    /// Slots above this offset hold tagged values that other code wrote.
    last_inherited: i32,
    notes: Option<notes::Draft>,
    positions: notes::Positions,
}

pub struct Emitted {
    pub bytes: Vec<u8>,
    pub points: Vec<Point>,
    pub positions: Box<[(u32, Option<Position>)]>,
    pub notes: Notes,
}

pub fn emit(graph: &Graph, allocation: &Allocation, stresses_guards: bool) -> Emitted {
    let mut asm = Asm::for_run_time();
    let labels = graph.blocks.iter().map(|_| asm.label()).collect();
    let last_inherited = graph.inherited_frame.map_or(frame::OPTIMIZED_NEW_TARGET, |size| -(size as i32)) - 8;
    let mut emitter = Emitter {
        asm,
        graph,
        allocation,
        labels,
        points: Vec::new(),
        last_exit: None,
        stresses_guards,
        last_inherited,
        notes: graph.takes_notes.then(notes::Draft::default),
        positions: notes::Positions::default(),
    };
    emitter.prologue();
    let (edges, main): (Vec<BlockId>, Vec<BlockId>) = allocation
        .order
        .iter()
        .filter(|&&block| emitter.destination(block) == block)
        .partition(|&&block| graph[block].is_edge);
    let layout = [main, edges].concat();
    for (index, &block) in layout.iter().enumerate() {
        emitter.block(block, layout.get(index + 1).copied());
    }
    emitter.note_origin(None);
    emitter.positions.end(&mut emitter.asm);
    let code = emitter.asm.finish();
    let points =
        emitter.points.into_iter().map(|(label, point)| Point { offset: code.offset_of(label), ..point }).collect();
    let notes = emitter.notes.map(|draft| draft.finish(&code)).unwrap_or_default();
    Emitted { points, positions: emitter.positions.finish(&code), notes, bytes: code.bytes }
}

fn register(index: u8) -> Spot {
    ALLOCATABLE
        .get(usize::from(index))
        .map_or_else(|| Spot::Float(ALLOCATABLE_FLOATS[usize::from(index) - ALLOCATABLE.len()]), |&reg| Spot::Reg(reg))
}

impl Spot {
    fn src(self) -> Src {
        match self {
            Spot::Reg(reg) => reg.into(),
            Spot::Frame(offset) => slot(offset).into(),
            Spot::Bits(bits) => Src::Imm(bits as i32),
            Spot::Float(_) => unreachable!("a double is no integer operand"),
        }
    }

    fn place(self) -> Option<Place> {
        match self {
            Spot::Reg(reg) => Some(Place::Register(reg.number() as u8)),
            Spot::Float(reg) => Some(Place::Register((COUNT + reg.number()) as u8)),
            Spot::Frame(offset) => Some(Place::Frame(offset)),
            Spot::Bits(_) => None,
        }
    }

    fn reg(self) -> Reg {
        if let Spot::Reg(reg) = self { reg } else { unreachable!("the allocator gives this operand a register") }
    }

    fn float(self) -> FReg {
        if let Spot::Float(reg) = self { reg } else { unreachable!("the allocator gives this operand a register") }
    }
}

impl<'a> Emitter<'a> {
    fn prologue(&mut self) {
        let (asm, size) = (&mut self.asm, self.allocation.frame_size);
        if let Some(function) = self.graph.spends_budget_of {
            let (budget, spent) =
                (asm.fixed_field(function, SharedFunction::BUDGET), asm.defer(|asm| asm.jump_stub(Stub::CompileLazy)));
            asm.count_down(budget, CALL_COST, spent);
        }
        if self.graph.inherited_frame.is_none() {
            asm.enter_frame();
            asm.push(&[CALLEE.into(), ARGC.into()]);
        }
        asm.address(W64, SP, slot(-size));
        if self.graph.uses_new_target {
            asm.store(W64, slot(frame::OPTIMIZED_NEW_TARGET), NEW_TARGET);
        }
        // A function that calls no JavaScript cannot recurse.
        let mut nodes = self.graph.order.iter().flat_map(|&block| &self.graph[block].nodes);
        if nodes.any(|&id| matches!(self.graph[id].op, Op::Call { .. })) {
            self.check_interrupts();
        }
    }

    fn check_interrupts(&mut self) {
        self.asm.rarely(Asm::needs_interrupt(SP), |asm| asm.serve_interrupt(0));
    }

    /// The first block with any code that control reaches from this one.
    fn destination(&self, mut block: BlockId) -> BlockId {
        let is_empty = |block: BlockId| {
            let plan = &self.allocation.blocks[block.index()];
            let stores_phis = plan.phis.iter().any(|phi| self.allocation.is_spilled_at_definition[phi.0.index()]);
            let is_back_edge = self.graph[block]
                .successors
                .first()
                .is_some_and(|&next| next <= block && self.graph[next].is_loop_header);
            let only_jumps =
                !is_back_edge && matches!(&plan.steps[..], [Step::Node(last)] if self.graph[last.id].op == Op::Jump);
            only_jumps
                && plan.edge_moves.is_empty()
                && plan.stale_slots.is_empty()
                && !stores_phis
                && block != ENTRY
                && !self.graph[block].is_loop_header
        };
        while is_empty(block) {
            block = self.graph[block].successors[0];
        }
        block
    }

    fn label_of(&self, block: BlockId) -> Label {
        self.labels[self.destination(block).index()]
    }

    fn jump_unless_next(&mut self, target: BlockId, next: Option<BlockId>) {
        if Some(self.destination(target)) != next {
            let label = self.label_of(target);
            self.asm.jump(label);
        }
    }

    fn block(&mut self, block: BlockId, next: Option<BlockId>) {
        let (plan, successors) = (&self.allocation.blocks[block.index()], &self.graph[block].successors);
        if self.graph[block].is_loop_header && !self.graph[block].is_cold {
            self.asm.align(16);
        }
        self.asm.bind(self.labels[block.index()]);
        plan.phis.iter().for_each(|&(phi, home)| self.spill_definition(phi, home));
        for step in &plan.steps {
            let node = match step {
                &Step::Move(from, to) => {
                    self.needed_move((from, to)).inspect(|&(from, to)| self.move_value(from, to));
                    continue;
                }
                Step::Node(node) => node,
            };
            self.note_origin(Some(node.id));
            match self.graph[node.id].op {
                Op::Jump => {
                    let is_phi = |to: Location| matches!(to, Location::Slot(value) if self.graph[successors[0]].phis.contains(&value));
                    let needed = |&(from, to): &(Location, Location)| {
                        if is_phi(to) { Some((self.spot(from), self.spot(to))) } else { self.needed_move((from, to)) }
                    };
                    self.move_all(plan.edge_moves.iter().filter_map(needed).collect());
                    plan.stale_slots.iter().for_each(|&offset| self.asm.store(W64, slot(offset), 0));
                    if self.graph[successors[0]].is_loop_header && self.graph[successors[0]].predecessors[1] == block {
                        let header = self.label_of(successors[0]);
                        if let Some(function) = self.graph.spends_budget_of {
                            let (budget, spent) =
                                (self.asm.fixed_field(function, SharedFunction::BUDGET), self.asm.label());
                            self.asm.count_down(budget, LOOP_COST, spent);
                            self.asm.bind(spent);
                        }
                        if !self.graph.has_polls {
                            self.asm.branch(!Asm::needs_interrupt(SP), header);
                            self.asm.serve_interrupt(0);
                        }
                    }
                    self.jump_unless_next(successors[0], next);
                }
                Op::Branch(condition) => {
                    let prefers_yes = Some(self.destination(successors[1])) != next;
                    let (yes, no) = (self.label_of(successors[0]), self.label_of(successors[1]));
                    self.branch(condition, node, prefers_yes, if prefers_yes { no } else { yes });
                    self.jump_unless_next(successors[usize::from(!prefers_yes)], next);
                }
                Op::Switch => {
                    let mut targets: Vec<Label> = successors.iter().map(|&block| self.label_of(block)).collect();
                    let (index, scratch) = (self.input(node, 0).reg(), self.temporary(node));
                    targets.pop().inspect(|&default| {
                        self.asm.branch(cutaway_masm::above_eq(index, targets.len() as i32), default)
                    });
                    self.asm.mov(scratch, index);
                    self.asm.jump_table(scratch, &targets);
                }
                op => {
                    self.node(op, node);
                    node.output.inspect(|&home| self.spill_definition(node.id, home));
                }
            }
        }
    }

    fn spill_definition(&mut self, value: NodeId, home: u8) {
        if self.allocation.is_spilled_at_definition[value.index()] {
            self.move_value(register(home), self.spot(Location::Slot(value)));
        }
    }

    /// A value that was stored where it was defined need not be stored again.
    fn needed_move(&self, (from, to): (Location, Location)) -> Option<(Spot, Spot)> {
        let is_stored = matches!(to, Location::Slot(value) if self.allocation.is_spilled_at_definition[value.index()]);
        (!is_stored).then(|| (self.spot(from), self.spot(to)))
    }

    fn spot(&self, location: Location) -> Spot {
        match location {
            Location::Register(index) => register(index),
            Location::Slot(value) => Spot::Frame(self.allocation.slots[value.index()]),
            Location::Constant(value) => Spot::Bits(match self.graph[value].op {
                Op::Constant(constant) => constant.word().into(),
                Op::Int(integer) => (integer as u32).into(),
                Op::Float(bits) | Op::Address(bits) => bits,
                op => unreachable!("{op:?} is no constant"),
            }),
        }
    }

    fn input(&self, node: &Assigned, index: usize) -> Spot {
        self.spot(node.inputs[index])
    }

    fn temporary(&self, node: &Assigned) -> Reg {
        node.temporary.map_or(TEMP, |index| register(index).reg())
    }

    /// It may use `TEMP`.
    fn move_value(&mut self, from: Spot, to: Spot) {
        let asm = &mut self.asm;
        match (from, to) {
            _ if from == to => {}
            (Spot::Bits(bits), Spot::Reg(to)) => asm.mov_word(to, bits),
            (Spot::Bits(bits), Spot::Float(to)) => asm.float_constant(to, f64::from_bits(bits)),
            (Spot::Float(from), Spot::Float(to)) => asm.mov_float(to, from),
            (Spot::Float(from), Spot::Frame(offset)) => asm.store_double(slot(offset), from),
            (Spot::Frame(offset), Spot::Float(to)) => asm.load_double(to, slot(offset)),
            (Spot::Reg(from), Spot::Float(to)) => asm.bits_to_float(to, from),
            (Spot::Float(from), Spot::Reg(to)) => asm.float_to_bits(to, from),
            // A caller that pushes an immediate extends its sign.
            (Spot::Frame(offset), Spot::Reg(to)) if offset > self.last_inherited => asm.mov(to, slot(offset)),
            (_, Spot::Reg(to)) => asm.mov64(to, from.src()),
            (Spot::Reg(from), Spot::Frame(offset)) => asm.store(W64, slot(offset), from),
            (Spot::Bits(bits @ 0..0x8000_0000), Spot::Frame(offset)) => asm.store(W64, slot(offset), bits as i32),
            _ => {
                self.move_value(from, Spot::Reg(TEMP));
                self.move_value(Spot::Reg(TEMP), to);
            }
        }
    }

    /// Makes the moves as if all at once. A cycle is broken through `FLOAT_TEMP`.
    fn move_all(&mut self, mut moves: Vec<(Spot, Spot)>) {
        moves.retain(|(from, to)| from != to);
        while let Some(&(blocked, _)) =
            moves.iter().find(|pair| moves.iter().any(|other| other.1 == pair.0)).or(moves.first())
        {
            match moves.iter().position(|pair| moves.iter().all(|other| other.0 != pair.1)) {
                Some(ready) => {
                    let (from, to) = moves.swap_remove(ready);
                    self.move_value(from, to);
                }
                None => {
                    self.move_value(blocked, Spot::Float(FLOAT_TEMP));
                    moves.iter_mut().filter(|pair| pair.0 == blocked).for_each(|pair| pair.0 = Spot::Float(FLOAT_TEMP));
                }
            }
        }
    }

    /// Describes the place whose return address will be at the label that this gives.
    fn add_point(&mut self, node: &Assigned, reason: Reason) -> Label {
        let place = |&location: &Location| self.spot(location).place().expect("a state needs no constant");
        let (places, label) = (node.state.iter().map(place).collect(), self.asm.label());
        let state = self.graph[node.id].state.expect("a node that can stop has a state");
        self.points.push((label, Point { offset: 0, reason, state, places }));
        label
    }

    /// Where a node's guard goes when it fails.
    fn exit(&mut self, node: &'a Assigned, reason: Reason) -> Label {
        let state = self.graph[node.id].state;
        if let Some((.., label)) =
            self.last_exit.filter(|last| (Some(last.0), last.1, last.2) == (state, reason, &node.state[..]))
        {
            return label;
        }
        let returned = self.add_point(node, reason);
        let label = self.asm.defer(move |asm| {
            asm.call_stub(Stub::Deoptimize);
            asm.bind(returned);
        });
        self.note_guard(node, reason, returned);
        self.last_exit = state.filter(|_| self.notes.is_none()).map(|state| (state, reason, &node.state[..], label));
        label
    }

    fn stress(&mut self, node: &'a Assigned) {
        if self.stresses_guards {
            let exit = self.exit(node, Reason::Stress);
            self.asm.count_down(global(isolate::DEOPT_COUNTDOWN), 1, exit);
        }
    }
}
