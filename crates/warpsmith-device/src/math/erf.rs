//! The error function and its complement.

use super::*;

/// `erf(x)` for `x` from -1 to 1.
#[inline]
fn erf_near_zero(x: F) -> F {
    mul_add(x, polynomial(x * x, &ERF), x)
}

/// `erfc(x)` for `x` from 0.5 on.
#[inline]
pub(crate) fn erfc_tail(x: F) -> F {
    let x = at_most(x, ERFC_LIMIT);
    let scaled = Pair::ordered_sum(1.0, polynomial((x - 3.0) * recip(x + 3.0), &ERFC));
    let (power, n) = exp_wide(Pair::product(-x, x));
    scale(power.times(scaled).over(Pair::ordered_sum(2.0 * x, 1.0)).rounded(), n)
}

#[inline]
pub(crate) fn erf(x: F) -> F {
    if x.abs() < 1.0 { erf_near_zero(x) } else { (1.0 - rough_erfc(x.abs())).copysign(x) }
}

#[inline]
pub(crate) fn erfc(x: F) -> F {
    if x.abs() < 0.5 {
        return 1.0 - erf_near_zero(x);
    }
    let tail = erfc_tail(x.abs());
    if x < 0.0 { 2.0 - tail } else { tail }
}
