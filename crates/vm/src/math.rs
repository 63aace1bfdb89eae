//! The functions of `Math` that every tier calls, so that all of them give the same bits.

pub use libm::{acos, asin, atan, atan2, cbrt, cos, exp, expm1, log, log1p, log2, log10, sin, sinh, tan, tanh};

pub use crate::exponentiate as pow;

/// Halves go toward positive infinity, and a zero keeps the argument's sign.
#[inline]
pub fn round(number: f64) -> f64 {
    let ceiling = number.ceil();
    if ceiling - 0.5 > number { ceiling - 1.0 } else { ceiling }
}
