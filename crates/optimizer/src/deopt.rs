//! Rebuilding the interpreter's frames from a place in optimized code.

use cutaway_layout::{Closure, HeapObject, SharedFunction, Value, cage};
use cutaway_masm::FloatOp;
use rustc_hash::FxHashMap;

use crate::graph::*;
use crate::notes::Origin;
use crate::op::{Condition, Op, Rep};
use crate::types::Range;

/// Why optimized code stops at a place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reason {
    /// It made a call, during which something that it assumed changed, or which threw.
    Call,
    NeverRan,
    Stress,
    Debugger,
    WrongShape,
    WrongType,
    WrongValue,
    OutOfBounds,
    Overflow,
    Inexact,
}

impl Reason {
    pub(crate) fn for_condition(condition: Condition) -> Reason {
        match condition {
            Condition::HasShape { .. } | Condition::PlainArray => Reason::WrongShape,
            Condition::Is { .. } | Condition::HasKind { .. } => Reason::WrongType,
            Condition::Compare(cutaway_masm::Cond::Below) | Condition::DoubleHole => Reason::OutOfBounds,
            _ => Reason::WrongValue,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Reason::Call => "an assumption changed during a call",
            Reason::NeverRan => "insufficient type feedback",
            Reason::Stress => "forced by --deopt-every-n-times",
            Reason::Debugger => "a debugger is waiting",
            Reason::WrongShape => "wrong map",
            Reason::WrongType => "wrong type",
            Reason::WrongValue => "wrong value",
            Reason::OutOfBounds => "out of bounds",
            Reason::Overflow => "overflow",
            Reason::Inexact => "not an integer",
        }
    }
}

/// How a state gets a value. What is cheap to work out again need not be computed just for a state.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Dead,
    Constant(Value),
    Number(f64),
    Located(Rep),
    Alias(NodeId),
    /// The same number.
    Same(NodeId),
    Unsigned(NodeId),
    Sum(NodeId, NodeId),
    Difference(NodeId, NodeId),
    ContextOf(NodeId),
    Object,
}

pub(crate) fn recipe(graph: &Graph, id: NodeId) -> Recipe {
    /// A longer sum would keep too many of its terms alive.
    const SHORT_SUM: Range = Range::new(-(1 << 35), 1 << 35);
    let node = &graph[id];
    let is_short_sum = node.info.is_within(SHORT_SUM);
    match (node.op, &node.inputs[..]) {
        (Op::Dead, _) => Recipe::Dead,
        (Op::Virtual, _) => Recipe::Object,
        (Op::Alias, &[input, _]) => Recipe::Alias(input),
        (Op::Constant(value), _) => Recipe::Constant(value),
        (Op::Int(integer), _) => Recipe::Number(integer.into()),
        (Op::Float(bits), _) => Recipe::Number(f64::from_bits(bits)),
        (Op::TagSmi | Op::CheckedTagSmi | Op::TagInt | Op::TagFloat | Op::IntToFloat, &[input]) => Recipe::Same(input),
        (Op::TagUint | Op::UintToFloat, &[input]) => Recipe::Unsigned(input),
        (Op::FloatBinary(FloatOp::Add), &[a, b]) if is_short_sum => Recipe::Sum(a, b),
        (Op::FloatBinary(FloatOp::Sub), &[a, b]) if is_short_sum => Recipe::Difference(a, b),
        (Op::Load(_, Closure::CONTEXT), &[closure])
            if graph[closure].op == Op::FrameSlot(cutaway_layout::frame::FUNCTION) =>
        {
            Recipe::ContextOf(closure)
        }
        _ => Recipe::Located(node.rep()),
    }
}

/// Where a value is while the code is stopped.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// Its index among the isolate's saved registers.
    Register(u8),
    Frame(i32),
}

impl Place {
    pub fn bits(self, machine: &dyn Machine) -> u64 {
        match self {
            Place::Register(index) => machine.register(index.into()),
            Place::Frame(offset) => machine.frame_slot(offset),
        }
    }
}

/// A place where the code may stop.
pub struct Point {
    /// Of the return address, in the code.
    pub offset: u32,
    pub reason: Reason,
    pub(crate) state: StateId,
    /// Of each of the state's needs.
    pub(crate) places: Box<[Place]>,
}

