//! When a function moves up a tier. Calls and loop turns spend its budget; each time that runs out it takes a step:
//! first feedback, then baseline code, then quick optimized code, then the optimizer's best.

use cutaway_bytecode::{Decoded, Instruction};
use cutaway_codegen::{BaselineInput, CALL_COST, compile_baseline};
use cutaway_layout::*;
use cutaway_optimizer::Effort;

use super::Tier;
use super::link::{set_entry, stub_address};
use super::optimize::feedback_fingerprint;
use crate::debug::Watch;
use crate::frames::Frame;
use crate::inside::record::Pause;
use crate::options::trace;
use crate::{Js, Vm};

/// In calls.
const FEEDBACK_BUDGET: u32 = 6;
const BASELINE_BUDGET: u32 = 24;
/// Compiling costs about what optimized code saves in this many calls, and more for each byte of bytecode.
const OPTIMIZER_BUDGET: u32 = 1600;
const OPTIMIZER_BUDGET_PER_BYTE: u32 = 2;
/// A larger function waits no longer, since each of its calls does much.
const LARGE_BYTECODE: u32 = 2000;
/// Of quick code.
const FULL_OPTIMIZER_BUDGET: u32 = 16_000;
/// Before a loop that is still running is compiled on its own, though the next call would run optimized.
const LOOP_BUDGET: u32 = 600;
/// Before a loop goes back to optimized code that it has left.
const RETURN_BUDGET: u32 = 1;
/// Before a function looks again for code that is being made, or at what a debugger wants.
const POLLING_BUDGET: u32 = 40;
/// For a function with no step left to take.
const IDLE_BUDGET: u32 = 1 << 24;
/// A site whose feedback keeps changing is given up on after this many failures.
const MAX_FAILURES: u32 = 12;

/// A guess that has failed at one instruction.
pub(super) struct Failure {
    pub offset: u32,
    fingerprint: u32,
    /// The isolate's count of failures, with this one.
    time: u64,
    /// With this feedback, and in all.
    repeats: u32,
    total: u32,
}

impl Failure {
    /// How many failures count against a guess made on this feedback.
    pub fn level(&self, fingerprint: u32) -> u32 {
        (if fingerprint == self.fingerprint { self.repeats } else { 0 }).max(self.total.saturating_sub(MAX_FAILURES))
    }
}

/// The code that a function has, by address, and its history.
#[derive(Default)]
pub(crate) struct Tiers {
    baseline: Option<usize>,
    pub(super) optimized: Option<usize>,
    /// By the offset of a loop's header.
    pub(super) loops: Vec<(u32, usize)>,
    /// Whether it has earned the optimizer's full budget, and whether its code was made without that.
    is_hot: bool,
    has_quick_code: bool,
    is_past_baseline: bool,
    optimizes_on_next_call: bool,
    has_hot_loop: bool,
    pub(super) deoptimizations: u32,
    pub(super) failures: Vec<Failure>,
}

fn intrinsic_stub(intrinsic: Intrinsic) -> Stub {
    macro_rules! same_names {
        ($($name:ident)*) => { match intrinsic { $(Intrinsic::$name => Stub::$name,)* _ => Stub::NativeEntry } };
    }
    same_names!(ObjectHasOwn ArrayIndexOf ArrayIncludes StringSlice StringSubstring StringLocaleCompare
        FunctionCall FunctionApply ArrayPush ArrayPop StringCharCodeAt StringCharAt MathFloor
        MapGet MapHas SetHas MapSet SetAdd HasOwnProperty GeneratorNext)
}

#[derive(Clone, Copy)]
pub enum BestTier {
    Uncompiled,
    Interpreter,
    Baseline,
    /// Optimized, with each of the two budgets.
    Quick,
    Full,
}

impl Vm {
    pub(super) fn tiers(&mut self, function: SharedFunction) -> &mut Tiers {
        &mut self.function_data_mut(function).tiers
    }

    pub(super) fn set_budget(&self, function: SharedFunction, calls: u32) {
        let calls = if self.options.jit_fuzzing && calls != IDLE_BUDGET { 0 } else { calls };
        function.set_budget(calls * CALL_COST as u32);
    }

    /// For a function from a snapshot, which has its feedback but no code.
    pub(crate) fn start_tiers_over(&mut self, function: SharedFunction) {
        self.set_entry_stub(function, Stub::CompileLazy);
        self.set_budget(function, BASELINE_BUDGET);
    }

