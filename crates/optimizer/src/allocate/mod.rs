//! Register allocation: one scan in block order, which splits a value's range wherever it must give up its register.
//!
//! A live value that is in no register is in its stack slot. It is written there once, where it is defined, unless that
//! is in a deeper loop or on a hotter path than where it loses its register. A constant that loses its register is made again.

mod liveness;
mod slots;

use cutaway_masm::regs::RESULT;
use cutaway_masm::{Cpu, FReg, Reg};
use liveness::{Liveness, needs, phi_inputs};
use smallvec::SmallVec;

use crate::graph::*;
use crate::op::{Op, Rep, Use};

pub const ALLOCATABLE: &[Reg] = Cpu::NATIVE.allocatable;
pub const ALLOCATABLE_FLOATS: &[FReg] = Cpu::NATIVE.allocatable_floats;
const INTEGER_COUNT: usize = ALLOCATABLE.len();
const REGISTER_COUNT: usize = INTEGER_COUNT + ALLOCATABLE_FLOATS.len();
/// At a loop's header this many registers of each class are left for the values that the loop computes.
const WORKING_REGISTERS: usize = 3;

/// A 64-bit constant stays in its register if it is used again within this many nodes.
const KEEPS_CONSTANT_FOR: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Location {
    /// An index into the allocatable integer registers, and then on into the floats.
    Register(u8),
    /// The stack slot of this value.
    Slot(NodeId),
    Constant(NodeId),
}

pub struct Assigned {
    pub id: NodeId,
    pub inputs: SmallVec<[Location; 4]>,
    pub output: Option<u8>,
    pub temporary: Option<u8>,
    /// Of each of its state's needs.
    pub state: Vec<Location>,
    /// A bit for each integer register that holds nothing while it runs.
    pub idle: u32,
}

pub enum Step {
    Move(Location, Location),
    Node(Assigned),
}

#[derive(Default)]
pub struct BlockPlan {
    /// The phis that start in a register.
    pub phis: Vec<(NodeId, u8)>,
    pub steps: Vec<Step>,
    /// From and to, all at once, before the jump that ends the block.
    pub edge_moves: Vec<(Location, Location)>,
    /// Frame offsets to clear after those moves.
    pub stale_slots: Vec<i32>,
}

pub struct Allocation {
    pub order: Vec<BlockId>,
    pub blocks: Vec<BlockPlan>,
    pub is_spilled_at_definition: Vec<bool>,
    /// By node: its slot's offset in the frame.
    pub slots: Vec<i32>,
    pub frame_size: i32,
}

type Registers = [Option<NodeId>; REGISTER_COUNT];

struct Allocator<'a> {
    graph: &'a Graph,
    liveness: Liveness,
    plans: Vec<BlockPlan>,
    entries: Vec<Option<Registers>>,
    exits: Vec<Option<Registers>>,
    is_spilled_at_definition: Vec<bool>,
    has_slot: Vec<bool>,
    /// For each value, a phi that it flows into.
    phi_of: Vec<Option<NodeId>>,
    /// For each value that the current block uses, the position of its last use, if it dies there.
    last_use: Vec<u32>,
    registers: Registers,
    block: BlockId,
    position: u32,
}

fn class(rep: Rep) -> std::ops::Range<usize> {
    if rep == Rep::Float { INTEGER_COUNT..REGISTER_COUNT } else { 0..INTEGER_COUNT }
}

fn register_of(registers: &Registers, value: NodeId) -> Option<usize> {
    registers.iter().position(|&held| held == Some(value))
}

pub fn allocate(graph: &Graph) -> Allocation {
    let (nodes, blocks) = (graph.nodes.len(), graph.blocks.len());
    let mut allocator = Allocator {
        graph,
        liveness: Liveness::new(graph),
        plans: (0..blocks).map(|_| BlockPlan::default()).collect(),
        entries: vec![None; blocks],
        exits: vec![None; blocks],
        is_spilled_at_definition: vec![false; nodes],
        has_slot: vec![false; nodes],
        phi_of: vec![None; nodes],
        last_use: vec![0; nodes],
        registers: [None; REGISTER_COUNT],
        block: ENTRY,
        position: 0,
    };
    for &phi in graph.order.iter().flat_map(|&block| &graph[block].phis) {
        graph[phi].inputs.iter().for_each(|input| _ = allocator.phi_of[input.index()].get_or_insert(phi));
    }
    allocator.liveness.order.clone().into_iter().for_each(|block| allocator.allocate_block(block));
    for &block in &graph.order {
        if let [next] = graph[block].successors[..] {
            allocator.connect(block, next);
        }
    }
    let (slots, frame_size) = slots::assign(graph, &allocator.liveness, &allocator.has_slot);
    let Allocator { liveness, mut plans, is_spilled_at_definition, .. } = allocator;
    for &block in &graph.order {
        plans[block.index()].stale_slots = slots::stale_after(block, graph, &liveness, &slots, frame_size);
    }
    Allocation { order: liveness.order, blocks: plans, is_spilled_at_definition, slots, frame_size }
}

