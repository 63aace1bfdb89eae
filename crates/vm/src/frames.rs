//! Walking the machine stack, and the JavaScript calls that its frames stand for.

use cutaway_heap::Stack;
use cutaway_layout::frame::{self, Marker};
use cutaway_layout::*;
use smallvec::SmallVec;

use crate::Vm;

/// A frame of generated code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame {
    pub pointer: usize,
    /// The frame that this one called, or zero if it called Rust.
    pub callee: usize,
}

impl Frame {
    /// For a frame that has called Rust, or whose callee does not matter.
    #[inline]
    pub fn at(pointer: usize) -> Frame {
        Frame { pointer, callee: 0 }
    }

    #[inline]
    pub fn innermost() -> Option<Frame> {
        Self::exit_at(isolate::get(isolate::EXIT_FRAME))
    }

    #[inline]
    fn exit_at(pointer: usize) -> Option<Frame> {
        (pointer != 0).then_some(Frame::at(pointer))
    }

    /// From the innermost out, across Rust.
    pub fn all() -> impl Iterator<Item = Frame> {
        std::iter::successors(Frame::innermost(), |frame| frame.caller())
    }

    /// The innermost frame of a function, for an entry that only a function's code calls.
    #[inline]
    pub fn of_running_function() -> (Frame, Closure) {
        Frame::all().find_map(|frame| Some((frame, frame.closure()?))).expect("a function is running")
    }

    /// Makes this frame go on at another address when its callee returns.
    pub fn set_resume_address(self, address: usize) {
        Frame::at(self.callee).set_word(frame::RETURN_ADDRESS, address);
    }

    /// Tells the collector which parts of the stack generated code wrote. With `exit_frame_bytes`, it is to read
    /// nothing below the innermost of those.
    pub fn describe_all(stack: &mut Stack, exit_frame_bytes: Option<usize>) {
        let mut start = 0;
        if exit_frame_bytes.is_some() {
            stack.skip_to(usize::MAX);
        }
        for (depth, frame) in Frame::all().enumerate() {
            if let (0, Some(bytes)) = (depth, exit_frame_bytes) {
                start = frame.pointer - bytes;
                stack.skip_to(start);
            } else if frame.callee == 0 {
                start = frame.pointer;
            }
            if frame.is(Marker::Entry) {
                stack.add_generated(start..frame.end_of_entry());
            }
        }
    }

    /// In an entry frame, the address below the registers of Rust's that it keeps.
    pub fn end_of_entry(self) -> usize {
        self.pointer - (cutaway_masm::Cpu::NATIVE.kept_register_bytes - frame::OUTER_EXIT) as usize
    }

    #[inline]
    pub fn word(self, offset: i32) -> usize {
        // SAFETY: frames come from the chain of live ones, and offsets from their layouts.
        unsafe { (self.pointer.wrapping_add_signed(offset as isize) as *const usize).read() }
    }

    #[inline]
    pub fn set_word(self, offset: i32, word: usize) {
        // SAFETY: as in `word`.
        unsafe { (self.pointer.wrapping_add_signed(offset as isize) as *mut usize).write(word) }
    }

    #[inline]
    pub fn value(self, offset: i32) -> Value {
        Value::from_word(self.word(offset) as u32)
    }

    #[inline]
    pub fn argument_count(self) -> u32 {
        self.word(frame::ARGUMENT_COUNT) as u32
    }

    #[inline]
    pub fn argument(self, index: u32) -> Value {
        self.value(frame::FIRST_ARGUMENT + index as i32 * 8)
    }

    #[inline]
    pub fn is(self, marker: Marker) -> bool {
        self.value(frame::FUNCTION).word() == marker as u32
    }

    #[inline]
    pub fn closure(self) -> Option<Closure> {
        Some(self.value(frame::FUNCTION)).filter(|function| !function.is_smi()).map(Closure::unchecked)
    }

