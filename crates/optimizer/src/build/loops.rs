//! Loops.
//!
//! A loop is built on the best assumptions: that its variables keep the form they enter with, that it writes nothing,
//! and that virtual objects stay as they are. If the back edge proves one wrong, the loop is thrown away and built again
//! on weaker ones. A small innermost loop first has a turn peeled off, so that its invariant loads and checks are
//! known before the header. One that runs a few times, by constants, is unrolled whole.

use cutaway_bytecode::Loop;

use super::*;

/// In instructions.
const MAX_PEELED: usize = 250;
const MAX_UNROLLED: usize = 400;
const MAX_UNROLLED_TURNS: usize = 16;
/// After this many tries a loop assumes nothing more of its variables' types and ranges.
const MAX_PATIENCE: u32 = 3;

/// After this many surprises from virtual objects, a loop allocates them all before it starts.
const MAX_OBJECT_TRIES: u32 = 8;

/// What may differ from turn to turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    /// An index of [`Env::values`].
    Register(usize),
    /// A virtual object and an offset in it.
    Field(NodeId, u32),
}

#[derive(Clone, Default)]
pub(super) struct Assumptions {
    writes: memory::Class,
    /// The virtual objects that the loop allocates or reshapes, and the fields of the others that it changes.
    escaping: Vec<NodeId>,
    fields: Vec<Variable>,
    object_tries: u32,
    makes_calls: bool,
    tries: u32,
    /// What the back edge has brought to each variable so far.
    variables: FxHashMap<Variable, (Rep, Info)>,
}

/// Where to go back to.
struct Checkpoint {
    env: Env,
    first_block: BlockId,
    order: usize,
    nodes_in_block: usize,
    inlined: usize,
    inlined_bytes: u32,
}

/// Rounds a range outward, so that a counter settles at once.
fn widen(info: Info, rep: Rep) -> Info {
    let steps = [Range::LENGTH, Range::NATURAL, Range::SMI, Range::INT32];
    match rep {
        Rep::Int => steps.into_iter().find(|&step| info.is_within(step)).unwrap_or(Range::INT32).into(),
        Rep::Float => Type::NUMBER.into(),
        _ => info.kind.into(),
    }
}

