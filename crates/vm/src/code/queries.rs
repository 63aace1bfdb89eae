//! What tools and natives ask of the code that the isolate has made.

use cutaway_layout::*;

use super::{Compiled, Registry, Tier, bytecode_address};
use crate::Vm;
use crate::frames::Frame;

impl Registry {
    /// The function whose baseline or optimized code has the byte before an address.
    pub fn function_before(&self, address: usize) -> Option<SharedFunction> {
        self.containing(address).map(|compiled| compiled.function)
    }

    /// The calls that a frame of `function` stands for, innermost first, each with its running instruction if that
    /// is known. `address` is just past the frame's place in its machine code or its bytecode, or else any number.
    pub fn calls_before(
        &self,
        function: SharedFunction,
        address: usize,
        visit: &mut dyn FnMut(SharedFunction, Option<u32>),
    ) {
        match self.containing(address).filter(|compiled| compiled.function == function) {
            Some(Compiled { code, tier: Tier::Optimized(optimized), .. }) => {
                let mut origins = optimized.deoptimizer.origins_at((address - 1 - code.address()) as u32).peekable();
                if origins.peek().is_none() {
                    visit(function, None);
                }
                origins.for_each(|origin| visit(origin.function, Some(origin.offset)));
            }
            Some(baseline) => visit(function, baseline.offset_before(address)),
            None => {
                let offset_in = |bytecode: BytecodeArray| {
                    let offset = address.checked_sub(bytecode_address(bytecode) + 1)?;
                    (offset < bytecode.code().length() as usize).then_some(offset as u32)
                };
                visit(function, function.bytecode().and_then(offset_in));
            }
        }
    }
}

impl Vm {
    /// The bytes of baseline and optimized code.
    pub fn code_bytes(&self) -> usize {
        self.code.all.values().map(|compiled| compiled.code.bytes().len()).sum()
    }

    /// The function that owns the innermost frame. Others may be inlined into it.
    pub fn running_function(&self) -> Option<SharedFunction> {
        Frame::all().find_map(Frame::closure).map(Closure::shared)
    }

    /// Makes each of the function's sites forget what it has seen.
    pub fn clear_feedback(&mut self, function: SharedFunction) {
        for index in 0..self.function_data(function).site_count {
            feedback::SiteRef::new(function.feedback(), index).set(feedback::UNINITIALIZED, Value::ZERO);
        }
    }
}
