//! Bringing compiled code back to the interpreter, where a debugger can watch it.

use cutaway_bytecode::Decoded;
use cutaway_layout::*;
use cutaway_optimizer::RebuiltFrame;

use super::link::stub_address;
use super::{Compiled, Tier, bytecode_address};
use crate::Vm;
use crate::frames::Frame;

impl Vm {
    /// Follows a change in which functions must be interpreted.
    pub(crate) fn select_all_entries(&mut self) {
        let compiled = self.code.all.values().map(|compiled| compiled.function);
        let words: Vec<u32> =
            compiled.chain(self.code.stubbed.iter().copied()).map(|function| function.word()).collect();
        words.into_iter().for_each(|word| self.select_entry(SharedFunction::unchecked(Value::from_word(word))));
    }

    /// No function is made to wait longer for new code because of this.
    pub(crate) fn discard_all_optimized(&mut self) {
        let addresses: Vec<usize> = self.code.optimized().map(|(address, _)| address).collect();
        for address in &addresses {
            let function = self.code.all[address].function;
            let count = self.tiers(function).deoptimizations;
            self.discard(*address, "a debugger asked for it");
            self.tiers(function).deoptimizations = count;
        }
        self.divert_returns(&addresses);
        self.code.cancel_all_orders();
        self.code.analyses.clear();
    }

    /// The instruction that a frame of baseline code is running.
    fn baseline_instruction(&self, frame: Frame) -> Option<(BytecodeArray, Decoded)> {
        let Compiled { tier: Tier::Baseline(_), function, .. } = self.code.containing(frame.resume_address())? else {
            return None;
        };
        let bytecode = function.bytecode()?;
        Some((bytecode, Decoded::at(bytecode.code().bytes(), self.running_offset(frame, bytecode)?)))
    }

    /// Makes each frame go on in the interpreter when its call returns. An instruction that can run JavaScript has
    /// nothing left to do by then, with its result in the accumulator.
    pub fn stop_frames(&mut self) {
        for frame in Frame::all() {
            if let Some((bytecode, decoded)) = self.baseline_instruction(frame) {
                frame.set_word(frame::PC, bytecode_address(bytecode) + decoded.end as usize);
                frame.set_resume_address(stub_address(Stub::InterpreterResume));
            }
        }
        let running: Vec<usize> = self.code.running().into_iter().collect();
        self.divert_returns(&running);
    }

    /// Says whether the frame is in baseline code, and is to repeat its loop's jump at the resume address.
    pub(super) fn leave_baseline_loop(&mut self, frame: Frame) -> bool {
        let Some((bytecode, decoded)) = self.baseline_instruction(frame) else { return false };
        frame.set_word(frame::PC, bytecode_address(bytecode) + decoded.start as usize);
        isolate::set(isolate::RESUME_ADDRESS, stub_address(Stub::InterpreterResume));
        true
    }

    /// Makes the interpreter run `code`, a copy of the function's own, in the frames that it has too.
    pub(crate) fn replace_executed_code(&mut self, bytecode: BytecodeArray, code: ByteArray) {
        let old_start = bytecode_address(bytecode);
        bytecode.set_executed(code);
        for frame in Frame::all().filter(|frame| self.code.containing(frame.resume_address()).is_none()) {
            if frame.closure().is_some_and(|closure| closure.shared().bytecode() == Some(bytecode)) {
                frame.set_word(frame::PC, frame.word(frame::PC) - old_start + bytecode_address(bytecode));
            }
        }
    }

    pub(crate) fn is_optimized(&self, frame: Frame) -> bool {
        self.code.stop_of(frame).is_some()
    }

    /// The calls that an optimized frame stands for, innermost first. Its code does not go on: these take its place,
    /// with whatever changes are made to them. `None` if it has stopped where it keeps no state.
    pub(crate) fn open_frame(&mut self, frame: Frame) -> Option<&mut [RebuiltFrame]> {
        if !self.code.opened.contains_key(&frame.pointer) {
            let point = self.code.stop_of(frame)?.1.filter(|point| point.is_all_in_frame())?;
            self.divert_returns(&[frame.resume_address() - point.offset as usize]);
            let rebuilt = self.rebuild_frames(frame);
            self.code.opened.insert(frame.pointer, rebuilt);
        }
        self.code.opened.get_mut(&frame.pointer).map(Vec::as_mut_slice)
    }
}
