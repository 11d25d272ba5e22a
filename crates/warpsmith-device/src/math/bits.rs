//! Polynomials, and work on a float's fields.

use super::*;

pub(crate) const FRACTION_BITS: u32 = F::MANTISSA_DIGITS - 1;
pub(crate) const BIAS: i32 = F::MAX_EXP - 1;
/// Adding this rounds a small number to an integer, which the sum's low bits then hold.
pub(crate) const ROUNDER: F = 1.5 / F::EPSILON;

/// Horner's rule. The constant term comes first.
#[inline(always)]
pub(crate) fn polynomial<const N: usize>(x: F, terms: &[F; N]) -> F {
    let [rest @ .., last] = terms.as_slice() else { return 0.0 };
    let (mut rest, mut sum) = (rest, *last);
    while let [lower @ .., term] = rest {
        (rest, sum) = (lower, mul_add(sum, x, *term));
    }
    sum
}

/// The integer nearest to `x * factor`, as an `i32` and as a float. The result is meaningless if
/// the product is large.
#[inline]
pub(crate) fn nearest_integer(x: F, factor: F) -> (i32, F) {
    let sum = mul_add(x, factor, ROUNDER);
    (sum.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32, sum - ROUNDER)
}

/// The 32 bits that hold the sign and the exponent, and so fit one register.
#[inline]
pub(crate) fn top_word(x: F) -> u32 {
    (x.to_bits() >> (Bits::BITS - 32)) as _
}

#[inline]
pub(crate) fn is_positive_normal(x: F) -> bool {
    let least = top_word(F::MIN_POSITIVE);
    top_word(x).wrapping_sub(least) < top_word(F::INFINITY) - least
}

/// The power of two at or below a positive, normal `x`.
#[inline]
pub(crate) fn exponent(x: F) -> i32 {
    (x.to_bits() >> FRACTION_BITS) as i32 - BIAS
}

/// `2ⁿ`, which must be normal.
#[inline]
pub(crate) fn two_to(n: i32) -> F {
    F::from_bits((n.wrapping_add(BIAS) as Bits) << FRACTION_BITS)
}

/// `x * 2ⁿ` for `x` near 1, rounded once even if it is subnormal.
#[inline]
pub(crate) fn scale(x: F, n: i32) -> F {
    x * two_to(n >> 1) * two_to(n - (n >> 1))
}

/// `(y, n)` with `x = y * 2ⁿ`, where `y` is not subnormal.
#[inline]
pub(crate) fn normalized(x: F) -> (F, i32) {
    const SHIFT: i32 = FRACTION_BITS as i32;
    if x.abs() < F::MIN_POSITIVE { (x * two_to(SHIFT), -SHIFT) } else { (x, 0) }
}

/// The lesser of `x` and `limit`. Unlike `min`, this returns NaN if `x` is NaN.
#[inline]
pub(crate) fn at_most(x: F, limit: F) -> F {
    if x > limit { limit } else { x }
}

#[inline]
pub(crate) fn negated_if(x: F, negate: bool) -> F {
    F::from_bits(x.to_bits() ^ Bits::from(negate) << (Bits::BITS - 1))
}
