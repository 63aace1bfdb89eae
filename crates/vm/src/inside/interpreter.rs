//! Watching the interpreter, by putting one stub in the dispatch table in place of handlers.

use cutaway_bytecode::{Decoded, Opcode};
use cutaway_layout::*;

use super::text::brief;
use crate::code::{bytecode_address, handler_offset};
use crate::debug::Watch;
use crate::frames::Frame;
use crate::options::trace;
use crate::{Js, Vm};

impl Vm {
    /// An instruction with a prefix is seen at its prefix.
    pub(crate) fn observe_bytecodes(&mut self, stub: usize) {
        let is_counted = |opcode: Opcode| opcode.is_counted() || matches!(opcode, Opcode::Wide | Opcode::ExtraWide);
        let sees_all = self.options.trace_ignition || self.applied_watch() != Watch::Nothing;
        let is_observed = |&&opcode: &&Opcode| sees_all || (self.options.explain && is_counted(opcode));
        for byte in Opcode::ALL.iter().filter(is_observed).map(|&opcode| opcode as u8).chain([Opcode::BREAKPOINT]) {
            isolate::set(isolate::DISPATCH_TABLE + i32::from(byte) * 8, stub);
        }
    }

    /// Gives the offset of the handler that is to run. `accumulator` is a value only if the instruction reads it.
    pub(crate) fn observe_bytecode(&mut self, accumulator: Value) -> Js<Value> {
        let frame = Frame::all().nth(1).expect("the interpreter has called");
        let function = frame.closure().expect("the frame is a function's").shared();
        let bytecode = function.bytecode().expect("the function is being interpreted");
        let (code, offset) = (bytecode.code(), frame.word(frame::PC) - 1 - bytecode_address(bytecode));
        self.record(|recorder, vm| recorder.count(vm, function, offset));
        let decoded = Decoded::at(code.bytes(), offset as u32);
        if self.options.trace_ignition && !function.has(FunctionFlags::BUILTIN) {
            self.trace_instruction(frame, function, decoded, accumulator);
        }
        let accumulator = self.show_debugger(frame, decoded, accumulator)?;
        isolate::set(isolate::SAVING_ARGUMENTS, accumulator);
        Ok(Value::smi(handler_offset(code.bytes()[offset]) as i32))
    }

    fn trace_instruction(&self, frame: Frame, function: SharedFunction, decoded: Decoded, accumulator: Value) {
        let mut inputs = Vec::new();
        decoded.instruction.for_each_register(|register, is_written| {
            if !is_written {
                inputs.push(format!("{register} = {}", brief(frame.value(register.frame_offset()))));
            }
        });
        let reads_accumulator = decoded.instruction.opcode().accumulator().is_read();
        inputs.extend(reads_accumulator.then(|| format!("accumulator = {}", brief(accumulator))));
        let line = format!(
            "[{}] @ {:>4} : {:<36} {}",
            self.display_name(function),
            decoded.start,
            decoded.to_string(),
            inputs.join(", ")
        );
        trace!("{}", line.trim_end());
    }
}
