//! What Rust code needs of the CPU that it runs on.

use std::arch::{asm, x86_64};
use std::ops::Range;

use super::Encoder;
use crate::{Reg, operations};

pub(crate) fn encoder() -> operations::Encoder {
    let (has_avx, has_bmi2) = (is_x86_feature_detected!("avx"), is_x86_feature_detected!("bmi2"));
    operations::Encoder::X64(Encoder { has_avx, has_bmi2, ..Encoder::new() })
}

/// Instructions are fetched as they were last written.
pub(crate) fn flush_instructions(_: Range<usize>) {}

/// Lets this thread run code that another has written.
#[inline(always)]
pub fn see_new_code() {}

/// The number that instructions, and so the system, give a register.
pub fn register_number(reg: Reg) -> usize {
    reg.number()
}

/// Asks for the memory at an address to be brought into the cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and every x86-64 has it.
    unsafe { x86_64::_mm_prefetch::<{ x86_64::_MM_HINT_T0 }>(address as *const i8) }
}

/// The registers that C functions keep, as they are now, for a conservative scan.
#[inline(always)]
pub fn callee_saved_words() -> [usize; 6] {
    let mut words = [0; 6];
    // SAFETY: this only stores registers in the array, which has room for them.
    unsafe {
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") words.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    words
}

/// Stops in a debugger, or ends a process that has none.
#[inline(always)]
pub fn breakpoint() {
    // SAFETY: the instruction touches no memory and no register.
    unsafe { asm!("int3", options(nomem, nostack)) }
}