    fn may_optimize(&self, function: SharedFunction) -> bool {
        let is_barred = function.has(FunctionFlags::NEVER_OPTIMIZE | FunctionFlags::HAS_BREAKPOINTS);
        self.options.optimizer && !self.options.jitless && !is_barred
    }

    /// A function that has been deoptimized is known to be hot, and needs only new feedback. Each time it waits longer,
    /// so that compiling cannot take over.
    fn wait_for_optimizer(&mut self, function: SharedFunction) {
        let size = function.bytecode().map_or(0, |bytecode| bytecode.code().length()).min(LARGE_BYTECODE);
        let first_wait = u64::from(OPTIMIZER_BUDGET + size * OPTIMIZER_BUDGET_PER_BYTE);
        let calls = match self.tiers(function).deoptimizations {
            0 => first_wait,
            count => first_wait * u64::from(count) / 4,
        };
        let calls = calls.min(u64::from(IDLE_BUDGET - 1)) as u32;
        self.set_budget(function, if self.may_optimize(function) { calls } else { IDLE_BUDGET });
    }

    /// Runs in place of a function that has no code to enter, or is to be optimized now.
    pub(crate) fn prepare_call(&mut self, closure: Closure) -> Js<()> {
        let function = closure.shared();
        if function.has(FunctionFlags::NATIVE) {
            if intrinsic_stub(function.intrinsic()) != Stub::NativeEntry {
                self.code.stubbed.push(function);
            }
            self.select_entry(function);
            return Ok(());
        }
        self.ensure_bytecode(function)?;
        if self.tiers(function).optimized.is_some() {
            self.replace_quick_code(closure);
            return Ok(());
        }
        self.record(|recorder, vm| recorder.entering(vm, function));
        if function.feedback() == statics::COLD_FEEDBACK {
            self.set_budget(function, FEEDBACK_BUDGET);
        }
        // A loop can make a function hot in its first call, and what comes before the loop needs feedback too.
        let data = self.function_data(function);
        if data.site_count > statics::MAX_COLD_SITES
            || self.options.trace_ic
            || (data.has_loop && !function.has(FunctionFlags::TOP_LEVEL))
        {
            self.ensure_feedback(function);
        }
        if self.options.always_baseline {
            self.compile_baseline(function);
        }
        if std::mem::take(&mut self.tiers(function).optimizes_on_next_call) || self.options.always_optimize {
            // A script that steers the tiers with natives expects the code at once.
            self.optimize_function(closure, self.options.always_optimize || self.options.allow_natives);
        }
        self.select_entry(function);
        Ok(())
    }

    /// Quick code has spent the function's budget.
    fn replace_quick_code(&mut self, closure: Closure) {
        let function = closure.shared();
        self.tiers(function).is_hot = true;
        self.install_finished();
        if self.tiers(function).has_quick_code {
            self.optimize(closure, None, self.options.allow_natives);
        }
        // The call goes on in the quick code until better is ready, so that must have budget for it.
        let calls = if self.code.is_compiling(function) { POLLING_BUDGET } else { FULL_OPTIMIZER_BUDGET };
        function.set_budget(calls * CALL_COST as u32);
    }

    pub(super) fn effort_for(&self, function: SharedFunction) -> Effort {
        let options = &self.options;
        match self.function_data(function).tiers.is_hot || options.always_optimize || !options.quick_budget {
            _ if !options.full_budget => Effort::QuickForGood,
            true => Effort::Full,
            false => Effort::Quick,
        }
    }

    pub(crate) fn select_entry(&mut self, function: SharedFunction) {
        let is_watched = function.has(FunctionFlags::HAS_BREAKPOINTS) || self.applied_watch() == Watch::Everything;
        if function.has(FunctionFlags::NATIVE) {
            let intrinsic = if is_watched { Intrinsic::None } else { function.intrinsic() };
            return self.set_entry_stub(function, intrinsic_stub(intrinsic));
        }
        if is_watched && function.bytecode().is_some() {
            return self.set_entry_stub(function, Stub::InterpreterEntryTrampoline);
        }
        let Tiers { optimized, baseline, optimizes_on_next_call, .. } = *self.tiers(function);
        let pending =
            (optimizes_on_next_call || function.bytecode().is_none()).then(|| stub_address(Stub::CompileLazy));
        let interpreter = stub_address(Stub::InterpreterEntryTrampoline);
        set_entry(function, optimized.or(pending).or(baseline).unwrap_or(interpreter));
    }

