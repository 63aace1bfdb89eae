//! Stopping a script: the stack limit, and requests from other threads.
//!
//! Every call of a builtin ends with a poll. So one that is interrupted may just leave its work unfinished.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};

use cutaway_compiler::StackLimit;
use cutaway_layout::{cage, isolate};

use crate::{Js, Throw, Vm};

/// The items that a long loop works through between polls. A multiple of three, so that the parts of base64 fit
/// together.
pub(crate) const STEP: u64 = 3 << 15;

/// Why a script ended in a way that it cannot catch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Termination {
    Requested,
    TimedOut,
    OutOfMemory,
    /// Rust code panicked. [`Vm::take_termination`] resumes the panic.
    Panic,
}

/// Ends an isolate's running script, from any thread.
#[derive(Clone)]
pub struct Interrupter {
    flag: Arc<AtomicU32>,
    /// The cage's base, or zero once the isolate is gone.
    base: Arc<Mutex<usize>>,
}

impl Interrupter {
    const TERMINATE: u32 = 1;
    const OUT_OF_MEMORY: u32 = 2;
    const TIME_OUT: u32 = 4;

    pub(crate) fn new(base: usize) -> Interrupter {
        Interrupter { flag: Arc::default(), base: Arc::new(Mutex::new(base)) }
    }

    pub(crate) fn flag(&self) -> Arc<AtomicU32> {
        self.flag.clone()
    }

    pub(crate) fn word(&self) -> &AtomicU32 {
        &self.flag
    }

    /// Ends the running script, or if there is none, the next one.
    pub fn terminate(&self) {
        self.request(Self::TERMINATE);
    }

    #[doc(hidden)]
    pub fn time_out(&self) {
        self.request(Self::TIME_OUT);
    }

    /// Withdraws a time-out that came too late to end its script.
    #[doc(hidden)]
    pub fn forget_time_out(&self) {
        self.flag.fetch_and(!Self::TIME_OUT, SeqCst);
    }

    pub(crate) fn report_exhaustion(&self) {
        self.request(Self::OUT_OF_MEMORY);
    }

    fn request(&self, reason: u32) {
        self.flag.fetch_or(reason, SeqCst);
        self.request_check();
    }

    /// Makes generated code stop at its next check. With no other request it goes on, having wiped the stale words
    /// below its frame.
    pub(crate) fn request_check(&self) {
        let base = self.base.lock().unwrap_or_else(PoisonError::into_inner);
        if *base != 0 {
            let address = base.wrapping_add_signed(isolate::STACK_LIMIT as isize);
            // SAFETY: the lock keeps the isolate, and so this aligned word, from being freed.
            unsafe { AtomicUsize::from_ptr(address as *mut usize) }.store(usize::MAX, SeqCst);
        }
    }

    pub(crate) fn detach(&self) {
        *self.base.lock().unwrap_or_else(PoisonError::into_inner) = 0;
    }
}

impl Vm {
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    pub(crate) fn set_stack_limit(&mut self, limit: usize) {
        isolate::set(isolate::REAL_STACK_LIMIT, limit);
        // SAFETY: the isolate is entered, and this aligned word is only accessed atomically.
        unsafe { AtomicUsize::from_ptr(cage::below(isolate::STACK_LIMIT, 0)) }.store(limit, SeqCst);
        if self.is_interrupted() || self.has_debugger_request() {
            self.interrupter.request_check();
        }
    }

    #[inline]
    pub fn stack_limit(&self) -> StackLimit {
        StackLimit(isolate::get(isolate::REAL_STACK_LIMIT))
    }

    /// Whether the stack can grow by this many bytes and stay within its limit.
    #[inline(always)]
    pub(crate) fn has_stack_room(&self, bytes: usize) -> bool {
        !StackLimit(self.stack_limit().0 + bytes).is_exceeded()
    }

    /// For a loop that cannot throw: it leaves when this is true, and its caller polls.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.interrupter.flag.load(SeqCst) != 0
    }

    /// The items until an interrupt comes. Poll before using what was made of them.
    #[inline]
    pub fn until_interrupted<I: Iterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.take_while(|_| !self.is_interrupted())
    }

    /// Parts of a range that are short enough to work through without polling. They too end at an interrupt.
    #[inline]
    pub fn steps(&self, range: Range<u64>, is_backward: bool) -> impl Iterator<Item = Range<u64>> {
        let Range { start, end } = range;
        let count = end.saturating_sub(start).div_ceil(STEP);
        self.until_interrupted(0..count).map(move |index| {
            let first = start + if is_backward { count - 1 - index } else { index } * STEP;
            first..end.min(first + STEP)
        })
    }

    /// Call this in every loop that a script can make long.
    #[inline]
    pub fn poll(&mut self) -> Js<()> {
        if self.is_interrupted() { self.serve_interrupt() } else { Ok(()) }
    }

    /// Call this in every recursion that a script can make deep. It also polls.
    #[inline]
    pub fn check_stack(&mut self) -> Js<()> {
        if self.stack_limit().is_exceeded() { self.stack_overflow() } else { self.poll() }
    }

    #[cold]
    pub fn stack_overflow<T>(&mut self) -> Js<T> {
        self.range_error("Maximum call stack size exceeded")
    }

    #[cold]
    pub(crate) fn serve_interrupt(&mut self) -> Js<()> {
        let reasons = self.interrupter.flag.swap(0, SeqCst);
        self.set_stack_limit(self.stack_limit().0);
        self.digest_samples();
        match reasons {
            0 => Ok(()),
            _ if reasons & Interrupter::OUT_OF_MEMORY != 0 => self.terminate(Termination::OutOfMemory),
            Interrupter::TIME_OUT => self.terminate(Termination::TimedOut),
            _ => self.terminate(Termination::Requested),
        }
    }

    /// For generated code whose stack check has failed, though the stack has room.
    pub(crate) fn serve_stack_check(&mut self) -> Js<()> {
        self.serve_interrupt().map(|()| self.apply_watch())
    }

    /// Ends the script. Nothing can catch this.
    pub fn terminate<T>(&mut self, cause: Termination) -> Js<T> {
        self.termination.get_or_insert(cause);
        Err(Throw(()))
    }

    #[inline]
    pub fn is_terminating(&self) -> bool {
        self.termination.is_some()
    }

    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// Says why the last script was ended, if it was, and lets scripts run again.
    pub fn take_termination(&mut self) -> Option<Termination> {
        let cause = self.termination.take();
        if let Some(payload) = self.natives.panic.take() {
            std::panic::resume_unwind(payload);
        }
        cause
    }
}
