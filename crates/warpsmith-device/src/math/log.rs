//! Logarithms.

use super::*;

/// `(n, y)` with `x * 2^shift = 2ⁿ (1 + y)` and `1 + y` between √½ and √2, for positive normal `x`.
#[inline]
pub(crate) fn split(x: F, shift: i32) -> (F, F) {
    const POINT: u32 = FRACTION_BITS + 32 - Bits::BITS;
    let least = top_word(core::f64::consts::FRAC_1_SQRT_2 as F);
    let field = top_word(x).wrapping_sub(least) >> POINT << POINT;
    let mantissa = F::from_bits(x.to_bits().wrapping_sub(Bits::from(field) << (Bits::BITS - 32)));
    (((field as i32 >> POINT) + shift) as F, mantissa - 1.0)
}

/// The `u` for which `1 + x = (2 + u) / (2 - u)`. The logarithm's series in `u` is odd and short.
#[inline]
pub(crate) fn log_ratio(x: F) -> Pair {
    let inverse = recip(mul_add(x, 0.5, 1.0));
    let hi = x * inverse;
    Pair { hi, lo: mul_add(-0.5 * x, hi, x - hi) * inverse }
}

#[inline]
pub(crate) fn ln(x: F) -> F {
    logarithm(x, ln_reduced)
}

#[inline]
pub(crate) fn log2(x: F) -> F {
    logarithm(x, |n, y| {
        let (head, tail) = ln_terms(y);
        n + mul_add(head, LOG2_E.hi, mul_add(tail, LOG2_E.hi, head * LOG2_E.lo))
    })
}

#[inline]
pub(crate) fn log10(x: F) -> F {
    logarithm(x, |n, y| {
        let (head, tail) = ln_terms(y);
        let small = mul_add(tail, LOG10_E.hi, mul_add(head, LOG10_E.lo, n * LOG10_2.lo));
        mul_add(n, LOG10_2.hi, mul_add(head, LOG10_E.hi, small))
    })
}

#[inline]
pub(crate) fn log(x: F, base: F) -> F {
    ln(x) / ln(base)
}

/// `ln(2^shift (1 + x))`, for finite `x` above -1.
#[inline]
pub(crate) fn ln_1p_wide(x: Pair, shift: i32) -> F {
    let sum = Pair::sum(1.0, x.hi);
    let (n, y) = split(sum.hi, shift);
    // If no power of two was split off, use `x` itself, which has lost no bits.
    let (y, lost) = if n == 0.0 { (x.hi, x.lo) } else { (y, sum.lo + x.lo) };
    let (head, tail) = ln_terms(y);
    mul_add(n, LN_2.hi, head + (tail + mul_add(lost, recip(sum.hi), n * LN_2.lo)))
}

#[inline]
pub(crate) fn ln_1p(x: F) -> F {
    match x {
        _ if x > -1.0 && x < F::INFINITY => ln_1p_wide(Pair::of(x), 0).copysign(x),
        -1.0 => F::NEG_INFINITY,
        F::INFINITY => x,
        _ => F::NAN,
    }
}

/// `ln(x)` with as many extra bits as an exponent has, for positive finite `x`.
#[inline]
pub(crate) fn ln_wide(x: F) -> Pair {
    let (normal, shift) = normalized(x);
    let (n, y) = split(normal, shift);
    let ratio = log_ratio(y);
    let square = ratio.times(ratio);
    let higher = mul_add(square.rounded(), polynomial(square.hi, &LN_RATIO_WIDE), TWELFTH.lo);
    let cubic = square.times(ratio).times(Pair::ordered_sum(TWELFTH.hi, higher));
    let (whole, series) = (LN_2.times_float(n), Pair::ordered_sum(ratio.hi, cubic.hi));
    let Pair { hi, lo } = Pair::ordered_sum(whole.hi, series.hi);
    Pair { hi, lo: lo + whole.lo + (series.lo + (ratio.lo + cubic.lo)) }
}
