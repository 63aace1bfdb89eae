//! The graph builder: one forward walk over the bytecode, with an abstract copy of the interpreter's frame.
//!
//! A method that gives `None` has found that control cannot go on: the current path has ended.
//!
//! - What never changes (a type, a range, a computed value) is filed under the block where it was learnt, and holds in
//!   the blocks that this one dominates. What a store or a call can change travels with the path, in its [`Env`].
//! - Within an instruction every guard comes before any side effect, since a failed guard repeats the instruction.

mod arithmetic;
mod bytecodes;
mod calls;
mod compare;
mod convert;
mod element_stores;
mod elements;
mod facts;
mod generators;
mod guesses;
mod intrinsics;
mod iterators;
mod keys;
mod library;
mod loops;
mod memory;
mod merge;
mod named;
mod objects;
mod states;
mod thread;
mod variables;
mod views;

use std::collections::BTreeMap;
use std::sync::Arc;

use cutaway_bytecode::{self as bytecode, Analysis, Decoded, Instruction, Site};
use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::graph::{self, *};
use crate::op::{Condition, Op, Rep, Target};
use crate::types::{Info, Range, Type};
use crate::{Debuggability, Effort, Isolate, Origin, Reason, Request};

pub struct Built {
    pub graph: Graph,
    pub dependencies: Vec<Dependency>,
    pub inlined: Vec<(SharedFunction, SharedFunction)>,
}

/// What is known at the end of one path.
#[derive(Clone)]
struct Env {
    block: BlockId,
    /// The registers by dense index, then the accumulator and the context.
    values: Vec<NodeId>,
    /// The value of an operation that takes several paths.
    result: NodeId,
    memory: Vec<memory::Known>,
    shapes: Vec<memory::KnownShapes>,
    objects: Objects,
}

/// A function that is being walked: the one to optimize, or one inlined in it.
struct Unit {
    function: SharedFunction,
    bytecode: BytecodeArray,
    analysis: Arc<Analysis>,
    /// Names this call among all that are inlined, the same each time that it is walked.
    path: u64,
    closure: NodeId,
    caller: Option<FrameId>,
    receiver: NodeId,
    arguments: Vec<NodeId>,
    new_object: Option<NodeId>,
    /// The last instruction that reads the actual arguments.
    reads_arguments_until: Option<usize>,
    /// The count of its most frequent call, once that has been needed.
    most_calls: Option<u32>,
    /// The instruction being built, and the frame before it once a guard has needed that.
    index: usize,
    frame_before: Option<FrameId>,
    /// The paths that jump to each later instruction.
    pending: BTreeMap<usize, Vec<Env>>,
    back_edge: Option<Env>,
    returns: Vec<Env>,
    /// Whether one of its callers catches what it throws, and the paths that do throw, each with its exception.
    is_inside_try: bool,
    throws: Vec<Env>,
}

/// What a special case comes to. `None` declines, before anything has been built; `Some` is the usual result.
type Attempt = Option<Option<NodeId>>;

/// An operation and its inputs, by which values are numbered.
type GvnKey = (Op, [NodeId; 4]);

struct Builder<'a> {
    isolate: &'a mut dyn Isolate,
    request: Request,
    realm: Realm,
    graph: Graph,
    env: Env,
    is_alive: bool,
    unit: Unit,
    computed: FxHashMap<GvnKey, NodeId>,
    /// The constants that are 32 bits, by those and whether they are tagged.
    words: FxHashMap<(u32, bool), NodeId>,
    facts: facts::Facts,
    /// The heap number that a constant came from.
    boxes: FxHashMap<NodeId, Value>,
    loops: FxHashMap<(u64, usize), loops::Assumptions>,
    loop_depth: u32,
    /// How far apart the first two constants were that have been compared since this was cleared.
    constant_gap: Option<usize>,
    /// What has been written since the innermost loop began.
    written: memory::Class,
    call_count: u32,
    inlined_bytes: u32,
    inlined: Vec<(SharedFunction, SharedFunction)>,
    dependencies: FxHashSet<Dependency>,
    /// For a method that was looked up on several shapes: the receiver, and each shape with its method.
    methods: FxHashMap<NodeId, (NodeId, Vec<(Shape, NodeId)>)>,
    /// The shapes that an array had when a method was last looked up on it: a guess for the method's call.
    receiver_shapes: FxHashMap<NodeId, memory::Shapes>,
    listed_keys: FxHashMap<NodeId, keys::Listed>,
}

impl Unit {
    fn new(isolate: &mut dyn Isolate, function: SharedFunction, closure: NodeId) -> Unit {
        let analysis = isolate.analysis(function);
        let makes_arguments = |decoded: &Decoded| matches!(decoded.instruction, Instruction::CreateArguments { .. });
        Unit {
            function,
            bytecode: function.bytecode().expect("only a function that has run is optimized"),
            reads_arguments_until: analysis.instructions.iter().rposition(makes_arguments),
            analysis,
            path: 0,
            closure,
            caller: None,
            receiver: DEAD,
            arguments: Vec::new(),
            new_object: None,
            most_calls: None,
            index: 0,
            frame_before: None,
            pending: BTreeMap::new(),
            back_edge: None,
            returns: Vec::new(),
            is_inside_try: false,
            throws: Vec::new(),
        }
    }

