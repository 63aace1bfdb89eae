//! A thread's time, and a timer that stops the thread to see where it is.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::time::Duration;

/// The time for which the thread has run.
pub fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The registers of the code that a timer has stopped.
#[derive(Clone, Copy)]
pub struct Stopped {
    pub pc: usize,
    pub stack_pointer: usize,
    pub frame_pointer: usize,
    /// The last return address, on a CPU whose calls leave it in a register and not on the stack.
    pub link: Option<usize>,
    /// The integer registers, by the numbers that instructions give them.
    pub registers: [usize; 32],
}

impl Stopped {
    #[cfg(target_arch = "x86_64")]
    fn of(context: &libc::mcontext_t) -> Stopped {
        use libc::*;
        let first = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI];
        let (word, mut registers) = (|index: c_int| context.gregs[index as usize] as usize, [0; 32]);
        let indices = first.into_iter().chain(REG_R8..=REG_R15);
        registers.iter_mut().zip(indices).for_each(|(register, index)| *register = word(index));
        Stopped { pc: word(REG_RIP), stack_pointer: word(REG_RSP), frame_pointer: word(REG_RBP), link: None, registers }
    }

    #[cfg(target_arch = "aarch64")]
    fn of(context: &libc::mcontext_t) -> Stopped {
        let [pc, stack_pointer, frame_pointer, link] =
            [context.pc, context.sp, context.regs[29], context.regs[30]].map(|word| word as usize);
        let registers = std::array::from_fn(|number| *context.regs.get(number).unwrap_or(&context.sp) as usize);
        Stopped { pc, stack_pointer, frame_pointer, link: Some(link), registers }
    }
}

/// # Safety
/// `sample` runs between any two instructions of its thread, so it neither allocates nor locks.
pub unsafe trait Sampler {
    fn sample(stopped: Stopped);
}

/// Stops the thread that made it, until it is dropped. A process has only one kind of sampler.
pub struct Timer(usize);

impl Timer {
    /// `None` if the system has no timer to give.
    pub fn start<S: Sampler>(interval: Duration) -> Option<Timer> {
        let period = libc::timespec { tv_sec: interval.as_secs() as i64, tv_nsec: interval.subsec_nanos().into() };
        // SAFETY: zeros are valid for these C structures, and the handler does only what a handler may.
        unsafe {
            let (mut action, mut event, mut timer): (libc::sigaction, libc::sigevent, _) = std::mem::zeroed();
            action.sa_sigaction = on_signal::<S> as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            // The clocks of CPU time tick too seldom.
            if libc::sigaction(libc::SIGPROF, &action, null_mut()) != 0
                || libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0
            {
                return None;
            }
            libc::timer_settime(timer, 0, &libc::itimerspec { it_interval: period, it_value: period }, null_mut());
            Some(Timer(timer as usize))
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: this owns the timer.
        unsafe { libc::timer_delete(self.0 as libc::timer_t) };
    }
}

extern "C" fn on_signal<S: Sampler>(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a context.
    if let Some(context) = unsafe { context.cast::<libc::ucontext_t>().as_ref() } {
        S::sample(Stopped::of(&context.uc_mcontext));
    }
}
