//! Running the optimizer, answering its questions, and installing its code.

use std::rc::Rc;
use std::time::Instant;

use cutaway_bytecode::{Analysis, Decoded, Instruction, Offset, OperandKind};
use cutaway_layout::feedback::{Lookup, SiteRef};
use cutaway_layout::*;
use cutaway_optimizer::{Isolate, Optimized, Request};

use super::{OptimizedCode, Tier};
use crate::Vm;
use crate::ic::Use;
use crate::options::trace;

/// The optimizer recurses over nested loops and inlined calls, and does not check the stack itself.
const STACK_NEEDED: usize = 64 << 10;
const STACK_PER_LOOP: usize = 4 << 10;
/// A function's first deoptimizations always discard its code. Later ones for code that has never run are borne for a
/// while, in proportion to what compiling again would cost.
const PROMPT_DEOPTIMIZATIONS: u32 = 2;
const CODE_BYTES_PER_EXIT: usize = 100;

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
    let counts_calls =
        instruction.opcode().name().starts_with('C') && !instruction.opcode().name().starts_with("Create");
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

struct Oracle<'a> {
    vm: &'a mut Vm,
    analyses: rustc_hash::FxHashMap<SharedFunction, Rc<Analysis>>,
}

impl Isolate for Oracle<'_> {
    fn analysis(&mut self, function: SharedFunction) -> Rc<Analysis> {
        let (data, bytecode) = (self.vm.function_data(function), function.bytecode().expect("the function has run"));
        let table_entry = |entry: cutaway_bytecode::Const| Offset(bytecode.get(entry.0).imm() >> 1);
        let analyze = || {
            Analysis::new(
                bytecode.code().bytes(),
                &data.handlers,
                function.parameter_count(),
                data.register_count,
                table_entry,
            )
        };
        self.analyses.entry(function).or_insert_with(|| Rc::new(analyze())).clone()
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
    /// Gives the address of new code for a function, or for one of its loops. `None` means to try again later.
    pub(super) fn optimize(&mut self, closure: Closure, loop_header: Option<u32>) -> Option<usize> {
        let (function, started) = (closure.shared(), Instant::now());
        self.ensure_feedback(function);
        self.without_collection(|vm| {
            vm.in_realm(function.realm(), |vm| {
                let (options, is_users) = (&vm.options, !function.has(FunctionFlags::BUILTIN));
                let request = Request {
                    closure,
                    loop_header,
                    trusts_feedback: !options.always_optimize,
                    is_thorough: vm.function_data(function).tiers.deoptimizations > 0,
                    stresses_guards: options.deopt_every_n_times > 0,
                    prints_graph: options.print_opt_graph && is_users,
                };
                let limit = vm.stack_limit().0;
                let mut oracle = Oracle { vm, analyses: Default::default() };
                let loops = oracle.analysis(function).loops.iter().filter(|found| found.has_inner_loop).count();
                if cutaway_compiler::StackLimit(limit + STACK_NEEDED + loops.min(1000) * STACK_PER_LOOP / 4)
                    .is_exceeded()
                {
                    return None;
                }
                oracle.vm.code.broken_meanwhile = Some(Vec::new());
                let optimized = cutaway_optimizer::optimize(&mut oracle, request);
                let broken = vm.code.broken_meanwhile.take().unwrap_or_default();
                if broken.iter().any(|dependency| optimized.dependencies.contains(dependency)) {
                    return None;
                }
                if is_users {
                    vm.report_optimized(function, loop_header, &optimized, started);
                }
                vm.install_code(function, optimized)
            })
        })
    }

    fn report_optimized(
        &mut self,
        function: SharedFunction,
        loop_header: Option<u32>,
        optimized: &Optimized,
        started: Instant,
    ) {
        let options = &self.options;
        let is_traced = options.trace_opt || (options.trace_osr && loop_header.is_some());
        if !(is_traced || options.print_opt_graph || options.print_opt_code) {
            return;
        }
        let (elapsed, name) = (started.elapsed().as_secs_f64() * 1e3, self.name_and_place(function));
        let entry = loop_header.map(|offset| format!(" for OSR at bytecode offset {offset}")).unwrap_or_default();
        if is_traced {
            trace!("[completed optimizing {name}{entry}, {} bytes, took {elapsed:.3} ms]", optimized.bytes.len());
            let mut seen = rustc_hash::FxHashSet::default();
            for &(callee, caller) in optimized.inlined.iter().filter(|pair| seen.insert(**pair)) {
                trace!("[inlined {} into {}]", self.name_and_place(callee), self.name_and_place(caller));
            }
        }
        if self.options.print_opt_graph {
            trace!("--- Graph of {name}{entry} ---\n{}", optimized.listing);
        }
        if self.options.print_opt_code {
            let lines: String = cutaway_masm::disassemble(&optimized.bytes)
                .iter()
                .map(|(offset, text)| format!("{offset:>6x}  {text}\n"))
                .collect();
            trace!("--- Optimized code of {name}{entry} ---\n{lines}");
        }
    }

    fn install_code(&mut self, function: SharedFunction, optimized: Optimized) -> Option<usize> {
        let Optimized { bytes, deoptimizer, mut constants, dependencies, inlined, .. } = optimized;
        constants.extend(
            dependencies.iter().copied().filter_map(subject_of).chain(inlined.iter().map(|pair| pair.0.value())),
        );
        constants.sort_unstable_by_key(|constant| constant.word());
        constants.dedup();
        self.retain(function, &constants);
        self.code.young_constants.extend(constants.iter().filter(|constant| cage::is_young(constant.word())));
        let is_settled = self.function_data(function).tiers.deoptimizations >= PROMPT_DEOPTIMIZATIONS;
        let exits = if is_settled { 4 + bytes.len() / CODE_BYTES_PER_EXIT } else { 0 };
        let code =
            OptimizedCode { deoptimizer, constants, exits_left: (exits as u32).into(), is_discarded: false.into() };
        let address = self.add_code(function, &bytes, Tier::Optimized(Rc::new(code)))?;
        dependencies
            .into_iter()
            .for_each(|dependency| self.code.dependents.entry(dependency).or_default().push(address));
        Some(address)
    }

    /// The function keeps alive the shapes, strings and cells of its code, so that the code outlasts a time with no objects.
    fn retain(&mut self, function: SharedFunction, constants: &[Value]) {
        let tiers = &self.function_data(function).tiers;
        let earlier = function.retained().filter(|_| tiers.optimized.is_some() || !tiers.loops.is_empty());
        let own = constants.iter().copied().filter(|constant| !constant.is_object() && !constant.is::<Context>());
        let all: Vec<Value> = own.chain(earlier.into_iter().flat_map(FixedArray::iter)).collect();
        function.set_retained(Some(self.fixed_array_of(&all)));
    }
}