impl Point {
    /// Whether its state can be read while a call from it is under way, when the registers hold other things.
    pub fn is_all_in_frame(&self) -> bool {
        self.places.iter().all(|place| matches!(place, Place::Frame(_)))
    }
}

/// The stopped code's registers and frame, and the heap.
pub trait Machine {
    fn register(&self, index: usize) -> u64;
    fn frame_slot(&self, offset: i32) -> u64;
    fn number(&mut self, number: f64) -> Value;
    /// It must not collect.
    fn allocate(&mut self, bytes: u32) -> HeapObject;
}

/// One of the calls that a point is inside.
#[derive(Clone, Copy)]
pub struct Activation {
    pub function: SharedFunction,
    pub offset: u32,
    pub is_construct: bool,
    /// `undefined` unless it is a constant.
    pub closure: Value,
    pub(crate) receiver: NodeId,
}

pub struct RebuiltFrame {
    pub closure: Closure,
    pub resume_offset: u32,
    pub context: Value,
    pub accumulator: Value,
    /// The live registers, by dense index.
    pub registers: Vec<(u32, Value)>,
    pub argument_count: u32,
    /// As many of an inlined call's actual arguments as matter.
    pub arguments: Vec<Value>,
    /// If the call is an inlined `new`: the new object, or the hole.
    pub new_object: Option<Value>,
}

impl RebuiltFrame {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let registers = self.registers.iter().map(|register| register.1);
        let fixed = [self.closure.value(), self.context, self.accumulator];
        fixed.into_iter().chain(registers).chain(self.arguments.iter().copied()).chain(self.new_object)
    }
}

pub struct Deoptimizer {
    recipes: Vec<Recipe>,
    /// Only its frames and states are left.
    graph: Graph,
    /// By rising offset.
    points: Vec<Point>,
    /// Where the code for each instruction starts, by rising offset.
    positions: Box<[(u32, Option<Position>)]>,
}

