//! What Rust code needs of the CPU that it runs on.

use std::arch::asm;
use std::ops::Range;

use crate::Reg;
use crate::operations::Encoder;

pub(crate) fn encoder() -> Encoder {
    (super::CPU.encoder)()
}

/// Makes every core fetch what has just been written there, at whichever address.
pub(crate) fn flush_instructions(code: Range<usize>) {
    let caches: usize;
    // SAFETY: the system lets programs read this register, and gives the smallest lines that any core has.
    unsafe { asm!("mrs {0}, ctr_el0", out(reg) caches, options(nomem, nostack, preserves_flags)) }
    let lines = |size_field: u32| {
        let size = 4 << (caches >> size_field & 15);
        (code.start & !(size - 1)..code.end).step_by(size)
    };
    // Some CPUs say that they need no cleaning of the data cache, or no emptying of the other.
    let [skips_data, skips_instructions] = [28, 29].map(|bit| caches >> bit & 1 != 0);
    // SAFETY: these change no memory and no register, and the lines are mapped.
    unsafe {
        if !skips_data {
            lines(16).for_each(|line| asm!("dc cvau, {0}", in(reg) line, options(nostack, preserves_flags)));
        }
        asm!("dsb ish", options(nostack, preserves_flags));
        if !skips_instructions {
            lines(0).for_each(|line| asm!("ic ivau, {0}", in(reg) line, options(nostack, preserves_flags)));
            asm!("dsb ish", options(nostack, preserves_flags));
        }
    }
    see_new_code();
}

/// Lets this thread run code that another has written: its core forgets what it has fetched ahead.
#[inline(always)]
pub fn see_new_code() {
    // SAFETY: the instruction touches no memory and no register.
    unsafe { asm!("isb", options(nostack, preserves_flags)) }
}

/// The number that instructions, and so the system, give a register.
pub fn register_number(reg: Reg) -> usize {
    super::x(reg).field() as usize
}

/// Asks for the memory at an address to be brought into the cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { asm!("prfm pldl1keep, [{0}]", in(reg) address, options(readonly, nostack, preserves_flags)) }
}

/// The registers that C functions keep, as they are now, for a conservative scan. A compiler may keep any word in the
/// floating-point ones.
#[inline(always)]
pub fn callee_saved_words() -> [usize; 19] {
    let mut words = [0; 19];
    // SAFETY: this only stores registers in the array, which has room for them.
    unsafe {
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]", "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]", "stp d8, d9, [x0, 80]", "stp d10, d11, [x0, 96]", "stp d12, d13, [x0, 112]",
            "stp d14, d15, [x0, 128]", "str x29, [x0, 144]",
            in("x0") words.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    words
}

/// Stops in a debugger, or ends a process that has none.
pub fn breakpoint() {
    // gdb does not go on past the CPU's own instruction for this.
    cutaway_os::process::raise_trap();
}