    fn current(&self) -> Decoded {
        self.analysis.instructions[self.index]
    }
}

pub fn build(isolate: &mut dyn Isolate, request: Request) -> Built {
    let (function, mut graph) = (request.closure.shared(), Graph::default());
    let expected_nodes = function.bytecode().map_or(0, |bytecode| bytecode.code().length() as usize) + 200;
    graph.nodes.reserve(expected_nodes);
    graph.frames.reserve(expected_nodes / 6);
    graph.blocks.reserve(expected_nodes / 6);
    graph.spends_budget_of = (request.effort == Effort::Quick).then_some(function);
    graph.has_polls = request.debuggability != Debuggability::None;
    graph.add_block(&[]);
    graph.takes_notes = request.takes_notes;
    graph.positions.reserve(expected_nodes);
    graph.positions.push(None);
    graph.nodes.push(Node {
        op: Op::Dead,
        inputs: SmallVec::new(),
        info: Type::empty().into(),
        block: ENTRY,
        state: None,
    });
    let env = Env {
        block: ENTRY,
        values: Vec::new(),
        result: DEAD,
        memory: Vec::new(),
        shapes: Vec::new(),
        objects: Arc::default(),
    };
    let mut builder = Builder {
        unit: Unit::new(isolate, function, DEAD),
        isolate,
        request,
        realm: function.realm(),
        graph,
        env,
        is_alive: true,
        computed: FxHashMap::with_capacity_and_hasher(expected_nodes / 2, Default::default()),
        words: FxHashMap::with_capacity_and_hasher(100, Default::default()),
        facts: facts::Facts::default(),
        boxes: FxHashMap::default(),
        loops: FxHashMap::default(),
        loop_depth: 0,
        constant_gap: None,
        written: 0,
        call_count: 0,
        inlined_bytes: 0,
        inlined: Vec::new(),
        dependencies: FxHashSet::default(),
        methods: FxHashMap::default(),
        receiver_shapes: FxHashMap::default(),
        listed_keys: FxHashMap::default(),
    };
    builder.build_function();
    Built { graph: builder.graph, dependencies: builder.dependencies.into_iter().collect(), inlined: builder.inlined }
}