impl Deoptimizer {
    pub(crate) fn new(
        mut graph: Graph,
        mut points: Vec<Point>,
        positions: Box<[(u32, Option<Position>)]>,
    ) -> Deoptimizer {
        points.sort_unstable_by_key(|point| point.offset);
        points.shrink_to_fit();
        graph.frames.shrink_to_fit();
        graph.states.shrink_to_fit();
        let recipes = (0..graph.nodes.len() as u32).map(|id| recipe(&graph, NodeId(id))).collect();
        Deoptimizer {
            recipes,
            graph: Graph { frames: graph.frames, states: graph.states, ..Graph::default() },
            points,
            positions,
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let Deoptimizer { recipes, graph: Graph { frames, states, .. }, points, positions } = self;
        size_of_val(&recipes[..])
            + size_of_val(&frames[..])
            + size_of_val(&states[..])
            + size_of_val(&points[..])
            + size_of_val(&positions[..])
    }

    /// The calls that the code at any offset is inside, innermost first. A prologue is in none.
    pub fn origins_at(&self, offset: u32) -> impl Iterator<Item = Origin> {
        let passed = self.positions.partition_point(|start| start.0 <= offset);
        let position = passed.checked_sub(1).and_then(|index| self.positions[index].1);
        position.into_iter().flat_map(|position| self.graph.origins_at(position))
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn point_at(&self, return_offset: u32) -> Option<&Point> {
        self.points.binary_search_by_key(&return_offset, |point| point.offset).ok().map(|index| &self.points[index])
    }

    /// Innermost first.
    pub fn activations(&self, point: &Point) -> impl Iterator<Item = Activation> {
        self.graph.frame_chain(Some(self.graph[point.state].frame)).map(|frame| Activation {
            function: frame.function,
            offset: frame.offset,
            is_construct: frame.new_object.is_some(),
            receiver: frame.receiver,
            closure: if let Recipe::Constant(closure) = self.recipes[frame.closure.index()] {
                closure
            } else {
                Value::UNDEFINED
            },
        })
    }

    /// The receiver of an inlined call that is waiting for another, or its shape if it has not been allocated. `slot`
    /// reads the frame.
    pub fn receiver(&self, point: &Point, call: Activation, slot: impl Fn(i32) -> Value) -> Option<Value> {
        let state = &self.graph[point.state];
        let id = match find_object(&state.objects, call.receiver) {
            Some(&Object::Allocated(real)) => real,
            Some(Object::Virtual(_, contents)) => contents[0],
            None => call.receiver,
        };
        match (
            self.recipes[id.index()],
            state.needs.iter().position(|&need| need == id).map(|index| point.places[index]),
        ) {
            (Recipe::Constant(value), _) => Some(value),
            (Recipe::Located(Rep::Tagged), Some(Place::Frame(offset))) => Some(slot(offset)),
            _ => None,
        }
    }

    /// Innermost first. It allocates the objects that the code had kept out of the heap.
    pub fn rebuild(&self, point: &Point, machine: &mut dyn Machine) -> Vec<RebuiltFrame> {
        let state = &self.graph[point.state];
        let mut reader =
            Reader { recipes: &self.recipes, state, point, machine, made: FxHashMap::default(), unfilled: Vec::new() };
        let frames = self.graph.frame_chain(Some(state.frame)).map(|frame| RebuiltFrame {
            closure: Closure::unchecked(reader.value(frame.closure)),
            resume_offset: frame.resume_offset,
            context: reader.value(frame.context),
            accumulator: reader.value(frame.accumulator),
            registers: frame.registers.iter().map(|&(index, id)| (index, reader.value(id))).collect(),
            argument_count: frame.argument_count,
            arguments: frame.arguments.iter().map(|&id| reader.value(id)).collect(),
            new_object: frame.new_object.map(|id| reader.value(id)),
        });
        let frames = frames.collect();
        reader.fill_objects();
        frames
    }
}

struct Reader<'a> {
    recipes: &'a [Recipe],
    state: &'a State,
    point: &'a Point,
    machine: &'a mut dyn Machine,
    made: FxHashMap<NodeId, HeapObject>,
    unfilled: Vec<(HeapObject, Layout, &'a [NodeId])>,
}

impl Reader<'_> {
    fn bits(&self, id: NodeId) -> u64 {
        let index = self.state.needs.iter().position(|&need| need == id).expect("pruning listed the value");
        self.point.places[index].bits(self.machine)
    }

    fn number(&mut self, id: NodeId) -> f64 {
        match self.recipes[id.index()] {
            Recipe::Number(number) => number,
            Recipe::Located(Rep::Int) => (self.bits(id) as i32).into(),
            Recipe::Located(Rep::Float) => f64::from_bits(self.bits(id)),
            Recipe::Same(input) | Recipe::Alias(input) => self.number(input),
            Recipe::Unsigned(input) => (self.number(input) as i32 as u32).into(),
            Recipe::Sum(a, b) => self.number(a) + self.number(b),
            Recipe::Difference(a, b) => self.number(a) - self.number(b),
            _ => self.value(id).as_number().unwrap_or(f64::NAN),
        }
    }

    fn value(&mut self, id: NodeId) -> Value {
        match self.recipes[id.index()] {
            Recipe::Dead => Value::UNDEFINED,
            Recipe::Constant(value) => value,
            Recipe::Alias(input) => self.value(input),
            Recipe::Located(Rep::Tagged) => Value::from_word(self.bits(id) as u32),
            Recipe::ContextOf(closure) => Closure::unchecked(self.value(closure)).context(),
            Recipe::Object => match find_object(&self.state.objects, id).expect("a state knows its objects") {
                &Object::Allocated(real) => self.value(real),
                Object::Virtual(layout, contents) => **self.made.entry(id).or_insert_with(|| {
                    let object = self.machine.allocate(layout.offset_of(contents.len()));
                    self.unfilled.push((object, *layout, contents));
                    object
                }),
            },
            _ => {
                let number = self.number(id);
                self.machine.number(number)
            }
        }
    }

    fn fill_objects(&mut self) {
        while let Some((object, layout, contents)) = self.unfilled.pop() {
            for (index, &id) in contents.iter().enumerate() {
                if index < layout.header() {
                    object.set_slot(layout.offset_of(index), self.value(id));
                } else {
                    cage::write(object.offset() + layout.offset_of(index), self.number(id));
                }
            }
        }
    }
}
