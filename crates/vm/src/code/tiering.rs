//! When a function moves up a tier. Calls and loop turns spend its budget; each time that runs out it takes a step.

use cutaway_bytecode::{Decoded, Instruction};
use cutaway_codegen::{BaselineInput, CALL_COST, compile_baseline};
use cutaway_layout::*;

use super::Tier;
use super::link::{set_entry, stub_address};
use crate::frames::Frame;
use crate::{Js, Vm};

/// In calls.
const FEEDBACK_BUDGET: u32 = 6;
const BASELINE_BUDGET: u32 = 24;
/// For a function with no step left to take.
const IDLE_BUDGET: u32 = 1 << 24;

/// The code that a function has, by address.
#[derive(Default)]
pub(crate) struct Tiers {
    baseline: Option<usize>,
}

fn set_budget(function: SharedFunction, calls: u32) {
    function.set_budget(calls * CALL_COST as u32);
}

fn intrinsic_stub(intrinsic: Intrinsic) -> Stub {
    macro_rules! same_names {
        ($($name:ident)*) => { match intrinsic { $(Intrinsic::$name => Stub::$name,)* _ => Stub::NativeEntry } };
    }
    same_names!(FunctionCall FunctionApply ArrayPush ArrayPop StringCharCodeAt StringCharAt MathFloor MapGet MapHas SetHas)
}

impl Vm {
    fn may_compile_baseline(&self) -> bool {
        self.options.baseline && !self.options.jitless
    }

    /// Runs in place of a function that has no code to enter.
    pub(crate) fn prepare_first_call(&mut self, closure: Closure) -> Js<()> {
        let function = closure.shared();
        if function.has(FunctionFlags::NATIVE) {
            self.set_entry_stub(function, intrinsic_stub(function.intrinsic()));
            return Ok(());
        }
        self.ensure_bytecode(function)?;
        set_budget(function, FEEDBACK_BUDGET);
        if self.function_data(function).site_count > statics::MAX_COLD_SITES {
            self.ensure_feedback(function);
        }
        if self.options.always_baseline {
            self.compile_baseline(function);
        }
        self.select_entry(function);
        Ok(())
    }

    fn select_entry(&mut self, function: SharedFunction) {
        let tiers = &self.function_data(function).tiers;
        set_entry(function, tiers.baseline.unwrap_or(stub_address(Stub::InterpreterEntryTrampoline)));
    }

    pub(crate) fn ensure_feedback(&mut self, function: SharedFunction) {
        if function.feedback() == statics::COLD_FEEDBACK {
            let vector: WeakPairs = self.allocate_fixed(Kind::WeakPairs, self.function_data(function).site_count);
            function.set_feedback(vector.value());
        }
    }

    fn compile_baseline(&mut self, function: SharedFunction) {
        let is_wanted = self.may_compile_baseline() && self.function_data(function).tiers.baseline.is_none();
        let Some(bytecode) = function.bytecode().filter(|_| is_wanted) else { return };
        self.ensure_feedback(function);
        let compiled = compile_baseline(BaselineInput { shared: function, bytecode });
        self.function_data_mut(function).tiers.baseline =
            self.add_code(function, &compiled.bytes, Tier::Baseline(compiled.places));
        self.select_entry(function);
    }

    /// The frame of the function whose budget has run out.
    fn spending_frame() -> (Frame, SharedFunction) {
        Frame::all().find_map(|frame| Some((frame, frame.closure()?.shared()))).expect("a function is running")
    }

    pub(crate) fn spend_budget(&mut self) {
        let (frame, function) = Self::spending_frame();
        if function.feedback() == statics::COLD_FEEDBACK {
            self.ensure_feedback(function);
            set_budget(function, BASELINE_BUDGET);
        } else {
            self.compile_baseline(function);
            set_budget(function, IDLE_BUDGET);
        }
        frame.set_word(frame::FEEDBACK, function.feedback().word() as usize);
    }

    /// Also serves interrupts. Says whether the loop goes on at the resume address.
    pub(crate) fn spend_loop_budget(&mut self) -> Js<bool> {
        self.serve_interrupt()?;
        let (frame, function) = Self::spending_frame();
        let Some(bytecode) = function.bytecode().filter(|_| (function.budget() as i32) < 0) else { return Ok(false) };
        self.spend_budget();
        let (offset, array) = (self.running_offset(frame, bytecode).unwrap_or(0), bytecode.code());
        let back_edge = Decoded::all(array.bytes()).find(|decoded| decoded.end > offset);
        let Some((decoded, Instruction::JumpLoop { target, .. })) = back_edge.map(|found| (found, found.instruction))
        else {
            return Ok(false);
        };
        let baseline = self.function_data(function).tiers.baseline;
        let address = baseline.and_then(|address| self.code.all[&address].address_of(decoded.target(target)));
        Ok(address.inspect(|&address| isolate::set(isolate::RESUME_ADDRESS, address)).is_some())
    }
}
