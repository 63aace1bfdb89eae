//! Machine code for a [`Program`], and the way into it.
//!
//! The code is a C function. It touches only the subject, the slots and the stack that it is given: the program checks
//! its own reads of the subject, names no slot beyond its count, and pops only what it has pushed.

mod scan;
mod sets;
mod translate;

use crate::{
    Context,
    program::{BackReference, Outcome, Program},
    text::{Encoding, Unit},
};
use cutaway_masm::Code;
use std::{slice, sync::atomic::AtomicU32};

/// What the code needs too seldom to keep in registers.
#[repr(C)]
struct Environment {
    interrupt: *const AtomicU32,
    stack_start: *mut u32,
    stack_end: *mut u32,
}

type Entry<U> = unsafe extern "C" fn(*const U, usize, usize, *mut u32, &Environment) -> Outcome;

#[derive(Debug)]
pub(crate) struct Native {
    code: Code,
    encoding: Encoding,
    slot_count: usize,
    /// The code holds the addresses of these.
    _references: Vec<BackReference>,
}

impl Native {
    /// Returns `None` if the code would be too large, or there is no executable memory.
    pub fn compile(program: &Program) -> Option<Native> {
        let references: Vec<_> = program.code.iter().filter_map(|instruction| instruction.back_reference()).collect();
        let code = Code::new(&translate::translate(program, &references)?)?;
        let (encoding, slot_count) = (program.encoding, program.slot_count as usize);
        Some(Native { code, encoding, slot_count, _references: references })
    }

    pub fn bytes(&self) -> usize {
        self.code.bytes().len()
    }

    #[inline(always)]
    pub fn run<U: Unit>(&self, subject: &[U], start: usize, context: &mut Context) -> Outcome {
        assert!(U::ENCODING == self.encoding && start <= subject.len() && subject.len() < i32::MAX as usize);
        if context.slots.len() < self.slot_count {
            return Outcome::NeedsMemory;
        }
        let stack = context.stack.as_mut_ptr_range();
        let environment =
            Environment { interrupt: &*context.interrupt, stack_start: stack.start, stack_end: stack.end };
        // SAFETY: the code was made as an `Entry` for this encoding, and the checks above are all that it assumes.
        unsafe {
            let entry = std::mem::transmute::<usize, Entry<U>>(self.code.address());
            entry(subject.as_ptr(), subject.len(), start, context.slots.as_mut_ptr(), &environment)
        }
    }
}

/// [`BackReference::step`] for machine code: failure is a negative position.
///
/// # Safety
/// `subject` has `length` units, and `slots` has those of the reference's group.
unsafe extern "C" fn step_over_copy<U: Unit>(
    subject: *const U,
    length: usize,
    position: usize,
    slots: *const u32,
    reference: &BackReference,
) -> isize {
    // SAFETY: the code passes on the subject and the slots that it was given, and every group has its two slots.
    let (subject, slots) = unsafe {
        (slice::from_raw_parts(subject, length), slice::from_raw_parts(slots, 2 * reference.group as usize + 2))
    };
    reference.step(subject, slots, position).map_or(-1, |after| after as isize)
}
