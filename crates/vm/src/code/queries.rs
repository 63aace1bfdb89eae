//! What tools and natives ask of the code that the isolate has made.

use cutaway_layout::*;

use crate::Vm;
use crate::frames::Frame;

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
