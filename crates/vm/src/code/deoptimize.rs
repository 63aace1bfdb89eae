//! Leaving optimized code: discarding it, and turning its frames into the interpreter's.

use std::sync::atomic::Ordering::Relaxed;

use cutaway_bytecode::Reg;
use cutaway_layout::frame::{self, Marker};
use cutaway_layout::*;
use cutaway_optimizer::{Machine, Reason, RebuiltFrame};

use super::link::stub_address;
use super::unwind::{bytecode_address, resume_at};
use super::{Compiled, OptimizedCode, Tier};
use crate::Vm;
use crate::frames::Frame;

/// An optimized frame and its saved registers, as the deoptimizer reads them.
struct Stopped<'a> {
    vm: &'a mut Vm,
    frame: Frame,
}

impl Machine for Stopped<'_> {
    fn register(&self, index: usize) -> u64 {
        isolate::get(isolate::SAVED_REGISTERS + index as i32 * 8)
    }

    fn frame_slot(&self, offset: i32) -> u64 {
        self.frame.word(offset) as u64
    }

    fn number(&mut self, number: f64) -> Value {
        self.vm.number(number)
    }

    fn allocate(&mut self, bytes: u32) -> HeapObject {
        HeapObject::unchecked(Value::at(self.vm.allocate_bytes(bytes)))
    }
}

/// Lays out frames below one that is on the stack already. Rust is using that memory, so the words are written later.
struct Stack {
    words: Vec<(usize, usize)>,
    frame_pointer: usize,
    pointer: usize,
    /// What a register gets that the code will not read again. A debugger must not take it for a value.
    dead: Value,
}

impl Stack {
    fn set(&mut self, offset: i32, value: Value) {
        self.words.push((self.frame_pointer.wrapping_add_signed(offset as isize), value.word() as usize));
    }

    fn push(&mut self, word: usize) {
        self.pointer -= 8;
        self.words.push((self.pointer, word));
    }

    fn call(&mut self, returns_to: Stub, function: u32, second_slot: u32) {
        self.push(stub_address(returns_to));
        self.push(self.frame_pointer);
        self.frame_pointer = self.pointer;
        self.push(function as usize);
        self.push(second_slot as usize);
    }

    fn enter_inlined(&mut self, rebuilt: &RebuiltFrame) {
        if let Some(new_object) = rebuilt.new_object {
            self.call(Stub::InterpreterResume, Marker::Construct as u32, new_object.word());
        }
        let slots = (1 + rebuilt.argument_count.max(rebuilt.closure.shared().parameter_count())).next_multiple_of(2);
        for index in (0..slots as usize).rev() {
            let argument = index.checked_sub(1).and_then(|index| rebuilt.arguments.get(index));
            self.push(argument.unwrap_or(if index == 0 { &Value::UNDEFINED } else { &self.dead }).word() as usize);
        }
        let returns_to = if rebuilt.new_object.is_some() { Stub::ConstructReturn } else { Stub::InterpreterResume };
        self.call(returns_to, rebuilt.closure.word(), rebuilt.argument_count);
    }

    fn fill_frame(&mut self, rebuilt: &RebuiltFrame) {
        let function = rebuilt.closure.shared();
        let bytecode = function.bytecode().expect("optimized code comes from bytecode");
        self.pointer = self.frame_pointer.wrapping_add_signed(frame::ARGUMENT_COUNT as isize);
        let header = [
            rebuilt.context.word() as usize,
            function.feedback().word() as usize,
            bytecode_address(bytecode) + rebuilt.resume_offset as usize,
            bytecode.word() as usize,
        ];
        header.into_iter().for_each(|word| self.push(word));
        while self.pointer > self.frame_pointer - bytecode.frame_size() as usize {
            self.push(self.dead.word() as usize);
        }
        for &(index, value) in &rebuilt.registers {
            self.set(Reg::from_dense_index(index as usize, function.parameter_count()).frame_offset(), value);
        }
    }
}

impl Vm {
    /// Discards all code that relies on something which has stopped being true.
    pub(crate) fn invalidate(&mut self, dependency: Dependency) {
        self.code.broken_meanwhile.iter_mut().for_each(|broken| broken.push(dependency));
        self.code.cancel_orders(dependency);
        if let Some(dependents) = self.code.dependents.remove(&dependency) {
            let reason = self.record(|recorder, vm| recorder.broken(vm, dependency, &dependents)).unwrap_or_default();
            dependents.iter().for_each(|&address| self.discard(address, &reason));
            self.divert_returns(&dependents);
        }
    }

    /// No new call enters the code. Frames that are running it go on, unless their returns are diverted.
    pub(super) fn discard(&mut self, address: usize, reason: &str) {
        let Some(Compiled { function, tier: Tier::Optimized(optimized), .. }) = self.code.all.get(&address) else {
            return;
        };
        let function = *function;
        if optimized.is_discarded.swap(true, Relaxed) {
            return;
        }
        self.record(|recorder, vm| recorder.discarded(vm, address, reason));
        self.forget_optimized(function, address);
    }

