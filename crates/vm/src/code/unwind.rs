//! What each frame is doing, and finding the one that catches an exception.

use cutaway_bytecode::Handler;
use cutaway_layout::frame::{self, Marker};
use cutaway_layout::*;
use smallvec::{SmallVec, smallvec};

use super::link::stub_address;
use super::{Compiled, Tier};
use crate::frames::Frame;
use crate::{StackFrame, Vm};

/// The address at which the interpreter finds a function's first instruction.
pub(crate) fn bytecode_address(bytecode: BytecodeArray) -> usize {
    cage::pointer::<u8>(bytecode.executed().offset() + ByteArray::SIZE).addr()
}

pub(super) fn resume_at(address: usize, frame_pointer: usize, stack_pointer: usize) {
    isolate::set(isolate::RESUME_ADDRESS, address);
    isolate::set(isolate::RESUME_FRAME, frame_pointer);
    isolate::set(isolate::RESUME_STACK, stack_pointer);
}

impl Frame {
    /// Where this frame goes on when its callee returns, or would if it had not been deoptimized. Zero for a native's.
    pub(crate) fn resume_address(self) -> usize {
        match self.callee {
            0 => 0,
            callee => match Frame::at(callee).word(frame::RETURN_ADDRESS) {
                address if address == stub_address(Stub::LazyDeoptimize) => self.word(frame::DIVERTED_RETURN),
                address => address,
            },
        }
    }
}

impl Compiled {
    /// In baseline code, the address of the instruction at a bytecode offset.
    pub(super) fn address_of(&self, offset: u32) -> Option<usize> {
        let Tier::Baseline(places) = &self.tier else { return None };
        places.iter().find(|place| place.1 == offset).map(|place| self.code.address() + place.0 as usize)
    }

    /// In baseline code, the bytecode offset of the instruction that the byte before an address belongs to.
    pub(super) fn offset_before(&self, address: usize) -> Option<u32> {
        let Tier::Baseline(places) = &self.tier else { return None };
        let passed = places.partition_point(|place| self.code.address() + (place.0 as usize) < address);
        Some(places[passed.checked_sub(1)?].1).filter(|&offset| offset != u32::MAX)
    }
}

impl Vm {
    /// An offset inside the instruction that an interpreter or baseline frame is running. `None` in its prologue.
    pub(super) fn running_offset(&self, frame: Frame, bytecode: BytecodeArray) -> Option<u32> {
        let address = frame.resume_address();
        match self.code.containing(address) {
            Some(compiled @ Compiled { tier: Tier::Baseline(_), .. }) => compiled.offset_before(address),
            _ => ((frame.word(frame::PC) - bytecode_address(bytecode)) as u32).checked_sub(1),
        }
    }

    /// The calls that a frame stands for, innermost first.
    pub(crate) fn activations_in(&self, frame: Frame) -> SmallVec<[StackFrame; 2]> {
        let Some(closure) = frame.closure() else { return SmallVec::new() };
        let function = closure.shared();
        let is_construct = match function.bytecode() {
            Some(_) => frame.caller().is_some_and(|caller| caller.is(Marker::Construct)),
            None => !frame.value(frame::NATIVE_NEW_TARGET).is_undefined(),
        };
        let outermost = StackFrame {
            function,
            closure: closure.value(),
            receiver: frame.value(frame::RECEIVER),
            offset: 0,
            is_construct,
        };
        let Some((optimized, point)) = self.code.stop_of(frame) else {
            let offset = function.bytecode().and_then(|bytecode| self.running_offset(frame, bytecode)).unwrap_or(0);
            return smallvec![StackFrame { offset, ..outermost }];
        };
        let inlined =
            point.into_iter().flat_map(|point| optimized.deoptimizer.activations(point)).map(|call| StackFrame {
                function: call.function,
                closure: call.closure,
                receiver: point
                    .and_then(|point| optimized.deoptimizer.receiver(point, call, |offset| frame.value(offset)))
                    .unwrap_or(Value::UNDEFINED),
                offset: call.offset,
                is_construct: call.is_construct,
            });
        let mut all: SmallVec<[StackFrame; 2]> = inlined.collect();
        let offset = all.pop().map_or(0, |own| own.offset);
        all.push(StackFrame { offset, ..outermost });
        all
    }

    /// Decides where the pending exception goes, and gives what the accumulator holds there.
    pub(crate) fn unwind(&mut self) -> Value {
        // An interrupt takes the place of the exception, which may come from work that it cut short.
        _ = self.poll();
        let is_first_throw = self.roots.thrown_at[0].is_smi();
        if is_first_throw && let Some(thrower) = self.user_activation() {
            self.roots.thrown_at = [thrower.function.value(), Value::smi(thrower.offset as i32)];
        }
        self.show_exception(is_first_throw);
        for frame in Frame::all() {
            if frame.is(Marker::Entry) {
                resume_at(stub_address(Stub::JsEntryThrow), frame.pointer, frame.end_of_entry());
                break;
            }
            if frame.is(Marker::Resume) {
                Generator::unchecked(frame.value(frame::GENERATOR)).close();
            }
            if !self.is_terminating() && self.catch_in(frame).is_some() {
                return std::mem::replace(&mut self.roots.exception, Value::UNDEFINED);
            }
            self.code.take_opened(frame);
        }
        Value::UNDEFINED
    }

    pub(super) fn handler_at(&self, function: SharedFunction, offset: u32) -> Option<u32> {
        Handler::covering(&self.function_data(function).handlers, offset).map(|handler| handler.target)
    }

    fn catch_in(&mut self, frame: Frame) -> Option<()> {
        let function = frame.closure()?.shared();
        let bytecode = function.bytecode()?;
        if self.code.stop_of(frame).is_some() {
            return self.catch_in_optimized(frame);
        }
        let compiled = self.code.containing(frame.resume_address());
        let target = self.handler_at(function, self.running_offset(frame, bytecode)?)?;
        let address = compiled.and_then(|compiled| compiled.address_of(target));
        frame.set_word(frame::PC, bytecode_address(bytecode) + target as usize);
        let stack_pointer = frame.pointer - bytecode.frame_size() as usize;
        resume_at(address.unwrap_or(stub_address(Stub::InterpreterResume)), frame.pointer, stack_pointer);
        Some(())
    }
}
