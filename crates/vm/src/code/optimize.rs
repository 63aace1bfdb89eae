//! Running the optimizer, answering its questions, and installing its code.

use std::sync::Arc;
use std::time::Instant;

use cutaway_bytecode::{Analysis, Decoded, Instruction, Offset, OperandKind};
use cutaway_layout::feedback::{Lookup, SiteRef};
use cutaway_layout::*;
use cutaway_optimizer::{Debuggability, Effort, Isolate, Job, Optimized, Request, Terms};

use super::background::Order;
use super::{OptimizedCode, Tier};
use crate::Vm;
use crate::frames::Frame;
use crate::ic::Use;
use crate::inside::record::Pause;
use crate::options::trace;

/// What the graph builder takes, and how much more for each level of nested loops.
const STACK_NEEDED: usize = 64 << 10;
const STACK_PER_LOOP: usize = 4 << 10;
/// A function's first deoptimizations always discard its code. Later ones for code that has never run are borne for a
/// while, in proportion to what compiling again would cost.
const PROMPT_DEOPTIMIZATIONS: u32 = 2;
const CODE_BYTES_PER_EXIT: usize = 100;

const MAX_ANALYSES: usize = 1000;
/// A smaller graph is finished sooner than it is handed over.
const MIN_BACKGROUND_NODES: usize = 60;

/// Changes when the feedback of the instruction at `offset` does.
pub(super) fn feedback_fingerprint(function: SharedFunction, offset: u32) -> u32 {
    let Some(code) = function.bytecode().map(BytecodeArray::code) else { return 0 };
    let (instruction, mut fingerprint) = (Decoded::at(code.bytes(), offset).instruction, 0u32);
    let is_keyed = matches!(
        instruction,
        Instruction::GetKeyedProperty { .. }
            | Instruction::SetKeyedProperty { .. }
            | Instruction::DefineKeyedOwnProperty { .. }
    );
    let counts_calls = instruction.call_site().is_some();
    instruction.for_each_operand(|kind, index| {
        if kind == OperandKind::Site {
            let site = SiteRef::new(function.feedback(), index as u32);
            let word = |value: Value| if value.is_object() || value.is::<WeakPairs>() { 1 } else { value.word() };
            let own = [
                word(site.weak()),
                if counts_calls { 0 } else { word(site.strong()) },
                if is_keyed { site.next().strong().word() } else { 0 },
            ];
            let listed = (site.weak() == feedback::POLYMORPHIC).then(|| site.entries()).into_iter().flatten();
            let words = own.into_iter().chain(listed.flat_map(|(shape, handler)| [shape.word(), handler.word()]));
            fingerprint = words.fold(0, |all: u32, word| all.wrapping_mul(31).wrapping_add(word));
        }
    });
    fingerprint
}

/// Answers the graph builder's questions.
struct Oracle<'a> {
    vm: &'a mut Vm,
}