    /// Makes each frame of this code deoptimize when its call returns.
    pub(super) fn divert_returns(&mut self, addresses: &[usize]) {
        for frame in Frame::all() {
            let is_affected = self
                .code
                .containing(frame.resume_address())
                .is_some_and(|found| addresses.contains(&found.code.address()));
            if is_affected && self.code.stop_of(frame).is_some_and(|stop| stop.1.is_some()) {
                frame.set_word(frame::DIVERTED_RETURN, frame.resume_address());
                frame.set_resume_address(stub_address(Stub::LazyDeoptimize));
            }
        }
    }

    /// Innermost first.
    pub(super) fn rebuild_frames(&mut self, frame: Frame) -> Vec<RebuiltFrame> {
        if let Some(opened) = self.code.take_opened(frame) {
            return opened;
        }
        let (optimized, offset) = self
            .code
            .stop_of(frame)
            .and_then(|(code, point)| Some((code.clone(), point?.offset)))
            .expect("code stops only at its points");
        let point = optimized.deoptimizer.point_at(offset).expect("it was just found");
        self.without_collection(|vm| optimized.deoptimizer.rebuild(point, &mut Stopped { vm, frame }))
    }

    fn resume_in_interpreter(&mut self, frame: Frame, rebuilt: &[RebuiltFrame]) {
        let words = std::mem::take(&mut self.code.frame_words);
        let dead = if self.has_debugger() { Value::HOLE } else { Value::UNDEFINED };
        let mut stack = Stack { words, frame_pointer: frame.pointer, pointer: 0, dead };
        for (depth, rebuilt) in rebuilt.iter().rev().enumerate() {
            if depth > 0 {
                stack.enter_inlined(rebuilt);
            }
            stack.fill_frame(rebuilt);
        }
        resume_at(stub_address(Stub::InterpreterResume), stack.frame_pointer, stack.pointer);
        self.code.frame_words = stack.words;
    }

    /// Runs with the stack pointer below the new frames.
    pub(crate) fn write_frames(&mut self) {
        self.code.frame_words.drain(..).for_each(|(pointer, word)| Frame::at(pointer).set_word(0, word));
    }

    /// Gives the accumulator. No collection may run, since the saved registers are no roots.
    pub(crate) fn deoptimize(&mut self) -> Value {
        let frame = Frame::all().nth(1).expect("optimized code has called");
        let (optimized, point) = self
            .code
            .stop_of(frame)
            .and_then(|(code, point)| Some((code.clone(), point?)))
            .expect("code stops only at its points");
        let reason = point.reason;
        let place = optimized.deoptimizer.activations(point).next().expect("a state has a frame");
        let address = frame.resume_address() - point.offset as usize;
        if self.recorder.is_some() {
            self.record_bailout(frame, address, &optimized, point.offset);
        }
        let rebuilt = self.rebuild_frames(frame);
        match reason {
            Reason::Call | Reason::Debugger => {}
            Reason::Stress => isolate::set(isolate::DEOPT_COUNTDOWN, self.options.deopt_every_n_times),
            Reason::NeverRan if optimized.exits_left.load(Relaxed) > 0 => {
                _ = optimized.exits_left.fetch_sub(1, Relaxed)
            }
            _ => {
                if !optimized.is_discarded.load(Relaxed) {
                    self.note_failure(place.function, place.offset, optimized.built_at);
                }
                self.discard(address, reason.text());
            }
        }
        self.resume_in_interpreter(frame, &rebuilt);
        self.leave_optimized(rebuilt[rebuilt.len() - 1].closure.shared(), !optimized.is_discarded.load(Relaxed));
        let has_result = rebuilt[0].resume_offset != place.offset;
        if has_result {
            Value::from_word(Stopped { vm: self, frame }.register(cutaway_masm::regs::RESULT.number()) as u32)
        } else {
            rebuilt[0].accumulator
        }
    }

    fn record_bailout(&mut self, frame: Frame, address: usize, code: &OptimizedCode, offset: u32) -> Option<()> {
        let point = code.deoptimizer.point_at(offset)?;
        let subject = self.recorder.as_ref()?.subject_at(address, point);
        let found = subject.map(|subject| subject.read(&mut Stopped { vm: self, frame }));
        let call = code.deoptimizer.activations(point).next()?;
        self.record(|recorder, vm| recorder.bailout(vm, address, point, call, found))?
    }

    /// Optimized code has no handlers: the frame goes on in the interpreter, and the code stays for later calls.
    pub(super) fn catch_in_optimized(&mut self, frame: Frame) -> Option<()> {
        let (optimized, point) = self.code.stop_of(frame)?;
        let mut calls = optimized.deoptimizer.activations(point?).enumerate();
        let (depth, handler) =
            calls.find_map(|(depth, call)| Some((depth, self.handler_at(call.function, call.offset)?)))?;
        drop(calls);
        let mut rebuilt = self.rebuild_frames(frame);
        rebuilt[depth].resume_offset = handler;
        self.resume_in_interpreter(frame, &rebuilt[depth..]);
        self.leave_optimized(frame.closure()?.shared(), true);
        Some(())
    }
}