impl Builder<'_> {
    /// Builds the rest of a function from the header of a loop. The rest of each loop around it comes once, and then
    /// that loop whole, so that no loop is entered but at its header.
    pub(super) fn enter_in_loop(&mut self, header: usize) {
        let analysis = self.unit.analysis.clone();
        let mut next = header;
        for outer in analysis.loops.iter().rev().filter(|found| found.header < header && header < found.back_edge) {
            self.walk(next, outer.back_edge + 1);
            let again = self.unit.back_edge.take();
            if self.resume(again).is_some() {
                self.build_loop(outer);
            }
            next = outer.back_edge + 1;
        }
        self.walk(next, analysis.instructions.len());
    }

    /// Starts a new block, so that all that is learnt from here on is forgotten with the blocks.
    fn checkpoint(&mut self) -> Checkpoint {
        let block = self.block();
        let checkpoint = Checkpoint {
            env: self.env.clone(),
            first_block: BlockId(self.graph.blocks.len() as u32),
            order: self.graph.order.len(),
            nodes_in_block: self.graph[block].nodes.len(),
            inlined: self.inlined.len(),
            inlined_bytes: self.inlined_bytes,
        };
        self.start_next_block();
        checkpoint
    }

    fn start_next_block(&mut self) -> BlockId {
        self.effect(Op::Jump, &[]);
        self.env.block = self.graph.add_block(&[self.env.block]);
        self.block()
    }

    fn roll_back(&mut self, checkpoint: Checkpoint) {
        let block = &mut self.graph[checkpoint.env.block];
        block.nodes.truncate(checkpoint.nodes_in_block);
        block.successors.clear();
        self.graph.order.truncate(checkpoint.order);
        let is_older = |path: &Env| path.block < checkpoint.first_block;
        self.unit.returns.retain(is_older);
        self.unit.throws.retain(is_older);
        self.unit.pending.values_mut().for_each(|paths| paths.retain(is_older));
        self.unit.pending.retain(|_, paths| !paths.is_empty());
        self.inlined.truncate(checkpoint.inlined);
        self.inlined_bytes = checkpoint.inlined_bytes;
        self.resume(Some(checkpoint.env));
    }

    /// Builds one turn, and gives the path that goes round again with what the turn wrote and whether it made calls.
    fn build_turn(&mut self, found: &Loop) -> (Option<Env>, memory::Class, bool) {
        let (outer_writes, calls_before) = (std::mem::take(&mut self.written), self.call_count);
        self.loop_depth += 1;
        self.build_instruction(found.header);
        self.walk(found.header + 1, found.back_edge + 1);
        self.loop_depth -= 1;
        let mut again = self.unit.back_edge.take();
        again.iter_mut().for_each(|path| self.forget_dead(path, found.header));
        let writes = self.written;
        self.written |= outer_writes;
        (again, writes, self.call_count != calls_before)
    }

    /// Builds the turns one after another, if the loop's first test is of two constants that are near each other.
    fn unroll(&mut self, found: &Loop) {
        let (size, analysis) = (found.back_edge - found.header, self.unit.analysis.clone());
        let counts_from_constant = |decoded: &Decoded| match decoded.instruction {
            Instruction::TestLessThan { left, .. } | Instruction::TestLessThanOrEqual { left, .. } => Some(left),
            _ => None,
        };
        let counter =
            analysis.instructions[found.header..found.back_edge].iter().take(6).find_map(counts_from_constant);
        let start = counter.map(|counter| self.get(counter)).and_then(|start| self.constant_int(start));
        if found.has_inner_loop || size * 2 > MAX_UNROLLED || start.is_none() || !self.has_near_constant(found) {
            return;
        }
        let checkpoint = self.checkpoint();
        self.constant_gap = None;
        let mut again = self.build_turn(found).0;
        let turns = self.constant_gap.filter(|&turns| turns <= MAX_UNROLLED_TURNS && turns * size <= MAX_UNROLLED);
        for _ in 0..turns.map_or(0, |turns| turns + 1) {
            again = self.resume(again).and_then(|()| self.build_turn(found).0);
        }
        match again {
            Some(_) => self.roll_back(checkpoint),
            None => self.is_alive = false,
        }
    }

    /// Whether the loop's limit may turn out to be a small constant: it is written so, or some array is virtual.
    fn has_near_constant(&self, found: &Loop) -> bool {
        let is_small = |decoded: &Decoded| match decoded.instruction {
            Instruction::LdaSmi { value } => value.0 <= MAX_UNROLLED_TURNS as i32,
            _ => false,
        };
        let is_list = |entry: &(NodeId, graph::Object)| {
            self.virtual_shape(entry.0).is_some_and(|shape| matches!(shape.kind(), Kind::Array | Kind::Arguments))
        };
        is_small(&self.unit.analysis.instructions[found.header]) || self.env.objects.iter().any(is_list)
    }

    pub(super) fn build_loop(&mut self, found: &Loop) {
        let key = (self.unit.path, found.header);
        let mut assumed = self.loops.remove(&key).unwrap_or_default();
        let mut entry = self.env.clone();
        self.forget_dead(&mut entry, found.header);
        self.env = entry;
        self.unroll(found);
        if self.is_alive
            && !found.has_inner_loop
            && found.back_edge - found.header <= MAX_PEELED
            && !assumed.makes_calls
        {
            let checkpoint = self.checkpoint();
            let again;
            (again, assumed.writes, assumed.makes_calls) = self.build_turn(found);
            // The first turn often changes an array's kind, and later ones have no need to.
            assumed.writes &= !(memory::STORES | memory::DEPARTURES);
            if let Some(mut path) = again.clone() {
                self.on_path(&mut path, |builder| builder.note_changed_objects(&checkpoint.env.objects, &mut assumed));
            }
            if assumed.makes_calls && again.is_some() {
                self.roll_back(checkpoint);
            } else {
                self.inlined_bytes = checkpoint.inlined_bytes;
                self.resume(again);
            }
        }
        while self.is_alive {
            let checkpoint = self.checkpoint();
            if self.try_loop(found, &mut assumed).is_some_and(|held| !held) {
                self.roll_back(checkpoint);
            }
        }
        self.loops.insert(key, assumed);
    }

    fn loop_registers(&self, found: &Loop) -> Vec<Variable> {
        let count = self.env.values.len();
        let registers = (0..count - 2).filter(|&index| self.env.values[index] != DEAD && found.assigned().has(index));
        registers.chain(found.assigns_context.then_some(count - 1)).map(Variable::Register).collect()
    }

    /// `None` for a field of an object that is no longer virtual.
    fn variable(&self, variable: Variable) -> Option<NodeId> {
        match variable {
            Variable::Register(index) => Some(self.resolve(self.env.values[index])),
            Variable::Field(object, offset) => self.virtual_part(object, offset),
        }
    }

    fn set_variable(&mut self, variable: Variable, value: NodeId) {
        match variable {
            Variable::Register(index) => self.env.values[index] = value,
            Variable::Field(object, offset) => _ = self.set_virtual_part(object, offset, value),
        }
    }

    /// Weakens the assumptions by what a turn has done to the objects that it began with. Says whether it had to.
    fn note_changed_objects(&self, before: &Objects, assumed: &mut Assumptions) -> bool {
        let count = assumed.escaping.len() + assumed.fields.len();
        for (id, object) in before.iter() {
            let graph::Object::Virtual(layout, old) = object else { continue };
            match find_object(&self.env.objects, *id) {
                Some(graph::Object::Virtual(_, new))
                    if new[0] == old[0] && (*layout != Layout::Doubles || new == old) =>
                {
                    for index in (1..old.len()).filter(|&index| old[index] != new[index]) {
                        let field = Variable::Field(*id, layout.offset_of(index));
                        if !assumed.fields.contains(&field) {
                            assumed.fields.push(field);
                            assumed.variables.insert(field, self.describe(new[index]));
                        }
                    }
                }
                Some(_) => assumed.escaping.push(*id),
                None => {}
            }
        }
        assumed.escaping.len() + assumed.fields.len() > count
    }

    /// Decides a variable's form, and gives its first value in that form.
    fn enter_variable(
        &mut self,
        value: NodeId,
        brought: Option<(Rep, Info)>,
        tries: u32,
    ) -> Option<(NodeId, Rep, Info)> {
        let mut value = self.resolve(value);
        // A variable that is a number after one turn most likely starts as one.
        if let Some((rep @ (Rep::Int | Rep::Float), _)) = brought
            && self.natural_rep(value) == Rep::Tagged
            && self.info(value).may_be(Type::NUMBER)
            && !self.info(value).is(Type::SMI)
            && self.may_guess()
        {
            value = if rep == Rep::Int { self.int(value)? } else { self.float(value)? };
        }
        let inputs: SmallVec<[_; 2]> = [self.describe(value)].into_iter().chain(brought).collect();
        let (rep, mut info) = (Self::phi_rep(&inputs), inputs.iter().map(|input| input.1).reduce(Info::union)?);
        if tries >= MAX_PATIENCE {
            info = Type::all().into();
        }
        Some((self.convert_to(value, rep), rep, widen(info, rep)))
    }

    /// Says whether the assumptions held. If not, it has weakened them.
    fn try_loop(&mut self, found: &Loop, assumed: &mut Assumptions) -> Option<bool> {
        self.move_to(found.header);
        for &(id, _) in self.env.objects.clone().iter() {
            if assumed.object_tries > MAX_OBJECT_TRIES || assumed.escaping.contains(&id) {
                self.tagged(id);
            }
        }
        let mut entering = Vec::new();
        for variable in self.loop_registers(found).into_iter().chain(assumed.fields.iter().copied()) {
            let Some(value) = self.variable(variable) else { continue };
            entering.push((
                variable,
                self.enter_variable(value, assumed.variables.get(&variable).copied(), assumed.tries)?,
            ));
        }
        // A virtual object that is the value of one variable has been allocated, and may have had another as a field.
        entering.retain(|entry| self.variable(entry.0).is_some());
        self.clobber(assumed.writes);
        let header = self.start_next_block();
        for &(variable, (first, rep, info)) in &entering {
            let phi = self.create(Op::Phi(rep), &[first], info, header);
            self.graph[header].phis.push(phi);
            self.set_variable(variable, phi);
        }
        let objects = self.env.objects.clone();
        // The header stays empty, so that a turn which ends at once does not make the whole loop cold.
        self.start_next_block();

        let (again, writes, _) = self.build_turn(found);
        self.resume(again)?;
        let mut held = writes & !assumed.writes == 0;
        assumed.writes |= writes;
        let mut returning = Vec::new();
        for (&(variable, (_, rep, info)), phi) in entering.iter().zip(self.graph[header].phis.clone()) {
            // The field's object has died, or has been allocated, which is noted below.
            let value = self.variable(variable).unwrap_or(phi);
            let (own_rep, own) = self.describe(value);
            let fits = match rep {
                Rep::Int => own.is_within(info.range?) && self.known_int(value).is_some(),
                Rep::Float => own.is(Type::NUMBER),
                _ => own.is(info.kind) && (own_rep == Rep::Tagged || assumed.variables.contains_key(&variable)),
            };
            let merged = assumed.variables.get(&variable).map_or((own_rep, own), |&(old_rep, old)| {
                (Self::phi_rep(&[(old_rep, old), (own_rep, own)]), old.union(own))
            });
            let is_stuck = assumed.tries > MAX_PATIENCE * 2;
            assumed.variables.insert(variable, if is_stuck { (Rep::Tagged, Type::all().into()) } else { merged });
            held &= fits;
            returning.extend(fits.then(|| self.convert_to(value, rep)));
        }
        if !held {
            assumed.tries += 1;
        }
        if self.note_changed_objects(&objects, assumed) {
            (held, assumed.object_tries) = (false, assumed.object_tries + 1);
        }
        if held {
            self.close_loop(header, returning);
        }
        Some(held)
    }

    fn close_loop(&mut self, header: BlockId, returning: Vec<NodeId>) {
        self.effect(Op::Jump, &[]);
        let last = self.env.block;
        self.graph[last].successors.push(header);
        self.graph[header].predecessors.push(last);
        self.graph[header].is_loop_header = true;
        self.graph[header]
            .phis
            .clone()
            .into_iter()
            .zip(returning)
            .for_each(|(phi, value)| self.graph[phi].inputs.push(value));
        self.is_alive = false;
    }
}
