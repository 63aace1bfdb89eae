//! Finding where the time goes: a timer's signal stops the thread, and its handler charges the running instruction.
//!
//! The handler allocates nothing, and reads only the recorder and the thread's own stack. Whatever changes the recorder
//! holds a [`Pause`].

use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};
use std::thread::{self, ThreadId};
use std::time::Duration;

use cutaway_layout::{cage, frame, isolate};
use cutaway_os::sampling::{self, Sampler, Stopped};

use super::Recorder;
use crate::code::is_linked;

pub const SAMPLE_INTERVAL: Duration = Duration::from_micros(100);
/// The frames of stubs and built-in functions that are passed on the way to the user's code.
const MAX_FRAMES: usize = 32;
/// How far up the stack the caller of a function that needs no exit frame is looked for.
const MAX_LEAF_WORDS: usize = 32;

thread_local! {
    static SAMPLED: Cell<*mut Recorder> = const { Cell::new(null_mut()) };
}

/// While this lives, the thread's time is charged to nothing.
pub(crate) struct Pause(*mut Recorder);

impl Pause {
    pub fn new() -> Pause {
        let pause = Pause(SAMPLED.replace(null_mut()));
        compiler_fence(SeqCst);
        pause
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        compiler_fence(SeqCst);
        SAMPLED.set(self.0);
    }
}

/// Samples the thread that made it, until it is dropped.
pub(super) struct Timer {
    _running: sampling::Timer,
    thread: ThreadId,
}

impl Timer {
    /// `None` if the system has no timer to give.
    pub fn start() -> Option<Timer> {
        Some(Timer { _running: sampling::Timer::start::<Timer>(SAMPLE_INTERVAL)?, thread: thread::current().id() })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        SAMPLED.set(null_mut());
        compiler_fence(SeqCst);
    }
}

// SAFETY: taking a sample only reads the stack and counts.
unsafe impl Sampler for Timer {
    fn sample(stopped: Stopped) {
        // SAFETY: the recorder is in use by nothing else unless it is paused.
        if let Some(recorder) = unsafe { SAMPLED.get().as_mut() }
            && cage::base() != 0
        {
            recorder.sample(stopped);
        }
    }
}

impl Recorder {
    /// Samples this thread until the result is dropped. The recorder must stay in place for so long.
    #[cold]
    pub(crate) fn resume(&mut self, stack_end: usize) -> Option<Pause> {
        let (is_here, outer) = (self.timer.as_ref()?.thread == thread::current().id(), Pause::new());
        if !is_here {
            self.timer = Timer::start();
        }
        self.stack_end = stack_end;
        compiler_fence(SeqCst);
        SAMPLED.set(self);
        Some(outer)
    }

    fn sample(&mut self, Stopped { pc, stack_pointer, frame_pointer, link }: Stopped) -> Option<()> {
        let stack = stack_pointer..self.stack_end.saturating_sub(8);
        let word = |address: usize, offset: i32| {
            let address = address.wrapping_add_signed(offset as isize);
            // SAFETY: the range is the part of the thread's stack that is in use.
            (stack.contains(&address) && address.is_multiple_of(8))
                .then(|| unsafe { (address as *const usize).read_volatile() })
        };
        let (mut frame, mut address) = (frame_pointer, pc);
        if self.code_at(pc).is_none() {
            let exit_frame: usize = isolate::get(isolate::EXIT_FRAME);
            let searched = match is_linked(pc) {
                true => usize::from(link.is_none()),
                false if exit_frame == 0 => return None,
                false if exit_frame < stack_pointer => MAX_LEAF_WORDS,
                false => (frame = exit_frame, 0).1,
            };
            // A link that the frame has saved leads to the caller of the frame's function, not to that function.
            let link = link.filter(|&link| word(frame, frame::RETURN_ADDRESS) != Some(link) && frame == frame_pointer);
            let mut words =
                link.into_iter().chain((0..searched as i32).filter_map(|index| word(stack_pointer, index * 8)));
            address = words.find(|&word| self.code_at(word).is_some()).map_or(pc, |returns_to| returns_to - 1);
        }
        for _ in 0..MAX_FRAMES {
            if let Some((start, Some(code))) = self.code_at(address) {
                let code = &mut self.recording[code];
                let passed = code.origins.partition_point(|origin| start + origin.0 as usize <= address);
                code.samples[passed] += 1;
                return Some(());
            }
            let is_function = is_linked(address) && word(frame, frame::FUNCTION).is_some_and(|word| word % 2 == 1);
            let bytecode = word(frame, frame::BYTECODE).filter(|_| is_function);
            if let Some(&function) = bytecode.and_then(|word| self.function_ids.get(&(word as u32))) {
                self.recording[function].interpreter_samples += 1;
                return Some(());
            }
            (address, frame) = (word(frame, frame::RETURN_ADDRESS)?.wrapping_sub(1), word(frame, frame::CALLER)?);
        }
        None
    }
}