impl Isolate for Oracle<'_> {
    fn analysis(&mut self, function: SharedFunction) -> Arc<Analysis> {
        if let Some(known) = self.vm.code.analyses.get(&function) {
            return known.clone();
        }
        let (data, bytecode) = (self.vm.function_data(function), function.bytecode().expect("the function has run"));
        let table_entry = |entry: cutaway_bytecode::Const| Offset(bytecode.get(entry.0).untagged());
        let (code, parameters) = (bytecode.code(), function.parameter_count());
        let mut analysis = Analysis::new(code.bytes(), &data.handlers, parameters, data.register_count, table_entry);
        if self.vm.debuggability() == Debuggability::Full && !function.has(FunctionFlags::BUILTIN) {
            let info = self.vm.debug_info(function);
            let variables = info.scopes.iter().flat_map(|scope| &scope.registers);
            analysis.keep(variables.map(|variable| variable.register).chain([cutaway_bytecode::Reg::THIS]));
        }
        let analysis = Arc::new(analysis);
        if self.vm.code.analyses.len() >= MAX_ANALYSES {
            self.vm.code.analyses.clear();
        }
        self.vm.code.analyses.insert(function, analysis.clone());
        analysis
    }

    fn has_stack_for(&mut self, function: SharedFunction) -> bool {
        let depth = self.analysis(function).loop_nesting;
        self.vm.has_stack_room(STACK_NEEDED + depth * STACK_PER_LOOP)
    }

    fn register_count(&self, function: SharedFunction) -> u32 {
        self.vm.function_data(function).register_count
    }

    fn failures(&self, function: SharedFunction, offset: u32) -> u32 {
        let failure = self.vm.function_data(function).tiers.failures.iter().find(|failure| failure.offset == offset);
        failure.map_or(0, |failure| failure.level(feedback_fingerprint(function, offset)))
    }

    fn load_access(&mut self, shape: Shape, name: Name) -> Option<Lookup> {
        self.vm.load_access(shape, name)
    }

    fn store_access(&mut self, shape: Shape, name: Name, is_definition: bool) -> Option<Lookup> {
        self.vm.store_access(shape, name, if is_definition { Use::Define } else { Use::Store })
    }

    fn updated_shape(&mut self, shape: Shape) -> Option<Shape> {
        self.vm.updated_shape(shape)
    }

    fn initial_shape(&mut self, new_target: Value) -> Option<Shape> {
        let closure = new_target.cast::<Closure>().filter(|_| new_target.is_constructor())?;
        let shape = PrototypedClosure::unchecked(closure.value()).initial_shape()?;
        if shape.slack_countdown() > 0 {
            self.vm.finish_slack_tracking(shape);
        }
        Some(shape)
    }

    fn function_prototype(&mut self, function: PrototypedClosure) -> Value {
        self.vm.function_prototype(function)
    }

    fn chain_validity(&mut self, prototype: Value) -> Validity {
        self.vm.chain_validity(prototype)
    }

    fn counter(&mut self, function: SharedFunction, offset: u32) -> Option<usize> {
        self.vm.record(|recorder, vm| recorder.counter(vm, function, offset))?
    }

    fn data_entry(&self, table: Table, name: Name) -> Option<u32> {
        let entry = crate::table::find_word(table, name)?;
        (Details::from_smi(entry.extra()).storage() == Storage::Data).then_some(entry.offset)
    }

    fn bound_form(&mut self, function: SharedFunction) -> Option<(Shape, JsString)> {
        self.vm.bound_form(function)
    }

    fn running_value(&self, offset: i32) -> Value {
        Frame::of_running_function().0.value(offset)
    }
}

fn subject_of(dependency: Dependency) -> Option<Value> {
    match dependency {
        Dependency::Stable(shape) | Dependency::Field(shape) => Some(shape.value()),
        Dependency::Chain(validity) => Some(validity.value()),
        Dependency::Cell(cell) => Some(cell.value()),
        Dependency::FunctionPrototype(function) | Dependency::SingleClosure(function) => Some(function.value()),
        Dependency::Protector(_) => None,
    }
}

impl Vm {
    /// Starts to make code for a function, or for one of its loops. It is installed now if the work is small or
    /// `is_urgent`, and otherwise by [`Vm::install_finished`]. It may come to nothing, and be asked for again later.
    pub(super) fn optimize(&mut self, closure: Closure, loop_header: Option<u32>, is_urgent: bool) {
        let (function, started) = (closure.shared(), Instant::now());
        if self.code.is_compiling(function) {
            return;
        }
        let _pause = Pause::new();
        self.ensure_feedback(function);
        self.without_collection(|vm| {
            let Some((terms, job)) =
                vm.in_realm(function.realm(), |vm| vm.timing_graph(|vm| vm.build_graph(closure, loop_header)))
            else {
                return;
            };
            vm.code.young_constants.extend(terms.constants.iter().filter(|constant| cage::is_young(constant.word())));
            let options = &vm.options;
            let is_repeatable = options.predictable || options.jit_fuzzing || options.describes_code();
            let stays_here = is_urgent || is_repeatable || job.size() < MIN_BACKGROUND_NODES;
            let (effort, built_at) = (vm.effort_for(function), vm.code.failure_count);
            let order = Order { function, loop_header, effort, terms, started, built_at };
            vm.print_graph(&order, &job);
            let finished = if stays_here { Some((order, job.finish())) } else { vm.code.submit(order, job) };
            if let Some((order, optimized)) = finished {
                vm.install_code(order, optimized);
            }
        });
    }

