//! The registers that every CPU has, by their roles. Each encoder maps the numbers to its own registers.
//!
//! A [`crate::Cpu`] may have more for a register allocator.

use crate::{FReg, Reg};

/// No CPU's registers have numbers beyond these.
pub const COUNT: usize = 32;
pub const FLOAT_COUNT: usize = 32;

pub const SP: Reg = Reg(4);
pub const FP: Reg = Reg(5);
/// Kept across C calls, and in none of the lists below: it holds the cage's base.
pub const BASE: Reg = Reg(14);
/// For use between operations. These may overwrite it: divisions, shifts by a register, checked operations, a
/// selection, and operations that take a float constant.
pub const TEMP: Reg = Reg(10);
/// A C function's result. It is distinct from the arguments.
pub const RESULT: Reg = Reg(0);
/// A C function's arguments, before `call_c` and after `enter_from_c`.
pub const ARGS: [Reg; 6] = [Reg(7), Reg(6), Reg(2), Reg(1), Reg(8), Reg(9)];
/// Registers that C functions keep, apart from `BASE` and `FP`.
pub const CALLEE_SAVED: [Reg; 4] = [Reg(3), Reg(12), Reg(13), Reg(15)];
/// Registers that C functions need not keep. The first is the first argument, and the second has no role in calls.
pub const SPARE: [Reg; 2] = [ARGS[0], Reg(11)];

/// Like `TEMP`, but no operation overwrites it.
pub const FLOAT_TEMP: FReg = FReg(14);
/// C functions keep none of them, take their arguments in the first, and return in the very first.
pub const FLOATS: [FReg; 14] = floats();
pub(crate) const FLOAT_SCRATCH: FReg = FReg(15);

/// The first registers without a fixed job: those above, and then a CPU's own.
pub(crate) const fn allocatable<const N: usize>() -> [Reg; N] {
    const COMMON: [u8; 12] = [0, 1, 2, 3, 6, 7, 8, 9, 11, 12, 13, 15];
    let (mut all, mut index) = ([Reg(0); N], 0);
    while index < N {
        all[index] = Reg(if index < COMMON.len() { COMMON[index] } else { index as u8 + 4 });
        index += 1;
    }
    all
}

/// The same for floating point.
pub(crate) const fn floats<const N: usize>() -> [FReg; N] {
    let (mut all, mut index) = ([FReg(0); N], 0);
    while index < N {
        all[index] = FReg(index as u8 + if index < FLOAT_TEMP.number() { 0 } else { 2 });
        index += 1;
    }
    all
}
