//! Functions whose every bit is as in `std`, and that are not one instruction.

use super::*;

#[inline]
pub(crate) fn round(x: F) -> F {
    // Adding exactly 0.5 would round the float just below 0.5 up to 1.
    const ALMOST_HALF: F = F::next_down(0.5);
    trunc(x + ALMOST_HALF.copysign(x))
}

#[inline]
pub(crate) fn fract(x: F) -> F {
    x - trunc(x)
}

#[inline]
pub(crate) fn div_euclid(x: F, divisor: F) -> F {
    let quotient = trunc(x / divisor);
    if x % divisor < 0.0 { quotient - F::copysign(1.0, divisor) } else { quotient }
}

#[inline]
pub(crate) fn rem_euclid(x: F, divisor: F) -> F {
    let remainder = x % divisor;
    if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
}

#[inline]
pub(crate) fn powi(x: F, n: i32) -> F {
    let (mut product, mut square, mut bits) = (1.0, x, n.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            product *= square;
        }
        square *= square;
        bits >>= 1;
    }
    if n < 0 {
        // Otherwise every call would divide, and then choose a result.
        core::hint::cold_path();
        return 1.0 / product;
    }
    product
}