impl Builder<'_> {
    fn build_function(&mut self) {
        let Unit { function, bytecode, .. } = self.unit;
        self.unit.closure = if function.closure_count() == 1 {
            self.depend(Dependency::SingleClosure(function));
            self.constant(self.request.closure)
        } else {
            self.add(Op::FrameSlot(frame::FUNCTION), &[], Type::CALLABLE)
        };
        let (parameter_count, is_replacing) = (function.parameter_count(), self.request.loop_header.is_some());
        let count = 1 + parameter_count + self.isolate.register_count(function);
        let in_frame = if is_replacing { count } else { 1 + parameter_count };
        let from_frame =
            |index: u32| Op::FrameSlot(bytecode::Reg::from_dense_index(index as usize, parameter_count).frame_offset());
        let values: Vec<NodeId> = (0..in_frame).map(|index| self.add(from_frame(index), &[], Type::all())).collect();
        let new_target = (bytecode.new_target_offset() != 0 && !is_replacing)
            .then(|| self.add(Op::FrameSlot(frame::OPTIMIZED_NEW_TARGET), &[], Type::VALUE));
        self.graph.uses_new_target = new_target.is_some();
        self.start_unit(values, new_target.unwrap_or(DEAD));

        let Some(header) = self.request.loop_header else { return self.walk(0, self.unit.analysis.instructions.len()) };
        self.graph.inherited_frame = Some(bytecode.frame_size());
        let pushes_context = |decoded: &Decoded| {
            matches!(decoded.instruction, Instruction::PushContext { .. } | Instruction::ResumeGenerator { .. })
        };
        if self.unit.analysis.instructions.iter().any(pushes_context) {
            let context = self.add(Op::LoadFrame(frame::CONTEXT), &[], Type::INTERNAL);
            self.set_context(context);
        }
        self.enter_in_loop(self.unit.analysis.index_of(header));
    }

    /// `values` starts with the receiver and the parameters.
    fn start_unit(&mut self, mut values: Vec<NodeId>, new_target: NodeId) {
        let Unit { function, bytecode, closure, .. } = self.unit;
        let count = 1 + function.parameter_count() + self.isolate.register_count(function);
        values.resize(count as usize, self.constant(Value::UNDEFINED));
        let context = match self.constant_value(closure) {
            Some(closure) => self.constant(Closure::unchecked(closure).context()),
            None => self.load(closure, Closure::CONTEXT, memory::NEVER, Type::INTERNAL),
        };
        values.extend([DEAD, context]);
        self.env.values = values;
        if bytecode.new_target_offset() != 0 && new_target != DEAD {
            self.set(bytecode::Reg(bytecode.new_target_offset() as i32 / 8), new_target);
        }
    }

    /// Builds the instructions from `start` up to `end`.
    fn walk(&mut self, start: usize, end: usize) {
        let (mut index, analysis) = (start, self.unit.analysis.clone());
        while index < end {
            self.merge_pending(index);
            if !self.is_alive {
                index = self.unit.pending.range(index..).next().map_or(end, |entry| *entry.0);
            } else if let Some(found) = analysis.loop_at(index) {
                self.build_loop(found);
                index = found.back_edge + 1;
            } else {
                self.build_instruction(index);
                index += 1;
            }
        }
    }

    fn move_to(&mut self, index: usize) {
        (self.unit.index, self.unit.frame_before) = (index, None);
    }

    fn build_instruction(&mut self, index: usize) {
        self.move_to(index);
        if self.request.takes_notes
            && let Some(counter) = self.isolate.counter(self.unit.function, self.unit.current().start)
        {
            self.effect(Op::Count(counter), &[]);
        }
        let outcome = self.visit(self.unit.current().instruction);
        debug_assert!(outcome.is_some() || !self.is_alive);
    }

    fn get(&mut self, register: bytecode::Reg) -> NodeId {
        match register.dense_index(self.unit.function.parameter_count()) {
            Some(index) => self.resolve(self.env.values[index]),
            None if register == bytecode::Reg::CLOSURE => self.resolve(self.unit.closure),
            None => self.context(),
        }
    }

    fn set(&mut self, register: bytecode::Reg, value: NodeId) {
        register.dense_index(self.unit.function.parameter_count()).inspect(|&index| self.env.values[index] = value);
    }

    fn accumulator(&self) -> NodeId {
        self.resolve(self.env.values[self.env.values.len() - 2])
    }

    fn set_accumulator(&mut self, value: NodeId) {
        let index = self.env.values.len() - 2;
        self.env.values[index] = value;
    }

    fn context(&self) -> NodeId {
        self.resolve(self.env.values[self.env.values.len() - 1])
    }

    fn set_context(&mut self, value: NodeId) {
        self.env.values.last_mut().into_iter().for_each(|context| *context = value);
    }

    /// The current block, which takes its place in the order when it is first needed.
    fn block(&mut self) -> BlockId {
        let block = self.env.block;
        if !std::mem::replace(&mut self.graph[block].is_placed, true) {
            self.graph.order.push(block);
        }
        block
    }

    /// A node that is in no block's list.
    fn create(&mut self, op: Op, inputs: &[NodeId], info: impl Into<Info>, block: BlockId) -> NodeId {
        assert!(!inputs.iter().any(|&input| matches!(self.graph[input].op, Op::Dead | Op::Virtual)), "{op:?}");
        self.graph.nodes.push(Node { op, inputs: SmallVec::from_slice(inputs), info: info.into(), block, state: None });
        let origin = Origin { function: self.unit.function, offset: self.unit.current().start };
        self.graph.positions.push(Some(Position { origin, caller: self.unit.caller }));
        NodeId(self.graph.nodes.len() as u32 - 1)
    }

    fn add(&mut self, op: Op, inputs: &[NodeId], info: impl Into<Info>) -> NodeId {
        let block = self.block();
        let id = self.create(op, inputs, info, block);
        self.graph[block].nodes.push(id);
        id
    }

    fn effect(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.add(op, inputs, Type::empty())
    }

    fn gvn_key(op: Op, inputs: &[NodeId]) -> GvnKey {
        (op, std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(DEAD)))
    }

    /// The node that has computed this already on every way here.
    fn find_computed(&self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let found = self.computed.get(&Self::gvn_key(op, inputs)).copied();
        found.filter(|&found| self.graph.dominates(self.graph[found].block, self.env.block))
    }

    /// A value that follows from its inputs alone.
    fn pure(&mut self, op: Op, inputs: &[NodeId], info: impl Into<Info>) -> NodeId {
        self.find_computed(op, inputs).unwrap_or_else(|| {
            let id = if op.is_constant() { self.create(op, inputs, info, ENTRY) } else { self.add(op, inputs, info) };
            self.computed.insert(Self::gvn_key(op, inputs), id);
            id
        })
    }

    /// The same, for an operation that may deoptimize.
    fn guarded(&mut self, op: Op, inputs: &[NodeId], info: impl Into<Info>) -> NodeId {
        self.find_computed(op, inputs).unwrap_or_else(|| {
            let id = self.pure(op, inputs, info);
            self.repeat_on_failure(id)
        })
    }

    /// Says that the current block seldom runs. It has no successors yet.
    fn mark_cold(&mut self) {
        let block = self.env.block;
        self.graph[block].is_cold = block != ENTRY;
    }
}