    #[inline]
    pub fn caller(self) -> Option<Frame> {
        if self.is(Marker::Entry) {
            return Self::exit_at(self.word(frame::OUTER_EXIT));
        }
        Some(Frame { pointer: self.word(frame::CALLER), callee: self.pointer })
    }
}

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct StackFrame {
    pub function: SharedFunction,
    /// The closure, or `undefined` if optimized code has not kept it.
    pub closure: Value,
    /// Likewise, or its shape if optimized code has not allocated it.
    pub receiver: Value,
    /// Inside the running instruction. See [`Vm::source_place`].
    pub offset: u32,
    pub is_construct: bool,
}

impl StackFrame {
    /// Of each frame in a captured stack.
    const SLOTS: u32 = 4;

    /// The receiver, or for one that has not been allocated its prototype, which names the same class and methods.
    pub fn receiver_or_prototype(&self) -> Value {
        self.receiver.cast::<Shape>().map_or(self.receiver, Shape::prototype)
    }

    /// A call that is not on the stack, but waits for a promise. It has no receiver.
    pub fn awaiting(closure: Value, offset: u32) -> StackFrame {
        let function = Closure::unchecked(closure).shared();
        StackFrame { function, closure, receiver: Value::HOLE, offset, is_construct: false }
    }

    /// Only for a frame of a captured stack.
    pub fn is_awaiting(self) -> bool {
        self.receiver.is_hole()
    }

    /// The frames in a result of [`Vm::capture_stack`], innermost first.
    pub fn all_in(captured: FixedArray) -> impl ExactSizeIterator<Item = StackFrame> {
        (0..captured.length() / Self::SLOTS).map(move |index| {
            let [function, closure, receiver, place] =
                [0, 1, 2, 3].map(|slot| captured.get(index * Self::SLOTS + slot));
            let (offset, is_construct) = (place.word() >> 2, place.word() & 2 != 0);
            StackFrame { function: SharedFunction::unchecked(function), closure, receiver, offset, is_construct }
        })
    }
}

impl Vm {
    /// The calls under way, innermost first. Nothing may collect while the iterator is in use.
    pub(crate) fn activations(&self) -> impl Iterator<Item = StackFrame> {
        Frame::all().flat_map(|frame| self.activations_in(frame))
    }

    /// The innermost call, native or not.
    pub fn innermost_activation(&self) -> Option<StackFrame> {
        self.activations().next()
    }

    /// The innermost call of a function that is not built in.
    pub fn user_activation(&self) -> Option<StackFrame> {
        self.activations().find(|frame| !frame.function.has(FunctionFlags::BUILTIN))
    }

    /// Up to `limit` calls, for [`StackFrame::all_in`]. If `skip_through` is a function, they start below its innermost
    /// call.
    pub fn capture_stack(&mut self, limit: u32, skip_through: Value) -> FixedArray {
        let skipped = skip_through.cast::<Closure>().map(Closure::shared);
        self.without_collection(|vm| {
            let mut all = vm.activations();
            let has_started = skipped.is_none_or(|skipped| all.any(|frame| frame.function == skipped));
            let mut frames: SmallVec<[StackFrame; 10]> = all.take(limit as usize).collect();
            for frame in frames.iter_mut().filter(|frame| frame.receiver.is_hole()) {
                frame.receiver = Value::UNDEFINED;
            }
            if has_started && frames.len() < limit as usize {
                (vm.visit_awaiters)(vm, &mut |frame| frames.push(frame));
                frames.truncate(limit as usize);
            }
            let captured = vm.fixed_array(frames.len() as u32 * StackFrame::SLOTS, Value::ZERO);
            let slots = frames.iter().flat_map(|frame| {
                let place = Value::from_word(frame.offset << 2 | u32::from(frame.is_construct) << 1);
                [frame.function.value(), frame.closure, frame.receiver, place]
            });
            (0..).zip(slots).for_each(|(index, value)| captured.set(index, value));
            captured
        })
    }
}
