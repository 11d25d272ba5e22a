//! Inverse trigonometric functions.

use super::*;

/// `(s, t)` with `s + t` equal to `asin(a)` up to 0.5, and to `acos(a) / 2` above.
#[inline]
fn asin_terms(a: F) -> (F, F) {
    let half_gap = mul_add(a, -0.5, 0.5);
    let (sine, square) = if a > 0.5 { (sqrt(half_gap), half_gap) } else { (a, a * a) };
    (sine, sine * square * polynomial(square, &ASIN))
}

/// `n` quarter turns plus `factor * (head + tail)`. Both products must be exact.
#[inline]
fn turned(n: F, factor: F, (head, tail): (F, F)) -> F {
    mul_add(factor, head, n * HALF_PI.hi) + mul_add(factor, tail, n * HALF_PI.lo)
}

#[inline]
pub(crate) fn asin(x: F) -> F {
    let (n, factor) = if x.abs() > 0.5 { (1.0, -2.0) } else { (0.0, 1.0) };
    turned(n, factor, asin_terms(x.abs())).copysign(x)
}

#[inline]
pub(crate) fn acos(x: F) -> F {
    let sign = F::copysign(1.0, x);
    let (n, factor) = if x.abs() > 0.5 { (1.0 - sign, 2.0 * sign) } else { (1.0, -sign) };
    turned(n, factor, asin_terms(x.abs()))
}

/// `n` quarter turns plus `atan(x)`, for `x` from -1 to 1.
#[inline]
fn turned_atan(n: F, x: F) -> F {
    let square = x * x;
    mul_add(n, HALF_PI.hi, x + mul_add(square * x, polynomial(square, &ATAN), n * HALF_PI.lo))
}

#[inline]
pub(crate) fn atan(x: F) -> F {
    let a = at_most(x.abs(), 1e30);
    let (n, slope) = if a > 1.0 { (1.0, -recip(a)) } else { (0.0, a) };
    turned_atan(n, slope).copysign(x)
}

#[inline]
pub(crate) fn atan2(y: F, x: F) -> F {
    let (rise, run) = (y.abs(), x.abs());
    let (steep, left) = (rise > run, x.is_sign_negative());
    let (small, large) = if steep { (run, rise) } else { (rise, run) };
    // Two zeros and two infinities have an angle, but no quotient.
    let slope = if small == large { F::from(large != 0.0) } else { small / large };
    let n = if steep { 1.0 } else { 2.0 * F::from(left) };
    turned_atan(n, negated_if(slope, steep != left)).copysign(y)
}
