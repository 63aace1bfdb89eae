//! The registers, by their roles.

use crate::{FReg, Reg};

pub(super) const RAX: Reg = Reg(0);
pub(super) const RCX: Reg = Reg(1);
pub(super) const RDX: Reg = Reg(2);
pub(super) const FLOAT_SCRATCH: FReg = FReg(15);

pub const COUNT: usize = 16;
pub const FLOAT_COUNT: usize = 16;

pub const SP: Reg = Reg(4);
pub const FP: Reg = Reg(5);
/// Kept across C calls, and in none of the lists below: it holds the cage's base.
pub const BASE: Reg = Reg(14);
/// For use between operations. These may overwrite it: divisions, shifts by a register, checked operations, a
/// selection, and operations that take a float constant.
pub const TEMP: Reg = Reg(10);
/// A C function's result. It is distinct from the arguments after the first.
pub const RESULT: Reg = RAX;
/// A C function's arguments.
pub const ARGS: [Reg; 6] = [Reg(7), Reg(6), RDX, RCX, Reg(8), Reg(9)];
/// Registers that C functions keep, apart from `BASE` and `FP`.
pub const CALLEE_SAVED: [Reg; 4] = [Reg(3), Reg(12), Reg(13), Reg(15)];
/// Registers with no role in C calls, which C functions need not keep. The first may be the first argument.
pub const SPARE: [Reg; 2] = [Reg(7), Reg(11)];
/// Every register without a fixed job.
pub const ALLOCATABLE: [Reg; 12] =
    [RAX, RCX, RDX, Reg(3), Reg(6), Reg(7), Reg(8), Reg(9), Reg(11), Reg(12), Reg(13), Reg(15)];

/// Like `TEMP`, but no operation overwrites it.
pub const FLOAT_TEMP: FReg = FReg(14);
/// C functions keep none of them, take their arguments in the first, and return in the very first.
pub const FLOATS: [FReg; 14] = {
    let mut all = [FReg(0); 14];
    let mut number = 0;
    while number < all.len() {
        all[number] = FReg(number as u8);
        number += 1;
    }
    all
};

/// The bytes that a call leaves on the stack before the callee has made its frame.
pub const RETURN_ADDRESS_BYTES: i32 = 8;
/// Assembler directives that describe a frame made by `enter_frame` to unwinders.
pub const FRAME_UNWIND_DIRECTIVES: &str = ".cfi_def_cfa rbp, 16\n.cfi_offset rbp, -16\n";

/// Asks for the memory at an address to be brought into the cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and every x86-64 has it.
    unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address as *const i8) }
}

/// The registers that C functions keep, as they are now, for a conservative scan.
#[inline(always)]
pub fn callee_saved_words() -> [usize; 6] {
    let mut words = [0; 6];
    // SAFETY: this only stores registers in the array, which has room for them.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") words.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    words
}