impl Allocator<'_> {
    fn locate(&self, registers: &Registers, value: NodeId) -> Location {
        match register_of(registers, value) {
            Some(register) => Location::Register(register as u8),
            None if self.graph[value].op.is_constant() => Location::Constant(value),
            None => Location::Slot(value),
        }
    }

    fn distance(&self, value: NodeId) -> u32 {
        let inside = self.liveness.innermost_loop[self.block.index()];
        let is_from_outside =
            |span: &liveness::Span| self.liveness.first_position[self.graph[value].block.index()] < span.start;
        self.liveness.distance(
            value,
            self.position,
            inside.filter(is_from_outside).or(inside.map(|span| liveness::Span { start: span.end, ..span })),
        )
    }

    /// Notes that a value loses its register in a block, and says whether it must be stored there.
    fn spill(&mut self, value: NodeId, block: BlockId) -> bool {
        let (node, depths) = (&self.graph[value], &self.liveness.loop_depth);
        if node.op.is_constant() || matches!(node.op, Op::FrameSlot(_)) {
            return false;
        }
        let is_hotter = (self.graph[block].is_cold && !self.graph[node.block].is_cold)
            || depths[node.block.index()] > depths[block.index()];
        self.has_slot[value.index()] = true;
        self.is_spilled_at_definition[value.index()] |= !is_hotter;
        is_hotter
    }

    fn evict(&mut self, register: usize) {
        if let Some(value) = self.registers[register].take().filter(|&value| self.spill(value, self.block)) {
            self.plans[self.block.index()]
                .steps
                .push(Step::Move(Location::Register(register as u8), Location::Slot(value)));
        }
    }

    /// A register that is not in `blocked`: a free one, or else the one whose value is needed last.
    fn take_register(&mut self, rep: Rep, blocked: u64, hint: Option<usize>) -> usize {
        let candidates = || {
            hint.into_iter()
                .filter(|hint| class(rep).contains(hint))
                .chain(class(rep))
                .filter(|register| blocked >> register & 1 == 0)
        };
        let free = candidates().find(|&register| self.registers[register].is_none());
        let farthest = || {
            candidates().max_by_key(|&register| {
                self.registers[register].map(|value| {
                    self.distance(value).saturating_mul(if self.graph[value].op.is_constant() { 4 } else { 1 })
                })
            })
        };
        let register = free.or_else(farthest).expect("no operation needs every register");
        self.evict(register);
        register
    }

    fn allocate_block(&mut self, block: BlockId) {
        let graph = self.graph;
        (self.block, self.position) = (block, self.liveness.first_position[block.index()]);
        self.registers = self.entry_state(block);
        self.entries[block.index()] = Some(self.registers);
        for (position, &id) in (self.position..).zip(&graph[block].nodes) {
            needs(graph, id).chain([id]).for_each(|value| self.last_use[value.index()] = position);
        }
        for &next in &graph[block].successors {
            let passed_on = phi_inputs(graph, block, next).map(|pair| pair.1);
            self.liveness.live_in[next.index()]
                .iter()
                .copied()
                .chain(passed_on)
                .for_each(|value| self.last_use[value.index()] = u32::MAX);
        }
        for &id in &graph[block].nodes {
            self.allocate_node(id);
            self.position += 1;
        }
        self.exits[block.index()] = Some(self.registers);
    }

    /// A block takes over the registers of the predecessor that has kept the most of its values in them.
    fn entry_state(&mut self, block: BlockId) -> Registers {
        let graph = self.graph;
        let live_in = &self.liveness.live_in[block.index()];
        let kept = |from: BlockId| {
            Some((
                from,
                self.exits[from.index()]?.map(|held| {
                    held.filter(|&value| graph[value].op.is_constant() || live_in.binary_search(&value).is_ok())
                }),
            ))
        };
        let candidates = graph[block].predecessors.iter().rev().filter_map(|&from| kept(from));
        let Some((model, mut registers)) = candidates.max_by_key(|(_, registers)| registers.iter().flatten().count())
        else {
            return [None; REGISTER_COUNT];
        };
        let before = self.exits[model.index()].unwrap_or(registers);
        let mut wanted: Vec<(NodeId, Option<usize>)> =
            phi_inputs(graph, model, block).map(|(phi, input)| (phi, register_of(&before, input))).collect();
        if graph[block].is_loop_header {
            wanted = self.choose_loop_values(block, &std::mem::replace(&mut registers, [None; REGISTER_COUNT]), wanted);
        }
        for pass_takes_any in [false, true] {
            for &(value, hint) in &wanted {
                let any = class(graph[value].rep()).filter(|_| pass_takes_any);
                let free = hint.into_iter().chain(any).find(|&register| registers[register].is_none());
                if let Some(register) = free.filter(|_| register_of(&registers, value).is_none()) {
                    registers[register] = Some(value);
                }
            }
        }
        for &phi in &graph[block].phis {
            match register_of(&registers, phi) {
                Some(register) => self.plans[block.index()].phis.push((phi, register as u8)),
                None => (self.has_slot[phi.index()], self.is_spilled_at_definition[phi.index()]) = (true, true),
            }
        }
        registers
    }

    /// The values that a loop keeps in registers from turn to turn, each with the register that it is in now.
    fn choose_loop_values(
        &self,
        header: BlockId,
        now: &Registers,
        phis: Vec<(NodeId, Option<usize>)>,
    ) -> Vec<(NodeId, Option<usize>)> {
        let Some(span) = self.liveness.innermost_loop[header.index()] else { return phis };
        let use_count = |value: NodeId| {
            self.liveness.uses[value.index()].iter().filter(|&&at| (span.start..span.end).contains(&at)).count()
        };
        let invariants = self.liveness.live_in[header.index()]
            .iter()
            .chain(&self.liveness.wide_constants)
            .filter(|&&value| !span.has_call && use_count(value) > 0);
        let mut values: Vec<_> = invariants.map(|&value| (value, register_of(now, value))).chain(phis).collect();
        // A variable that is not in a register costs a store as well as a load.
        values.sort_by_cached_key(|&(value, _)| {
            std::cmp::Reverse(use_count(value) + 2 * usize::from(self.graph[value].block == header))
        });
        let mut room = [Rep::Int, Rep::Float].map(|rep| class(rep).len() - WORKING_REGISTERS);
        values.retain(|&(value, _)| {
            let room = &mut room[usize::from(self.graph[value].rep() == Rep::Float)];
            room.checked_sub(1).inspect(|&left| *room = left).is_some()
        });
        values
    }

    fn allocate_node(&mut self, id: NodeId) {
        let node = &self.graph[id];
        if matches!(node.op, Op::FrameSlot(_)) {
            return;
        }
        let (mut inputs, mut blocked) = (SmallVec::new(), 0u64);
        node.inputs
            .iter()
            .filter_map(|&input| register_of(&self.registers, input))
            .for_each(|register| blocked |= 1 << register);
        if node.op.is_call() {
            blocked = 0;
        }
        for (index, &input) in node.inputs.iter().enumerate() {
            let location = self.place_input(input, node.op.use_of(index), blocked);
            if let Location::Register(register) = location {
                blocked |= 1 << register;
            }
            inputs.push(location);
        }
        let temporary = node.op.needs_temporary().then(|| self.take_register(Rep::Int, blocked, None));
        blocked |= temporary.map_or(0, |register| 1 << register);

        let dies_here = |allocator: &Self, value: NodeId| match self.graph[value].op {
            Op::Address(_) | Op::Float(_) if !node.op.is_call() => allocator.distance_after(value) > KEEPS_CONSTANT_FOR,
            op => op.is_constant() || allocator.last_use[value.index()] <= allocator.position,
        };
        let state_needs = node.state.map_or(&[][..], |state| &self.graph[state].needs);
        let output = if node.op.is_call() {
            for register in 0..REGISTER_COUNT {
                match self.registers[register] {
                    Some(value) if dies_here(self, value) && !state_needs.contains(&value) => {
                        self.registers[register] = None
                    }
                    _ => self.evict(register),
                }
            }
            Some(if node.rep() == Rep::Float {
                INTEGER_COUNT
            } else {
                ALLOCATABLE.iter().position(|&reg| reg == RESULT).unwrap_or(0)
            })
        } else if node.rep() != Rep::None {
            let is_reusable = |location: &Location| match *location {
                Location::Register(register)
                    if node.op.may_reuse_input() && class(node.rep()).contains(&register.into()) =>
                {
                    self.registers[usize::from(register)]
                        .filter(|&value| dies_here(self, value))
                        .map(|_| usize::from(register))
                }
                _ => None,
            };
            let hint = self.phi_of[id.index()]
                .and_then(|phi| register_of(self.entries[self.graph[phi].block.index()].as_ref()?, phi));
            let reusable: SmallVec<[usize; 4]> = inputs.iter().filter_map(is_reusable).collect();
            let is_hint_free = hint.is_some_and(|hint| self.registers[hint].is_none() && blocked >> hint & 1 == 0);
            let reused =
                hint.filter(|hint| reusable.contains(hint)).or(reusable.first().copied().filter(|_| !is_hint_free));
            Some(reused.unwrap_or_else(|| self.take_register(node.rep(), blocked, hint)))
        } else {
            None
        };
        let state = state_needs.iter().map(|&value| self.locate(&self.registers, value)).collect();
        output.inspect(|&register| self.registers[register] = Some(id));
        let empty = class(Rep::Int).filter(|&register| self.registers[register].is_none());
        let idle = empty.fold(0, |bits, register| bits | 1 << register) & !blocked as u32;
        for register in 0..REGISTER_COUNT {
            self.registers[register] = self.registers[register].filter(|&value| !dies_here(self, value));
        }
        let (output, temporary) = (output.map(|register| register as u8), temporary.map(|register| register as u8));
        self.plans[self.block.index()].steps.push(Step::Node(Assigned { id, inputs, output, temporary, state, idle }));
    }

    fn place_input(&mut self, value: NodeId, wanted: Use, blocked: u64) -> Location {
        let (location, node) = (self.locate(&self.registers, value), &self.graph[value]);
        let is_immediate = match node.op {
            Op::Int(integer) => integer.unsigned_abs() < 1 << 27 || wanted == Use::Operand,
            Op::Constant(constant) => constant.is_smi() || constant.imm() >= 0,
            _ => false,
        };
        let is_used_soon =
            || class(node.rep()).any(|register| self.registers[register].is_none()) && self.distance_after(value) < 32;
        match (location, wanted) {
            (Location::Register(_), _) | (_, Use::Anywhere) => return location,
            (Location::Constant(_), Use::Immediate | Use::Operand) if is_immediate => return location,
            (Location::Slot(_), Use::Operand) if node.rep() != Rep::Float && !is_used_soon() => return location,
            _ => {}
        }
        let register = self.take_register(node.rep(), blocked, None);
        self.registers[register] = Some(value);
        self.plans[self.block.index()].steps.push(Step::Move(location, Location::Register(register as u8)));
        Location::Register(register as u8)
    }

    fn distance_after(&self, value: NodeId) -> u32 {
        let inside = self.liveness.innermost_loop[self.block.index()].filter(|_| self.graph[value].op.is_constant());
        self.liveness.distance(value, self.position + 1, inside)
    }

    /// Makes the end of a block agree with the start of its one successor.
    fn connect(&mut self, from: BlockId, to: BlockId) {
        let (Some(exit), Some(entry)) = (self.exits[from.index()], self.entries[to.index()]) else { return };
        let mut moves: Vec<_> = phi_inputs(self.graph, from, to)
            .map(|(phi, input)| (self.locate(&exit, input), self.locate(&entry, phi)))
            .collect();
        for (register, value) in entry.iter().enumerate().filter_map(|(register, held)| Some((register, (*held)?))) {
            if !self.graph[to].phis.contains(&value) {
                moves.push((self.locate(&exit, value), Location::Register(register as u8)));
            }
        }
        for (register, value) in exit.iter().enumerate().filter_map(|(register, held)| Some((register, (*held)?))) {
            let is_live = self.liveness.live_in[to.index()].binary_search(&value).is_ok();
            if is_live && register_of(&entry, value).is_none() && self.spill(value, from) {
                moves.push((Location::Register(register as u8), Location::Slot(value)));
            }
        }
        moves.retain(|(from, to)| from != to);
        self.plans[from.index()].edge_moves = moves;
    }
}
