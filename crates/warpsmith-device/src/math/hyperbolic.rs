//! Hyperbolic functions and their inverses. `tanh` differs between the types.

use super::*;

/// `(exp(a) + sign * exp(-a)) / 2`, for `a` not below zero.
#[inline]
fn half_sum(a: F, sign: F) -> F {
    let (power, n) = exp_wide(Pair::of(at_most(a, EXP_LIMIT)));
    let inverse = Pair::of(sign * two_to(-2 * n.clamp(0, 32))).over(power);
    scale(power.plus(inverse).rounded(), n.wrapping_sub(1))
}

#[inline]
pub(crate) fn sinh(x: F) -> F {
    if x.abs() < TINY { x } else { half_sum(x.abs(), -1.0).copysign(x) }
}

#[inline]
pub(crate) fn cosh(x: F) -> F {
    half_sum(x.abs(), 1.0)
}

/// `ln(1 + a + b)`, or `ln(2 + 2a)` where `b`, which is then nearly `a`, might have overflowed.
#[inline]
fn ln_1p_of_sum(a: F, b: F) -> F {
    let (sum, shift) = if a > 1.0 / F::EPSILON { (Pair::of(a), 1) } else { (Pair::sum(a, b), 0) };
    if a < F::INFINITY { ln_1p_wide(sum, shift) } else { a }
}

#[inline]
pub(crate) fn asinh(x: F) -> F {
    let a = x.abs();
    // `sqrt(1 + a²) - 1`, without cancellation.
    let excess = Pair::product(a, a).over(Pair::ordered_sum(sqrt(mul_add(a, a, 1.0)), 1.0));
    ln_1p_of_sum(a, excess.rounded()).copysign(x)
}

#[inline]
pub(crate) fn acosh(x: F) -> F {
    let above = x - 1.0;
    if x >= 1.0 { ln_1p_of_sum(above, sqrt(mul_add(above, above, 2.0 * above))) } else { F::NAN }
}

#[inline]
pub(crate) fn atanh(x: F) -> F {
    let a = x.abs();
    let magnitude = match a {
        ..1.0 => 0.5 * ln_1p_wide(Pair::of(2.0 * a).over(Pair::ordered_sum(1.0, -a)), 0),
        1.0 => F::INFINITY,
        _ => F::NAN,
    };
    magnitude.copysign(x)
}
