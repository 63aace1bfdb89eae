//! The optimizing compiler.
//!
//! 1. `build` walks the bytecode once and makes an SSA graph. It speculates on feedback, inlines, unboxes numbers,
//!    removes repeated loads and checks, and keeps objects that have not escaped out of the heap, all as it goes.
//! 2. `prune` removes what nothing uses.
//! 3. `allocate` gives values registers and stack slots.
//! 4. `emit` writes machine code, and for each place where it may stop, how to rebuild the interpreter's frames.
//!
//! No collection may run during the first two steps, which are [`start`]. The others touch no heap.

mod allocate;
mod build;
mod deopt;
mod emit;
mod graph;
mod notes;
mod op;
mod print;
mod prune;
mod types;
mod verify;

use std::sync::Arc;

use cutaway_bytecode::Analysis;
use cutaway_layout::feedback::Lookup;
use cutaway_layout::{Closure, Dependency, Name, PrototypedClosure, Shape, SharedFunction, Validity, Value};
pub use deopt::{Activation, Deoptimizer, Machine, Point, Reason, RebuiltFrame};
pub use notes::{Expected, Guard, Notes, Origin, Subject};
pub use print::Names;

/// What the optimizer asks of the isolate.
pub trait Isolate {
    fn analysis(&mut self, function: SharedFunction) -> Arc<Analysis>;
    /// Whether the stack has room to walk the function, which recurses over its nested loops.
    fn has_stack_for(&mut self, function: SharedFunction) -> bool;
    fn register_count(&self, function: SharedFunction) -> u32;
    /// How many times in a row code has been deoptimized at this instruction without its feedback changing.
    fn failures(&self, function: SharedFunction, offset: u32) -> u32;
    fn load_access(&mut self, shape: Shape, name: Name) -> Option<Lookup>;
    fn store_access(&mut self, shape: Shape, name: Name, is_definition: bool) -> Option<Lookup>;
    /// The shape that has replaced a deprecated one, or the shape itself.
    fn updated_shape(&mut self, shape: Shape) -> Option<Shape>;
    /// The final shape of the objects that `new` makes for this target.
    fn initial_shape(&mut self, new_target: Value) -> Option<Shape>;
    fn function_prototype(&mut self, function: PrototypedClosure) -> Value;
    fn chain_validity(&mut self, prototype: Value) -> Validity;
    /// The address of a 64-bit counter, if a tool wants the runs of this instruction counted.
    fn counter(&mut self, function: SharedFunction, offset: u32) -> Option<usize>;
    /// The offset of a dictionary's entry for a data property.
    fn data_entry(&self, table: cutaway_layout::Table, name: Name) -> Option<u32>;
    /// The shape and the name of a bound closure of this function.
    fn bound_form(&mut self, function: SharedFunction) -> Option<(Shape, cutaway_layout::JsString)>;
    /// A slot of the frame whose loop is to be replaced.
    fn running_value(&self, offset: i32) -> Value;
}

/// The optimizer's budget. A quick one inlines only tiny functions, which keeps graphs a few times smaller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The code counts its calls and loop turns, and asks to be replaced when it has run for long.
    Quick,
    /// As quick, but it counts nothing and is not replaced.
    QuickForGood,
    Full,
}

/// What the code gives up for a debugger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Debuggability {
    None,
    /// One may attach, so each loop has a way back to the interpreter.
    Interruptible,
    /// One has attached, so variables also outlive their last use, and every `throw` unwinds.
    Full,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub closure: Closure,
    /// To enter from a running interpreter or baseline frame: the offset of the loop's header.
    pub loop_header: Option<u32>,
    pub effort: Effort,
    /// Whether code that has never run is left out. Otherwise it gets generic operations.
    pub trusts_feedback: bool,
    /// The function has had to leave for code that had never run. Such code is now compiled if its types are known.
    pub is_thorough: bool,
    /// Count down before each guard, for `--deopt-every-n-times`.
    pub stresses_guards: bool,
    /// Take [`Notes`], and give listings their source lines.
    pub takes_notes: bool,
    pub debuggability: Debuggability,
}

/// What the code will rely on.
pub struct Terms {
    /// The heap objects whose words are in the code or its deoptimization data. They must not move.
    pub constants: Vec<Value>,
    pub dependencies: Vec<Dependency>,
    /// Each inlined function, with the one that called it.
    pub inlined: Vec<(SharedFunction, SharedFunction)>,
}

/// A graph on its way to machine code. Any thread may finish it.
pub struct Job {
    graph: graph::Graph,
    stresses_guards: bool,
}

pub struct Optimized {
    pub bytes: Vec<u8>,
    pub deoptimizer: Deoptimizer,
    pub notes: Notes,
}

pub fn start(isolate: &mut dyn Isolate, request: Request) -> (Terms, Job) {
    let build::Built { mut graph, dependencies, inlined } = build::build(isolate, request);
    let verify = |graph: &graph::Graph| cfg!(debug_assertions).then(|| verify::verify(graph));
    verify(&graph);
    let constants = prune::prune(&mut graph);
    verify(&graph);
    (Terms { constants, dependencies, inlined }, Job { graph, stresses_guards: request.stresses_guards })
}

impl Job {
    /// In nodes.
    pub fn size(&self) -> usize {
        self.graph.nodes.len()
    }

    pub fn listing(&self, names: &mut dyn Names) -> String {
        self.graph.listing(names)
    }

    pub fn finish(self) -> Optimized {
        let allocation = allocate::allocate(&self.graph);
        let emit::Emitted { bytes, points, positions, notes } =
            emit::emit(&self.graph, &allocation, self.stresses_guards);
        Optimized { bytes, deoptimizer: Deoptimizer::new(self.graph, points, positions), notes }
    }
}
