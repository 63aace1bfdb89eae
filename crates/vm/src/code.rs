//! The machine code that the isolate has made, and what it depends on.

use cutaway_heap::Collection;
use cutaway_layout::*;
use smallvec::SmallVec;

use crate::frames::Frame;
use crate::{StackFrame, Vm};

#[derive(Default)]
pub(crate) struct Registry {}
#[derive(Default)]
pub(crate) struct Tiers {}

impl Registry {
    pub fn pins(&mut self, _: Collection, _: &mut dyn FnMut(Value)) {}
    pub fn weak_pins(&mut self, _: &mut dyn FnMut(Value)) {}
    pub fn sweep(&mut self, _: impl Fn(Value) -> bool) {}
}

impl Vm {
    pub(crate) fn link(&mut self) {}
    pub(crate) fn after_full_collection(&mut self) {}
    pub(crate) fn invalidate(&mut self, _: Dependency) {}
    pub(crate) fn set_entry_stub(&mut self, _: SharedFunction, _: Stub) {}
    pub(crate) fn activations_in(&self, _: Frame) -> SmallVec<[StackFrame; 2]> {
        SmallVec::new()
    }
}