    /// For a function that has bytecode.
    pub fn ensure_feedback(&mut self, function: SharedFunction) {
        if function.feedback() == statics::COLD_FEEDBACK {
            let vector: WeakPairs = self.allocate_fixed(Kind::WeakPairs, self.function_data(function).site_count);
            function.set_feedback(vector.value());
            self.set_budget(function, BASELINE_BUDGET);
        }
    }

    /// Does nothing if the options forbid it.
    pub fn compile_baseline(&mut self, function: SharedFunction) {
        let is_wanted = self.options.baseline && !self.options.jitless && self.tiers(function).baseline.is_none();
        let Some(bytecode) = function.bytecode().filter(|_| is_wanted) else { return };
        self.ensure_feedback(function);
        let _pause = Pause::new();
        let counters = self.record(|recorder, vm| recorder.counters(vm, function)).flatten();
        let compiled = compile_baseline(BaselineInput { shared: function, bytecode, counters });
        self.record(|recorder, vm| recorder.baseline_code(vm, function, &compiled));
        self.tiers(function).baseline = self.add_code(function, &compiled.bytes, Tier::Baseline(compiled.places));
        self.select_entry(function);
    }

    fn optimize_function(&mut self, closure: Closure, is_urgent: bool) {
        let function = closure.shared();
        if self.may_optimize(function) && self.tiers(function).optimized.is_none() {
            self.optimize(closure, None, is_urgent);
            self.await_code(function);
        }
    }

    /// While its code is being made, a function comes back often to look for it.
    fn await_code(&mut self, function: SharedFunction) {
        if self.code.is_compiling(function) {
            self.set_budget(function, POLLING_BUDGET);
        }
    }

    pub(super) fn adopt_optimized(
        &mut self,
        function: SharedFunction,
        loop_header: Option<u32>,
        effort: Effort,
        address: usize,
    ) {
        let tiers = self.tiers(function);
        let Some(header) = loop_header else {
            tiers.has_quick_code = effort != Effort::Full;
            if let Some(replaced) = tiers.optimized.replace(address) {
                self.code.retire(replaced);
            }
            if effort == Effort::Quick {
                self.set_budget(function, FULL_OPTIMIZER_BUDGET);
            }
            return self.select_entry(function);
        };
        tiers.loops.push((header, address));
    }

    /// With the full budget.
    pub fn optimize_on_next_call(&mut self, function: SharedFunction) {
        self.tiers(function).is_hot = true;
        if self.tiers(function).optimized.is_some() && self.tiers(function).has_quick_code {
            function.set_budget(0);
        }
        self.tiers(function).optimizes_on_next_call =
            self.may_optimize(function) && self.tiers(function).optimized.is_none();
        self.select_entry(function);
    }

    /// Makes the function's running loop enter optimized code at the end of this turn.
    pub fn optimize_running_loop(&mut self, function: SharedFunction) {
        self.ensure_feedback(function);
        let tiers = self.tiers(function);
        (tiers.is_past_baseline, tiers.has_hot_loop, tiers.is_hot) = (true, true, true);
        function.set_budget(0);
    }

    /// Discards a function's optimized code, and deoptimizes its frames when they are returned to.
    pub fn deoptimize_function(&mut self, function: SharedFunction) {
        let tiers = self.tiers(function);
        let addresses: Vec<usize> = tiers.loops.iter().map(|entry| entry.1).chain(tiers.optimized).collect();
        addresses.iter().for_each(|&address| self.discard(address, "asked for"));
        self.divert_returns(&addresses);
    }

    /// The best code that the function has.
    pub fn best_tier(&self, function: SharedFunction) -> BestTier {
        let tiers = &self.function_data(function).tiers;
        match tiers.optimized {
            Some(_) if tiers.has_quick_code => BestTier::Quick,
            Some(_) => BestTier::Full,
            None if tiers.baseline.is_some() => BestTier::Baseline,
            None if function.bytecode().is_some() => BestTier::Interpreter,
            None => BestTier::Uncompiled,
        }
    }

    pub(super) fn forget_optimized(&mut self, function: SharedFunction, address: usize) {
        let tiers = self.tiers(function);
        tiers.optimized = tiers.optimized.filter(|&own| own != address);
        tiers.loops.retain(|entry| entry.1 != address);
        tiers.deoptimizations += 1;
        tiers.has_hot_loop = false;
        self.select_entry(function);
        self.wait_for_optimizer(function);
    }

