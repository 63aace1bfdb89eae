//! The calls that a debugger shows, and their registers, in whichever tier they run.

use cutaway_bytecode::{Decoded, Instruction, Reg};
use cutaway_layout::*;

use crate::frames::Frame;
use crate::{StackFrame, Vm};

/// A call that is under way. It is good until the event in which it was found is over.
#[derive(Clone, Copy)]
pub struct DebugFrame {
    frame: Frame,
    /// Its place among the calls that `frame` stands for, innermost first.
    inlined: usize,
    pub call: StackFrame,
}

impl DebugFrame {
    pub(super) fn new(frame: Frame, inlined: usize, call: StackFrame) -> DebugFrame {
        DebugFrame { frame, inlined, call }
    }

    /// The register that the code takes to be in the accumulator still, at the start of a statement.
    pub(super) fn mirrored_register(self) -> Option<Reg> {
        let code = self.call.function.bytecode()?.code();
        let passed = Decoded::all(code.bytes()).take_while(|decoded| decoded.end <= self.call.offset);
        passed.fold(None, |mirrored, Decoded { instruction, .. }| match instruction {
            Instruction::Ldar { source } => Some(source),
            Instruction::Star { target } => Some(target.0),
            _ => mirrored.filter(|_| !instruction.opcode().accumulator().is_written()),
        })
    }
}

impl Vm {
    /// The calls of functions that are not built in, innermost first. Nothing may collect while the iterator is in use.
    pub fn debug_frames(&self) -> impl Iterator<Item = DebugFrame> {
        let calls_in = |frame: Frame| {
            let calls = self.activations_in(frame).into_iter().enumerate();
            calls.map(move |(inlined, call)| DebugFrame { frame, inlined, call })
        };
        Frame::all().flat_map(calls_in).filter(|found| !found.call.function.has(FunctionFlags::BUILTIN))
    }

    pub fn debug_depth(&self) -> usize {
        self.debug_frames().count()
    }

    /// `None` if optimized code has dropped the value. A register that is not in use may hold one of the engine's own.
    pub fn read_register(&mut self, DebugFrame { frame, inlined, call }: DebugFrame, register: Reg) -> Option<Value> {
        if !self.is_optimized(frame) {
            return Some(frame.value(register.frame_offset()));
        }
        let rebuilt = &self.open_frame(frame)?[inlined];
        match register.dense_index(call.function.parameter_count()) {
            Some(index) => rebuilt.registers.iter().find(|entry| entry.0 as usize == index).map(|entry| entry.1),
            None if register == Reg::CLOSURE => Some(rebuilt.closure.value()),
            None => Some(rebuilt.context),
        }
    }

    /// `None` for a register that cannot be written.
    pub(super) fn write_register(&mut self, at: DebugFrame, register: Reg, value: Value) -> Option<()> {
        let index = register.dense_index(at.call.function.parameter_count())? as u32;
        self.debugger.as_mut()?.has_written_register = true;
        if !self.is_optimized(at.frame) {
            at.frame.set_word(register.frame_offset(), value.word() as usize);
            return Some(());
        }
        let registers = &mut self.open_frame(at.frame)?[at.inlined].registers;
        registers.retain(|entry| entry.0 != index);
        registers.push((index, value));
        Some(())
    }
}
