//! Sine, cosine and tangent.

use super::reduce::{quarter_turns, quarter_turns_wide};
use super::*;

/// The sine and cosine of `x`, for `x` from -π/4 to π/4.
#[inline]
pub(crate) fn sin_cos_reduced(x: F) -> (F, F) {
    let square = x * x;
    // Adding 0 keeps the sign of a zero `x` in the result.
    let sin = mul_add(mul_add(square, x, 0.0), polynomial(square, &SIN), x);
    (sin, mul_add(square, polynomial(square, &COS), 1.0))
}

/// The sine of `x` plus `n` quarter turns.
#[inline]
fn turned_sin(x: F, n: i32) -> F {
    negated_if(sin_or_cos(x, n & 1 != 0), n & 2 != 0)
}

#[inline]
pub(crate) fn sin(x: F) -> F {
    let (rest, n) = quarter_turns(x);
    turned_sin(rest, n)
}

#[inline]
pub(crate) fn cos(x: F) -> F {
    let (rest, n) = quarter_turns(x);
    turned_sin(rest, n.wrapping_add(1))
}

#[inline]
pub(crate) fn sin_cos(x: F) -> (F, F) {
    let (rest, n) = quarter_turns(x);
    let (sin, cos) = sin_cos_reduced(rest);
    let (sin, cos) = if n & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    (negated_if(sin, n & 2 != 0), negated_if(cos, n & 2 != 0))
}

#[inline]
pub(crate) fn tan(x: F) -> F {
    let (Pair { hi, lo }, n) = quarter_turns_wide(x);
    let square = hi * hi;
    let tail = mul_add(square * hi, polynomial(square, &TAN), mul_add(lo, square, lo));
    let tan = Pair::ordered_sum(hi, tail);
    let turned = if n & 1 == 0 { tan.hi } else { Pair::of(-1.0).over(tan).rounded() };
    if x == 0.0 { x } else { turned }
}