    fn build_graph(&mut self, closure: Closure, loop_header: Option<u32>) -> Option<(Terms, Job)> {
        let (function, options) = (closure.shared(), &self.options);
        let request = Request {
            closure,
            loop_header,
            effort: self.effort_for(function),
            trusts_feedback: !options.always_optimize,
            is_thorough: self.function_data(function).tiers.deoptimizations > 0,
            stresses_guards: options.deopt_every_n_times > 0,
            takes_notes: options.describes_code(),
            debuggability: self.debuggability(),
        };
        let mut oracle = Oracle { vm: self };
        if !oracle.has_stack_for(function) {
            return None;
        }
        oracle.vm.code.broken_meanwhile = Some(Vec::new());
        let (mut terms, job) = cutaway_optimizer::start(&mut oracle, request);
        let broken = self.code.broken_meanwhile.take().unwrap_or_default();
        let subjects = terms.dependencies.iter().copied().filter_map(subject_of);
        terms.constants.extend(subjects.chain(terms.inlined.iter().map(|pair| pair.0.value())));
        terms.constants.sort_unstable_by_key(|constant| constant.word());
        terms.constants.dedup();
        (!broken.iter().any(|dependency| terms.dependencies.contains(dependency))).then_some((terms, job))
    }

    pub(super) fn install_finished(&mut self) {
        self.without_collection(|vm| {
            while let Some((order, optimized)) = vm.code.take_finished() {
                vm.install_code(order, optimized);
            }
        });
    }

    fn print_graph(&mut self, order: &Order, job: &Job) {
        if self.options.print_opt_graph && !order.function.has(FunctionFlags::BUILTIN) {
            let listing = self.record(|recorder, vm| recorder.graph_listing(vm, order.function, &order.terms, job));
            trace!("--- Graph of {} ---\n{}", self.code_title(order), listing.unwrap_or_default());
        }
    }

    fn code_title(&mut self, order: &Order) -> String {
        let entry = order.loop_header.map(|offset| format!(" for OSR at bytecode offset {offset}"));
        self.name_and_place(order.function) + &entry.unwrap_or_default()
    }

    fn report_optimized(&mut self, order: &Order, optimized: &Optimized) {
        let is_traced = self.options.trace_opt || (self.options.trace_osr && order.loop_header.is_some());
        if is_traced && !order.function.has(FunctionFlags::BUILTIN) {
            let (elapsed, title) = (order.started.elapsed().as_secs_f64() * 1e3, self.code_title(order));
            let effort = if order.effort == Effort::Full { "" } else { " quickly" };
            trace!("[completed optimizing {title}{effort}, {} bytes, took {elapsed:.3} ms]", optimized.bytes.len());
            let mut seen = rustc_hash::FxHashSet::default();
            for &(callee, caller) in order.terms.inlined.iter().filter(|pair| seen.insert(**pair)) {
                trace!("[inlined {} into {}]", self.name_and_place(callee), self.name_and_place(caller));
            }
        }
    }

    /// No collection may run.
    fn install_code(&mut self, order: Order, optimized: Optimized) {
        self.report_optimized(&order, &optimized);
        let record = self.record(|recorder, vm| recorder.optimized_code(vm, &order, &optimized)).flatten();
        if let Some(listing) =
            record.filter(|_| self.options.print_opt_code).and_then(|id| self.recorder.as_ref()?.listing(id))
        {
            trace!("--- Optimized code of {} ---\n{listing}", self.code_title(&order));
        }
        let Order { function, loop_header, effort, built_at, terms: Terms { constants, dependencies, .. }, .. } = order;
        let Optimized { bytes, deoptimizer, .. } = optimized;
        self.retain(function, &constants);
        let is_settled = self.function_data(function).tiers.deoptimizations >= PROMPT_DEOPTIMIZATIONS;
        let exits = if is_settled { 4 + bytes.len() / CODE_BYTES_PER_EXIT } else { 0 };
        let code = OptimizedCode {
            deoptimizer,
            constants,
            built_at,
            exits_left: (exits as u32).into(),
            is_discarded: false.into(),
        };
        if let Some(address) = self.add_code(function, &bytes, Tier::Optimized(Arc::new(code))) {
            for dependency in dependencies {
                self.code.dependents.entry(dependency).or_default().push(address);
            }
            self.adopt_optimized(function, loop_header, effort, address);
        }
    }

    /// The function keeps alive the shapes, strings and cells of its code, so that the code outlasts a time with no
    /// objects.
    fn retain(&mut self, function: SharedFunction, constants: &[Value]) {
        let tiers = &self.function_data(function).tiers;
        let earlier = function.retained().filter(|_| tiers.optimized.is_some() || !tiers.loops.is_empty());
        let own = constants.iter().copied().filter(|constant| !constant.is_object() && !constant.is::<Context>());
        let all: Vec<Value> = own.chain(earlier.into_iter().flat_map(FixedArray::iter)).collect();
        function.set_retained(Some(self.fixed_array_of(&all)));
    }
}
