//! Finding where the time goes: a timer's signal stops the thread, and its handler walks the stack for `explain` and
//! for the CPU profiler.
//!
//! The handler allocates nothing. The thread may be at any instruction, so the walk trusts no word: it reads only the
//! used part of the stack and the heap's blocks. Whatever changes the tables that it consults holds a [`Pause`].

use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use cutaway_heap::Heap;
use cutaway_layout::frame::{self, Marker};
use cutaway_layout::{Closure, Stub, Value, cage, isolate};
use cutaway_masm::native::register_number;
use cutaway_os::sampling::{self, Stopped};

use super::profile::Profiler;
use super::record::SAMPLE_INTERVAL;
use crate::Vm;
use crate::code::{Registry, is_linked, stub_address};

/// How far up the stack the caller of code that has no frame is looked for.
const MAX_LEAF_WORDS: i32 = 32;

/// What the thread is doing. Each allows the handler less than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    Running,
    /// It is in Rust, and may be changing the recorder or the table of code.
    Compiling,
    Collecting,
    /// It is changing the sampler itself.
    Sampling,
}

thread_local! {
    static SAMPLED: Cell<*mut Vm> = const { Cell::new(null_mut()) };
    static ACTIVITY: Cell<Activity> = const { Cell::new(Activity::Running) };
    static RESTING_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// While this lives, no JavaScript runs and `explain` charges the thread's time to nothing.
pub(crate) struct Pause(Activity);

impl Pause {
    pub fn new() -> Pause {
        Pause::with(Activity::Compiling)
    }

    pub fn for_collection() -> Pause {
        Pause::with(Activity::Collecting)
    }

    pub(super) fn for_sampler() -> Pause {
        Pause::with(Activity::Sampling)
    }

    fn with(activity: Activity) -> Pause {
        let pause = Pause(ACTIVITY.replace(activity.max(ACTIVITY.get())));
        compiler_fence(SeqCst);
        pause
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        compiler_fence(SeqCst);
        ACTIVITY.set(self.0);
    }
}

/// Stops the thread that made it, until it is dropped.
struct Timer {
    _running: sampling::Timer,
    thread: ThreadId,
    interval: Duration,
}

impl Timer {
    /// `None` if the system has no timer to give.
    fn start(interval: Duration) -> Option<Timer> {
        Some(Timer { _running: sampling::Timer::start::<Timer>(interval)?, thread: thread::current().id(), interval })
    }
}

// SAFETY: taking a sample only reads, counts, and fills room that was reserved.
unsafe impl sampling::Sampler for Timer {
    fn sample(stopped: Stopped) {
        // A deep stack can take longer to walk than the interval, so the program gets as long again before the next.
        let start = Instant::now();
        if RESTING_UNTIL.get() < Some(start) {
            take_sample(&stopped);
            RESTING_UNTIL.set(Some(start + 2 * start.elapsed()));
        }
    }
}

/// An isolate has one while something wants samples.
#[derive(Default)]
pub(crate) struct Sampler {
    timer: Option<Timer>,
    /// While the isolate is entered: the address of the one that the thread sampled before, or zero.
    outer: usize,
    pub(super) profiler: Option<Profiler>,
}

impl Vm {
    fn sampling_interval(&self) -> Option<Duration> {
        let of_recorder = self.recorder.as_ref().filter(|recorder| recorder.is_sampling()).map(|_| SAMPLE_INTERVAL);
        of_recorder.or(self.sampler.as_ref()?.profiler.as_ref().map(Profiler::interval))
    }

    /// The isolate has been entered. False if the system has no timer for it.
    #[cold]
    pub(crate) fn resume_sampling(&mut self) -> bool {
        let (_pause, interval, address) = (Pause::for_sampler(), self.sampling_interval(), &raw mut *self);
        let (Some(sampler), Some(interval)) = (self.sampler.as_mut(), interval) else { return true };
        let fits = |timer: &Timer| timer.thread == thread::current().id() && timer.interval == interval;
        sampler.timer = sampler.timer.take().filter(fits).or_else(|| Timer::start(interval));
        sampler.profiler.iter_mut().for_each(Profiler::end_idling);
        sampler.outer = SAMPLED.replace(address).expose_provenance();
        sampler.timer.is_some()
    }

    /// The isolate is about to be left.
    #[cold]
    pub(crate) fn suspend_sampling(&mut self) {
        let (_pause, address) = (Pause::for_sampler(), &raw mut *self);
        let Some(sampler) = self.sampler.as_mut().filter(|_| SAMPLED.get() == address) else { return };
        SAMPLED.set(std::ptr::with_exposed_provenance_mut(sampler.outer));
        sampler.profiler.iter_mut().for_each(Profiler::start_idling);
    }

    /// Lets `change` start or end a use of the sampler. False if the system has no timer for what is then wanted.
    pub(super) fn change_sampling(&mut self, change: impl FnOnce(&mut Vm)) -> bool {
        let _pause = Pause::for_sampler();
        self.suspend_sampling();
        change(self);
        if self.sampling_interval().is_none() {
            self.sampler = None;
        }
        !self.is_entered() || self.resume_sampling()
    }
}

fn take_sample(stopped: &Stopped) {
    let activity = ACTIVITY.get();
    if activity == Activity::Sampling {
        return;
    }
    // SAFETY: the isolate is entered on this thread, and the activity says which of its parts are in use.
    let Some(Vm { heap, code, recorder, sampler: Some(sampler), stack_end, .. }) = (unsafe { SAMPLED.get().as_mut() })
    else {
        return;
    };
    if cage::base() != heap.base() {
        return;
    }
    if activity == Activity::Collecting {
        return sampler.profiler.iter_mut().for_each(Profiler::sample_collection);
    }
    let walk = Walk::new(stopped, *stack_end, heap, (activity == Activity::Running).then_some(code));
    if let Some(recorder) = recorder.as_mut().filter(|recorder| activity == Activity::Running && recorder.is_sampling())
    {
        recorder.sample(walk.clone());
    }
    sampler.profiler.iter_mut().for_each(|profiler| profiler.sample(walk.clone()));
}

/// A frame of a function, as the handler has read it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Call {
    /// The word of its shared part. If the thread was in the middle of building frames, it may be any word.
    pub function: u32,
    /// Just past its place in its machine code or its bytecode, if that is known.
    pub address: usize,
}

