//! Entering an isolate on a thread, and how much of that thread's stack its scripts may use.

use std::cell::Cell;

use cutaway_layout::cage;

use crate::Vm;

/// Kept free below the limit, for what does not check it: the collector, the optimizer and the host's functions.
const MARGIN: usize = 96 << 10;

thread_local! {
    /// The two ends of the thread's stack, or zeros before they have been asked for.
    static BOUNDS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

#[cold]
fn find_bounds(here: usize) -> (usize, usize) {
    let stack = cutaway_os::stack::bounds(here).unwrap_or(0..usize::MAX);
    BOUNDS.set((stack.start, stack.end));
    BOUNDS.get()
}

/// The lowest address that scripts may reach. On a stack that is not the thread's own, only `size` is known.
#[inline]
fn limit_below(here: usize, size: usize) -> usize {
    let (start, end) = match BOUNDS.get() {
        (_, 0) => find_bounds(here),
        known => known,
    };
    here.saturating_sub(size).max(if (start..end).contains(&here) { start + MARGIN } else { 0 })
}

/// Undoes [`Vm::enter`], also when a panic leaves it.
struct Visit<'vm> {
    vm: &'vm mut Vm,
    outer_cage: usize,
    outer_stack_end: usize,
}

impl Drop for Visit<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.vm.sampler.is_some() && self.outer_stack_end == 0 {
            self.vm.suspend_sampling();
        }
        self.vm.stack_end = self.outer_stack_end;
        // SAFETY: this is the cage that the thread had before.
        unsafe { cage::enter(self.outer_cage) };
    }
}

impl Vm {
    /// Makes this the thread's isolate while `work` runs. Values must not outlive the call, except in handles, and
    /// the isolate must not change threads during it.
    #[inline]
    pub fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        #[inline(never)]
        fn in_new_frame<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
            work(vm)
        }
        // SAFETY: the cage lives as long as `self`, and callers keep values inside `work`.
        let (outer_cage, outer_stack_end) = (unsafe { cage::enter(self.heap.base()) }, self.stack_end);
        let (visit, marker) = (Visit { vm: self, outer_cage, outer_stack_end }, 0usize);
        if outer_stack_end == 0 {
            // The isolate may have come from another thread, with its code.
            cutaway_masm::native::see_new_code();
            let vm = &mut *visit.vm;
            vm.stack_end = std::hint::black_box(&raw const marker).addr();
            let limit = limit_below(vm.stack_end, vm.options.stack_size);
            if limit != vm.stack_limit().0 {
                vm.set_stack_limit(limit);
            }
            if vm.sampler.is_some() {
                vm.resume_sampling();
            }
        }
        in_new_frame(visit.vm, work)
    }

    #[inline]
    pub fn is_entered(&self) -> bool {
        self.stack_end != 0
    }
}