    /// A frame of the function has gone back to the interpreter.
    pub(super) fn leave_optimized(&mut self, function: SharedFunction, code_is_kept: bool) {
        if code_is_kept {
            let tiers = self.tiers(function);
            let calls = if tiers.loops.is_empty() { LOOP_BUDGET } else { RETURN_BUDGET };
            function.set_budget(function.budget().min(calls * CALL_COST as u32));
        }
    }

    pub(super) fn note_failure(&mut self, function: SharedFunction, offset: u32, built_at: u64) {
        self.code.failure_count += 1;
        let (time, fingerprint) = (self.code.failure_count, feedback_fingerprint(function, offset));
        let failures = &mut self.tiers(function).failures;
        match failures.iter_mut().find(|failure| failure.offset == offset) {
            // Each function that inlined the instruction fails in turn, but they all made one guess.
            Some(old) if built_at < old.time => {}
            Some(old) => {
                *old = Failure { offset, fingerprint, time, repeats: old.level(fingerprint) + 1, total: old.total + 1 }
            }
            None => failures.push(Failure { offset, fingerprint, time, repeats: 1, total: 1 }),
        }
    }

    /// Takes the next step, unless that is to optimize. Says whether it is.
    fn warm_up(&mut self, frame: Frame, function: SharedFunction) -> bool {
        let was_cold = function.feedback() == statics::COLD_FEEDBACK;
        self.ensure_feedback(function);
        frame.set_word(frame::FEEDBACK, function.feedback().word() as usize);
        if was_cold {
            return false;
        }
        self.compile_baseline(function);
        self.wait_for_optimizer(function);
        std::mem::replace(&mut self.tiers(function).is_past_baseline, true) && self.may_optimize(function)
    }

    pub(crate) fn spend_budget(&mut self) {
        let (frame, closure) = Frame::of_running_function();
        self.install_finished();
        if self.warm_up(frame, closure.shared()) {
            self.optimize_function(closure, false);
        }
    }

    /// Also serves interrupts. Says whether the loop goes on at the resume address.
    pub(crate) fn spend_loop_budget(&mut self) -> Js<bool> {
        self.serve_stack_check()?;
        let (frame, closure) = Frame::of_running_function();
        let function = closure.shared();
        if self.must_interpret(function) {
            self.set_budget(function, POLLING_BUDGET);
            return Ok(self.leave_baseline_loop(frame));
        }
        let Some(bytecode) = function.bytecode().filter(|_| (function.budget() as i32) < 0) else { return Ok(false) };
        let (offset, array) = (self.running_offset(frame, bytecode).unwrap_or(0), bytecode.code());
        self.install_finished();
        if self.code.is_compiling(function) {
            self.await_code(function);
            return Ok(false);
        }
        let back_edge = Decoded::all(array.bytes()).find(|decoded| decoded.end > offset);
        let Some((decoded, Instruction::JumpLoop { target, .. })) = back_edge.map(|found| (found, found.instruction))
        else {
            return Ok(false);
        };
        let header = decoded.target(target);
        let optimized = self.warm_up(frame, function).then(|| self.optimized_loop(closure, header)).flatten();
        let baseline = self.tiers(function).baseline;
        let address = optimized.or_else(|| self.code.all[&baseline?].address_of(header));
        Ok(address.inspect(|&address| isolate::set(isolate::RESUME_ADDRESS, address)).is_some())
    }

    fn optimized_loop(&mut self, closure: Closure, header: u32) -> Option<usize> {
        let function = closure.shared();
        let find = |vm: &mut Vm| vm.tiers(function).loops.iter().find(|entry| entry.0 == header).map(|entry| entry.1);
        let is_known = find(self).is_some();
        let was_hot = std::mem::replace(&mut self.tiers(function).has_hot_loop, true);
        if is_known || !was_hot {
            self.optimize_on_next_call(function);
            self.set_budget(function, if is_known { RETURN_BUDGET } else { LOOP_BUDGET });
        } else {
            self.optimize(closure, Some(header), self.options.allow_natives);
            self.await_code(function);
        }
        let address = find(self)?;
        if self.options.trace_osr && !function.has(FunctionFlags::BUILTIN) {
            trace!("[OSR - entering {} at the loop at bytecode offset {header}]", self.name_and_place(function));
        }
        Some(address)
    }
}