/// The calls of a stopped thread, innermost first and across Rust.
#[derive(Clone)]
struct Walk<'vm> {
    heap: &'vm Heap,
    stack: Range<usize>,
    /// Code that is running without its frame, in its prologue or its epilogue.
    frameless: Option<Call>,
    frame: usize,
    /// Where that frame has stopped in its code, or zero.
    address: usize,
}

impl<'vm> Walk<'vm> {
    /// Without `code`, the thread is known to be in Rust.
    fn new(stopped: &Stopped, stack_end: usize, heap: &'vm Heap, code: Option<&Registry>) -> Walk<'vm> {
        let &Stopped { pc, stack_pointer, frame_pointer, link, .. } = stopped;
        let owner_of = |address: usize| Some(code?.function_before(address)?.word());
        let running = owner_of(pc + 1).map(|function| Call { function, address: pc + 1 });
        let frame = if running.is_some() || is_linked(pc) { frame_pointer } else { isolate::get(isolate::EXIT_FRAME) };
        let mut walk =
            Walk { heap, stack: stack_pointer..stack_end.saturating_sub(8), frameless: running, frame, address: 0 };
        let Some(function) = walk.function() else { return walk };
        if let Some(running) = walk.frameless.take_if(|running| running.function == function) {
            return Walk { address: running.address, ..walk };
        }
        // A link that the frame has saved leads to the caller of the frame's function, not to that function.
        let link = link.filter(|&link| walk.word(frame, frame::RETURN_ADDRESS) != Some(link));
        let above = link.into_iter().chain((0..MAX_LEAF_WORDS).filter_map(|index| walk.word(stack_pointer, index * 8)));
        let returns_to = above.take_while(|&word| !is_linked(word)).find(|&word| owner_of(word) == Some(function));
        // An interpreter's frame has only the place of its last call.
        let in_bytecode = || is_linked(pc).then_some(stopped.registers[register_number(cutaway_codegen::asm::PC)]);
        let is_in_cage = |address: &usize| address.wrapping_sub(cage::base()) < cage::SIZE;
        Walk { address: returns_to.or_else(|| in_bytecode().filter(is_in_cage)).unwrap_or(0), ..walk }
    }

    fn word(&self, address: usize, offset: i32) -> Option<usize> {
        let address = address.wrapping_add_signed(offset as isize);
        // SAFETY: the range is the part of the thread's stack that is in use.
        (self.stack.contains(&address) && address.is_multiple_of(8))
            .then(|| unsafe { (address as *const usize).read_volatile() })
    }

    fn function(&self) -> Option<u32> {
        let closure = Value::from_word(self.word(self.frame, frame::FUNCTION)? as u32);
        let slot = closure.offset().checked_add(Closure::SHARED).filter(|slot| slot % 4 == 0)?;
        (slot >= cage::HEAP_START && self.heap.contains(slot)).then(|| cage::load(slot).word())
    }

    fn step_out(&mut self) -> Option<()> {
        let is_entry = self.word(self.frame, frame::FUNCTION).is_some_and(|word| word as u32 == Marker::Entry as u32);
        let (caller, returns_to) = match is_entry {
            true => (self.word(self.frame, frame::OUTER_EXIT)?, 0),
            false => (self.word(self.frame, frame::CALLER)?, self.word(self.frame, frame::RETURN_ADDRESS)?),
        };
        let is_diverted = returns_to == stub_address(Stub::LazyDeoptimize);
        self.address = if is_diverted { self.word(caller, frame::DIVERTED_RETURN)? } else { returns_to };
        (caller > self.frame).then(|| self.frame = caller)
    }
}

impl Iterator for Walk<'_> {
    type Item = Call;

    fn next(&mut self) -> Option<Call> {
        let mut found = self.frameless.take();
        while found.is_none() && self.stack.contains(&self.frame) {
            let is_interpreted = self.address == 0 || is_linked(self.address);
            let address = if is_interpreted { self.word(self.frame, frame::PC).unwrap_or(0) } else { self.address };
            found = self.function().map(|function| Call { function, address });
            if self.step_out().is_none() {
                self.frame = 0;
            }
        }
        found
    }
}
